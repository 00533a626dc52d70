/**
 * GFX8 and GFX9 store a fixed-point depth texture as floats, and then no longer clamp what is compared with it. A bit of
 * the sampler marks such a texture, and radeonsi clamps in the shader.
 */
import { withSource } from "../../lower/call.js";
import type { Convention } from "../../lower/convention.js";
import type { Survey } from "../../lower/survey.js";
import { fclamp, isNonZero, masked } from "../../nir/spec/alu/idioms.js";
import { constantIn, listingOf } from "../common/listing.js";

const [WORD, BIT] = [3, 29];

function clampsByFlag(survey: Survey): boolean {
  const listing = listingOf(survey);
  return listing.lookups.some(({ srcs }) => {
    const comparator = srcs.find(({ role }) => role === "comparator");
    const [condition] = (comparator && listing.operandsOf(listing.originOf(comparator.value), "bcsel")) ?? [];
    const [flag] = (condition && listing.operandsOf(condition, "ine")) ?? [];
    const [word, first] = (flag && listing.operandsOf(flag, "ubfe")) ?? [];
    return word?.index === WORD && constantIn(first) === BIT;
  });
}

export const UPGRADED_DEPTH: Convention<true> = {
  name: "upgraded depth",

  recognise(before, after) {
    if (!after.operations.has("load_scalar_arg_amd") || !clampsByFlag(after) || clampsByFlag(before)) return undefined;
    return { before: true, assumption: "the sampler's flag marks a depth texture whose comparison the API clamps" };
  },

  texture({ e }, _, tex, values, next) {
    const comparator = tex.sources.get("comparator");
    const word = tex.sampler.by === "handle" ? values.vector(tex.sampler.value)[WORD] : undefined;
    if (comparator === undefined || word === undefined) return next(tex, values);
    const [reference] = values.vector(comparator);
    const clamped = e.op("select", isNonZero(e, masked(e, word, 1 << BIT)), fclamp(e, reference, 0, 1), reference);
    return next(...withSource(tex, values, "comparator", [clamped]));
  },
};
