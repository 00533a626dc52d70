import type { Reading } from "./lower/index.js";
import type { Dispatch } from "./program.js";

/** What it takes, besides a counterexample's seed and inputs, to repeat either of its runs on that dump alone. */
export interface Replay extends Pick<Reading, "assume" | "uniformUnit"> {
  stage: string;
  /** How the pair was launched. */
  dispatch: Dispatch;
  /** By cell, the words that were read but do not matter, unless they have their plainest value. */
  others: Record<string, number>;
  before: ReplaySide;
  after: ReplaySide;
}

export interface ReplaySide {
  /** Tells this side's dump from any other. */
  digest: string;
  /** For each cell that has another name when the dump stands alone: that name, and its name in the pair. */
  aliases: Record<string, string>;
}
