import type { Status, StepRef } from "../../../series/result.js";
import type { CellKind, Matrix, Row } from "../model.js";
import { clamp } from "./dom.js";
import { Search, stepAt } from "./search.js";

const URGENT_FIRST: Status[] = ["unexpected", "undecided", "as-declared", "accepted", "preserved"];

export interface Filters {
  query: string;
  stage: string;
  /** Indices of kinds. None means all. */
  kinds: Set<number>;
  /** An index into the matrix's steps. */
  step?: number;
}

export const noFilters = (): Filters => ({ query: "", stage: "", kinds: new Set() });

const isChanged = ({ verdict, status }: CellKind): boolean => verdict !== "identical" || status !== "preserved";

/** One matrix as the filters leave it, and the chosen cell. */
export class View {
  filters = noFilters();
  rows: Row[] = [];
  /** An index into `rows`, or -1 while no cell is chosen. */
  row = -1;
  column = 0;
  /** The steps that the search leaves. */
  foundSteps = new Set<number>();
  /** Whether the stops are findings. Otherwise the filters leave none, or ask for other verdicts. */
  stopsAtFindings = true;
  /** The cells that next and previous visit, the most urgent first. Each is a `placeOf`. */
  private stops: number[] = [];
  private latestStop = -1;
  private searched: ReturnType<Search["columnsOf"]>[] = [];

  constructor(
    readonly matrix: Matrix,
    readonly kinds: CellKind[],
  ) {
    this.filter(this.filters);
  }

  get chosen(): Row | undefined {
    return this.rows[this.row];
  }

  get isFiltered(): boolean {
    const { query, stage, kinds, step } = this.filters;
    return Boolean(query || stage || kinds.size > 0 || step !== undefined);
  }

  /** The chosen cell's place among the stops, from 1, or 0 if it is none. */
  get position(): [at: number, of: number] {
    return [this.stops.indexOf(this.placeOf(this.row, this.column)) + 1, this.stops.length];
  }

  kindAt(row: Row, column: number): CellKind | undefined {
    return this.kinds[row.cells[column]];
  }

  stepOf(row: Row, column: number): StepRef {
    const { name, commit } = this.matrix.steps[stepAt(row, column)] ?? { name: "" };
    return { index: this.matrix.columns[column].index, name, commit };
  }

  /** Whether the filters pick some cells of a shown row, and this is not one. */
  isFaded(row: number, column: number): boolean {
    return this.picksCells(this.searched[row]) && !this.matches(this.rows[row], column, this.searched[row]);
  }

  /** Applies the filters, and goes to the most urgent cell that they leave. */
  filter(filters: Filters): void {
    this.filters = filters;
    const search = new Search(filters.query, this.matrix);
    const steps = this.matrix.steps.map((_, step) => step);
    this.foundSteps = new Set(steps.filter((step) => search.matchesStep(step)));
    [this.rows, this.searched] = [[], []];
    const byStatus: number[][] = URGENT_FIRST.map(() => []);
    for (const row of this.matrix.rows) {
      if (filters.stage && row.stage !== filters.stage) continue;
      const searched = search.columnsOf(row);
      let isShown = !this.picksCells(searched);
      row.cells.forEach((cell, column) => {
        const kind = this.kinds[cell];
        if (!kind || !(filters.kinds.size > 0 || isChanged(kind))) return;
        if (searched === true || searched(column)) this.foundSteps.add(stepAt(row, column));
        if (!this.matches(row, column, searched)) return;
        isShown = true;
        byStatus[URGENT_FIRST.indexOf(kind.status)].push(this.placeOf(this.rows.length, column));
      });
      if (!isShown) continue;
      this.rows.push(row);
      this.searched.push(searched);
    }
    const findings = byStatus.slice(0, -1);
    const hasFindings = findings.some((places) => places.length > 0);
    this.stopsAtFindings = hasFindings && (filters.kinds.size === 0 || byStatus.at(-1)!.length === 0);
    this.stops = (this.stopsAtFindings ? findings : byStatus).flatMap((places) => places.sort((a, b) => a - b));
    this.latestStop = -1;
    this.moveTo(...this.cellAt(this.stops[0] ?? 0));
  }

  moveTo(row: number, column: number): void {
    this.row = this.rows.length > 0 ? clamp(row, 0, this.rows.length - 1) : -1;
    this.column = clamp(column, 0, this.matrix.columns.length - 1);
    const [at] = this.position;
    if (at > 0) this.latestStop = at - 1;
  }

  /** Goes to the next stop after the last one visited, and wraps around. */
  moveToStop(direction: 1 | -1): void {
    const { length } = this.stops;
    const from = this.row < 0 ? Math.min(0, -direction) : this.latestStop;
    if (length > 0) this.moveTo(...this.cellAt(this.stops[(from + direction + length) % length]));
  }

  /** Goes to the most urgent cell of one row or one column. */
  moveToWorstOf(line: { row: number } | { column: number }): void {
    const cells =
      "row" in line
        ? this.matrix.columns.map((_, column): [number, number] => [line.row, column])
        : this.rows.map((_, row): [number, number] => [row, line.column]);
    const rank = ([row, column]: [number, number]): number => {
      const kind = this.kindAt(this.rows[row], column);
      if (!kind) return Infinity;
      const urgency = isChanged(kind) ? URGENT_FIRST.indexOf(kind.status) : URGENT_FIRST.length;
      return urgency + (this.isFaded(row, column) ? 2 * URGENT_FIRST.length : 0);
    };
    if (cells.length > 0) this.moveTo(...cells.reduce((worst, cell) => (rank(cell) < rank(worst) ? cell : worst)));
  }

  private picksCells(searched: View["searched"][number]): boolean {
    return searched !== true || this.filters.kinds.size > 0 || this.filters.step !== undefined;
  }

  private matches(row: Row, column: number, searched: View["searched"][number]): boolean {
    const { kinds, step } = this.filters;
    const kind = this.kindAt(row, column);
    if (!kind || (step !== undefined && stepAt(row, column) !== step)) return false;
    return (kinds.size > 0 ? kinds.has(row.cells[column]) : isChanged(kind)) && (searched === true || searched(column));
  }

  /** Orders a series commit by commit, and a log shader by shader. */
  private placeOf(row: number, column: number): number {
    const { kind, rows, columns } = this.matrix;
    if (row < 0) return -1;
    return kind === "passes" ? row * columns.length + column : column * rows.length + row;
  }

  private cellAt(place: number): [row: number, column: number] {
    const { kind, rows, columns } = this.matrix;
    if (kind === "passes") return [Math.floor(place / columns.length), place % columns.length];
    return [place % rows.length, Math.floor(place / rows.length)];
  }
}
