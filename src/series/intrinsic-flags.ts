/** Tables of flags are large and few, so they are shared, and known by identity. */
import type { IntrinsicFlags, Purity } from "../nir/spec/intrinsics/flags.js";

const FREEDOM: Purity[] = ["effect", "eliminable", "reorderable"];

const numbers = new WeakMap<IntrinsicFlags, number>();
let count = 0;

/** The same for as long as this process has the table. */
export function numberOf(flags: IntrinsicFlags): number {
  if (!numbers.has(flags)) numbers.set(flags, count++);
  return numbers.get(flags)!;
}

const merged = new WeakMap<IntrinsicFlags, WeakMap<IntrinsicFlags, IntrinsicFlags>>();

/** What both tables allow. An intrinsic that only one has can only occur on that side. */
export function lessFree(older?: IntrinsicFlags, newer?: IntrinsicFlags): IntrinsicFlags | undefined {
  if (!older || !newer) return undefined;
  if (older === newer) return older;
  const known = merged.get(older) ?? new WeakMap<IntrinsicFlags, IntrinsicFlags>();
  merged.set(older, known);
  if (!known.has(newer)) {
    const both = { ...older, ...newer };
    for (const [name, purity] of Object.entries(older)) {
      if (FREEDOM.indexOf(purity) < FREEDOM.indexOf(both[name])) both[name] = purity;
    }
    known.set(newer, both);
  }
  return known.get(newer);
}
