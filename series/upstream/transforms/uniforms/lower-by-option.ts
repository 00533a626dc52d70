import { defineTransform } from "nirvet";
import { moveUniformsToUbo } from "./default-block.js";

/**
 * The GLSL linker's early call, for drivers that ask for it. A driver's own shaders never come this way.
 *
 *   %1 = @load_uniform (%0) (base=2)   =>   %1 = @load_ubo (0, %0 * 16 + 32)
 *   %2 = @load_ubo (0, %0)                  %2 = @load_ubo (1, %0)
 */
export const lowerByOption = defineTransform((shader, options) => {
  if (options.lower_uniforms_to_ubo && shader.info.internal !== "true") moveUniformsToUbo(shader);
});
