import { defineTransform, instrsOf } from "nirvet";
import { moveUniformsToUbo } from "./default-block.js";

/**
 * The driver's own late call. By now dead uniforms are gone, so whether a shader gets a default block depends on what
 * the optimiser left.
 *
 *   %1 = @load_uniform (%0) (base=2)   =>   %1 = @load_ubo (0, %0 * 16 + 32)
 *   %2 = @load_ubo (0, %0)                  %2 = @load_ubo (1, %0)
 */
export const lowerSurviving = defineTransform((shader) => {
  const survives = instrsOf(shader).some((instr) => instr.kind === "intrinsic" && instr.name === "load_uniform");
  if (survives) moveUniformsToUbo(shader);
});
