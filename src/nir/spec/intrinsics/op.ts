import { eachOf, modelled, wordsOf, type Fates } from "../fates.js";
import type { Purity } from "./flags.js";

export type MemoryKind =
  | "uniform" | "ubo" | "ssbo" | "push constant" | "kernel input" | "constant" | "shared" | "scratch" | "global"
  | "task_payload"; // prettier-ignore

/** Where in the pixel an input is interpolated. */
export type SamplePoint = "pixel" | "centroid" | "sample" | "at_sample" | "at_offset";

export type CounterOp =
  | "read" | "inc" | "pre_dec" | "post_dec" | "add" | "min" | "max" | "and" | "or" | "xor" | "exchange" | "comp_swap"; // prettier-ignore

export type LaneMove =
  | "read_invocation" | "read_first_invocation" | "shuffle" | "shuffle_xor" | "shuffle_up" | "shuffle_down" | "rotate"
  | "quad_broadcast" | "quad_swap_horizontal" | "quad_swap_vertical" | "quad_swap_diagonal"; // prettier-ignore

export type LaneQuery =
  | "elect" | "first_invocation" | "last_invocation" | "vote_any" | "vote_all" | "quad_vote_any" | "quad_vote_all"
  | "vote_ieq" | "vote_feq" | "inverse_ballot" | "ballot_bitfield_extract" | "ballot_find_lsb" | "ballot_find_msb"
  | "ballot_bit_count_reduce" | "ballot_bit_count_inclusive" | "ballot_bit_count_exclusive"; // prettier-ignore

/** What is known of an operation that has no model. */
export interface Opacity {
  readonly purity: Purity;
  /** Whether its result in one lane is independent of the other lanes. */
  readonly isLanewise: boolean;
  /** Whether it may read or write any memory and any output. */
  readonly isFence: boolean;
  /** Whether outputs of the program show all that it sends, on both sides. Only its order and flags are then opaque. */
  readonly isShown?: boolean;
  /** The end of a fragment shader's critical section that it marks. */
  readonly interlock?: "start" | "end";
}

/** What an intrinsic does. The lowering has one case for each action. */
export type Meaning =
  | { action: "variable"; op: "load" | "store" | "copy" | "atomic" | "length" }
  | { action: "interpolate" | "barycentric"; at: SamplePoint }
  | { action: "alias" }
  | { action: "parameter" }
  | { action: "declare register" }
  | { action: "load register" }
  | { action: "store register" }
  | { action: "load" | "store" | "atomic" | "buffer size"; memory: MemoryKind }
  | { action: "counter"; op: CounterOp }
  | { action: "image"; op: "load" | "store" | "atomic" | "size" | "samples" }
  | { action: "load input" | "load output" | "store output"; isPerPrimitive?: true }
  | { action: "system value"; name: string }
  | { action: "sample position" | "driver state" }
  | { action: "derivative"; axis: "x" | "y"; grain: "fine" | "coarse" | "either" }
  | { action: "move between lanes"; op: LaneMove }
  | { action: "query lanes"; op: LaneQuery }
  | { action: "scan"; span: "reduce" | "inclusive" | "exclusive" }
  | { action: "ballot" | "as uniform" }
  | { action: "kill"; how: "demote" | "terminate" | "discard" }
  | { action: "emit"; what: "vertex" | "cut" }
  | { action: "final counts" | "launch mesh" | "barrier" | "nothing" }
  /** The target that lists it also lowers it. */
  | { action: "target" }
  | { action: "opaque" };

export interface IntrinsicOp {
  /** What each source is. The lowering fetches operands by these names. Absent if the operands are not checked. */
  readonly roles?: readonly string[];
  /** Some releases lack the last few sources. */
  readonly leastSources: number;
  readonly hasDest: boolean;
  readonly meaning: Meaning;
  /** By printed name. `access:WORD` is an access flag that only this row models. */
  readonly indices: Fates;
  /** How it is treated where it has no model, or where its model does not apply. */
  readonly opacity: Opacity;
}

export type IntrinsicTable = Record<string, IntrinsicOp>;

export const PURE: Opacity = { purity: "reorderable", isLanewise: true, isFence: false };
export const READS_STATE: Opacity = { purity: "eliminable", isLanewise: true, isFence: false };
export const READS_MEMORY: Opacity = { purity: "eliminable", isLanewise: true, isFence: true };
export const READS_LANES: Opacity = { purity: "eliminable", isLanewise: false, isFence: false };
/** An effect on something that no modelled operation reads or writes. */
export const SIGNALS: Opacity = { purity: "effect", isLanewise: false, isFence: false };
export const WORST_CASE: Opacity = { purity: "effect", isLanewise: false, isFence: true };

/**
 * A signature lists the roles of the sources, then `->` if there is a result: `index offset ->`. A role that ends in
 * `?` is missing in some releases. `indices` given as words are all modelled.
 */
export function row(signature: string, meaning: Meaning, opacity: Opacity, indices: string | Fates = ""): IntrinsicOp {
  const roles = wordsOf(signature).filter((word) => word !== "->");
  return {
    roles: roles.map((role) => role.replace("?", "")),
    leastSources: roles.filter((role) => !role.endsWith("?")).length,
    hasDest: signature.includes("->"),
    meaning,
    indices: typeof indices === "string" ? modelled(indices) : indices,
    opacity,
  };
}

export function rows<Name extends string>(
  names: readonly Name[],
  make: (name: Name) => [name: string, op: IntrinsicOp],
): IntrinsicTable {
  return Object.fromEntries(names.map(make));
}

/** Intrinsics without a model, of which only this much is known. */
export function opaqueRows(opacity: Opacity, names: string): IntrinsicTable {
  return eachOf(names, { leastSources: 0, hasDest: false, meaning: { action: "opaque" }, indices: {}, opacity });
}
