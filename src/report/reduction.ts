import type { Outcome } from "../check/outcome.js";
import type { StepRef } from "../series/result.js";
import { hunksOf, type DiffRow } from "../nir/diff/diff.js";
import { diffLines, subjectLabel } from "./diff.js";
import { findingLines } from "./findings.js";
import { page, plain, screenful, type Style } from "./style.js";

export interface Reduced extends Outcome {
  shader: string;
  stage: string;
  step?: StepRef;
  /** False if the budget ran out. */
  complete: boolean;
  /** Of before, and of after. */
  instructions: { original: number[]; reduced: number[] };
  /** The reduced pair's NIR. */
  before: string;
  after: string;
  files: string[];
}

export function reduceReport(reduced: Reduced, rows: DiffRow[], style: Style): string {
  const { instructions, complete, files } = reduced;
  const [from, to] = [instructions.original, instructions.reduced].map((sizes) => sizes.join(" and "));
  const body = rows.slice(rows.findIndex(({ text }) => text.startsWith("decl_")));
  return page([
    [
      style.colours.bold(`Reduced ${subjectLabel(reduced)} from ${from} instructions to ${to}.`),
      ...(complete ? [] : ["It stopped early. Reducing the result again may make it smaller."]),
    ],
    screenful(diffLines(hunksOf(body, body.length), style), 200, style, (line) => line),
    findingLines("", reduced, style),
    [
      files.length > 0
        ? `Wrote ${plain(files.join(", "))}.`
        : "--output FOLDER writes the pair and its counterexample.",
    ],
  ]);
}
