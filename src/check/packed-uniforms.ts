/** A driver may count the offsets of `load_uniform` in words or bytes. The text does not say, and the usual unit is a vec4. */
import { Inquiry } from "./inquiry.js";
import type { Outcome } from "./outcome.js";

const UNITS = [
  [4, "words"],
  [1, "bytes"],
] as const;

function* packedReadings({ shaders, options }: Inquiry): Generator<[Inquiry, note: string]> {
  for (const [uniformUnit, name] of UNITS)
    yield [new Inquiry(shaders, options, { uniformUnit }, "proof"), `, taking uniform offsets to count ${name}`];
}

/** For a step to or from `load_uniform`: the verdict if its code stays the same, but only under another unit. */
export function provedWithPackedUniforms(usual: Inquiry): Outcome | undefined {
  const { before, after } = usual.bound;
  if (before.readsLooseUniforms === after.readsLooseUniforms || usual.isSameCode) return undefined;
  for (const [packed, note] of packedReadings(usual))
    if (packed.isSameCode && packed.holdsAsAssumed) return packed.asAssumed(note);
  return undefined;
}

/** For shaders that disagree under the usual unit: the verdict if they agree under another. */
export function testedWithPackedUniforms(usual: Inquiry): Outcome | undefined {
  if (!usual.bound.before.readsLooseUniforms && !usual.bound.after.readsLooseUniforms) return undefined;
  for (const [packed, note] of packedReadings(usual)) {
    if (packed.holdsAsAssumed) return packed.asAssumed(note);
    const tester = packed.test();
    if (tester.agrees) return packed.conclude(tester, note);
  }
  return undefined;
}
