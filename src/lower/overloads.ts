import { formatType } from "../nir/tree/glsl-type.js";
import { blocksOf } from "../nir/tree/traverse.js";
import type { Func, Shader, Type, ValueId } from "../nir/tree/types.js";
import { Unsupported } from "../core/program.js";

/** Whether every cast of a parameter in the body is to the type that the argument points to. */
function castsAgree({ impl }: Func, pointees: (Type | undefined)[]): boolean {
  const params = new Map<ValueId, Type | undefined>();
  return blocksOf(impl?.body ?? []).every(({ instrs }) =>
    instrs.every((instr) => {
      if (instr.kind === "intrinsic" && instr.name === "load_param" && instr.def) {
        params.set(instr.def.id, pointees[Number(instr.indices.param_idx)]);
      }
      if (instr.kind !== "deref" || instr.step.kind !== "cast") return true;
      const pointee = params.get(instr.step.parent);
      return !pointee || formatType(pointee) === formatType(instr.type);
    }),
  );
}

/** A call names its function without a signature, and GLSL's overloads share a name. */
export function calleeOf(shader: Shader, name: string, pointees: (Type | undefined)[]): Func {
  const named = shader.functions.filter((func) => func.name === name && func.params.length === pointees.length);
  const fitting = named.length > 1 ? named.filter((func) => func.impl && castsAgree(func, pointees)) : named;
  if (fitting.length === 1) return fitting[0];
  throw new Unsupported(
    `a call of ${name}, ${fitting.length ? "which several overloads fit" : "which is not in the dump"}`,
  );
}
