import type { Parting } from "../../../check/outcome.js";
import type { DiffRow } from "../../../nir/diff/diff.js";
import type { Evidence } from "../../report.js";
import { actionButton, counted, h, visible, type Child } from "./dom.js";

const ROW_SIGNS = { same: " ", removed: "-", added: "+" } as const;
const HUNK_MARK = "@@";
/** How many lines of a long diff come before the counterexample, and how many of those lead up to the focus. */
const EXCERPT = { lines: 16, lead: 4 };

const tokensOf = (text: string): string[] => text.match(/[\w%.]+|[^]/g) ?? [];
const definedBy = ({ text }: DiffRow): string | undefined => text.match(/%\d+ =/)?.[0];

/** Pairs each removed row with the added one that defines the same value, or that alone replaces it. */
function counterparts(rows: DiffRow[]): Map<DiffRow, DiffRow> {
  const added = new Map(rows.filter(({ kind }) => kind === "added").map((row) => [definedBy(row), row]));
  const pairs = new Map<DiffRow, DiffRow>();
  rows.forEach((row, i) => {
    if (row.kind !== "removed") return;
    const isAlone = rows[i - 1]?.kind !== "removed" && rows[i + 1]?.kind === "added" && rows[i + 2]?.kind !== "added";
    const other = (definedBy(row) && added.get(definedBy(row))) || (isAlone && rows[i + 1]);
    if (other) pairs.set(row, other).set(other, row);
  });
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

/** The numbers are drawn by the style sheet, so that they are never selected. */
function diffLine(row: DiffRow, other: DiffRow | undefined, parting?: Parting): HTMLElement {
  const { kind, text, beforeLine, afterLine } = row;
  const parts =
    (beforeLine !== undefined && beforeLine === parting?.before?.line) ||
    (afterLine !== undefined && afterLine === parting?.after?.line);
  return h(
    "div",
    { class: `row ${kind}${parts ? " parting" : ""}` },
    h("span", { "data-line": beforeLine }),
    h("span", { "data-line": afterLine }),
    h("span", { class: "code" }, ROW_SIGNS[kind], emphasised(text, other?.text)),
  );
}

/** Hides what is far from where the sides part, or else from the first change, behind buttons. */
function excerpt(lines: HTMLElement[]): HTMLElement[] {
  const focus = [".parting:not(.same)", ".removed, .added"]
    .map((selector) => lines.findIndex((line) => line.matches(selector)))
    .find((index) => index >= 0);
  const start = Math.max(0, Math.min((focus ?? 0) - EXCERPT.lead, lines.length - EXCERPT.lines));
  const end = start + EXCERPT.lines;
  const folded = (hidden: HTMLElement[], where: string): HTMLElement[] => {
    if (hidden.length <= 2) return hidden;
    const button = actionButton(`Show ${counted(hidden.length, "line")} ${where}`, () => button.replaceWith(...hidden));
    return [button];
  };
  return [...folded(lines.slice(0, start), "above"), ...lines.slice(start, end), ...folded(lines.slice(end), "below")];
}

const omission = (lines: number): string => `${HUNK_MARK} ${counted(lines, "more line")}; nirvet diff prints them all`;

export function diffView({ hunks = [], omitted }: Evidence, isExcerpt: boolean, parting?: Parting): HTMLElement {
  const note = (text: string): HTMLElement => h("div", { class: "row gap" }, h("span", { class: "code" }, text));
  const lines = hunks.flatMap((rows, i) => {
    const others = counterparts(rows);
    return [...(i > 0 ? [note(HUNK_MARK)] : []), ...rows.map((row) => diffLine(row, others.get(row), parting))];
  });
  if (omitted !== undefined) lines.push(note(omission(omitted)));
  const highest = hunks
    .flat()
    .reduce((most, { beforeLine = 0, afterLine = 0 }) => Math.max(most, beforeLine, afterLine), 0);
  const view = h("div", { class: "diff" }, isExcerpt ? excerpt(lines) : lines);
  view.style.setProperty("--digits", `${String(highest).length}ch`);
  return view;
}

export function diffText({ hunks = [], omitted }: Evidence): string[] {
  const lines = hunks.flatMap((rows) => [HUNK_MARK, ...rows.map(({ kind, text }) => ROW_SIGNS[kind] + visible(text))]);
  return omitted === undefined ? lines : [...lines, omission(omitted)];
}

/** A selection of several lines of a diff, and of nothing else, as whole lines with their signs. */
export function selectedDiff(selection: Selection): string | undefined {
  if (selection.rangeCount === 0) return undefined;
  const range = selection.getRangeAt(0);
  const diff = document.querySelector(".diff");
  if (!diff?.contains(range.commonAncestorContainer)) return undefined;
  const isSelected = (code: Element): boolean => {
    if (!range.intersectsNode(code)) return false;
    // A selection by whole lines ends at the very start of the next one.
    const part = range.cloneRange();
    part.setStart(code, 0);
    return !code.contains(range.endContainer) || part.toString() !== "";
  };
  const lines = [...diff.querySelectorAll(".code")].filter(isSelected);
  return lines.length > 1 ? lines.map(({ textContent }) => `${textContent}\n`).join("") : undefined;
}
