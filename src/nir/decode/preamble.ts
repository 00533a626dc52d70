import { blocksOf, entryPoint } from "../tree/traverse.js";
import type { Func, Instr, Shader } from "../tree/types.js";

const isStore = (instr: Instr): boolean => instr.kind === "intrinsic" && instr.name === "store_preamble";

/** The functions that another names as its preamble, or that store as only a preamble may. */
export function preamblesOf({ functions }: Shader): Func[] {
  if (functions.length < 2) return [];
  return functions.filter(
    ({ name, impl }) =>
      impl &&
      (functions.some(({ attributes }) => attributes.includes(`preamble ${name}`)) ||
        blocksOf(impl.body).some(({ instrs }) => instrs.some(isStore))),
  );
}

/** The preamble of the entry point, unless there is a doubt which that is. */
export function preambleOf(shader: Shader): Func | undefined {
  const [only, ...others] = preamblesOf(shader);
  return others.length === 0 && only !== entryPoint(shader) ? only : undefined;
}
