import type { Row } from "../model.js";
import { grouped, h, signed, svg } from "./dom.js";
import type { View } from "./view.js";

const PLOT = { width: 300, height: 60 };

/** The rows' instructions before the first step and after each. A shader without NIR keeps its nearest count. */
export function totalsAcross(rows: Row[], columns: number): number[] {
  const totals = new Array<number>(columns + 1).fill(0);
  for (const { counts, changes } of rows) {
    const first = counts.findIndex((count) => count !== null);
    if (first < 0) continue;
    let count = counts[first]! - (changes[first] ?? 0);
    for (let i = 0; i <= columns; i++) totals[i] += count = counts[i - 1] ?? count;
  }
  return totals;
}

/** A plot of `totals`, with the chosen step marked. Pressing it chooses another. */
export function chart(title: string, totals: number[], view: View, choose: (column: number) => void): HTMLElement {
  const { width, height } = PLOT;
  const [low, high] = [Math.min(...totals), Math.max(...totals)];
  const [first, last] = [totals[0], totals.at(-1)!];
  // Half a step of room on the left shows the count before the first step.
  const span = width / (totals.length - 0.5);
  const x = (index: number): number => (index - 0.5) * span;
  const y = (total: number): number =>
    high === low ? height / 2 : 5 + ((height - 10) * (high - total)) / (high - low);
  const stairs = `M0 ${y(first)}${totals.map((total, i) => (i ? `H${x(i)}V${y(total)}` : "")).join("")}H${width}`;
  const summary = `${grouped(first)} → ${grouped(last)} (${signed(last - first)})`;

  const plot = svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${height}`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": `${title}: ${summary}`,
    },
    svg("rect", { class: "marker", x: x(view.column + 1), width: span, height }),
    svg("path", { class: "area", d: `${stairs}V${height}H0Z` }),
    svg("path", { class: "line", d: stairs }),
  );
  plot.addEventListener("pointerdown", ({ clientX }) => {
    const box = plot.getBoundingClientRect();
    choose(Math.floor(((clientX - box.left) * width) / box.width / span - 0.5));
  });
  const axis = h("div", { class: "axis" }, h("span", {}, grouped(high)), high !== low && h("span", {}, grouped(low)));
  return h("figure", {}, h("figcaption", {}, h("span", {}, title), h("b", {}, summary)), axis, plot);
}
