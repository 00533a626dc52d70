import { expect } from "vitest";
import { lowerPair } from "../../src/link/pair.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { analyse, isPlainlyRefined, solve } from "../../src/prove/index.js";
import { validate } from "../../src/targets/index.js";
import { expandShorthand } from "../machine/shorthand.js";

const ALIGNED = "access=none, align_mul=4, align_offset=0";
const HEADERS = {
  FRAGMENT: "",
  COMPUTE: "workgroup_size: 4, 1, 1",
  GEOMETRY: "vertices_out: 8\ninvocations: 1\noutput_primitive: LINE_STRIP",
};

/** Every shader has the inputs `%x`, `%y` and `%z`, the condition `%c`, the variables `%v` and `%i`, and `%array`. */
const DECLARATIONS = ["uint v", "uint i", "uint[4] array"].map(
  (each) => `decl_var shader_temp INTERP_MODE_NONE none ${each}`,
);
const PROLOGUE = `
  32 %x = @load_ubo (#0, #0) (${ALIGNED})
  32 %y = @load_ubo (#0, #4) (${ALIGNED})
  32 %z = @load_ubo (#0, #8) (${ALIGNED})
  1 %c = ult %y, %z
  32 %v = deref_var &v (shader_temp uint)
  32 %i = deref_var &i (shader_temp uint)
  32 %array = deref_var &array (shader_temp uint[4])`;

export const out = (value, location = "FRAG_RESULT_DATA0", component = 0) =>
  `@store_output (${value}, #0) (base=0, wrmask=x, component=${component}, src_type=uint32, io location=${location} slots=1)`;
export const set = (pointer, value) => `@store_deref (${pointer}, ${value}) (wrmask=x, access=none)`;
export const get = (name, pointer) => `32 ${name} = @load_deref (${pointer}) (access=none)`;
export const element = (name, index) => `32 ${name} = deref_array &(*%array)[${index}] (shader_temp uint)`;
export const write = (value, buffer = "#0", at = "#0") =>
  `@store_ssbo (${value}, ${buffer}, ${at}) (wrmask=x, ${ALIGNED})`;
export const read = (name, buffer = "#0", at = "#0") => `32 ${name} = @load_ssbo (${buffer}, ${at}) (${ALIGNED})`;
export const when = (condition, then, otherwise = []) => [`if ${condition} {`, then, "} else {", otherwise, "}"];

/** Runs `body` with `%n` from 0 up to `limit`. */
export const repeat = (limit, ...body) => [
  set("%i", "#0"),
  "loop {",
  get("%n", "%i"),
  `1 %done = uge %n, ${limit}`,
  when("%done", "break"),
  body,
  "32 %next = iadd %n, #1",
  set("%i", "%next"),
  "}",
];

/** `lines` may nest. */
export function shader(lines, stage = "FRAGMENT", header = HEADERS[stage]) {
  const body = [PROLOGUE, lines].flat(Infinity).join("\n");
  const parsed = parseShader(expandShorthand(stage, [header, ...DECLARATIONS].join("\n"), body));
  expect(validate(parsed)).toEqual([]);
  return parsed;
}

export const pairOf = (before, after, stage) => lowerPair(shader(before, stage), shader(after, stage));

/** What it takes to prove a pair: `normaliser`, `solver`, or `nothing` if nothing does. */
export async function provedBy(pair) {
  const analysis = analyse(pair);
  if (analysis.proved || isPlainlyRefined(pair)) return "normaliser";
  return (await solve(pair, analysis)).kind === "proved" ? "solver" : "nothing";
}
