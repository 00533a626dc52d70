/** What the checker takes on. Each is far beyond real shaders, and past it the verdict is a quick `unknown`. */
import type { DecodedShader } from "../nir/decode/form.js";
import type { Type } from "../nir/tree/types.js";
import { Unsupported, type Dispatch } from "../core/program.js";

const MAX_GROUP_SIZE = 4096;
const MAX_REGISTERS = 2_000_000;
const MAX_CALLS = 20_000;
/** Every element's address must fit in 32 bits. */
const MAX_ELEMENTS = 2 ** 24;
/** These are listed word by word. */
const MAX_VARYING_ELEMENTS = 2 ** 14;
/** Their arrays are laid out by the application, and are touched only where they are accessed. */
const BUFFERS = new Set(["ssbo", "ubo", "push_const", "opaque"]);

function elementsOf(type: Type): number {
  return type.kind === "array" ? Math.max(type.length, 1) * elementsOf(type.element) : 1;
}

export function refuseOversized({ variables, functions }: DecodedShader, { groupSize }: Dispatch): void {
  if (groupSize > MAX_GROUP_SIZE) throw new Unsupported(`more than ${MAX_GROUP_SIZE} invocations in a workgroup`);
  for (const list of [variables, ...functions.map(({ impl }) => impl?.locals ?? [])]) {
    for (const { mode, type } of list) {
      if (type.kind !== "array" || BUFFERS.has(mode)) continue;
      const limit = mode === "shader_in" || mode === "shader_out" ? MAX_VARYING_ELEMENTS : MAX_ELEMENTS;
      if (elementsOf(type) > limit) throw new Unsupported(`a ${mode} array of more than ${limit} elements`);
    }
  }
}

export function refuseCallsPast(calls: number): void {
  if (calls > MAX_CALLS) throw new Unsupported(`more than ${MAX_CALLS} calls after inlining`);
}

export function refuseRegistersPast(registers: number): void {
  if (registers > MAX_REGISTERS) throw new Unsupported(`more than ${MAX_REGISTERS} scalar values after inlining`);
}
