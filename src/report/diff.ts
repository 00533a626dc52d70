import type { Gap, Result, StepRef } from "../series/result.js";
import type { Origin } from "../series/series.js";
import { DIFF_SIGNS, type DiffRow, type Hunk } from "../nir/diff/diff.js";
import { stepLabel } from "./findings.js";
import { count, page, plain, screenful, type Style } from "./style.js";

export { alignedDiff, hunksOf, unifiedDiff, type DiffRow, type Hunk } from "../nir/diff/diff.js";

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

/** One pair's text, compared. */
export interface Diffed {
  shader: string;
  stage: string;
  step?: StepRef;
  before?: Origin;
  after?: Origin;
  hunks: Hunk[];
  /** Why there was nothing to compare. */
  gap?: Gap;
  reason?: string;
}

/** Such as `GLSL2.comp at step 11, nir_opt_algebraic`. */
export function subjectLabel({ shader, step }: Pick<Diffed, "shader" | "step">): string {
  return [plain(shader), stepLabel({ step } as Result)].filter(Boolean).join(" at ");
}

export function diffReport(results: Diffed[], style: Style): string {
  const { bold, yellow } = style.colours;
  const shown = results.filter(({ hunks, gap }) => hunks.length > 0 || gap);
  const same = results.length - shown.length;
  const lines = (result: Diffed): string[] => {
    const { before, after, hunks, gap, reason = "" } = result;
    const places = before && after ? plain(` (${before.file}:${before.line}, ${after.file}:${after.line})`) : "";
    const body = gap ? [`${yellow(gap)}: ${plain(reason)}`] : diffLines(hunks, style);
    return [bold(subjectLabel(result)) + places, ...body, ""];
  };
  const rest = shown.length > 0 ? `${count(same, "other pair")}: no change` : "No change";
  const all = [...screenful(shown, 10, style, lines), ...(same > 0 ? [`${rest} but for numbering and layout.`] : [])];
  return page([all.at(-1) === "" ? all.slice(0, -1) : all]);
}
