import { defineTransform } from "nirvet";
import { liftId } from "./ids.js";

/**
 * The migration. The plain name changes meaning, so old NIR that is not lifted silently loses its base.
 *
 *   @load_workgroup_id             =>   @load_workgroup_id + @load_base_workgroup_id
 *   @load_workgroup_id_zero_base   =>   @load_workgroup_id
 */
export const liftWorkgroupId = defineTransform((shader) => liftId(shader, "workgroup_id"));
