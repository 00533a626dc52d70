import type { Counterexample, Parting } from "../../../check/outcome.js";
import { h, type Child } from "./dom.js";

const INPUTS_AT_FIRST = 6;

function labelledTable(title: string, rows: Child[][]): HTMLElement {
  const lines = rows.map(([name, ...values]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, name),
      values.map((value) => h("td", {}, value)),
    ),
  );
  return h("table", {}, h("caption", {}, title), h("tbody", {}, lines));
}

function bothSides(values: { before?: Child; after?: Child }): Child[][] {
  return [
    ["before", values.before],
    ["after", values.after],
  ];
}

export function witness(counterexample: Counterexample): HTMLElement[] {
  const { observable, lane, inputs, seed, path, parting } = counterexample;
  const rows = inputs.map(({ name, bits, value }) => [name, `${bits} (${value})`]);
  const [first, rest] = [rows.slice(0, INPUTS_AT_FIRST), rows.slice(INPUTS_AT_FIRST)];
  return [
    h(
      "div",
      { class: "sides" },
      labelledTable(lane ? `${observable}, in ${lane}` : observable, bothSides(counterexample)),
      parting && partingTable(parting),
      path && labelledTable("blocks run", bothSides(path)),
    ),
    h(
      "div",
      { class: "inputs" },
      labelledTable(`${inputs.length > 0 ? "with these inputs" : "with no inputs that matter"} (seed ${seed})`, first),
      rest.length > 0 && h("details", {}, h("summary", {}, `${rest.length} more`), labelledTable("", rest)),
    ),
  ];
}

function partingTable({ how, before, after }: Parting): HTMLElement {
  const show = (step: Parting["before"]): Child => {
    if (!step) return "nothing";
    const values = step.operands.map(({ name, value }) => `${name} = ${value}`);
    const place = step.line === undefined ? [] : [`line ${step.line}`];
    const notes = [...place, ...values, ...(step.result === undefined ? [] : [`gives ${step.result}`])];
    return h("div", {}, step.text, h("div", { class: "operands" }, notes.join(", ")));
  };
  return labelledTable(how, bothSides({ before: show(before), after: show(after) }));
}
