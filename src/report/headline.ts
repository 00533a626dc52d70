import { isSuspectedHang } from "../check/outcome.js";
import type { StepExercise } from "../series/exercise.js";
import type { Result, Status } from "../series/result.js";
import type { StepRule } from "../series/rules.js";
import type { SnapshotResult } from "../series/snapshots.js";
import { unexercisedClause } from "./exercise.js";
import { stepLabel } from "./findings.js";
import { rulesHeadline } from "./rules.js";
import { count, plain, plainLines } from "./style.js";

export interface Headline {
  tone: "good" | "unsure" | "bad";
  text: string;
}

export interface Findings {
  results: Result[];
  snapshots?: SnapshotResult[];
  exercise?: StepExercise[];
  rules?: StepRule[];
}

const PRESERVED = "Behaviour preserved.";

function firstOf([first, ...others]: Result[], quote: (text: string) => string): string {
  const where = [plain(first.shader), stepLabel(first)].filter(Boolean).join(" at ");
  return quote(where) + (others.length > 0 ? ` (and ${others.length} more)` : "");
}

/** The answer in one sentence. `quote` is applied to the part that comes from the input. */
export function headlineOf(
  { results, snapshots = [], exercise = [], rules = [] }: Findings,
  quote = (text: string): string => text,
): Headline {
  const headline = verdictsHeadline(results, snapshots, quote);
  const ofRules = rulesHeadline(rules, quote);
  if (ofRules && headline.tone !== "bad" && (ofRules.tone === "bad" || headline.tone === "good")) return ofRules;
  const idle = unexercisedClause(exercise, quote);
  if (!idle || headline.tone === "bad") return headline;
  const isPlain = headline.text === PRESERVED;
  return {
    tone: "unsure",
    text: isPlain ? `No change found, but ${idle}` : `${headline.text.replace(/\.$/, "")}; ${idle}`,
  };
}

function verdictsHeadline(results: Result[], snapshots: SnapshotResult[], quote: (text: string) => string): Headline {
  const having = (status: Status): Result[] => results.filter((result) => result.status === status);
  const [unexpected, declared, accepted] = [having("unexpected"), having("as-declared"), having("accepted")];
  const failed = snapshots.filter(({ state }) => state === "failed").length;
  const undecided = having("undecided").length + snapshots.filter(({ state }) => state === "undecided").length;

  if (unexpected.length > 0) {
    const [first] = unexpected;
    const what = first.declared ? "Not as declared" : first.verdict === "invalid" ? "Invalid NIR" : "Behaviour changed";
    return { tone: "bad", text: `${what}: ${firstOf(unexpected, quote)}` };
  }
  if (failed > 0) return { tone: "bad", text: `Behaviour changed against ${count(failed, "snapshot")}.` };
  const hangs = having("undecided").filter(isSuspectedHang);
  if (hangs.length > 0) return { tone: "unsure", text: `A shader may no longer end: ${firstOf(hangs, quote)}` };
  const unchecked = nothingCompared(results, quote);
  if (unchecked && undecided > 0) return { tone: "unsure", text: unchecked };
  if (undecided > 0) {
    const kind = accepted.length > 0 ? "new change" : declared.length > 0 ? "undeclared change" : "change";
    const text = `No ${kind} found, but ${count(undecided, "comparison")} could not be decided`;
    return { tone: "unsure", text: text + (firstFailure(having("undecided"), quote) ?? ".") };
  }
  if (accepted.length > 0) {
    return { tone: "good", text: `Nothing new: the baseline accepts ${count(accepted.length, "result")}.` };
  }
  if (declared.length === 0) return { tone: "good", text: PRESERVED };
  return { tone: "good", text: declaredHeadline(declared) };
}

/** A commit that breaks the build or crashes the compiler is more than a limit of the checker. */
function firstFailure(undecided: Result[], quote: (text: string) => string): string | undefined {
  const failure = undecided.find(({ cause, step }) => cause && step);
  return failure && `. At ${quote(`${stepLabel(failure)}: ${plainLines(failure.reason)[0]}`)}`;
}

/** A fix need not differ from its parent, as when it defines what was undefined. */
function declaredHeadline(declared: Result[]): string {
  const shadersOf = (results: Result[]): number => new Set(results.map(({ shader }) => shader)).size;
  const differing = shadersOf(declared.filter(({ verdict }) => verdict === "differs"));
  const others = shadersOf(declared) - differing;
  if (differing === 0) return `No difference found, and the declarations hold for ${count(others, "shader")}.`;
  const more = others > 0 ? `; the declarations also hold for ${others} with no difference found` : "";
  return `Behaviour changed only as declared, in ${count(differing, "shader")}${more}.`;
}

/** Says why, if no result had two sides to compare. */
export function nothingCompared(results: Result[], quote = (text: string): string => text): string | undefined {
  if (results.length === 0 || !results.every(({ gap }) => gap)) return undefined;
  const [why] = plainLines(results[0].reason);
  return `Nothing was compared: ${quote(why)}`;
}
