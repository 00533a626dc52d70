import { defineTransform } from "nirvet";
import { splitNarrowAccess } from "./split.js";

/**
 * The old callback asks for enough words to cover any access. For six bytes that is too many for a plain store, so both
 * words take the masked path, which clears nothing in the first.
 *
 *   @store_ssbo (16x3)   =>   @ssbo_atomic iand 0xffffffff;  @ssbo_atomic ior xy
 *                             @ssbo_atomic iand 0xffff0000;  @ssbo_atomic ior z
 */
export const roundUp = defineTransform((shader) => splitNarrowAccess(shader, (bytes) => Math.ceil(bytes / 4)));
