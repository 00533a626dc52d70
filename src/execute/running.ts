import type { Journal } from "./journal.js";
import type { Lane, Environment } from "./lane.js";
import type { Launch } from "./launch.js";
import type { Memory } from "./memory.js";

/** The run in progress. Compiled operations keep hold of this object, and each run refills it. */
export interface Running extends Environment {
  memory: Memory;
  launch: Launch;
  seed: number;
  reached: boolean[];
  looping: Lane[];
  fuel: number;
  journal: Journal | undefined;
  /** What every word of every opaque result is, in place of what the world holds. */
  opaqueFill: number | undefined;
}

export type LaneStep = (lane: Lane) => void;
