/** Declarations that a dump leaves out, or leaves open to two readings, as its instructions imply them. */
import { systemValueOf } from "../dialects/names.js";
import { formatType, withoutArrays } from "../tree/glsl-type.js";
import { blocksOf, instrsOf } from "../tree/traverse.js";
import type { Func, Shader, Type, Variable } from "../tree/types.js";
import { unsizedParams } from "./parse-function.js";
import type { Notes } from "./scope.js";

/**
 * From 25.0 on, Mesa lists an input or output only once it has a location to itself, and an excerpt may list nothing.
 * A variable's derefs still describe it.
 */
export function declareUnlisted(shader: Shader, { precisions }: Notes, isExcerpt: boolean): void {
  const globals = new Set<string>();
  for (const { name } of shader.variables) globals.add(name);
  for (const { impl } of shader.functions) {
    if (!impl) continue;
    const locals = new Set(isExcerpt ? impl.locals.map(({ name }) => name) : []);
    for (const { instrs } of blocksOf(impl.body)) {
      for (const instr of instrs) {
        if (instr.kind !== "deref" || instr.step.kind !== "var") continue;
        const { mode, type } = instr;
        const { name } = instr.step;
        if (!isExcerpt && mode !== "shader_in" && mode !== "shader_out") continue;
        if (globals.has(name) || locals.has(name)) continue;
        const isLocal = mode === "function_temp";
        const precision = precisions.get(name);
        const variable = { name, mode, type, interpolation: "none", qualifiers: precision ? [precision] : [] };
        (isLocal ? locals : globals).add(name);
        (isLocal ? impl.locals : shader.variables).push(withSystemValue(variable));
      }
    }
  }
}

function withSystemValue(variable: Variable): Variable {
  const location = variable.mode === "system" ? systemValueOf(variable.name) : undefined;
  return location ? { ...variable, location } : variable;
}

/** A body without `decl_function` takes as many parameters as it is given. */
export function countParams(shader: Shader, undeclared: Func[]): void {
  const counts = new Map<string, number>();
  for (const instr of instrsOf(shader)) if (instr.kind === "call") counts.set(instr.callee, instr.args.length);
  for (const func of undeclared) func.params = unsizedParams(counts.get(func.name) ?? 0);
}

/** Makes structs of the types with a built-in's name whose members the shader takes. */
export function restoreStructs(shader: Shader, { structNames }: Notes): void {
  if (structNames.size === 0) return;
  const asStruct = (type: Type): Type =>
    type.kind === "array" ? { ...type, element: asStruct(type.element) } : { kind: "struct", name: formatType(type) };
  const locals = shader.functions.flatMap(({ impl }) => impl?.locals ?? []);
  for (const typed of [...shader.variables, ...locals, ...instrsOf(shader).filter((it) => it.kind === "deref")]) {
    if (structNames.has(formatType(withoutArrays(typed.type)))) typed.type = asStruct(typed.type);
  }
}
