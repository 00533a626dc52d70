import type { DeclareOptions } from "./declare.js";
import type { CheckingOptions } from "./options.js";

type Given = Partial<CheckingOptions> & DeclareOptions & { snapshots?: string | false };

const WITH_VALUES = {
  repo: "--repo",
  base: "--base",
  preset: "--preset",
  chip: "--chip",
  corpus: "--corpus",
  build: "--build",
  capture: "--capture",
  piglit: "--piglit",
  shaderDb: "--shader-db",
  timeout: "--timeout",
  repeat: "--repeat",
  declare: "--declare",
} as const;

/** The options of a run that can change a result, as arguments for another. */
export function rerunFlags(given: Given): string[] {
  return [
    ...Object.entries(WITH_VALUES).flatMap(([key, flag]) =>
      [given[key as keyof typeof WITH_VALUES] ?? []].flat().flatMap((value) => [flag, String(value)]),
    ),
    ...Object.entries(given.meson ?? {}).flatMap(([name, value]) => ["--meson", `${name}=${value}`]),
    ...(given.worktree ? ["--worktree"] : []),
    ...(given.seed ? ["--seed", String(given.seed)] : []),
    ...(given.solver === false ? ["--no-solver"] : []),
    ...(given.snapshots === undefined ? [] : ["--no-snapshots"]),
  ];
}
