import { check } from "../../src/check/check.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { expandShorthand } from "../machine/shorthand.js";

export const fragment = (body, header = "") =>
  expandShorthand("FRAGMENT", `min_subgroup_size: 1\nmax_subgroup_size: 128\n${header}`, body);

export const input = (name, word) => `32 ${name} = @load_push_constant (#0) (base=${4 * word}, range=1024)`;

export const output = (value, target = 0) =>
  `@store_output (${value}, #0) (base=${target}, wrmask=x, component=0, src_type=float32, io location=FRAG_RESULT_DATA${target} slots=1)`;

export const checkTexts = (before, after, options = {}) =>
  check(parseShader(before), parseShader(after), { solver: false, ...options });
