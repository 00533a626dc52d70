/** Mali takes a position in window coordinates, with the reciprocal of w, so the shader applies the viewport. */
import { Unsupported } from "../../core/program.js";
import type { Convention } from "../../lower/convention.js";
import { fclamp, range } from "../../nir/spec/alu/idioms.js";
import { hasAny, isIntrinsic, listingOf } from "../common/listing.js";

const VIEWPORT = ["load_viewport_scale", "load_viewport_offset"];
const LARGEST_RECIPROCAL = 2 ** 15;

export const VIEWPORT_TRANSFORM: Convention<true> = {
  name: "viewport transform",

  recognise(before, after) {
    if (!hasAny(after, ...VIEWPORT) || hasAny(before, ...VIEWPORT) || after.shader.stage !== "vertex") return undefined;
    const listing = listingOf(after);
    const isTransformed = listing
      .named("store_output")
      .filter(({ indices }) => indices.io?.includes("VARYING_SLOT_POS"))
      .some(({ srcs }) => VIEWPORT.some((name) => listing.dependsOn(srcs[0], isIntrinsic(name))));
    return isTransformed ? { before: true } : undefined;
  },

  intrinsic({ e }, _, call, next) {
    if (call.name !== "store_output" || call.indices.io?.slot.role !== "position") return next(call);
    const clip = call.vector("value");
    if (clip.length !== 4 || e.bitsOf(clip[0]) !== 32) throw new Unsupported("a position that is stored in parts");
    const [scale, offset] = VIEWPORT.map((name) => next(call.rewritten({ name, result: { components: 3, bits: 32 } })));
    const reciprocal = fclamp(e, e.op("fdiv", e.float(1, 32), clip[3]), -LARGEST_RECIPROCAL, LARGEST_RECIPROCAL);
    const window = range(3).map((i) =>
      e.op("fadd", e.op("fmul", e.op("fmul", clip[i], reciprocal), scale[i]), offset[i]),
    );
    return next(call.rewritten({ operands: { value: [...window, reciprocal] } }));
  },
};
