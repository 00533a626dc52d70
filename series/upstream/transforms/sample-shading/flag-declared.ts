import { defineTransform } from "nirvet";
import { isPerSample } from "./per-sample.js";

/**
 * Sets the flag from the declarations, before anything can delete one.
 *
 *                                      =>   uses_sample_shading: true
 *   decl_var system int gl_SampleID         decl_var system int gl_SampleID
 */
export const flagDeclared = defineTransform((shader) => {
  delete shader.info.uses_sample_shading;
  if (shader.variables.some(isPerSample)) shader.info.uses_sample_shading = "true";
});
