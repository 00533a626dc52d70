import { clamp, fill, h } from "./dom.js";
import { kindName, SIGNS } from "./verdicts.js";
import type { View } from "./view.js";

/** A cell's side in pixels. The style sheet takes it from here. */
const CELL = 24;

/** The matrix. Only the cells in sight exist, so a million cost no more than a hundred. */
export class Grid {
  private readonly sheet = h("div", { class: "sheet", role: "rowgroup" });
  private nameWidth = 0;

  constructor(
    private readonly element: HTMLElement,
    private readonly view: () => View,
    moved: (by: "pointer" | "key") => void,
  ) {
    element.style.setProperty("--cell", `${CELL}px`);
    element.append(this.sheet);
    element.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.layOut()).observe(element);
    element.addEventListener("click", ({ target }) => {
      const { row, column } = (target as HTMLElement).dataset;
      if (row === undefined && column === undefined) return;
      if (row === undefined || column === undefined) {
        view().moveToWorstOf(row === undefined ? { column: Number(column) } : { row: Number(row) });
      } else view().moveTo(Number(row), Number(column));
      moved("pointer");
    });
    element.addEventListener("keydown", (event) => {
      const target = event.altKey || event.metaKey ? undefined : this.targetOf(event);
      if (!target) return;
      event.preventDefault();
      view().moveTo(...target);
      moved("key");
    });
  }

  /** Call when the rows have changed. */
  layOut(): void {
    const { rows, matrix } = this.view();
    const longest = matrix.rows.reduce((most, { name }) => Math.max(most, name.length), 8);
    const room = this.element.clientWidth;
    const most = Math.max(0.45 * room, room - (matrix.columns.length + 0.5) * CELL);
    this.nameWidth = Math.floor(Math.min(most, 7.3 * longest + 24));
    this.element.style.setProperty("--name", `${this.nameWidth}px`);
    this.sheet.style.width = `${this.nameWidth + (matrix.columns.length + 0.25) * CELL}px`;
    this.sheet.style.height = `${(rows.length + 1) * CELL}px`;
    this.element.setAttribute("aria-rowcount", String(rows.length + 1));
    this.element.setAttribute("aria-colcount", String(matrix.columns.length + 1));
    this.draw();
  }

  /** Scrolls the chosen cell into sight: as little as possible, or to the middle after a jump. */
  reveal(): void {
    const { element } = this;
    const { row, column } = this.view();
    const scrolled = (now: number, index: number, room: number): number => {
      const nearest = clamp(now, (index + 1) * CELL - room, index * CELL);
      return Math.abs(nearest - now) > 2 * CELL ? (index - Math.floor(room / CELL / 2)) * CELL : nearest;
    };
    element.scrollTop = scrolled(element.scrollTop, row, element.clientHeight - CELL);
    element.scrollLeft = scrolled(element.scrollLeft, column, element.clientWidth - this.nameWidth);
    this.draw();
  }

  private targetOf({ key, ctrlKey, shiftKey }: KeyboardEvent): [row: number, column: number] | undefined {
    const { row, column, chosen } = this.view();
    const screenful = Math.max(1, Math.floor(this.element.clientHeight / CELL) - 2);
    const targets: Record<string, [number, number]> = {
      ArrowUp: [row - 1, column],
      ArrowDown: [row + 1, column],
      ArrowLeft: [row, column - 1],
      ArrowRight: [row, column + 1],
      ...(shiftKey && { PageUp: [row - screenful, column], PageDown: [row + screenful, column] }),
      Home: [ctrlKey ? 0 : row, 0],
      End: ctrlKey ? [Infinity, Infinity] : [row, (chosen?.cells.length ?? 0) - 1],
    };
    return targets[key];
  }

  private draw(): void {
    const view = this.view();
    const { scrollTop, scrollLeft, clientHeight, clientWidth } = this.element;
    const inSight = (scroll: number, room: number, count: number): number[] => {
      const first = clamp(Math.floor(scroll / CELL) - 2, 0, count);
      return Array.from({ length: Math.min(count - first, Math.ceil(room / CELL) + 4) }, (_, i) => first + i);
    };
    const columns = inSight(scrollLeft, clientWidth - this.nameWidth, view.matrix.columns.length);
    const line = (index: number, head: HTMLElement, cells: HTMLElement[]): HTMLElement => {
      const element = h(
        "div",
        { role: "row", "aria-rowindex": index + 2, class: index < 0 ? "head" : "" },
        head,
        cells,
      );
      element.style.top = `${(index + 1) * CELL}px`;
      head.style.marginRight = `${(columns[0] ?? 0) * CELL}px`;
      return element;
    };
    const heads = columns.map((column) => {
      const { index, name } = view.matrix.columns[column];
      const state = {
        class: view.chosen && column === view.column ? "chosen" : "",
        "data-column": column,
        title: name,
      };
      return h("div", { role: "columnheader", "aria-colindex": column + 2, ...state }, index);
    });
    const lines = inSight(scrollTop, clientHeight, view.rows.length).map((index) => {
      const { name } = view.rows[index];
      const state = { class: index === view.row ? "name chosen" : "name", "data-row": index, title: name };
      const head = h("div", { role: "rowheader", "aria-colindex": 1, ...state }, h("bdi", {}, name));
      return line(
        index,
        head,
        columns.map((column) => this.cell(index, column)),
      );
    });
    const corner = h("div", { role: "columnheader", "aria-colindex": 1, class: "name" }, "shader / step");
    fill(this.sheet, line(-1, corner, heads), lines);

    const chosen = this.sheet.querySelector("[aria-selected=true]");
    if (chosen) this.element.setAttribute("aria-activedescendant", chosen.id);
    else this.element.removeAttribute("aria-activedescendant");
  }

  private cell(index: number, column: number): HTMLElement {
    const view = this.view();
    const row = view.rows[index];
    const kind = view.kindAt(row, column);
    const step = kind && view.stepOf(row, column);
    const label = step ? `${kindName(kind)} at step ${step.index}, ${step.name}` : "no result";
    const isFaded = view.isFaded(index, column);
    const attributes = {
      id: `cell-${row.id}-${column}`,
      role: "gridcell",
      class: kind ? `sign ${kind.verdict} ${kind.status}${isFaded ? " faded" : ""}` : "sign",
      title: label,
      "aria-label": label,
      "aria-colindex": column + 2,
      "aria-selected": index === view.row && column === view.column,
      "data-row": index,
      "data-column": column,
    };
    return h("div", attributes, kind && SIGNS[kind.verdict]);
  }
}
