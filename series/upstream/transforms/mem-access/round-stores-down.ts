import { defineTransform } from "nirvet";
import { splitNarrowAccess } from "./split.js";

/**
 * The fixed callback rounds loads up and stores down.
 *
 *   @store_ssbo (16x3)   =>   @store_ssbo (32) xy
 *                             @ssbo_atomic iand 0xffff0000;  @ssbo_atomic ior z
 */
export const roundStoresDown = defineTransform((shader) =>
  splitNarrowAccess(shader, (bytes, isStore) => (isStore ? Math.max(1, Math.floor(bytes / 4)) : Math.ceil(bytes / 4))),
);
