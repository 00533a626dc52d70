import { isAlarm, isSuspectedHang, VERDICTS, type Verdict } from "../check/outcome.js";
import type { DivergingPass, Finding, Result, StepRef } from "../series/result.js";
import { counterexampleLines } from "./counterexample.js";
import { count, groupBy, indent, plain, plainLines, screenful, type Style } from "./style.js";

export function paintVerdict(verdict: Verdict, text: string, { colours }: Style): string {
  if (isAlarm(verdict)) return colours.red(text);
  return verdict === "unknown" ? colours.yellow(text) : colours.green(text);
}

/** Such as `20 identical, 2 differs (2 as declared)`. */
export function tally(results: Result[], style: Style): string {
  const having = (keep: (result: Result) => boolean): number => results.filter(keep).length;
  const verdicts = VERDICTS.flatMap((verdict) => {
    const n = having((result) => result.verdict === verdict);
    const regrouped = verdict === "proved" ? having((result) => result.regrouped === true) : 0;
    const note = regrouped > 0 ? ` (${regrouped} with floats regrouped)` : "";
    return n > 0 ? paintVerdict(verdict, `${n} ${verdict}${note}`, style) : [];
  });
  const held = having(({ status }) => status === "as-declared");
  const fixed = having(({ status, declared }) => status === "as-declared" && declared?.kind === "fixes");
  const broken = having(({ status, declared }) => status === "unexpected" && declared !== undefined);
  const notes = [
    held > 0 && `${held} ${fixed === held ? "fixed " : ""}as declared`,
    broken > 0 && style.colours.red(`${broken} not as declared`),
  ];
  return verdicts.join(", ") + (held + broken > 0 ? ` (${notes.filter(Boolean).join(", ")})` : "");
}

function stepName({ name, commit }: StepRef): string {
  return plain(commit ? `${commit.slice(0, 12)} ${name}` : name);
}

/** Such as `step 12, nir_opt_algebraic`. */
export function stepLabel({ step, firstStep }: Pick<Result, "step" | "firstStep">): string {
  if (!step) return "";
  if (!firstStep) return `step ${step.index}, ${stepName(step)}`;
  return `one of steps ${firstStep.index} to ${step.index}, from ${stepName(firstStep)} to ${stepName(step)}`;
}

export function passLine(pass: DivergingPass): string {
  const { name, firstName, onlyBefore } = pass;
  const which = firstName ? `at a pass from ${firstName} to ${name}` : name ? `at ${name}` : "before the first pass";
  const note = onlyBefore ? ", which no longer makes progress" : "";
  return plain(`diverges from its parent ${which}${note}`) + placeOf(pass);
}

function placeOf({ file, line }: Result | DivergingPass): string {
  return file === undefined ? "" : ` (${plain(file)}:${line})`;
}

/** A verdict with its reason and its counterexample. */
export function findingLines(label: string, finding: Finding, style: Style): string[] {
  const [reason, ...more] = plainLines(finding.reason);
  const word = paintVerdict(finding.verdict, finding.gap ?? finding.verdict, style);
  const evidence = finding.counterexample ? counterexampleLines(finding.counterexample, style) : [];
  return [`${label}${word}: ${reason}`, ...indent([...more, ...evidence])];
}

export function resultLines(result: Result, style: Style): string[] {
  const { shader, declared } = result;
  const heading = [plain(shader), stepLabel(result)].filter(Boolean).join(" at ");
  const lines = findingLines("", result, style);
  if (result.pass) lines.push(passLine(result.pass));
  if (result.fixes) lines.push(plain(result.fixes));
  if (declared) {
    const judgement = result.status === "unexpected" ? style.colours.red(declared.judgement) : declared.judgement;
    lines.push(`declared to ${declared.kind === "fixes" ? "fix" : "change"}: ${plain(declared.reason.trim())}`);
    for (const side of ["before", "after"] as const) {
      const finding = declared[side];
      // The step's own counterexample already shows a fix that holds.
      const brief = result.counterexample && result.status === "as-declared" && !style.all;
      const shown = finding && brief ? { ...finding, counterexample: undefined } : finding;
      if (shown) lines.push(...indent(findingLines(`${side}, against the source: `, shown, style)));
    }
    if (declared.neutral) lines.push(...indent(findingLines("at the neutral value: ", declared.neutral, style)));
    lines.push(judgement);
  }
  return [style.colours.bold(heading) + placeOf(result), ...indent(lines)];
}

