import { Unsupported } from "../core/program.js";
import type { DecodedFunction, DecodedShader } from "../nir/decode/form.js";
import { decodedBlocks } from "../nir/decode/index.js";
import { formatType } from "../nir/tree/glsl-type.js";
import type { Type, ValueId } from "../nir/tree/types.js";

/** Whether every cast of a parameter in the body is to the type that the argument points to. */
function castsAgree({ impl }: DecodedFunction, pointees: (Type | undefined)[]): boolean {
  const params = new Map<ValueId, Type | undefined>();
  return decodedBlocks(impl?.body ?? []).every(({ ops }) =>
    ops.every((op) => {
      if (op.kind === "intrinsic" && op.op.meaning.action === "parameter" && op.source.def)
        params.set(op.source.def.id, pointees[op.indices.numbers.param_idx]);
      if (op.kind !== "deref" || op.source.step.kind !== "cast") return true;
      const pointee = params.get(op.source.step.parent);
      return !pointee || formatType(pointee) === formatType(op.source.type);
    }),
  );
}

/** A call names its function without a signature, and GLSL's overloads share a name. */
export function calleeOf(shader: DecodedShader, name: string, pointees: (Type | undefined)[]): DecodedFunction {
  const named = shader.functions.filter((func) => func.name === name && func.parameters === pointees.length);
  const fitting = named.length > 1 ? named.filter((func) => func.impl && castsAgree(func, pointees)) : named;
  if (fitting.length === 1) return fitting[0];
  throw new Unsupported(
    `a call of ${name}, ${fitting.length ? "which several overloads fit" : "which is not in the dump"}`,
  );
}
