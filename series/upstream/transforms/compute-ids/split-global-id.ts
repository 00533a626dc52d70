import { defineTransform } from "nirvet";
import { lowerWithZeroBaseName } from "./ids.js";

/**
 * Lowers a read of gl_GlobalInvocationID while the plain intrinsic still includes the base.
 *
 *   @load_deref (&gl_GlobalInvocationID)
 *     =>   @load_global_invocation_id_zero_base + @load_base_global_invocation_id   if the compute lowering has a base to add
 *     =>   @load_global_invocation_id   otherwise
 */
export const splitGlobalId = defineTransform((shader, options) =>
  lowerWithZeroBaseName(shader, "global_invocation_id", options),
);