/** One example of a step's declared changes, in a line. For a fix, that is what was wrong before it. */
function declaredLine([first, ...others]: Result[]): string {
  const { step, shader, declared, counterexample, reason } = first;
  const more = others.length > 0 ? ` and ${others.length} more` : "";
  const what = counterexample || !declared?.before ? reason : `against the source, ${declared.before.reason}`;
  return plain(`step ${step?.index} ${declared?.kind} ${shader}${more}: ${what}`);
}

/** Unexpected results in full, then one example of each declared change: in a line, if several steps have them. */
export function changeParagraphs(results: Result[], style: Style): string[][] {
  const unexpected = results.filter(({ status }) => status === "unexpected");
  const declared = groupBy(
    results.filter(({ status }) => status === "as-declared"),
    (result) => (style.all ? result : `${result.step?.index} ${result.step?.name}`),
  );
  const others = (group: Result[]): string[] => {
    const names = group.slice(1).map(({ shader }) => plain(shader));
    return names.length > 0 ? indent(screenful(names, 4, style, (name) => `likewise ${name}`)) : [];
  };
  return [
    ...paragraphs(unexpected, 5, style, (result) => resultLines(result, style)),
    ...(declared.length > 1 && !style.all
      ? [["As declared (--step N shows one in full):", ...indent(screenful(declared, 8, style, declaredLine))]]
      : declared.map((group) => [...resultLines(group[0], style), ...others(group)])),
  ];
}

export function paragraphs<T>(items: T[], limit: number, style: Style, show: (item: T) => string[]): string[][] {
  return screenful(items, limit, style, (item) => show(item).join("\n")).map((text) => [text]);
}

/** Hangs, and what could not run, come first and in full; the other unknowns take a line for each reason. */
export function undecidedParagraphs(results: Result[], style: Style): string[][] {
  const all = results.filter(({ status }) => status === "undecided");
  const undecided = all.filter((result) => !isSuspectedHang(result));
  const needsDetail = (result: Result): boolean => Boolean(result.gap ?? result.declared);
  const gaps = groupBy(undecided.filter(needsDetail), ({ gap, reason }) => `${gap} ${reason}`);
  const unknowns = undecided.filter((result) => !needsDetail(result));
  const reasons = groupBy(unknowns, ({ reason }) => reason).sort((a, b) => b.length - a.length);

  const gapLines = (group: Result[]): string[] => [
    ...resultLines(group[0], style),
    ...(style.all ? group.slice(1).map((result) => `  likewise ${where(result)}`) : []),
    ...(!style.all && group.length > 1 ? [`  likewise ${count(group.length - 1, "other result")}`] : []),
  ];
  const where = (result: Result): string =>
    [plain(result.shader), stepLabel(result)].filter(Boolean).join(" at ") + placeOf(result);
  const reasonLines = (group: Result[]): string[] => [
    `${String(group.length).padStart(4)}  ${plain(group[0].reason)}`,
    ...(style.all ? group : group.slice(0, 1)).map((result) => style.colours.dim(`        ${where(result)}`)),
  ];
  return [
    ...paragraphs(all.filter(isSuspectedHang), 5, style, (result) => resultLines(result, style)),
    ...paragraphs(gaps, 5, style, gapLines),
    reasons.length > 0 ? ["Unknown, by reason:", ...screenful(reasons, 5, style, reasonLines)] : [],
  ];
}
