import type { Convention } from "../../lower/convention.js";
import type { Survey } from "../../lower/survey.js";
import { constantIn, inlinedValue, intrinsicIn, listingOf } from "../common/listing.js";
import { MOST_PATCH_VERTICES } from "../common/patch-size.js";

const PATCH_VERTICES = "load_patch_vertices_in";

/** The positions of the reads of the patch's size that clamp a vertex's number to its last. */
function clampingReads(survey: Survey): number[] {
  const listing = listingOf(survey);
  return listing.instrs.flatMap((instr) => {
    if (instr.kind !== "deref" || !("index" in instr.step) || !("value" in instr.step.index)) return [];
    const [, last] = listing.operandsOf(listing.originOf(instr.step.index.value), "umin") ?? [];
    const [size, step] = (last && listing.operandsOf(last, "iadd")) ?? [];
    const read = size && constantIn(step) === 0xffffffff ? intrinsicIn(size, PATCH_VERTICES) : undefined;
    return read ? [listing.positionOf(read)] : [];
  });
}

/** Reading a vertex beyond the input patch is undefined, and on Intel it can hang, so the driver clamps the number. */
export const CLAMPED_VERTICES: Convention<number[]> = {
  name: "clamped vertices",

  recognise(before, after) {
    if (after.shader.stage !== "tess_ctrl" || !after.operations.has(PATCH_VERTICES)) return undefined;
    const reads = clampingReads(before).length === 0 ? clampingReads(after) : [];
    const countOf = (side: Survey): number => listingOf(side).named(PATCH_VERTICES).length;
    const areNew = reads.length > 0 && countOf(after) > countOf(before);
    return areNew ? { after: reads, assumption: "no invocation reads a vertex beyond the input patch" } : undefined;
  },

  intrinsic: ({ e, own }, reads, call, next) =>
    reads.includes(listingOf(own).positionOf(call.instr.source)) ? [e.word(MOST_PATCH_VERTICES)] : next(call),
};

/** The driver compiles a variant for each size of patch. */
export const FIXED_PATCH_SIZE: Convention<number> = {
  name: "fixed patch size",

  recognise(before, after) {
    if (!before.operations.has(PATCH_VERTICES) || after.operations.has(PATCH_VERTICES)) return undefined;
    const size = inlinedValue(before, after, PATCH_VERTICES);
    return size && size <= MOST_PATCH_VERTICES
      ? { before: size, assumption: `the input patch has ${size} vertices` }
      : undefined;
  },

  intrinsic: ({ e }, size, call, next) => (call.name === PATCH_VERTICES ? [e.word(size)] : next(call)),
};
