import { defineTransform, instrsOf, removeDeadCode } from "nirvet";

/**
 * Removes unused values, and then the inputs and system values that nothing refers to.
 *
 *   decl_var system int gl_SampleID
 *   %0 = deref_var &gl_SampleID        =>   (nothing)
 *   %1 = @load_deref (%0)
 */
export const removeDeadValues = defineTransform((shader) => {
  removeDeadCode(shader);
  const used = instrsOf(shader).flatMap((it) => (it.kind === "deref" && it.step.kind === "var" ? [it.step.name] : []));
  shader.variables = shader.variables.filter(
    ({ name, mode }) => used.includes(name) || (mode !== "system" && mode !== "shader_in"),
  );
});
