// Series of toy shaders with a toy checker, so that these tests say exactly what each comparison answers.
import type { Check } from "../../src/series/judge.js";
import type { Compiled, Failed, Series, Step } from "../../src/series/series.js";
import { parseShader } from "../../src/nir/syntax/parse.js";

/** `a` and `a.2` behave alike, and `b` differently. Nothing compares with `?`, nor `a@1` with `a@2`. */
export function toyText(spec: string) {
  return `shader: MESA_SHADER_FRAGMENT\nname: ${spec}\ndecl_function main () (entrypoint)\n\nimpl main {\n    block b0:\n    block b1:\n}\n`;
}

export function toy(spec: string, more: Partial<Compiled> = {}): Compiled {
  const text = toyText(spec);
  return { kind: "compiled", stage: "fragment", text, shader: () => parseShader(text), ...more };
}

export const broken: Failed = { kind: "failed", reason: "the transform threw" };

export const check: Check = async (before, after) => {
  const [a, b] = [before, after].map(({ info }) => /^([^.@]+)[^@]*(@.*)?$/.exec(info.name)!);
  if (a[1] === "?" || b[1] === "?") return { verdict: "unknown", obstacle: "unsupported", reason: "unsupported" };
  if (a[2] !== b[2]) return { verdict: "unknown", obstacle: "interface-changed", reason: "interface changed" };
  if (a[1] === b[1]) return { verdict: "tested", reason: "alike" };
  const counterexample = { format: 1 as const, seed: 1, inputs: [], observable: "colour", before: a[1], after: b[1] };
  return { verdict: "differs", reason: `${a[1]} became ${b[1]}`, counterexample };
};

type Cell = string | Compiled | Failed | undefined;

/** Each shader's revisions in order, as a list or as words: `!` failed, `-` absent. `steps` is keyed from 1. */
export function toySeries(shaders: Record<string, string | Cell[]>, steps: Record<number, Partial<Step>> = {}) {
  const entry = (cell: Cell) =>
    cell === "!" ? broken : cell === "-" ? undefined : typeof cell === "string" ? toy(cell) : cell;
  const rows = Object.entries(shaders).map(
    ([id, row]) => [id, typeof row === "string" ? row.split(" ") : row] as const,
  );
  const asked: number[] = [];
  const series: Series = {
    name: "toy",
    steps: rows[0][1].slice(1).map((_, i) => ({ name: `commit ${i + 1}`, ...steps[i + 1] })),
    async revision(index) {
      asked.push(index);
      const entries = rows.map(([id, row]) => [id, entry(row[index])] as const);
      return { shaders: new Map(entries.flatMap(([id, found]) => (found ? [[id, found] as const] : []))) };
    },
  };
  return Object.assign(series, { asked });
}

export const changes = (...shaders: string[]) => ({ declares: { kind: "changes" as const, shaders, reason: "meant" } });
export const fixes = (...shaders: string[]) => ({ declares: { kind: "fixes" as const, shaders, reason: "mended" } });

/** Revisions that all come from one source. */
export const from = (source: string, row: string) =>
  row.split(" ").map((spec) => toy(spec, { source: toy(source).shader }));

export const renames = (was: string, is: string): Partial<Step> => ({
  migrate: (shader) => ({ ...shader, info: { name: shader.info.name.replace(was, is) } }),
});
