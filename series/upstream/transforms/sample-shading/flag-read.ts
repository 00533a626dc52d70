import { defineTransform, instrsOf } from "nirvet";
import { isPerSample } from "./per-sample.js";

/**
 * Sets the flag from the reads that are left, as nir_gather_info did.
 *
 *                                 =>   uses_sample_shading: true
 *   %0 = deref_var &gl_SampleID        %0 = deref_var &gl_SampleID
 */
export const flagRead = defineTransform((shader) => {
  const names = shader.variables.filter(isPerSample).map(({ name }) => name);
  const isRead = instrsOf(shader).some(
    (it) => it.kind === "deref" && it.step.kind === "var" && names.includes(it.step.name),
  );
  if (isRead) shader.info.uses_sample_shading = "true";
});
