import type { Annotations } from "../core/annotations.js";
import type { Barrier, Bits, OpaqueCall } from "../core/program.js";
import type { Location } from "../core/resources.js";
import { TEXTURE_OPACITY } from "../nir/decode/instruction.js";
import type { Lane, Value } from "./lane.js";

/** What the lanes of one run did that can be seen before they end, in the order in which they did it. */
export type Journal = Entry[];

export type Entry = AccessEntry | BarrierEntry | CallEntry;

export interface AccessEntry extends Location {
  kind: "load" | "store" | "atomic";
  lane: Lane;
  annotations: Annotations | undefined;
  /** Whether a load's place is not firm, so that the other shader may compute another. */
  isAdrift?: boolean;
  /** What a store wrote, unless that is undefined. */
  bits?: Bits;
}

export interface BarrierEntry {
  kind: "barrier";
  lane: Lane;
  barrier: Barrier;
}

export interface CallEntry {
  kind: "call";
  lane: Lane;
  call: OpaqueCall;
  operands: (Value & { width: number })[];
}

/** The first opaque call that computes something from operands. Texels, unlike its results, are made up anyway. */
export function guessedCall(journal: Journal): OpaqueCall | undefined {
  const isGuessed = (entry: Entry): entry is CallEntry =>
    entry.kind === "call" &&
    entry.call.dsts.length > 0 &&
    entry.call.args.length > 0 &&
    entry.call.opacity !== TEXTURE_OPACITY;
  return journal.find(isGuessed)?.call;
}
