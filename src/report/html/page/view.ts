import type { Verdict } from "../../../check/outcome.js";
import type { Status, StepRef } from "../../../series/result.js";
import type { CellKind, Matrix, Row } from "../model.js";
import { clamp, h } from "./dom.js";

/** Each verdict has a sign as well as a colour. */
export const SIGNS: Record<Verdict, string> = {
  identical: "·",
  proved: "✓",
  tested: "t",
  inexact: "≈",
  differs: "≠",
  invalid: "!",
  unknown: "?",
};

const URGENT_FIRST: Status[] = ["unexpected", "undecided", "as-declared", "accepted"];

export function kindName({ verdict, status }: CellKind): string {
  if (status === "as-declared") return `${verdict}, as declared`;
  if (status === "accepted") return `${verdict}, in the baseline`;
  const isOwnStatus = status !== "unexpected" || verdict === "differs" || verdict === "invalid";
  return isOwnStatus ? verdict : `${verdict}, not as declared`;
}

export function signOf({ verdict, status }: CellKind): HTMLElement {
  return h("span", { class: `sign ${verdict} ${status}`, "aria-hidden": true }, SIGNS[verdict]);
}

export const stepAt = (row: Row, column: number): number => row.steps?.[column] ?? column;

export interface Filters {
  name: string;
  stage: string;
  /** Indices of kinds. None means all. */
  kinds: Set<number>;
  /** An index into the matrix's steps. */
  step?: number;
}

/** One matrix as the filters leave it, and the chosen cell. */
export class View {
  rows: Row[];
  row = 0;
  column = 0;
  readonly filters: Filters = { name: "", stage: "", kinds: new Set() };

  constructor(
    readonly matrix: Matrix,
    readonly kinds: CellKind[],
  ) {
    this.rows = matrix.rows;
  }

  get chosen(): Row | undefined {
    return this.rows[this.row];
  }

  kindAt(row: Row, column: number): CellKind | undefined {
    return this.kinds[row.cells[column]];
  }

  stepOf(row: Row, column: number): StepRef {
    return { ...this.matrix.steps[stepAt(row, column)], index: this.matrix.columns[column].index };
  }

  /** Whether the filters on cells are on. */
  get marksCells(): boolean {
    return this.filters.kinds.size > 0 || this.filters.step !== undefined;
  }

  matches(row: Row, column: number): boolean {
    const { kinds, step } = this.filters;
    const kind = this.kindAt(row, column);
    if (!kind || (step !== undefined && stepAt(row, column) !== step)) return false;
    return kinds.size > 0 ? kinds.has(row.cells[column]) : kind.verdict !== "identical" || kind.status !== "preserved";
  }

  /** Applies the filters. The chosen cell stays if they allow it. */
  refilter(): void {
    const was = this.chosen;
    const [name, stage] = [this.filters.name.trim().toLowerCase(), this.filters.stage];
    this.rows = this.matrix.rows.filter(
      (row) =>
        (!stage || row.stage === stage) &&
        row.name.toLowerCase().includes(name) &&
        (!this.marksCells || row.cells.some((_, column) => this.matches(row, column))),
    );
    this.row = Math.max(0, was ? this.rows.indexOf(was) : 0);
    const row = this.chosen;
    if (row && this.marksCells && !this.matches(row, this.column)) {
      this.column = row.cells.findIndex((_, column) => this.matches(row, column));
    }
  }

  moveTo(row: number, column: number): void {
    this.row = clamp(row, 0, this.rows.length - 1);
    this.column = clamp(column, 0, this.matrix.columns.length - 1);
  }

  /** Goes to the earliest of the most urgent results. */
  moveToWorst(): void {
    for (const status of URGENT_FIRST) {
      this.moveTo(Infinity, Infinity);
      if (this.seek(1, (row, column) => this.kindAt(row, column)?.status === status)) return;
    }
    this.moveTo(Infinity, Infinity);
    if (!this.seek(1, (row, column) => this.matches(row, column))) this.moveTo(0, 0);
  }

  /** Goes to the next cell that the filters mark or, without any, that is not plainly preserved. */
  moveToFinding(direction: 1 | -1): void {
    this.seek(direction, (row, column) =>
      this.marksCells ? this.matches(row, column) : (this.kindAt(row, column)?.status ?? "preserved") !== "preserved",
    );
  }

  /** Searches a series commit by commit and a log shader by shader, and wraps around. */
  private seek(direction: 1 | -1, wanted: (row: Row, column: number) => boolean): boolean {
    const [height, width] = [this.rows.length, this.matrix.columns.length];
    const [total, byRow] = [height * width, this.matrix.kind === "passes"];
    const start = byRow ? this.row * width + this.column : this.column * height + this.row;
    for (let distance = 1; distance <= total; distance++) {
      const at = (start + direction * distance + total) % total;
      const [row, column] = byRow ? [Math.floor(at / width), at % width] : [at % height, Math.floor(at / height)];
      if (!wanted(this.rows[row], column)) continue;
      this.moveTo(row, column);
      return true;
    }
    return false;
  }
}
