import type { Parting } from "../../../check/outcome.js";
import type { DiffRow } from "../../../nir/diff/diff.js";
import type { Evidence } from "../../report.js";
import { counted, h, type Child } from "./dom.js";

type RowPair = [before?: DiffRow, after?: DiffRow];

const tokensOf = (text: string): string[] => text.match(/[\w%.]+|[^]/g) ?? [];
const definedBy = (row?: DiffRow): string | undefined => row?.text.match(/%\d+ =/)?.[0];

/** Puts removed rows beside added ones, and an instruction beside the one that defines the same value. */
function sideBySide(rows: DiffRow[]): RowPair[] {
  const pairs: RowPair[] = [];
  const [removed, added]: DiffRow[][] = [[], []];
  const flush = (): void => {
    const [older, newer] = [new Set(removed.map(definedBy)), new Set(added.map(definedBy))];
    while (removed.length > 0 || added.length > 0) {
      const [was, is] = [definedBy(removed[0]), definedBy(added[0])];
      const [leftWaits, rightWaits] = [was && was !== is && newer.has(was), is && was !== is && older.has(is)];
      const pair: RowPair = [
        leftWaits && !rightWaits ? undefined : removed.shift(),
        rightWaits && !leftWaits ? undefined : added.shift(),
      ];
      older.delete(definedBy(pair[0]));
      newer.delete(definedBy(pair[1]));
      pairs.push(pair);
    }
  };
  for (const row of rows) {
    if (row.kind === "same") flush();
    if (row.kind === "same") pairs.push([row, row]);
    else (row.kind === "removed" ? removed : added).push(row);
  }
  flush();
  return pairs;
}

/** The text, with the words that its counterpart lacks marked, if the two are alike. */
function emphasised(text: string, other?: string): Child[] {
  if (other === undefined || other === text) return [text];
  const [own, others] = [tokensOf(text), new Set(tokensOf(other))];
  const words = own.filter((token) => /\w/.test(token));
  if (2 * words.filter((word) => others.has(word)).length < words.length) return [text];
  return own.map((token) => (others.has(token) || !/\w/.test(token) ? token : h("mark", {}, token)));
}

function diffCells(row: DiffRow | undefined, other: DiffRow | undefined, line?: number, parts?: number): HTMLElement[] {
  if (!row) return [h("td", { class: "number absent" }), h("td", { class: "absent" })];
  const isParting = line !== undefined && line === parts;
  return [
    h("td", { class: `number ${row.kind}${isParting ? " parting" : ""}` }, isParting && "▶ ", line),
    h("td", { class: `code ${row.kind}` }, emphasised(row.text, other?.text)),
  ];
}

export function diffTable({ hunks = [], omitted }: Evidence, parting?: Parting): HTMLElement {
  const note = (text: string): HTMLElement => h("tr", { class: "gap" }, h("td", { colspan: 4 }, text));
  const lines = hunks.flatMap((rows, i) => [
    i > 0 && note("⋯"),
    ...sideBySide(rows).map(([before, after]) =>
      h(
        "tr",
        {},
        diffCells(before, after, before?.beforeLine, parting?.before?.line),
        diffCells(after, before, after?.afterLine, parting?.after?.line),
      ),
    ),
  ]);
  return h(
    "table",
    { class: "diff" },
    h(
      "colgroup",
      {},
      ["number", "", "number", ""].map((name) => h("col", { class: name })),
    ),
    h(
      "thead",
      {},
      h("tr", {}, h("th", { colspan: 2 }, "before"), h("th", { colspan: 2 }, "after, numbered like before")),
    ),
    h(
      "tbody",
      {},
      lines,
      omitted !== undefined && note(`${counted(omitted, "more line")}; nirvet diff prints them all`),
    ),
  );
}
