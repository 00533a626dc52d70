// All of the library but `loadModelledSeries`, which loads this for a series' transforms.

export { Builder, type Impl, type Operand, type Shape } from "./nir/edit/builder.js";
export { InputError } from "./nir/tree/input-error.js";
export {
  implsOf,
  removeDeadCode,
  renameOperations,
  renumberBlocks,
  replaceUses,
  rewrite,
  variableOf,
  type Visitor,
} from "./nir/edit/rewrite.js";
export { blocksOf, defOf, entryPoint, forEachNode, instrsOf, mapUses, usesOf } from "./nir/tree/traverse.js";
export type * from "./nir/tree/types.js";
export type { Problem } from "./nir/validate/index.js";
export { validate } from "./targets/index.js";

export { alignedDiff, type DiffRow } from "./nir/diff/diff.js";
export { splitLog, type Dump } from "./nir/logs/log.js";
export { parseShader } from "./nir/syntax/parse.js";
export { printShader } from "./nir/syntax/print.js";

export type { Assumptions } from "./core/assumptions.js";
export type { IntrinsicFlags, Purity } from "./nir/spec/intrinsics/flags.js";
export { run, type RunReport } from "./explain/run.js";

export { check } from "./check/check.js";
export { reduce, type Reduction } from "./reduce/index.js";
export { isAlarm, type CheckOptions, type Counterexample, type Outcome, type Verdict } from "./check/outcome.js";

export { bisect, type Bisection } from "./series/bisect.js";
export { replay, type ReplayOptions } from "./series/replay.js";
export type { Result, Status } from "./series/result.js";
export type { Compiled, Declaration, Failed, Revision, Series, Step } from "./series/series.js";

export { defineTransform, type Options, type Transform } from "./sources/modelled/transform.js";
