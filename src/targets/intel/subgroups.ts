import type { Convention } from "../../lower/convention.js";
import type { Survey } from "../../lower/survey.js";
import { hasAny, listingOf } from "../common/listing.js";

const SIMD_WIDTHS = [8, 16, 32];

function widestBallot(survey: Survey): number {
  const ballots = survey.operations.has("ballot") ? listingOf(survey).named("ballot") : [];
  return Math.max(0, ...ballots.map(({ def }) => (def ? def.bits * def.components : 0)));
}

/** The header allows any size of subgroup until the back end picks a SIMD width, but earlier passes know the limits. */
export const SIMD_WIDTH: Convention<number[]> = {
  name: "SIMD width",

  recognise(before, after) {
    if ([before, after].some((side) => hasAny(side, "load_simd_width_intel")))
      return { before: SIMD_WIDTHS, after: SIMD_WIDTHS };
    const isOpen = after.shader.header.subgroupSizes.most > 64 && !after.shader.header.isTerse;
    if (!isOpen || widestBallot(after) !== 32 || widestBallot(before) > 32) return undefined;
    const sizes = [4, ...SIMD_WIDTHS];
    const assumption = widestBallot(before) === 0 ? "a subgroup fits in after's 32-bit ballots" : undefined;
    return { before: sizes, after: sizes, assumption };
  },

  begin({ dispatch }, widths) {
    const sizes = dispatch.subgroupSizes.filter((size) => widths.includes(size));
    if (sizes.length) dispatch.subgroupSizes = sizes;
  },
};
