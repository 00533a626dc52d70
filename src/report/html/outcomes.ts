import { VERDICTS } from "../../check/outcome.js";
import { isUnexercised, type Exercise } from "../../series/exercise.js";
import type { StepRule } from "../../series/rules.js";
import type { Reported } from "../report.js";
import { count, groupBy } from "../style.js";
import type { Clause, StepOutcome } from "./model.js";

type ShaderOutcome = Exclude<StepOutcome, "wrong-rule">;

/** The most urgent first. */
export const OUTCOMES: StepOutcome[] = [
  "changes",
  "invalid",
  "wrong-rule",
  "not-as-declared",
  "undecided",
  "not-exercised",
  "accepted",
  "changes-as-declared",
  "fixes",
  "preserves",
  "spanned",
];

function outcomeOf({ status, verdict, declared }: Reported, isBisection: boolean): ShaderOutcome {
  switch (status) {
    case "unexpected":
      return verdict === "invalid" ? "invalid" : declared ? "not-as-declared" : "changes";
    case "as-declared":
      return declared?.kind === "fixes" ? "fixes" : "changes-as-declared";
    case "preserved":
      return isBisection ? "spanned" : "preserves";
    case "undecided":
    case "accepted":
      return status;
  }
}

function shadersIn(results: Reported[]): string {
  const n = new Set(results.map(({ source, shader }) => `${source}\0${shader}`)).size;
  return `${n.toLocaleString("en")} shader${n === 1 ? "" : "s"}`;
}

/** Such as `20 proved, 3 tested`. */
function passingTally(results: Reported[]): string {
  return VERDICTS.flatMap((verdict) => {
    const n = verdict === "identical" ? 0 : results.filter((result) => result.verdict === verdict).length;
    const regrouped = verdict === "proved" ? results.filter((result) => result.regrouped).length : 0;
    const note = regrouped > 0 ? ` (${regrouped.toLocaleString("en")} with floats regrouped)` : "";
    return n > 0 ? `${n.toLocaleString("en")} ${verdict}${note}` : [];
  }).join(", ");
}

function wordsFor(outcome: ShaderOutcome, results: Reported[], isAlone: boolean): string {
  switch (outcome) {
    case "changes":
      return `changes behaviour in ${shadersIn(results)}`;
    case "invalid":
      return `makes invalid NIR in ${shadersIn(results)}`;
    case "not-as-declared":
      return `is not as declared in ${shadersIn(results)}`;
    case "undecided":
      return `undecided for ${shadersIn(results)}`;
    case "not-exercised":
      return "no change found, but not exercised in full";
    case "accepted":
      return `in the baseline for ${shadersIn(results)}`;
    case "changes-as-declared":
      return `changes ${shadersIn(results)} as declared`;
    case "fixes":
      return `fixes ${shadersIn(results)} as declared`;
    case "preserves":
      return isAlone ? `preserves behaviour: ${passingTally(results) || "all identical"}` : passingTally(results);
    case "spanned":
      return `no change between the ends in ${shadersIn(results)}`;
  }
}

/** A rule can be wrong although no shader shows it. */
function ruleClauses(rules: StepRule[]): Clause[] {
  const [wrong, open] = ["unexpected", "undecided"].map((it) => rules.filter(({ status }) => status === it).length);
  const clauses: Clause[] = [];
  if (wrong > 0) clauses.push({ outcome: "wrong-rule", text: `has ${count(wrong, "wrong algebraic rule")}` });
  if (open > 0) clauses.push({ outcome: "undecided", text: `undecided for ${count(open, "algebraic rule")}` });
  return clauses;
}

/** What one commit or pass does, in words, with what needs a look first. */
export function clausesOf(
  results: Reported[],
  isBisection: boolean,
  exercise: Exercise | undefined,
  rules: StepRule[],
): Clause[] {
  const groups = groupBy(results, (result) => outcomeOf(result, isBisection)).map((group) => ({
    outcome: outcomeOf(group[0], isBisection),
    group,
  }));
  const isIdle = exercise && isUnexercised(exercise) && groups.every(({ outcome }) => outcome === "preserves");
  if (isIdle) groups.push({ outcome: "not-exercised", group: [] });
  const ofRules = ruleClauses(rules);
  const ofShaders = groups.flatMap(({ outcome, group }) => {
    const words = wordsFor(outcome, group, groups.length + ofRules.length === 1);
    const first = group.reduce((least, { firstStep }) => Math.min(least, firstStep?.index ?? least), Infinity);
    const span = first < Infinity && outcome !== "spanned" ? `, over steps ${first} to ${group[0].step?.index}` : "";
    return words ? { outcome, text: words + span } : [];
  });
  return [...ofShaders, ...ofRules].sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome));
}
