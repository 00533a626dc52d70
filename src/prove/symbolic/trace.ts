import type { Space } from "../../core/resources.js";
import type { Term } from "../terms/graph.js";
import type { Contents, Storage } from "./storage.js";
import type { Value } from "./value.js";

/** One lane at one point of a program. */
export interface State {
  /** The condition under which the lane gets here. */
  path: Term;
  contents: Contents;
}

/** Something that others can see while the lane runs: a write to shared memory, a barrier, an emitted vertex. */
export interface Effect {
  /** Equal for effects that differ at most in their operands. */
  what: string;
  state: State;
  /** Its place in the lane's sequence of effects. */
  clock: Term;
  /** False in a helper lane, if such a lane does not do it. */
  performed: Term;
  operands: Value[];
  showsOutputs: boolean;
}

/** An access to memory that may have nothing behind it. */
export interface Reach {
  space: Space;
  /** The keys and then the address. */
  at: Term[];
  path: Term;
  /** Whether it is a load that may not be speculated. */
  mayFault: boolean;
}

/** A point at which both programs must be in step. */
export interface Checkpoint {
  path: Term;
  clock: Term;
}

/** A term that may differ from one iteration of a loop to the next. */
export interface Carried {
  /** The unknown that stands for it at the top of an iteration. */
  symbol: Term;
  first: Term;
  next: Term;
  /** Moves it to another class, from the next evaluation on. */
  reclassify(group: number): void;
}

/** A loop that is summed up by one arbitrary iteration. */
export interface Iteration {
  entry: Checkpoint;
  repeat: Checkpoint;
  carried: Carried[];
}

/** All that a program does, as terms. */
export interface Trace {
  storage: Storage;
  end: State & Checkpoint;
  /** Whether the lane ends as a helper, and so without outputs. */
  dropped: Term;
  effects: Effect[];
  reaches: Reach[];
  loops: Iteration[];
  /** The run's behaviour is defined if all of these hold. */
  requirements: Set<Term>;
  /** Each time that a block may be entered, with the condition under which it is. */
  blocks: [block: number, path: Term][];
  /** The spaces of the unknowns that are loads, by name. Their last operands are the keys and the address. */
  loads: Map<string, { space: Space; keys: number }>;
  /** By register, the last value that it was seen to have. No proof uses these. */
  values: (Value | undefined)[];
  /** False if a guess about a loop was wrong, which makes the rest worthless. */
  settled: boolean;
}
