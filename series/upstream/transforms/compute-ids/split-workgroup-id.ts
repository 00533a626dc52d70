import { defineTransform } from "nirvet";
import { lowerWithZeroBaseName } from "./ids.js";

/**
 * Lowers a read of gl_WorkGroupID while the plain intrinsic still includes the base.
 *
 *   @load_deref (&gl_WorkGroupID)
 *     =>   @load_workgroup_id_zero_base + @load_base_workgroup_id   if the compute lowering has a base to add
 *     =>   @load_workgroup_id   otherwise
 */
export const splitWorkgroupId = defineTransform((shader, options) =>
  lowerWithZeroBaseName(shader, "workgroup_id", options),
);
