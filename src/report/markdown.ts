import { baselineLines } from "./baseline.js";
import { exerciseLines } from "./exercise.js";
import { changeParagraphs, resultLines, tally, undecidedParagraphs } from "./findings.js";
import { headlineOf } from "./headline.js";
import { endToEnd, shaderDbLines, totalsOf } from "./instructions.js";
import { leftOutLines } from "./left-out.js";
import { byShader, byStep, sectionsOf, type Report, type Reported, type Section } from "./report.js";
import { ruleParagraphs } from "./rules.js";
import { snapshotParagraphs } from "./snapshots.js";
import { count, page, plain, styleOf, type Style } from "./style.js";

/**
 * Text for a merge request or a commit message. It has no headings, since git drops lines that start with `#`, and no
 * rules, since `git am` cuts at one. Whatever comes from the input is code, where GitLab finds no markup, mention or
 * quick action.
 */
export function markdownReport(report: Report, { all = false }: { all?: boolean } = {}): string {
  const style = styleOf({ all });
  const { results, snapshots = [] } = report;
  const labelled = (label: string, paragraphs: string[][]): string[][] => {
    const text = page(paragraphs).trimEnd();
    return text ? [[label], codeBlock(text.split("\n"))] : [];
  };
  return page([
    [`nirvet: ${headlineOf(report, code).text}`],
    ...sectionsOf(report).flatMap((section) => sectionParagraphs(section, style)),
    ...labelled("Changes:", changeParagraphs(results, style)),
    ...labelled("Not decided:", undecidedParagraphs(results, style)),
    ...labelled("Rules:", ruleParagraphs(report.rules, style)),
    ...labelled("Coverage:", [exerciseLines(report.exercise, style)]),
    ...labelled("Not compared:", [leftOutLines(report, style)]),
    ...labelled("Snapshots:", snapshotParagraphs(snapshots, style)),
    ...labelled("Baseline:", [baselineLines(report, style)]),
  ]);
}

/** One result, for a comment on a merge request. */
export function resultMarkdown(result: Reported): string {
  const [heading, ...lines] = resultLines(result, styleOf({ all: true }));
  return page([[`nirvet: ${code(heading)}`], codeBlock(lines.map((line) => line.slice(2)))]);
}

function sectionParagraphs(section: Section, style: Style): string[][] {
  const { name, kind, results } = section;
  const item = (group: Reported[]): string => {
    const { index, name, commit } = group[0].step!;
    const { affected, helped, hurt } = totalsOf(group.map(({ evidence }) => evidence));
    const counts =
      helped + hurt > 0 ? `; instructions: ${affected.join(" -> ")}, helped: ${helped}, HURT: ${hurt}` : "";
    const label = code(commit ? `${commit.slice(0, 12)} ${name}` : name);
    return `- ${kind === "commits" ? `step ${index}, ` : ""}${label}: ${tally(group, style)}${counts}`;
  };
  return [
    [`Verdicts for ${code(name)}, ${count(byShader(results).length, "shader")}: ${tally(results, style)}`],
    kind === "pairs" ? [] : byStep(section).map(item),
    [
      results.every(({ step }) => step?.index === results[0].step?.index)
        ? "NIR instructions:"
        : "NIR instructions, from the first step to the last:",
    ],
    codeBlock(shaderDbLines(endToEnd(results))),
  ];
}

/** A code span, whose fence is longer than any run of backticks in it. */
function code(raw: string): string {
  const text = plain(raw) || " ";
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const [fence, padding] = ["`".repeat(longest + 1), /^[` ]|[` ]$/.test(text) ? " " : ""];
  return fence + padding + text + padding + fence;
}

/** Indented, so that there is no fence for a line to close. */
function codeBlock(lines: string[]): string[] {
  return lines.map((line) => line && `    ${line}`);
}
