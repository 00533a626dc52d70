import { isUnexercised, type FileExercise, type StepExercise } from "../series/exercise.js";
import { stepLabel } from "./findings.js";
import { count, indent, plain, screenful, type Style } from "./style.js";

const STATES: Record<StepExercise["state"], string> = {
  exercised: "exercised",
  "partly-exercised": "only partly exercised",
  "not-exercised": "not exercised",
  "no-sign": "not exercised, as far as the NIR shows",
  "no-code": "nothing to exercise",
  "not-run": "not run",
};

/** Completes a headline, if a commit was not exercised, or only in part. */
export function unexercisedClause(steps: StepExercise[], quote: (text: string) => string): string | undefined {
  const partly = steps.filter(({ state }) => state === "partly-exercised");
  const idle = steps.filter((step) => isUnexercised(step) && !partly.includes(step));
  const clauses = [idle, partly].filter((group) => group.length > 0).map((group) => clauseOf(group, quote));
  return clauses.join("; ") || undefined;
}

function clauseOf(idle: StepExercise[], quote: (text: string) => string): string {
  const { state } = idle.find((it) => it.state === "no-sign") ?? idle[0];
  const more = idle.length > 1 ? ` (and ${idle.length - 1} more)` : "";
  return `${count(idle.length, "commit")} ${idle.length > 1 ? "were" : "was"} ${STATES[state]}: ${quote(stepLabel(idle[0]))}${more}`;
}

/** A line for each commit, and the changed lines that did not run. Those that need a look come first. */
export function exerciseLines(steps: StepExercise[] = [], style: Style): string[] {
  const urgency = (step: StepExercise): number =>
    isUnexercised(step) ? 2 : Number(step.files.some(({ missed }) => missed?.length));
  const linesOf = (step: StepExercise): string[] => {
    const [label, ...rest] = stepLines(step, style);
    return [isUnexercised(step) ? style.colours.yellow(label) : label, ...rest];
  };
  const shown = steps.filter(({ state }) => state !== "not-run").sort((a, b) => urgency(b) - urgency(a));
  return shown.length > 0 ? ["What the shaders reached:", ...indent(screenful(shown, 8, style, linesOf))] : [];
}

export function stepLines(step: StepExercise, style: Style): string[] {
  const hasCounts = step.files.some(({ ran }) => ran);
  const isWorthALine = (file: FileExercise): boolean =>
    Boolean(file.missed?.length) || (!file.ran && (hasCounts || isUnexercised(step)));
  const files = screenful(step.files.filter(isWorthALine), 3, style, (file) => fileLine(file, style));
  return [stepLabel(step), ...indent([`${STATES[step.state]}: ${plain(step.reason)}`, ...files])];
}

function fileLine({ file, missed, isNotBuilt }: FileExercise, style: Style): string {
  if (!missed) return `${isNotBuilt ? "not built" : "not measured"}: ${plain(file)}`;
  const starts = missed.filter((line, i) => missed[i - 1] !== line - 1);
  const ends = missed.filter((line, i) => missed[i + 1] !== line + 1);
  const ranges = starts.map((start, i) => (start === ends[i] ? `${start}` : `${start}-${ends[i]}`));
  return `did not run: ${plain(file)}:${screenful(ranges, 8, style, (range) => range).join(", ")}`;
}
