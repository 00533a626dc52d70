/** How a shader states its varyings, which tells the steps that may be linking from the others. */
import type { Survey } from "../lower/survey.js";
import { declarationOf, type DecodedVariable } from "../nir/decode/variable.js";
import { blocksOf } from "../nir/tree/traverse.js";

function variablesOf({ shader: { stage, variables }, used }: Survey): DecodedVariable[] {
  const modes = [stage !== "vertex" && "shader_in", stage !== "fragment" && "shader_out"];
  return variables.filter(({ mode, name }) => modes.includes(mode as "shader_in") && used.has(name));
}

/** Whether a varying has another location than its namesake had, or has its first. */
export function movesVariable(before: Survey, after: Survey): boolean {
  return variablesOf(before).some((was) => {
    const is = after.namesake(was);
    return is !== undefined && (is.source.location !== was.source.location || is.component !== was.component);
  });
}

/** Whether the step stops reading buffers through variables, which explains a change of interface without linking. */
export function dropsBufferVariables(before: Survey, after: Survey): boolean {
  const usesAny = ({ shader, used }: Survey): boolean =>
    shader.variables.some(({ mode, name }) => (mode === "ubo" || mode === "ssbo") && used.has(name));
  return usesAny(before) && !usesAny(after);
}

/** Equal for two shaders that declare and access the same varyings in the same ways. */
export function varyingsOf(survey: Survey): string {
  const accesses = survey.shader.source.functions
    .flatMap(({ impl }) => blocksOf(impl?.body ?? []))
    .flatMap(({ instrs }) => instrs.flatMap((instr) => (instr.kind === "intrinsic" ? instr : [])))
    .map(({ name, indices }) => `${name} ${Object.values({ ...indices, base: "" })}`)
    .filter((text) => text.includes("VARYING_SLOT_") || text.startsWith("load_barycentric"));
  const declarations = variablesOf(survey).map((variable) => declarationOf(variable, variable.baseName));
  return [...new Set([...accesses, ...declarations])].sort().join("\n");
}
