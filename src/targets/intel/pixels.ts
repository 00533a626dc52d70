/** What the driver knows about a fragment shader's pixels and samples, and the text does not say. */
import type { Reg } from "../../core/program.js";
import type { Call } from "../../lower/call.js";
import type { Context } from "../../lower/context.js";
import type { Convention } from "../../lower/convention.js";
import type { Survey } from "../../lower/survey.js";
import { systemValue } from "../../lower/system-values.js";
import { not } from "../../nir/spec/alu/idioms.js";
import { lookUp } from "../../nir/spec/fates.js";
import { hasAny, intrinsicIn, listingOf } from "../common/listing.js";
import { isIntel } from "./marks.js";

/** Whether it puts a whole `frag_coord` together, with the pixel's coordinates as they are. */
function assemblesPosition(survey: Survey): boolean {
  const listing = listingOf(survey);
  return listing.instrs.some((instr) => {
    if (instr.kind !== "alu" || instr.op !== "vec4") return false;
    const [pixel] = listing.operandsOf(listing.originOf(instr.def.id, 0), "u2f32") ?? [];
    const depth = listing.originOf(instr.def.id, 2);
    return pixel && intrinsicIn(pixel, "load_pixel_coord") && intrinsicIn(depth, "load_frag_coord_z");
  });
}

/** A driver may tell GL that its `frag_coord` is an integer, and GL then adds the half itself. Panfrost does so too. */
export const INTEGER_PIXEL_CENTRES: Convention<true> = {
  name: "integer pixel centres",

  recognise(before, after) {
    if (!before.operations.has("load_frag_coord") || before.shader.header.hasIntegerPixelCentre) return undefined;
    if (!after.operations.has("load_pixel_coord") || !assemblesPosition(after) || assemblesPosition(before))
      return undefined;
    return { before: true, after: true, assumption: "the driver's frag_coord has integer centres" };
  },

  intrinsic(context, _, call, next) {
    if (call.name !== "load_frag_coord") return next(call);
    const pixel = systemValue(context, "pixel_coord", 2, 32).map((value) => context.e.convert("u2f", value, 32));
    return [...pixel, ...next(call).slice(2)].slice(0, call.def.components);
  },
};

type Replacement = (context: Context, call: Call, next: (call: Call) => Reg[]) => Reg[];

const interpolatedAt =
  (name: string): Replacement =>
  (_, call, next) =>
    next(call.rewritten({ name }));

/** Holds when a step removes every one of these intrinsics. It reads them in the older shader as the driver does. */
function sampling(name: string, assumption: string, replacements: Record<string, Replacement>): Convention<true> {
  const names = Object.keys(replacements);
  return {
    name,

    recognise(before, after) {
      if (!hasAny(before, ...names) || hasAny(after, ...names) || !isIntel(after)) return undefined;
      const listing = listingOf(before);
      return listing.named(...names).some((instr) => listing.isUsed(instr)) ? { before: true, assumption } : undefined;
    },

    intrinsic: (context, _, call, next) => lookUp(replacements, call.name)?.(context, call, next) ?? next(call),
  };
}

export const SINGLE_SAMPLED = sampling("single sampled", "the framebuffer has one sample for each pixel", {
  load_sample_id: ({ e }) => [e.word(0)],
  load_sample_pos: ({ e }) => [e.float(0.5, 32), e.float(0.5, 32)],
  load_sample_mask_in: (context) => [
    context.e.convert("u2u", not(context.e, systemValue(context, "helper_invocation", 1, 1)[0]), 32),
  ],
  load_barycentric_centroid: interpolatedAt("load_barycentric_pixel"),
  load_barycentric_sample: interpolatedAt("load_barycentric_pixel"),
  load_barycentric_at_sample: interpolatedAt("load_barycentric_pixel"),
});

const shadedPerSample = sampling("shaded per sample", "the API asks for every sample to be shaded", {
  load_barycentric_pixel: interpolatedAt("load_barycentric_sample"),
  load_barycentric_centroid: interpolatedAt("load_barycentric_sample"),
});

export const SHADED_PER_SAMPLE: Convention<true> = {
  ...shadedPerSample,
  recognise: (before, after) =>
    after.operations.has("load_barycentric_sample") ? shadedPerSample.recognise(before, after) : undefined,
};
