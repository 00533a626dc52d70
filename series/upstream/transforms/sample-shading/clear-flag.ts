import { defineTransform } from "nirvet";

/**
 * The old front end left the flag to nir_gather_info, so whatever a newer Mesa wrote in the corpus goes.
 *
 *   uses_sample_shading: true   =>   (nothing)
 */
export const clearFlag = defineTransform((shader) => {
  delete shader.info.uses_sample_shading;
});
