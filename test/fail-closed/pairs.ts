import { check, parseShader, type CheckOptions } from "../../src/index.js";
import { expandShorthand } from "../machine/shorthand.js";

export { store } from "../machine/nir.js";

export const compute = (lines: string[], header = "", size = 1) =>
  expandShorthand("COMPUTE", `workgroup_size: ${size}, 1, 1\n${header}`, lines.join("\n"));

export const uniform = (name: string, offset = 0) =>
  `32 ${name} = @load_ubo (#0, #${offset}) (access=none, align_mul=4, align_offset=0, range_base=0, range=-1)`;

/** The verdict, any obstacle and the reason, as in `unknown (new-hazard): ...`. */
export async function judge(before: string, after: string, options: CheckOptions = {}) {
  const outcome = await check(parseShader(before), parseShader(after), { solver: false, ...options });
  return `${outcome.verdict}${outcome.obstacle ? ` (${outcome.obstacle})` : ""}: ${outcome.reason}`;
}

export const PROVED = /^proved: /;
export const unknown = (obstacle: string, naming: string) => new RegExp(`^unknown \\(${obstacle}\\): .*${naming}`);
