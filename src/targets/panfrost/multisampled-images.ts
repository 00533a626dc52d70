/** Mali has no multisampled images. One is a 3D image in which each layer has a slice for every sample. */
import type { Reg } from "../../core/program.js";
import type { Call } from "../../lower/call.js";
import type { Convention } from "../../lower/convention.js";
import { below } from "../../nir/spec/alu/idioms.js";
import { hasAny, listingOf } from "../common/listing.js";

const ACCESSES = ["image_load", "image_store"];
const MOST_LAYERS = 2 ** 16;

function samplesOf(call: Call, next: (call: Call) => Reg[]): Reg {
  return next(call.rewritten({ name: "image_samples", result: { components: 1, bits: 32 } }))[0];
}

/** By the position of each access that changes its dimension, whether the image is an array. */
export const MULTISAMPLED_IMAGES: Convention<Map<number, boolean>> = {
  name: "multisampled images",

  recognise(before, after) {
    if (!hasAny(before, ...ACCESSES)) return undefined;
    const [older, newer] = [listingOf(before), listingOf(after)];
    const [was, is] = [older.named(...ACCESSES), newer.named(...ACCESSES)];
    const facts = { before: new Map<number, boolean>(), after: new Map<number, boolean>() };
    for (const [i, access] of was.length === is.length ? was.entries() : []) {
      if (access.indices.image_dim !== "2D-MSAA" || is[i].indices.image_dim !== "3D") continue;
      const isArray = access.indices.image_array === "true";
      facts.before.set(older.positionOf(access), isArray);
      facts.after.set(newer.positionOf(is[i]), isArray);
    }
    const assumption = "each access to a multisampled image names a layer and a sample that exist";
    return facts.after.size ? { ...facts, assumption } : undefined;
  },

  intrinsic({ e, own }, arrays, call, next) {
    const isArray = arrays.get(listingOf(own).positionOf(call.instr.source));
    if (isArray === undefined) return next(call);
    const [x, y, z, w] = call.vector("coord");
    const whole = call.rewritten({ indices: { dimension: "MS" }, numbers: { image_array: Number(isArray) } });
    const samples = samplesOf(whole, next);
    if (call.indices.dimension === "MS") {
      e.require(e.op("ult", call.scalar("sample"), samples));
      if (isArray) e.require(below(e, z, MOST_LAYERS));
      return next(call);
    }
    const [layer, sample] = isArray ? [e.op("udiv", z, samples), e.op("umod", z, samples)] : [e.word(0), z];
    return next(whole.rewritten({ operands: { coord: [x, y, layer, w], sample: [sample] } }));
  },
};
