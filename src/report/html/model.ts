import type { Verdict } from "../../check/outcome.js";
import type { Status, StepRef } from "../../series/result.js";
import type { Headline } from "../headline.js";
import type { Report, Reported, SourceRef } from "../report.js";

/** What the page loads at once. The rest of each result waits in a chunk until its cell is chosen. */
export interface Overview {
  format: 1;
  command: Report["command"];
  headline: Headline;
  /** The most urgent first. */
  outcomes: StepOutcome[];
  /** What a cell can be, in the order of the verdicts. */
  kinds: CellKind[];
  matrices: Matrix[];
  /** Text about the whole run: snapshots and the baseline. */
  notes: string;
  rowsPerChunk: number;
}

export interface CellKind {
  verdict: Verdict;
  status: Status;
}

export interface Matrix extends SourceRef {
  /** In a log each shader has its own passes, so a column is only a number. */
  columns: StepRef[];
  /** Commits, or the names of passes. */
  steps: Step[];
  rows: Row[];
}

export interface Step extends StepRef {
  /** What it does, with what needs a look first. */
  clauses: Clause[];
}

export interface Clause {
  outcome: StepOutcome;
  text: string;
}

export type StepOutcome =
  | "changes"
  | "invalid"
  | "wrong-rule"
  | "not-as-declared"
  | "undecided"
  | "not-exercised"
  | "accepted"
  | "changes-as-declared"
  | "fixes"
  | "preserves"
  /** A bisection compared only the ends. */
  | "spanned";

export interface Row {
  /** Its place among the rows of all the matrices, which says where its chunk is. */
  id: number;
  /** The shader's name, after its source's if the matrix has several. */
  name: string;
  source: string;
  shader: string;
  stage: string;
  /** By column: an index into `kinds`, or -1 without a result. */
  cells: number[];
  /** By column: an index into `steps`. Absent where that is the column itself. */
  steps?: number[];
  /** By column: the passes at which a commit made the shader diverge. */
  passes?: Record<number, string>;
  /** By column: instructions after the step, and how many of them it added. */
  counts: (number | null)[];
  changes: (number | null)[];
}

export type Detail = Omit<Reported, "shader" | "stage" | "step" | "source"> & { remarks?: string[]; markdown?: string };

/** Most cells say the same as their neighbours, so each detail is kept once. */
export interface Chunk {
  details: Detail[];
  /** By row and column: an index into `details`. */
  cells: number[][];
  /** By row: the command that checks it again, without a step. */
  commands: (string | null)[];
}
