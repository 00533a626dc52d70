import { VERDICTS } from "../../check/outcome.js";
import type { Status, StepRef } from "../../series/result.js";
import { baselineLines } from "../baseline.js";
import { exerciseLines } from "../exercise.js";
import { passLine } from "../findings.js";
import { headlineOf } from "../headline.js";
import { leftOutLines } from "../left-out.js";
import { resultMarkdown } from "../markdown.js";
import { numberedLikeDiff } from "../renumber.js";
import { byShader, byStep, sectionsOf, type Report, type Reported, type Section } from "../report.js";
import { ruleParagraphs } from "../rules.js";
import { snapshotParagraphs } from "../snapshots.js";
import { page, styleOf } from "../style.js";
import { commandFor } from "./command.js";
import type { Chunk, Detail, Matrix, Overview, Row, Step } from "./model.js";
import { clausesOf, OUTCOMES } from "./outcomes.js";

const ROWS_PER_CHUNK = 16;
const STATUSES: Status[] = ["preserved", "unexpected", "undecided", "as-declared", "accepted"];
const KINDS = VERDICTS.flatMap((verdict) => STATUSES.map((status) => ({ verdict, status })));

const PAIR: StepRef = { index: 1, name: "before to after" };

/** A shader's results by column, with holes. */
type Placed = (Reported | undefined)[];

/** The chunks are made one at a time, since together they can be many times the size of the page. */
export function pageData(report: Report, flags: string[]): { overview: Overview; chunks: Iterable<Chunk> } {
  const placed: Placed[] = [];
  const matrices = sectionsOf(report).map((section) => matrixOf(section, stepsOf(section, report), placed));
  const style = styleOf({ all: true });
  const notes = page([
    ...ruleParagraphs(report.rules, style),
    exerciseLines(report.exercise, style),
    leftOutLines(report, style),
    ...snapshotParagraphs(report.snapshots ?? [], style),
    baselineLines(report, style),
  ]).trimEnd();
  const headline = headlineOf(report);
  return {
    overview: {
      format: 1,
      command: report.command,
      headline,
      outcomes: OUTCOMES,
      kinds: KINDS,
      matrices,
      notes,
      rowsPerChunk: ROWS_PER_CHUNK,
    },
    chunks: chunksOf(placed, (result) => commandFor(report, flags, result)),
  };
}

/** Commits in order, or passes with those that need a look first. */
function stepsOf(section: Section, { command, exercise = [], rules = [] }: Report): Step[] {
  const steps = byStep(section).map((results) => {
    const [{ source, step = PAIR }] = results;
    const reach = exercise.find((each) => each.source === source && each.step.index === step.index);
    const ownRules = rules.filter((rule) => rule.step?.index === step.index && rule.step.name === step.name);
    return { ...step, clauses: clausesOf(results, command === "bisect", reach, ownRules) };
  });
  const rank = ({ index, clauses }: Step): number =>
    section.kind === "passes" ? OUTCOMES.indexOf(clauses[0].outcome) : index;
  return steps.sort((a, b) => rank(a) - rank(b));
}

function matrixOf({ name, kind, results }: Section, steps: Step[], placed: Placed[]): Matrix {
  const byIndex = new Map(
    results.map(({ step = PAIR }) => [step.index, kind === "passes" ? { index: step.index, name: "" } : step]),
  );
  const columns = [...byIndex.values()].sort((a, b) => a.index - b.index);
  const columnOf = new Map(columns.map(({ index }, column) => [index, column]));
  const passes = new Map(steps.map((step, i) => [step.name, i]));
  const namesSource = results.some(({ source }) => source !== results[0].source);

  const rows = byShader(results).map((own): Row => {
    const line: Placed = [];
    for (const result of own) line[columnOf.get((result.step ?? PAIR).index)!] = result;
    const each = <T>(of: (result: Reported) => T, otherwise: T): T[] =>
      Array.from(line, (result) => (result ? of(result) : otherwise));
    const [{ source = name, shader }] = own;
    const diverging = line.flatMap((result, column) => {
      const names = [result?.pass?.firstName, result?.pass?.name].filter(Boolean);
      return names.length > 0 ? [[column, names.join(" ")]] : [];
    });
    return {
      id: placed.push(line) - 1,
      name: namesSource ? `${source}: ${shader}` : shader,
      source,
      shader,
      stage: own.find(({ stage }) => stage !== "unknown")?.stage ?? "unknown",
      cells: each(({ verdict, status }) => VERDICTS.indexOf(verdict) * STATUSES.length + STATUSES.indexOf(status), -1),
      steps: kind === "passes" ? each(({ step }) => passes.get(step!.name)!, -1) : undefined,
      passes: diverging.length > 0 ? Object.fromEntries(diverging) : undefined,
      counts: each(({ evidence }) => evidence?.after ?? null, null),
      changes: each(
        ({ evidence: { before, after } = {} }) => (before === undefined || after === undefined ? null : after - before),
        null,
      ),
    };
  });
  return { name, kind, columns, steps, rows };
}

function detailOf(found: Reported): Detail {
  const result = numberedLikeDiff(found);
  const detail = { ...result, shader: undefined, stage: undefined, step: undefined, source: undefined };
  if (result.verdict === "identical" && result.status === "preserved") return detail;
  const { evidence, pass, fixes } = result;
  return {
    ...detail,
    // Pictures show only colour and coverage, and would deny a difference that is elsewhere.
    evidence: evidence?.pictures?.differing === 0 ? { ...evidence, pictures: undefined } : evidence,
    remarks: [pass && passLine(pass), fixes].filter((remark) => remark !== undefined),
    markdown: resultMarkdown(result),
  };
}

function* chunksOf(placed: Placed[], commandOf: (result: Reported) => string | undefined): Generator<Chunk> {
  for (let first = 0; first < placed.length; first += ROWS_PER_CHUNK) {
    const details: Detail[] = [];
    const known = new Map<string, number>();
    const indexOf = (result: Reported | undefined): number => {
      if (!result) return -1;
      const detail = detailOf(result);
      if (result.verdict !== "identical") return details.push(detail) - 1;
      const key = JSON.stringify(detail);
      if (!known.has(key)) known.set(key, details.push(detail) - 1);
      return known.get(key)!;
    };
    const lines = placed.slice(first, first + ROWS_PER_CHUNK);
    const commands = lines.map((line) => commandOf(line.find(Boolean)!) ?? null);
    yield { cells: lines.map((line) => Array.from(line, indexOf)), details, commands };
  }
}
