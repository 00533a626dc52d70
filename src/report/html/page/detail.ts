import type { Counterexample, Parting } from "../../../check/outcome.js";
import type { Declared, StepRef } from "../../../series/result.js";
import type { Detail } from "../model.js";
import { diffTable } from "./diff.js";
import { h, signed, type Child } from "./dom.js";
import { pictureStrip } from "./pictures.js";
import { kindName, signOf } from "./view.js";

const INPUTS_AT_FIRST = 6;

function stepTitle({ index, name, commit }: StepRef): string {
  return `step ${index}, ${commit ? `${commit.slice(0, 12)} ` : ""}${name}`;
}

/** Everything about one result. */
export function detailOf(shader: string, step: StepRef | undefined, detail: Detail | undefined): Child[] {
  if (!detail) return [h("div", { class: "bar" }, h("h2", {}, shader)), h("p", {}, "It has no result at this step.")];
  const { reason, counterexample, declared, firstStep, file, line, evidence = {} } = detail;
  const { before, after, hunks, pictures, trouble } = evidence;
  const where = step && (firstStep ? `from ${stepTitle(firstStep)} to ${stepTitle(step)}` : `at ${stepTitle(step)}`);
  const facts = [
    before !== undefined && after !== undefined && `${before} → ${after} instructions (${signed(after - before)})`,
    file !== undefined && `${file}:${line}`,
  ];
  const cause = detail.cause?.kind ?? detail.gap ?? detail.obstacle;
  return [
    h(
      "div",
      { class: "bar" },
      h("h2", {}, signOf(detail), ` ${shader} `, h("span", { class: "where" }, where)),
      h("span", { class: "facts" }, facts.filter(Boolean).join(" · ")),
    ),
    h("p", { class: "reason" }, h("b", {}, kindName(detail), cause && ` (${cause})`), `: ${reason}`),
    ...(detail.remarks ?? []).map((remark) => h("p", {}, remark)),
    declared && declaration(declared),
    counterexample && h("div", { class: "witness" }, witness(counterexample), pictures && pictureStrip(pictures)),
    trouble && h("p", {}, `No diff: ${trouble}`),
    hunks &&
      (hunks.length > 0 ? diffTable(evidence, counterexample?.parting) : h("p", {}, "The aligned NIR is the same.")),
  ];
}

function declaration(declared: Declared): HTMLElement {
  const checks = (["before", "after", "neutral"] as const).map((side) => {
    const finding = declared[side];
    if (!finding) return undefined;
    const label = side === "neutral" ? "at the neutral value" : `${side}, against the source`;
    const text = `${label}: ${finding.verdict}: ${finding.reason}`;
    if (!finding.counterexample) return h("div", {}, text);
    return h("details", {}, h("summary", {}, text), h("div", { class: "witness" }, witness(finding.counterexample)));
  });
  const claim = `Declared to ${declared.kind === "fixes" ? "fix" : "change"}: ${declared.reason.trim()}`;
  return h("div", { class: "declared" }, h("div", {}, claim), checks, h("b", {}, declared.judgement));
}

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

function witness(counterexample: Counterexample): HTMLElement[] {
  const { observable, lane, inputs, seed, path, parting } = counterexample;
  const rows = inputs.map(({ name, bits, value }) => [name, bits, value]);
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
      {},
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
