import { defineTransform } from "nirvet";
import { lowerWithBaseAdded } from "./ids.js";

/**
 * Lowers a read of gl_WorkGroupID now that the plain intrinsic counts from zero.
 *
 *   @load_deref (&gl_WorkGroupID)
 *     =>   @load_workgroup_id + 0   if the compute lowering knows that there is no base
 *     =>   @load_workgroup_id + @load_base_workgroup_id   otherwise
 */
export const addBaseToWorkgroupId = defineTransform((shader, options) =>
  lowerWithBaseAdded(shader, "workgroup_id", options),
);
