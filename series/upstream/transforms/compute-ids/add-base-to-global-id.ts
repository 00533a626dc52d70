import { defineTransform } from "nirvet";
import { lowerWithBaseAdded } from "./ids.js";

/**
 * Lowers a read of gl_GlobalInvocationID now that the plain intrinsic counts from zero.
 *
 *   @load_deref (&gl_GlobalInvocationID)
 *     =>   @load_global_invocation_id + 0   if the compute lowering knows that there is no base
 *     =>   @load_global_invocation_id + @load_base_global_invocation_id   otherwise
 */
export const addBaseToGlobalId = defineTransform((shader, options) =>
  lowerWithBaseAdded(shader, "global_invocation_id", options),
);
