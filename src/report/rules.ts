import { VERDICTS } from "../check/outcome.js";
import type { StepRule } from "../series/rules.js";

import { count, groupBy, indent, page, plain, screenful, type Style } from "./style.js";

const SHOWN = 12;

const placeOf = ({ file, line }: StepRule): string => plain(`${file}:${line}`);

/** Undefined if every rule passes. */
export function rulesHeadline(
  rules: StepRule[],
  quote = (text: string): string => text,
): { tone: "bad" | "unsure"; text: string } | undefined {
  const [wrong, undecided] = ["unexpected", "undecided"].map((it) => rules.filter(({ status }) => status === it));
  const more = wrong.length > 1 ? ` (and ${wrong.length - 1} more)` : "";
  if (wrong.length > 0) return { tone: "bad", text: `An algebraic rule is wrong: ${quote(placeOf(wrong[0]))}${more}` };
  if (undecided.length === 0) return undefined;
  return { tone: "unsure", text: `No wrong rule found, but ${count(undecided.length, "rule")} could not be decided.` };
}

export function ruleLines(result: StepRule): string[] {
  const { rule, verdict, reason, counterexample, suggestion, step } = result;
  const rows = counterexample && [
    ["sizes", counterexample.sizes],
    ...Object.entries(counterexample.operands),
    ...(counterexample.given ? [["given", counterexample.given]] : []),
    ["search", counterexample.search],
    ["replacement", counterexample.replacement],
  ];
  const width = Math.max(...(rows ?? []).map(([name]) => name.length));
  const details = [
    ...(rule ? [rule] : []),
    reason,
    ...(rows ?? []).map(([name, value]) => `  ${name.padEnd(width)}  ${value}`),
    ...(suggestion ? [`To repair it, ${suggestion}.`] : []),
  ];
  const commit = step ? ` at step ${step.index}, ${plain(step.name)}` : "";
  return [`${verdict}: ${placeOf(result)}${commit}`, ...indent(details.map(plain))];
}

/** A loop makes many rules of one line. The first stands for the others, unless all are asked for. */
function listed(label: string, rules: StepRule[], style: Style): string[][] {
  if (rules.length === 0) return [];
  const groups = style.all ? rules.map((rule) => [rule]) : groupBy(rules, (rule) => `${placeOf(rule)} ${rule.verdict}`);
  const lines = screenful(groups, SHOWN, style, ([first, ...others]) => [
    ...ruleLines(first),
    ...(others.length > 0 ? [`  and ${count(others.length, "more rule")} from this line`] : []),
    "",
  ]);
  return [[style.colours.bold(label)], lines.at(-1) === "" ? lines.slice(0, -1) : lines];
}

export function ruleParagraphs(rules: StepRule[] | undefined, style: Style): string[][] {
  if (!rules?.length) return [];
  const having = (status: StepRule["status"]): StepRule[] => rules.filter((rule) => rule.status === status);
  const tally = VERDICTS.flatMap((verdict) => {
    const n = rules.filter((rule) => rule.verdict === verdict).length;
    return n > 0 ? [`${n} ${verdict}`] : [];
  });
  const overReals = rules.filter((rule) => rule.overReals).length;
  const note = overReals > 0 ? ` (${overReals} of the proofs over the reals)` : "";
  const isShort = style.all || rules.length <= SHOWN;
  return [
    [`${count(rules.length, "algebraic rule")}: ${tally.join(", ")}${note}`],
    ...listed("Refuted:", having("unexpected"), style),
    ...listed("Refuted, but shadowed or known to Mesa:", having("as-declared"), style),
    ...listed("Not decided:", having("undecided"), style),
    ...listed("Passed:", isShort ? having("preserved") : [], style),
  ];
}

export function rulesReport(rules: StepRule[], style: Style): string {
  const { red, yellow, green } = style.colours;
  const passing = rules.some(({ verdict }) => verdict === "differs")
    ? "No new wrong rule found."
    : "No wrong rule found.";
  const text = rules.length > 0 ? passing : "No rule was added or changed.";
  const headline = rulesHeadline(rules) ?? { tone: "good" as const, text };
  return page([
    [{ bad: red, unsure: yellow, good: green }[headline.tone](headline.text)],
    ...ruleParagraphs(rules, style),
  ]);
}
