import { defineTransform } from "nirvet";
import { liftId } from "./ids.js";

/**
 * The migration. The plain name changes meaning, so old NIR that is not lifted silently loses its base.
 *
 *   @load_global_invocation_id             =>   @load_global_invocation_id + @load_base_global_invocation_id
 *   @load_global_invocation_id_zero_base   =>   @load_global_invocation_id
 */
export const liftGlobalId = defineTransform((shader) => liftId(shader, "global_invocation_id"));
