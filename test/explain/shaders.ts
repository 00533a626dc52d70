import { check } from "../../src/check/check.js";
import { run } from "../../src/explain/run.js";
import { parseShader } from "../../src/nir/syntax/parse.js";

export function text(stage: string, declarations: string, body: string, header = "") {
  const last = Math.max(0, ...[...body.matchAll(/block b(\d+):/g)].map(([, id]) => Number(id))) + 1;
  return `shader: MESA_SHADER_${stage}
name: test
${header}${declarations.trim().replace(/^\s*/gm, "decl_var ")}
decl_function main () (entrypoint)

impl main {
block b0:
${body.trim()}
block b${last}:
}
`;
}

export const uniform = (type: string, name: string, at = 0) =>
  `uniform INTERP_MODE_NONE none ${type} ${name} (${at}, ${at}, 0)\n`;
export const colour = (type: string) => `shader_out INTERP_MODE_NONE none ${type} colour (FRAG_RESULT_DATA0.x, 0, 0)\n`;

/** Defines `%id` as a uniform, by way of `%id00`. */
export const load = (id: number, type: string, name: string, bits = 32) =>
  `32 %${id}00 = deref_var &${name} (uniform ${type})\n${bits} %${id} = @load_deref (%${id}00) (access=none)\n`;

export const output = (id: number, type = "int") =>
  `32 %9900 = deref_var &colour (shader_out ${type})\n@store_deref (%9900, %${id}) (wrmask=x, access=none)\n`;

/** A fragment shader with integers `a`, `b` and `c` in `%1` to `%3`, that outputs `%9`. */
export function integers(body: string) {
  const names = ["a", "b", "c"];
  return text(
    "FRAGMENT",
    names.map((name, i) => uniform("int", name, i)).join("") + colour("int"),
    `${names.map((name, i) => load(i + 1, "int", name)).join("")}${body}\n${output(9)}`,
  );
}

/** Halves `a` by dividing, or wrongly by shifting, and adds `b` times zero. */
export const halving = (op: string) =>
  integers(`32 %4 = load_const (0x0000000${op === "idiv" ? 2 : 1})
32 %5 = ${op} %1, %4
32 %6 = ixor %2, %2
32 %9 = iadd %5, %6`);

export const lineOf = (source: string, part: string) => source.split("\n").findIndex((it) => it.includes(part)) + 1;

export async function counterexample(before: string, after: string, options = {}) {
  const outcome = await check(parseShader(before), parseShader(after), { solver: false, ...options });
  if (!outcome.counterexample) throw new Error(`${outcome.verdict}: ${outcome.reason}`);
  return outcome.counterexample;
}

export const inputsOf = ({ inputs }) => Object.fromEntries(inputs.map(({ name, value }) => [name, value]));

/** Runs a dump alone on a counterexample that has been through a file. */
export const replayed = (source: string, saved, more = {}) =>
  run(parseShader(source), { input: JSON.parse(JSON.stringify(saved)), ...more });
