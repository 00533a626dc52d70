/** Some passes bake in state that the text omits. Their declaration decides a status, and never a verdict. */
import { isAlarm, isSuspectedHang } from "../check/outcome.js";
import type { NeutralState } from "../core/neutral.js";
import type { Judge } from "./judge.js";
import type { Declared, Finding, Result } from "./result.js";
import type { Compiled } from "./series.js";

export interface DeliberatePass {
  /** What it bakes in, such as `the window's y flip`. */
  state: string;
  /** Which of these is neutral depends on the driver. */
  neutral: NeutralState[];
}

/** By a pass's name. */
export type DeliberatePasses = (name: string) => Promise<DeliberatePass | undefined>;

/** At a neutral value the code that the pass adds may well have no effect, or not run at all. */
const showsNoMistake = ({ verdict, obstacle }: Finding): boolean =>
  !isAlarm(verdict) && (verdict !== "unknown" || obstacle === "not-reached" || obstacle === "nothing-defined");

async function atNeutral(judge: Judge, states: NeutralState[], before: Compiled, after: Compiled): Promise<Finding> {
  const findings: Finding[] = [];
  for (const neutral of states) {
    const finding = await judge({ before, after, neutral });
    if (showsNoMistake(finding)) return finding;
    findings.push(finding);
  }
  return findings.find(({ verdict }) => verdict === "unknown") ?? findings[0];
}

/** Takes the result of such a pass's step that did not preserve behaviour. */
export async function ruleOnDeliberate(
  judge: Judge,
  pass: DeliberatePass,
  result: Result,
  [before, after]: [Compiled, Compiled],
): Promise<Result> {
  if (result.verdict === "invalid" || result.obstacle === "invalid-before" || result.gap || isSuspectedHang(result))
    return result;
  const ruled = (status: Result["status"], judgement: string, neutral?: Finding): Result => {
    const reason = `the pass bakes in ${pass.state}`;
    const declared: Declared = { kind: "changes", reason, judgement, isApiState: true, ...(neutral && { neutral }) };
    return { ...result, status, declared };
  };
  if (pass.neutral.length === 0) return ruled("as-declared", "that state has no neutral value to check the step at");
  const neutral = await atNeutral(judge, pass.neutral, before, after);
  if (showsNoMistake(neutral))
    return ruled("as-declared", "at that state's neutral value, no difference shows", neutral);
  return isAlarm(neutral.verdict)
    ? ruled("unexpected", "it changes behaviour even at that state's neutral value", neutral)
    : ruled("undecided", "it could not be checked at that state's neutral value", neutral);
}
