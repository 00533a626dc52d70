import { isAlarm } from "../check/outcome.js";
import { compare, type Entry } from "./compare.js";
import { ruleOnDeliberate, type DeliberatePasses } from "./deliberate.js";
import type { Judge } from "./judge.js";
import { gap, statusOf, stepRef, type Declared, type Finding, type Result, type Status } from "./result.js";
import type { Compiled, Declaration, Series, Step } from "./series.js";

/** One shader between two revisions, which are neighbours unless those between them are of no use. */
export interface Span {
  id: string;
  from: number;
  to: number;
  before: Entry;
  after: Entry;
}

type Change = Exclude<Declaration, { kind: "preserves" }>;
type Ruling = Pick<Declared, "judgement" | "before" | "after"> & { status: Status };

const DOUBTFUL: Finding = {
  verdict: "unknown",
  obstacle: "could-not-run",
  reason: "the dumps differ, but no pass is named above the later one, so it may be of another shader",
};

export function declaredChange({ declares }: Step, id: string): Change | undefined {
  return declares && declares.kind !== "preserves" && declares.shaders.includes(id) ? declares : undefined;
}

/** Finds the verdict, and only then holds it against what the steps declare. */
export async function judgeSpan(
  judge: Judge,
  series: Pick<Series, "steps">,
  span: Span,
  deliberate?: DeliberatePasses,
): Promise<Result> {
  const { id, from, to, before, after } = span;
  const steps = series.steps.slice(from, to);
  const found = await compare(judge, id, before, after, steps);
  const finding = isAlarm(found.verdict) && steps.some((step) => step.isDoubtful) ? DOUBTFUL : found;
  const result: Result = {
    shader: id,
    stage: after?.stage ?? before?.stage ?? "unknown",
    step: stepRef(series, to),
    ...(to - from > 1 && { firstStep: stepRef(series, from + 1) }),
    ...after?.origin,
    ...finding,
    status: statusOf(finding.verdict),
  };
  const pass = result.status !== "preserved" && steps.length === 1 ? await deliberate?.(steps[0].name) : undefined;
  if (pass && before?.kind === "compiled" && after?.kind === "compiled")
    return ruleOnDeliberate(judge, pass, result, [before, after]);
  const change = steps.map((step) => declaredChange(step, id)).findLast(Boolean);
  if (!change) return result;
  const { status, ...ruling } = await rule(judge, change, span, finding);
  // Invalid NIR has no meaning to compare with, so the source stands in for it.
  if (finding.obstacle === "invalid-before" && status === "as-declared" && ruling.after) {
    delete result.obstacle;
    Object.assign(result, ruling.after, { reason: `${finding.reason}; against the source, ${ruling.after.reason}` });
  }
  return { ...result, status, declared: { kind: change.kind, reason: change.reason, ...ruling } };
}

async function rule(judge: Judge, change: Change, { before, after }: Span, finding: Finding): Promise<Ruling> {
  if (!before && !after) return { status: "unexpected", judgement: "the declaration names a shader that is not there" };
  if (finding.verdict === "invalid") return { status: "unexpected", judgement: "no declaration allows invalid NIR" };
  if (finding.gap || before?.kind !== "compiled" || after?.kind !== "compiled") {
    return { status: "undecided", judgement: "the declaration could not be checked" };
  }
  if (change.kind === "fixes") {
    const sides = await Promise.all([againstSource(judge, before), againstSource(judge, after)]);
    return { ...ruleOnFix(...sides), before: sides[0], after: sides[1] };
  }
  if (finding.verdict === "differs") return { status: "as-declared", judgement: "it changed, as declared" };
  if (finding.verdict === "unknown") return { status: "undecided", judgement: "the change could not be confirmed" };
  return { status: "unexpected", judgement: "the declared change did not happen" };
}

/** A fix may well refine its parent, as when an undefined result becomes defined, so its own verdict says nothing. */
function ruleOnFix(before: Finding, after: Finding): Ruling {
  if (isAlarm(after.verdict)) {
    return { status: "unexpected", judgement: "the fix is wrong: the result fails against the source" };
  }
  if (statusOf(before.verdict) === "preserved") {
    return { status: "unexpected", judgement: "there was nothing to fix: the revision before matches the source" };
  }
  if (before.verdict === "unknown" || after.verdict === "unknown") {
    return { status: "undecided", judgement: "the fix could not be judged against the source" };
  }
  return { status: "as-declared", judgement: "fixed: it failed against the source before, and matches it now" };
}

async function againstSource(judge: Judge, compiled: Compiled): Promise<Finding> {
  if (compiled.violations?.length) return { verdict: "invalid", reason: compiled.violations.join("; ") };
  if (!compiled.source) return gap("failed", "the series has no unlowered source for this shader");
  return judge({ before: { shader: () => compiled.source!() }, after: compiled, assume: compiled.assume });
}
