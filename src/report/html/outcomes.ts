import { VERDICTS } from "../../check/outcome.js";
import { isUnexercised, type Exercise } from "../../series/exercise.js";
import type { Reported } from "../report.js";
import { groupBy } from "../style.js";
import type { Clause, StepOutcome } from "./model.js";

/** The most urgent first. */
export const OUTCOMES: StepOutcome[] = [
  "changes",
  "invalid",
  "not-as-declared",
  "undecided",
  "not-exercised",
  "accepted",
  "changes-as-declared",
  "fixes",
  "preserves",
  "spanned",
];

function outcomeOf({ status, verdict, declared }: Reported, isBisection: boolean): StepOutcome {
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
    return n > 0 ? `${n.toLocaleString("en")} ${verdict}` : [];
  }).join(", ");
}

function wordsFor(outcome: StepOutcome, results: Reported[], isAlone: boolean): string {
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
      return "no change found, but not exercised";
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

/** What one commit or pass does, in words, with what needs a look first. */
export function clausesOf(results: Reported[], isBisection: boolean, exercise?: Exercise): Clause[] {
  const groups = groupBy(results, (result) => outcomeOf(result, isBisection)).map((group) => ({
    outcome: outcomeOf(group[0], isBisection),
    group,
  }));
  const isIdle = exercise && isUnexercised(exercise) && groups.every(({ outcome }) => outcome === "preserves");
  if (isIdle) groups.push({ outcome: "not-exercised", group: [] });
  return groups
    .sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome))
    .flatMap(({ outcome, group }) => {
      const words = wordsFor(outcome, group, groups.length === 1);
      const first = group.reduce((least, { firstStep }) => Math.min(least, firstStep?.index ?? least), Infinity);
      const span = first < Infinity && outcome !== "spanned" ? `, over steps ${first} to ${group[0].step?.index}` : "";
      return words ? { outcome, text: words + span } : [];
    });
}
