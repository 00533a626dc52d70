import type { Overview } from "../model.js";
import { chart, totalsAcross } from "./chart.js";
import { detailOf } from "./detail.js";
import { byId, counted, fill, grouped, h, visible } from "./dom.js";
import { Grid } from "./grid.js";
import { loadBlock, loadDetail } from "./load.js";
import { listSteps, markStep, summariseSteps } from "./steps.js";
import { kindName, signOf, View } from "./view.js";

const overview = await loadBlock<Overview>("results");
const views = overview.matrices.map((matrix) => new View(matrix, overview.kinds));
const nameBox = byId<HTMLInputElement>("name");
const [sourceBox, stageBox] = ["source", "stage"].map(byId<HTMLSelectElement>);
let current = views[0];
let shownTotals: number[] = [];
let latestRequest = 0;
const grid = new Grid(byId("grid"), () => current, showChosen);

function showMatrix(view: View): void {
  current = view;
  const { name, kind, rows, columns } = view.matrix;
  const summaries = summariseSteps(view);
  const stages = [...new Set(rows.map(({ stage }) => stage))].sort();
  const steps = kind === "pairs" ? "" : `${counted(columns.length, kind === "commits" ? "commit" : "step")} × `;
  fill(
    byId("summary"),
    `nirvet · ${name} · ${kind === "passes" ? "up to " : ""}${steps}${counted(rows.length, "shader")}`,
  );
  fill(
    stageBox,
    h("option", { value: "" }, "All stages"),
    stages.map((stage) => h("option", {}, stage)),
  );
  sourceBox.selectedIndex = views.indexOf(view);

  const chips = overview.kinds.flatMap((each, index) => {
    const total = summaries.reduce((sum, { tally }) => sum + tally[index], 0);
    if (total === 0) return [];
    const chip = h(
      "button",
      { type: "button", value: index },
      signOf(each),
      h("b", {}, grouped(total)),
      ` ${kindName(each)}`,
    );
    chip.addEventListener("click", () => {
      if (!view.filters.kinds.delete(index)) view.filters.kinds.add(index);
      showFiltered();
    });
    return chip;
  });
  fill(byId("verdicts"), chips);
  listSteps(byId("steps"), view, summaries, (step) => {
    view.filters.step = view.filters.step === step ? undefined : step;
    showFiltered();
  });
  showFiltered();
}

function showFiltered(): void {
  current.refilter();
  const { filters, rows, matrix } = current;
  [nameBox.value, stageBox.value] = [filters.name, filters.stage];
  for (const chip of byId("verdicts").querySelectorAll("button")) {
    chip.setAttribute("aria-pressed", String(filters.kinds.has(Number(chip.value))));
  }
  const all = counted(matrix.rows.length, "shader");
  fill(byId("matrix-title"), rows.length < matrix.rows.length ? `${grouped(rows.length)} of ${all}` : all);
  byId("clear").hidden = !(filters.name || filters.stage || current.marksCells);
  byId("nothing").hidden = rows.length > 0;
  shownTotals = totalsAcross(rows, matrix.columns.length);
  grid.layOut();
  showChosen();
}

function showChosen(): void {
  const { chosen, column, matrix } = current;
  const choose = (other: number): void => {
    current.moveTo(current.row, other);
    showChosen();
  };
  grid.reveal();
  fill(
    byId("charts"),
    chart("all shown", shownTotals, current, choose),
    chosen && chart("this shader", totalsAcross([chosen], matrix.columns.length), current, choose),
  );
  markStep(byId("steps"), current);

  const request = ++latestRequest;
  byId("detail").hidden = !chosen;
  if (!chosen) return;
  history.replaceState(null, "", `#${chosen.id + 1}/${matrix.columns[column].index}`);
  byId("detail").setAttribute("aria-busy", "true");
  const step = matrix.kind === "pairs" ? undefined : current.stepOf(chosen, column);
  void loadDetail(overview, chosen, column).then((detail) => {
    if (request === latestRequest)
      fill(byId("detail"), detailOf(chosen.name, step, detail)).removeAttribute("aria-busy");
  });
}

function clearFilters(view: View): void {
  Object.assign(view.filters, { name: "", stage: "", kinds: new Set(), step: undefined });
  view.refilter();
}

/** The view that the address points into, with that cell chosen. */
function linkedView(): View | undefined {
  const [number, index] = location.hash.slice(1).split("/").map(Number);
  for (const view of views) {
    const row = view.matrix.rows.findIndex(({ id }) => id === number - 1);
    if (row < 0) continue;
    clearFilters(view);
    view.moveTo(
      row,
      view.matrix.columns.findIndex((step) => step.index === index),
    );
    return view;
  }
  return undefined;
}

function seekFinding(direction: 1 | -1): void {
  current.moveToFinding(direction);
  showChosen();
}

function listen(): void {
  sourceBox.addEventListener("change", () => showMatrix(views[sourceBox.selectedIndex]));
  for (const box of [nameBox, stageBox]) {
    box.addEventListener("input", () => {
      Object.assign(current.filters, { name: nameBox.value, stage: stageBox.value });
      showFiltered();
    });
  }
  byId("filters").addEventListener("submit", (event) => {
    event.preventDefault();
    byId("grid").focus();
  });
  byId("clear").addEventListener("click", () => {
    clearFilters(current);
    showFiltered();
    byId("grid").focus();
  });
  byId("next").addEventListener("click", () => seekFinding(1));
  byId("previous").addEventListener("click", () => seekFinding(-1));
  addEventListener("hashchange", () => showMatrix(linkedView() ?? current));
  addEventListener("keydown", (event) => {
    const action = { n: () => seekFinding(1), p: () => seekFinding(-1), "/": () => nameBox.focus() }[event.key];
    const isTyping = (event.target as Element).matches("input, select");
    if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

document.title = `nirvet: ${visible(overview.headline.text)}`;
fill(byId("headline"), overview.headline.text).className = overview.headline.tone;
fill(byId("notes"), overview.notes).hidden = !overview.notes;
fill(
  sourceBox,
  views.map(({ matrix }) => h("option", {}, matrix.name)),
).hidden = views.length < 2;
for (const view of views) view.moveToWorst();
const failing = views.find((view) => view.kindAt(view.chosen!, view.column)?.status === "unexpected");
listen();
showMatrix(linkedView() ?? failing ?? current);
byId("grid").focus({ preventScroll: true });
