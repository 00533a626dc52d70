import { defineTransform } from "nirvet";
import { narrowWrites } from "./writes.js";

/**
 * Keeps a write of the sample mask from adding samples, using the common intrinsic for the current coverage.
 *
 *   @store_deref (&gl_SampleMask[0], %0)   =>   %1 = @load_sample_mask
 *                                               %2 = iand %1, %0
 *                                               @store_deref (&gl_SampleMask[0], %2)
 */
export const narrowBySampleMask = defineTransform((shader) => narrowWrites(shader, "load_sample_mask"));
