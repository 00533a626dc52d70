import { defineTransform } from "nirvet";
import { narrowWrites } from "./writes.js";

/**
 * Keeps a write of the sample mask from adding samples, using Panfrost's own intrinsic for the current coverage.
 *
 *   @store_deref (&gl_SampleMask[0], %0)   =>   %1 = @load_coverage_mask_pan
 *                                               %2 = iand %1, %0
 *                                               @store_deref (&gl_SampleMask[0], %2)
 */
export const narrowByPanCoverage = defineTransform((shader) => narrowWrites(shader, "load_coverage_mask_pan"));
