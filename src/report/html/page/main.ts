import type { Overview } from "../model.js";
import { addressOf, follow, Trail } from "./address.js";
import { chart, totalsAcross } from "./chart.js";
import { stepArgument } from "./copy.js";
import { detailOf } from "./detail.js";
import { selectedDiff } from "./diff.js";
import { actionButton, byId, counted, fill, grouped, h, visible } from "./dom.js";
import { Grid } from "./grid.js";
import { loadBlock, loadDetail } from "./load.js";
import { listSteps, markStep, stepsTitle } from "./steps.js";
import { kindName, legend, signOf } from "./verdicts.js";
import { noFilters, View, type Filters } from "./view.js";

const overview = await loadBlock<Overview>("results");
const views = overview.matrices.map((matrix) => new View(matrix, overview.kinds));
const usualView =
  views.find((view) => view.chosen && view.kindAt(view.chosen, view.column)?.status === "unexpected") ?? views[0];
const searchBox = byId<HTMLInputElement>("search");
const [sourceBox, stageBox] = ["source", "stage"].map(byId<HTMLSelectElement>);
const trail = new Trail();
let current = usualView;
let shownTotals: number[] = [];
let latestRequest = 0;
const grid = new Grid(
  byId("grid"),
  () => current,
  (by) => moved(by === "key" ? "arrows" : undefined),
);

/** Whether the result has a pane that scrolls by itself. On a small screen the whole page scrolls. */
const hasPanes = (): boolean => getComputedStyle(byId("reading")).overflowY === "auto";

/** After the reader chose a cell or a filter. A gesture goes on, so the page must not scroll away from it. */
function moved(gesture?: "arrows" | "typing"): void {
  trail.record(addressOf(current), gesture);
  void showChosen().then(() => gesture ?? (hasPanes() || byId("detail").scrollIntoView()));
}

function refilter(change: Partial<Filters>, gesture?: "typing"): void {
  current.filter({ ...current.filters, ...change });
  showFiltered();
  moved(gesture);
}

/** Lifts filters, and stays on the chosen cell. */
function widen(filters: Filters): void {
  const { chosen, column } = current;
  current.filter(filters);
  if (chosen) current.moveTo(current.rows.indexOf(chosen), column);
  showFiltered();
  moved();
}

function showMatrix(view: View): void {
  current = view;
  const { name, kind, rows } = view.matrix;
  fill(byId("summary"), `nirvet ${overview.command} · ${name} · ${counted(rows.length, "shader")}`);
  const stages = [...new Set(rows.map(({ stage }) => stage))].sort();
  fill(
    stageBox,
    h("option", { value: "" }, "All stages"),
    stages.map((stage) => h("option", {}, stage)),
  );
  sourceBox.selectedIndex = views.indexOf(view);

  const totals = overview.kinds.map(() => 0);
  for (const { cells } of rows) for (const cell of cells) if (cell >= 0) totals[cell]++;
  const chips = overview.kinds.flatMap((each, index) => {
    const toggle = (): void => {
      const kinds = new Set(view.filters.kinds);
      if (!kinds.delete(index)) kinds.add(index);
      refilter({ kinds });
    };
    const label = [signOf(each), h("b", {}, grouped(totals[index])), ` ${kindName(each)}`];
    return totals[index] > 0 ? actionButton(label, toggle, { value: index }) : [];
  });
  fill(byId("verdicts"), chips);

  byId("series").hidden = kind === "pairs";
  fill(byId("series-title"), stepsTitle(view, overview.outcomes));
  listSteps(byId("steps"), view, (step) =>
    step === view.filters.step ? widen({ ...view.filters, step: undefined }) : refilter({ step, kinds: new Set() }),
  );
  showFiltered();
}

function showFiltered(): void {
  const { filters, rows, matrix, isFiltered } = current;
  [searchBox.value, stageBox.value] = [filters.query, filters.stage];
  for (const chip of byId("verdicts").querySelectorAll("button")) {
    chip.setAttribute("aria-pressed", String(filters.kinds.has(Number(chip.value))));
  }
  const all = counted(matrix.rows.length, "shader");
  fill(byId("matrix-title"), rows.length < matrix.rows.length ? `${grouped(rows.length)} of ${all}` : all);
  byId("clear").hidden = !isFiltered;
  shownTotals = totalsAcross(rows, matrix.columns.length);
  grid.layOut();
}

