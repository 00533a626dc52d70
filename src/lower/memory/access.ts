/** Loads, stores and atomics on a place, however the place was named. */
import { annotations, type Annotations } from "../../core/annotations.js";
import type { Hint, Place, Reg } from "../../core/program.js";
import type { Space } from "../../core/resources.js";
import type { Access } from "../../nir/decode/access.js";
import type { AtomicOp } from "../../nir/decode/indices.js";
import { not } from "../../nir/spec/alu/idioms.js";
import { bufferNamed, offsetBy, spaceFor, type Context } from "../context.js";

export function byteSpace(context: Context, memory: string, kind: Space["kind"], family: Space["family"]): Space {
  return spaceFor(context, { kind: "memory", memory }, () => ({
    kind,
    family,
    perLane: false,
    describe: (keys, address) =>
      `${memory}${keys.length ? ` ${bufferNamed(context, keys) ?? keys.join(":")}` : ""} at byte ${address}`,
  }));
}

/** Reads a scalar of any width from byte-addressed memory. A boolean is a word that is not zero. */
export function loadScalar(context: Context, place: Place, bits: number, hint?: Hint): Reg {
  const { e } = context;
  if (place.space.scalars || (bits > 1 && bits < 64)) return e.load(place, bits, hint);
  if (bits === 1) return e.op("inot", e.op("ieq", e.load(place, 32, "bool"), e.word(0)));
  return e.op("pack64", e.load(place, 32, hint), e.load(offsetBy(context, place, 4), 32, hint));
}

export function storeScalar(context: Context, place: Place, value: Reg): void {
  const { e } = context;
  const bits = e.bitsOf(value);
  if (place.space.scalars || (bits > 1 && bits < 64)) return e.store(place, value);
  if (bits === 1) return e.store(place, e.convert("u2u", value, 32));
  e.store(place, e.op("low32", value));
  e.store(offsetBy(context, place, 4), e.op("high32", value));
}

export function emitAtomic({ e }: Context, place: Place, op: AtomicOp, data: Reg, compare?: Reg): Reg {
  const dst = e.fresh(e.bitsOf(data));
  e.emit({ kind: "atomic", dst, place, op, data, compare });
  return dst;
}

/** A helper lane that skips an instruction is left without its result. */
export function unlessSkipped({ e, stage }: Context, skipsHelpers: boolean, value: Reg): Reg {
  return skipsHelpers && stage === "fragment" ? e.op("defined_if", not(e, e.builtin("is_helper")), value) : value;
}

export interface AccessDetails {
  state?: Annotations["state"];
  promises?: readonly string[];
  implied?: readonly string[];
  /** Whether a load from this place faults when its address is wrong. */
  isFaulting?: boolean;
}

/** Undefined for a lane's own memory, about which flags say nothing. */
export function accessAnnotations(space: Space, access: Access, details: AccessDetails = {}): Annotations | undefined {
  if (space.perLane) return undefined;
  const { state = {}, promises = [], implied = [], isFaulting = false } = details;
  // Read-only memory that cannot fault is all that these promise, and shared memory is coherent anyway.
  const isTrivial = (promise: string): boolean =>
    space.kind === "input" && (READ_ONLY_PROMISES.has(promise) || (promise === "speculatable" && !isFaulting));
  return annotations({
    state,
    guarantees: access.guarantees.filter((word) => word !== "coherent" || space.kind === "memory"),
    promises: [...access.promises.filter((promise) => !isTrivial(promise)), ...promises],
    implied: access.promises.includes("readonly") ? ["reorderable", ...implied] : implied,
    mayFault: isFaulting && !access.promises.includes("speculatable"),
  });
}

const READ_ONLY_PROMISES = new Set(["readonly", "reorderable", "restrict"]);

/** Back ends choose instructions by an alignment up to this. Beyond it, Mesa's passes leave stale figures behind. */
export const WIDEST_ALIGNMENT = 16;

/** The promise that an address is `offset` modulo `modulus`, with the weaker ones that follow from it. */
export function alignmentPromises(modulus: number, offset: number): string[] {
  const promises: string[] = [];
  for (let step = 2; step <= Math.min(modulus, WIDEST_ALIGNMENT); step *= 2)
    promises.push(`an address of ${offset % step} modulo ${step}`);
  return promises;
}
