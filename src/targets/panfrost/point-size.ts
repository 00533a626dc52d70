/** The API clamps a point's size to the driver's range. Where the hardware does not, the shader must. */
import type { Convention } from "../../lower/convention.js";
import type { Survey } from "../../lower/survey.js";
import { constantIn, listingOf, type Component, type Listing } from "../common/listing.js";

type Clamp = [op: "fmin" | "fmax", bits: number];

/** As bits, which order positive floats as their values do. */
const [ONE, LEAST_MAXIMUM, INFINITY] = [0x3f800000, 0x42800000, 0x7f800000];

/** The innermost first. Only a range that holds the sizes from 1 to 64 is taken for a driver's. */
function clampsOf(listing: Listing, size: Component): Clamp[] {
  for (const op of ["fmin", "fmax"] as const) {
    const [inner, limit] = listing.operandsOf(size, op) ?? [];
    const bits = limit && constantIn(limit);
    if (bits === undefined || (op === "fmax" ? bits > ONE : bits < LEAST_MAXIMUM || bits > INFINITY)) continue;
    return [...clampsOf(listing, inner), [op, bits]];
  }
  return [];
}

function storedClamps(survey: Survey): Clamp[][] {
  const listing = listingOf(survey);
  return listing
    .named("store_output")
    .filter(
      ({ srcs, indices }) => indices.io?.includes("VARYING_SLOT_PSIZ") && listing.resultTypeOf(srcs[0])?.bits === 32,
    )
    .map(({ srcs }) => clampsOf(listing, listing.originOf(srcs[0])));
}

export const CLAMPED_POINT_SIZE: Convention<Clamp[]> = {
  name: "clamped point size",

  recognise(before, after) {
    if (after.shader.stage === "fragment" || !after.numbered.has("shader_out")) return undefined;
    const [is] = storedClamps(after);
    const [was] = is?.length ? storedClamps(before) : [];
    if (!was || is.length <= was.length) return undefined;
    // Both sides are clamped again, since an optimisation may only have uncovered a clamp of the shader's own.
    return { before: is, after: is, assumption: "the driver clamps a point's size as after does" };
  },

  intrinsic({ e }, clamps, call, next) {
    if (call.name !== "store_output" || call.indices.io?.slot.role !== "point size") return next(call);
    const size = clamps.reduce((value, [op, bits]) => e.op(op, value, e.word(bits)), call.scalar("value"));
    return next(call.rewritten({ operands: { value: [size] } }));
  },
};
