import xmlbuilder from "xmlbuilder";
import { isSuspectedHang } from "../check/outcome.js";
import { isUnexercised } from "../series/exercise.js";
import type { StepRule } from "../series/rules.js";
import type { SnapshotResult } from "../series/snapshots.js";
import { stepLines } from "./exercise.js";
import { resultLines } from "./findings.js";
import { placeName } from "./left-out.js";
import { resultsBySource, type Report, type Reported, type Section } from "./report.js";
import { ruleLines } from "./rules.js";
import { snapshotParagraphs } from "./snapshots.js";
import { groupBy, page, plain, plainLines, styleOf } from "./style.js";

/** The element that a case holds, worst first. */
const MARKS = ["failure", "error", "skipped", "passed"] as const;
type Mark = (typeof MARKS)[number];

interface Case {
  suite: string;
  classname: string;
  name: string;
  mark: Mark;
  file?: string;
  message: string;
  body?(): string;
}

/** GitLab refuses a file of 30 MB, so beyond this the least urgent cases are counted instead of listed. */
const MAX_CASES = 10_000;
const STYLE = styleOf({});

/** GitLab shows `classname` as the suite, shows an element's text and not its `message`, and drops repeated names. */
export function junitReport(report: Report): string {
  const sections = resultsBySource(report);
  const cases = withinLimit([
    ...sections.flatMap((section) => section.results.map((result) => resultCase(result, section, sections.length > 1))),
    ...(report.snapshots ?? []).flatMap(snapshotCase),
    ...(report.rules ?? []).map(ruleCase),
    ...(report.exercise ?? []).filter(isUnexercised).map((commit) => {
      const [label, ...lines] = stepLines(commit, STYLE);
      return skippedCase("not exercised", label, lines.join("\n").trimStart());
    }),
    ...(report.failingAtBase ?? []).map(({ file, reason }) => skippedCase("failing at the base", file, reason)),
    ...(report.notCompared ?? []).map((entry) => skippedCase("not compared", placeName(entry), entry.reason)),
  ]);
  const root = xmlbuilder.create("testsuites", { encoding: "UTF-8" }, {}, { invalidCharReplacement: "\ufffd" });
  root.att({ name: "nirvet", ...countsOf(cases) });
  const distinct = distinctNames();
  for (const group of groupBy(cases, ({ suite }) => suite)) {
    const suite = root.ele("testsuite", { name: plain(group[0].suite), ...countsOf(group) });
    for (const { classname, name, mark, file, message, body } of group) {
      const names = distinct(plain(classname), plain(name));
      const element = suite.ele("testcase", { ...names, ...(file && { file: plain(file) }) });
      if (mark !== "passed") element.ele(mark, { message: plain(message) }, body?.() ?? message);
    }
  }
  return `${root.end({ pretty: true })}\n`;
}

function markOf(result: Reported): Mark {
  const { status, gap } = result;
  if (status === "unexpected" || (status === "undecided" && isSuspectedHang(result))) return "failure";
  if (status === "preserved" || status === "as-declared") return "passed";
  return status === "undecided" && (gap === "failed" || gap === "malformed" || gap === "crashed") ? "error" : "skipped";
}

function resultCase(result: Reported, source: Section, namesSource: boolean): Case {
  const { shader, step, file, status, verdict, reason, declared } = result;
  const stepName = step ? `${step.index}. ${step.name}` : "check";
  const [classname, name] = source.kind === "passes" ? [shader, stepName] : [stepName, shader];
  return {
    suite: source.name,
    classname: namesSource ? `${source.name}: ${classname}` : classname,
    name,
    mark: markOf(result),
    file,
    message: `${status === "accepted" ? "in the baseline: " : ""}${verdict}: ${declared?.judgement ?? reason}`,
    body: () => resultLines(result, STYLE).join("\n"),
  };
}

function snapshotCase(snapshot: SnapshotResult): Case[] {
  const { state, file, reason } = snapshot;
  if (state !== "failed" && state !== "undecided") return [];
  const body = (): string => page(snapshotParagraphs([snapshot], STYLE).slice(1)).trimEnd();
  const mark = state === "failed" ? "failure" : "skipped";
  return [{ suite: "snapshots", classname: "snapshots", name: file, mark, file, message: reason ?? state, body }];
}

function ruleCase(result: StepRule): Case {
  const { rule, file, line, status, verdict, reason } = result;
  const mark = status === "unexpected" ? "failure" : status === "undecided" ? "skipped" : "passed";
  const [message, body] = [`${verdict}: ${reason}`, (): string => ruleLines(result).join("\n")];
  return { suite: "algebraic rules", classname: `${file}:${line}`, name: rule || file, mark, file, message, body };
}

function skippedCase(suite: string, name: string, text: string): Case {
  const lines = plainLines(text);
  return { suite, classname: suite, name, mark: "skipped", message: lines[0], body: () => lines.join("\n") };
}

function withinLimit(cases: Case[]): Case[] {
  if (cases.length <= MAX_CASES) return cases;
  const worstFirst = MARKS.flatMap((mark) => cases.filter((each) => each.mark === mark));
  const rest = groupBy(worstFirst.slice(MAX_CASES), ({ mark }) => mark).map(([{ mark }, ...more]): Case => {
    const name = `${more.length + 1} more results: ${mark}`;
    return { suite: "not listed", classname: "not listed", name, mark, message: "see the HTML or JSON report" };
  });
  return [...worstFirst.slice(0, MAX_CASES), ...rest];
}

function countsOf(cases: Case[]): Record<string, number> {
  const marked = (mark: Mark): number => cases.filter((each) => each.mark === mark).length;
  return { tests: cases.length, failures: marked("failure"), errors: marked("error"), skipped: marked("skipped") };
}

/** Some versions of GitLab take names that differ only in punctuation for the same. */
function distinctNames(): (classname: string, name: string) => Pick<Case, "classname" | "name"> {
  const seen = new Map<string, number>();
  return (classname, name) => {
    const key = `${classname} ${name}`.replace(/[^\da-z]/gi, "-");
    const nth = (seen.get(key) ?? 0) + 1;
    seen.set(key, nth);
    return { classname, name: nth > 1 ? `${name} (${nth})` : name };
  };
}
