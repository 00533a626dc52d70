import { DIFF_SIGNS, type DiffRow, type Hunk } from "../text/diff.js";
import { plain, type Style } from "./style.js";

export { alignedDiff, hunksOf, unifiedDiff, type DiffRow, type Hunk } from "../text/diff.js";

/** Hunks for the terminal. The margin has each instruction's line in the older file and in the newer. */
export function diffLines(hunks: Hunk[], { colours }: Style): string[] {
  const highest = hunks
    .flatMap(({ rows }) => rows)
    .reduce((most, { beforeLine = 0, afterLine = 0 }) => Math.max(most, beforeLine, afterLine), 0);
  const number = (line?: number): string => String(line ?? "").padStart(String(highest).length);
  const paint = { same: String, removed: colours.red, added: colours.green };
  const show = ({ kind, text, beforeLine, afterLine }: DiffRow): string =>
    `${colours.dim(`${number(beforeLine)} ${number(afterLine)}`)} ${paint[kind](`${DIFF_SIGNS[kind]} ${plain(text)}`)}`;
  return hunks.flatMap(({ rows }, i) => [...(i > 0 ? [colours.dim("...")] : []), ...rows.map(show)]);
}
