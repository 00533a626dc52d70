import type { MesonOptions, PresetSpec } from "./preset-files.js";

/** How to turn commits into NIR, from the command line or from a series.yaml. docs/git.md explains each. */
export interface GitSettings {
  repo?: string;
  base?: string;
  worktree?: boolean;
  /** A name, or a YAML file. */
  preset?: string;
  /** The user's own, by name. */
  presets?: Record<string, PresetSpec>;
  chip?: string;
  meson?: MesonOptions;
  build?: string;
  capture?: string;
  corpus?: string;
  piglit?: string;
  shaderDb?: string;
  timeout?: number;
  buildTimeout?: number;
  repeat?: number;
  /** False to build no file with `--coverage`. */
  coverage?: boolean;
  /** True to take a pass log only for a file whose last dumps changed, where the driver can print those. */
  lastDumps?: boolean;
  retry?: boolean;
  cache?: string;
  jobs?: number;
}

/** What a long run is doing. `revision` is undefined while patches are applied. */
export interface Activity {
  revision?: { index: number; of: number; hash?: string; subject: string };
  phase: "waiting" | "building" | "capturing" | "checking" | "done";
  done?: number;
  total?: number;
  /** When done: for how long the build ran, and at least one capture command, unless the build failed. */
  seconds?: { build: number; capture?: number };
}

export type Progress = (activity: Activity) => void;