function showPosition(): void {
  const [at, of] = current.position;
  const noun = current.stopsAtFindings ? "finding" : "result";
  const text = at > 0 ? `${noun} ${grouped(at)} of ${grouped(of)}` : counted(of, of > 0 ? noun : "finding");
  fill(byId("position"), text, current.isFiltered && h("span", { class: "where" }, " (filtered)"));
  for (const id of ["previous", "next"]) byId<HTMLButtonElement>(id).disabled = of === 0;
}

async function showChosen(notice?: string): Promise<void> {
  const { chosen, column, matrix, rows, foundSteps, filters } = current;
  const choose = (other: number): void => {
    current.moveTo(current.row, other);
    moved();
  };
  markStep(byId("steps"), current);
  grid.reveal();
  showPosition();
  byId("trend").hidden = rows.length === 0;
  fill(
    byId("charts"),
    chart("all shown", shownTotals, current, choose),
    chosen && chart("this shader", totalsAcross([chosen], matrix.columns.length), current, choose),
  );
  const isIdle = filters.step !== undefined || (filters.query !== "" && foundSteps.size > 0);
  const nothing = isIdle ? "No shader's NIR changed there." : "No shader matches these filters.";
  fill(byId("notice"), notice ?? (!chosen && nothing)).hidden = !notice && Boolean(chosen);

  const request = ++latestRequest;
  const panel = byId("detail");
  panel.hidden = !chosen;
  if (!chosen) return;
  panel.setAttribute("aria-busy", "true");
  const step = matrix.kind === "pairs" ? undefined : current.stepOf(chosen, column);
  const { detail, command } = await loadDetail(overview, chosen, column);
  if (request !== latestRequest) return;
  const selection = step && overview.command !== "bisect" ? ` --step ${stepArgument(step, detail?.firstStep)}` : "";
  fill(panel, detailOf(chosen.name, step, detail, command ? command + selection : undefined));
  panel.removeAttribute("aria-busy");
  byId("reading").scrollTop = 0;
}

async function showAddress(): Promise<void> {
  const { view, notice } = follow(location.hash, views, usualView);
  trail.forget();
  showMatrix(view);
  if (!location.hash) history.replaceState(null, "", addressOf(view));
  await showChosen(notice);
}

function seek(direction: 1 | -1): void {
  current.moveToStop(direction);
  moved();
}

function turnPage(direction: 1 | -1): void {
  const scroller = hasPanes() ? byId("reading") : document.documentElement;
  scroller.scrollBy(0, direction * 0.85 * scroller.clientHeight);
}

function listen(): void {
  sourceBox.addEventListener("change", () => {
    showMatrix(views[sourceBox.selectedIndex]);
    moved();
  });
  searchBox.addEventListener("input", () => refilter({ query: searchBox.value, step: undefined }, "typing"));
  stageBox.addEventListener("change", () => refilter({ stage: stageBox.value }));
  byId("filters").addEventListener("submit", (event) => {
    event.preventDefault();
    byId("grid").focus({ preventScroll: true });
    moved();
  });
  byId("clear").addEventListener("click", () => {
    widen(noFilters());
    byId("grid").focus({ preventScroll: true });
  });
  byId("next").addEventListener("click", () => seek(1));
  byId("previous").addEventListener("click", () => seek(-1));
  byId("explain").addEventListener("click", () => byId("legend").scrollIntoView());
  addEventListener("popstate", () => void showAddress());
  document.addEventListener("copy", (event) => {
    const lines = selectedDiff(getSelection()!);
    if (lines === undefined) return;
    event.clipboardData?.setData("text/plain", lines);
    event.preventDefault();
  });
  addEventListener("keydown", (event) => {
    const isTyping = (event.target as Element).matches("input, select, textarea");
    const actions: Record<string, () => void> = {
      ...(!event.shiftKey && { PageDown: () => turnPage(1), PageUp: () => turnPage(-1) }),
      ...(!isTyping && { n: () => seek(1), p: () => seek(-1), "/": () => searchBox.focus() }),
    };
    if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  });
}

document.title = `nirvet: ${visible(overview.headline.text)}`;
fill(byId("headline"), overview.headline.text).className = overview.headline.tone;
fill(byId("notes"), overview.notes).hidden = !overview.notes;
fill(byId("meanings"), legend());
fill(
  sourceBox,
  views.map(({ matrix }) => h("option", {}, matrix.name)),
).hidden = views.length < 2;
listen();
await showAddress();
if (hasPanes()) byId("grid").focus({ preventScroll: true });
