import type { Dump } from "../../nir/logs/log.js";
import type { Api } from "../program/glsl.js";
import type { Test } from "../shader-test.js";

/** What became of a test. On a driver that does not execute, `passed` means that it compiled. */
export type Fate =
  | { kind: "passed" }
  /** `trial` is the first whose probe failed. */
  | { kind: "wrong"; trial: number; message: string }
  | { kind: "crash"; message: string }
  | { kind: "hang" }
  /** It was skipped, or did not compile or link. */
  | { kind: "refused"; message: string };

export interface Captured {
  fate: Fate;
  log: string;
  /** Those of the test's own shaders. */
  dumps: Dump[];
}

export interface RunSettings {
  /** Runs Mesa's validator after each pass, which a capture always does. */
  validates?: boolean;
  /** How soon a test counts as hung. `hasty` may be wrong about that, and is for candidates of a reduction. */
  pace?: "hasty" | "usual" | "patient";
  /** Lets the build write its coverage counts. */
  counts?: boolean;
}

/** One build of Mesa. */
export interface Driver {
  api: Api;
  /** Whether shaders really run, so that probes mean something. */
  executes: boolean;
  run(tests: Test[], settings?: RunSettings): Promise<Fate[]>;
  capture(test: Test): Promise<Captured>;
}
