// The library. docs/library.md describes it, and the bundled series uses nothing else.

export { Builder, type Impl, type Operand, type Shape } from "./ir/builder.js";
export { InputError } from "./ir/input-error.js";
export {
  implsOf,
  removeDeadCode,
  renameOperations,
  renumberBlocks,
  replaceUses,
  rewrite,
  variableOf,
  type Visitor,
} from "./ir/rewrite.js";
export { blocksOf, defOf, entryPoint, forEachNode, instrsOf, mapUses, usesOf } from "./ir/traverse.js";
export type * from "./ir/types.js";
export { validate, type Problem } from "./ir/validate.js";

export { alignedDiff, type DiffRow } from "./text/diff.js";
export { splitLog, type Dump } from "./text/log.js";
export { parseShader } from "./text/parse.js";
export { printShader } from "./text/print.js";

export type { Assumptions } from "./machine/assumptions.js";
export { run, type RunReport } from "./machine/run.js";

export { check } from "./check/check.js";
export { reduce, type Reduction } from "./check/reduce/index.js";
export { isAlarm, type CheckOptions, type Counterexample, type Outcome, type Verdict } from "./check/outcome.js";

export { bisect, type Bisection } from "./series/bisect.js";
export { replay, type ReplayOptions } from "./series/replay.js";
export type { Result, Status } from "./series/result.js";
export type { Compiled, Declaration, Failed, Revision, Series, Step } from "./series/series.js";

export { loadModelledSeries } from "./sources/modelled/index.js";
export { defineTransform, type Options, type Transform } from "./sources/modelled/transform.js";
