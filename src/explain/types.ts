import type { NamedInput } from "../execute/show.js";
import type { Replay } from "./given.js";
import type { TraceStep } from "./trace-steps.js";

export interface Counterexample {
  format: 1;
  /** Of the world that it was found in. The contents of textures come from it. */
  seed: number;
  /** The inputs that matter, made as plain as the difference allows. */
  inputs: NamedInput[];
  /** What differs, such as `output FRAG_RESULT_DATA0.y of pixel 2`. */
  observable: string;
  /** Hex with a reading, such as `0x3f800000 (1)`, or a word such as `undefined` or `discarded`. */
  before: string;
  after: string;
  /** Who sees it, such as `pixel 2 of the quad, sample 1 of 4`. Absent where one plain invocation runs. */
  lane?: string;
  /** The blocks that it ran, such as `b0 (b1 b3)x4 b1 b2 b5`. Absent where neither side branches. */
  path?: { before: string; after: string };
  parting?: Parting;
  /** What `run --input` needs besides the seed and the inputs. Not for reading. */
  replay?: Replay;
}

/** Where the two sides part, found by following the differing value back. */
export interface Parting {
  /** A phrase to head it, such as `the sides part at`. */
  how: string;
  /** A side is absent when it has nothing in that place, as when a store is gone. */
  before?: TraceStep;
  after?: TraceStep;
}
