import { expect } from "vitest";
import { floatBits } from "../../src/core/primitives/float-format.js";
import { run } from "../../src/explain/run.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { validate } from "../../src/targets/index.js";
import { expandShorthand } from "./shorthand.js";

/** Runs a valid shader. Words come back as unsigned numbers by name, and anything else as `run` words it. */
export function execute(stage, header, body, settings = {}) {
  const shader = parseShader(expandShorthand(stage, header, body));
  expect(validate(shader)).toEqual([]);
  const { status, reason, inputs, effects } = run(shader, settings);
  const word = (text) => (text.startsWith("0x") ? Number(text.split(" ")[0]) : text);
  return {
    status,
    reason,
    inputs: Object.fromEntries(inputs.map(({ name, bits }) => [name, Number(bits)])),
    effects: Object.fromEntries(effects.map(({ name, value }) => [name, word(value)])),
  };
}

/** Stores a value in buffer 0. */
export const store = (value, offset = "#0", mask = "x") =>
  `@store_ssbo (${value}, #0, ${offset}) (wrmask=${mask}, access=none, align_mul=4, align_offset=0)`;

/** The words that a run left in buffer 0. */
export function stored({ effects }) {
  const words = [];
  for (const [name, value] of Object.entries(effects)) {
    const [, offset] = /^ssbo 0 at byte (\d+)$/.exec(name) ?? [];
    if (offset) words[offset / 4] = value;
  }
  return words;
}

export const compute = (body, header = "") => execute("COMPUTE", `workgroup_size: 1, 1, 1\n${header}`, body);
export const float = (value) => floatBits(value, 32);
export const SEEDS = Array.from({ length: 12 }, (_, seed) => seed);
