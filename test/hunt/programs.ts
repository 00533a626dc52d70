import { literal, variable, type Program } from "../../src/hunt/program/tree.js";
import { INT } from "../../src/hunt/program/types.js";

export const [uniform, result] = [variable("u", INT), variable("r", INT)];
export const int = (value: number) => literal(INT, value);

/** One invocation, with the uniform `u` and the buffer's member `r`. */
export function computing(body): Program {
  const stages = [{ kind: "compute" as const, outputs: [], routines: [], body }];
  return { stages, invocations: 1, uniforms: [uniform], buffer: [result], shared: [] };
}
