import { VERDICTS } from "../../check/outcome.js";
import type { Status, StepRef } from "../../series/result.js";
import { baselineLines } from "../baseline.js";
import { exerciseLines } from "../exercise.js";
import { passLine } from "../findings.js";
import { headlineOf } from "../headline.js";
import { failingAtBaseLines } from "../left-out.js";
import { byShader, sectionsOf, type Report, type Reported, type Section } from "../report.js";
import { snapshotParagraphs } from "../snapshots.js";
import { page, styleOf } from "../style.js";
import type { Chunk, Detail, Matrix, Overview, Row } from "./model.js";

const ROWS_PER_CHUNK = 16;
const STATUSES: Status[] = ["preserved", "unexpected", "undecided", "as-declared", "accepted"];
const KINDS = VERDICTS.flatMap((verdict) => STATUSES.map((status) => ({ verdict, status })));

/** A shader's results by column, with holes. */
type Placed = (Reported | undefined)[];

/** The chunks are made one at a time, since together they can be many times the size of the page. */
export function pageData(report: Report): { overview: Overview; chunks: Iterable<Chunk> } {
  const placed: Placed[] = [];
  const matrices = sectionsOf(report).map((section) => matrixOf(section, placed));
  const style = styleOf({ all: true });
  const notes = page([
    exerciseLines(report.exercise, style),
    failingAtBaseLines(report.failingAtBase, style),
    ...snapshotParagraphs(report.snapshots ?? [], style),
    baselineLines(report, style),
  ]).trimEnd();
  const headline = headlineOf(report);
  return {
    overview: { format: 1, headline, kinds: KINDS, matrices, notes, rowsPerChunk: ROWS_PER_CHUNK },
    chunks: chunksOf(placed),
  };
}

function matrixOf({ name, kind, results }: Section, placed: Placed[]): Matrix {
  const pair: StepRef = { index: 1, name: "before to after" };
  const byIndex = new Map(results.map(({ step = pair }) => [step.index, step]));
  const columns = [...byIndex.values()].sort((a, b) => a.index - b.index);
  const columnOf = new Map(columns.map(({ index }, column) => [index, column]));
  const passes = new Map<string, number>();
  const passOf = (pass: string): number => passes.get(pass) ?? passes.set(pass, passes.size).size - 1;
  const namesSource = results.some(({ source }) => source !== results[0].source);

  const rows = byShader(results).map((own): Row => {
    const line: Placed = [];
    for (const result of own) line[columnOf.get((result.step ?? pair).index)!] = result;
    const each = <T>(of: (result: Reported) => T, otherwise: T): T[] =>
      Array.from(line, (result) => (result ? of(result) : otherwise));
    const [{ source, shader }] = own;
    return {
      id: placed.push(line) - 1,
      name: namesSource ? `${source}: ${shader}` : shader,
      stage: own.find(({ stage }) => stage !== "unknown")?.stage ?? "unknown",
      cells: each(({ verdict, status }) => VERDICTS.indexOf(verdict) * STATUSES.length + STATUSES.indexOf(status), -1),
      steps: kind === "passes" ? each(({ step }) => passOf(step!.name), -1) : undefined,
      counts: each(({ evidence }) => evidence?.after ?? null, null),
      changes: each(
        ({ evidence: { before, after } = {} }) => (before === undefined || after === undefined ? null : after - before),
        null,
      ),
    };
  });
  if (kind !== "passes") return { name, kind, columns, steps: columns, rows };
  const steps = [...passes.keys()].map((pass, i) => ({ index: i + 1, name: pass }));
  return { name, kind, columns: columns.map(({ index }) => ({ index, name: "" })), steps, rows };
}

function* chunksOf(placed: Placed[]): Generator<Chunk> {
  for (let first = 0; first < placed.length; first += ROWS_PER_CHUNK) {
    const details: Detail[] = [];
    const known = new Map<string, number>();
    const indexOf = (result: Reported | undefined): number => {
      if (!result) return -1;
      const detail = { ...result, shader: undefined, stage: undefined, step: undefined, source: undefined };
      if (result.verdict !== "identical") {
        const remarks = [result.pass && passLine(result.pass), result.fixes].filter((remark) => remark !== undefined);
        return details.push({ ...detail, remarks }) - 1;
      }
      const key = JSON.stringify(detail);
      if (!known.has(key)) known.set(key, details.push(detail) - 1);
      return known.get(key)!;
    };
    yield { cells: placed.slice(first, first + ROWS_PER_CHUNK).map((line) => Array.from(line, indexOf)), details };
  }
}
