/** From Gfx11 on, the shader interpolates: an input is a constant plus a delta times each barycentric coordinate. */
import { Unsupported, type Reg } from "../../core/program.js";
import type { Call } from "../../lower/call.js";
import { offsetBy, type Context } from "../../lower/context.js";
import type { Convention } from "../../lower/convention.js";
import { slotPlace } from "../../lower/interface/lowered.js";
import type { Survey } from "../../lower/survey.js";
import type { LowerIntrinsic } from "../../lower/target.js";
import { least, range } from "../../nir/spec/alu/idioms.js";
import { constantIn, listingOf, type Component } from "../common/listing.js";
import { printedLocation, varyingAt } from "../common/varyings.js";
import { isIntel } from "./marks.js";

const DELTAS = "load_fs_input_interp_deltas";
const AT_OFFSET = "load_barycentric_at_offset";

function deltasOf(context: Context, call: Call, component: number): Reg[] {
  const { io } = call.indices;
  const location = printedLocation(io);
  const slot = location === undefined ? undefined : varyingAt(location);
  if (!io || !slot || location !== call.number("base"))
    throw new Unsupported(`${call.name} with a base that is not its location`);
  return ["", " delta for j", " delta for i"].map((part) => {
    const place = slotPlace(
      context,
      call.rewritten({ indices: { io: { ...io, slot, part: io.part + part } } }),
      "input",
    );
    return context.e.load(offsetBy(context, place, 4 * component), 32, "float");
  });
}

export const lowerDeltas: LowerIntrinsic = (context, call) => deltasOf(context, call, 0);

export const INTERPOLATION_BY_DELTAS: Convention<true> = {
  name: "interpolation by deltas",

  recognise: (before, after) =>
    after.operations.has(DELTAS) && !before.operations.has(DELTAS) ? { before: true } : undefined,

  intrinsic(context, _, call, next) {
    if (call.name !== "load_interpolated_input" || call.indices.io?.slot.role === "position") return next(call);
    const { e } = context;
    const [i, j] = call.vector("barycentric");
    return range(call.def.components).map((component) => {
      const [constant, forJ, forI] = deltasOf(context, call, component);
      return e.op("ffma", i, forI, e.op("ffma", j, forJ, constant));
    });
  },
};

function countsSixteenths(survey: Survey): boolean {
  const listing = listingOf(survey);
  const isInteger = (offset: Component): boolean => {
    const constant = (constantIn(offset) ?? 0) | 0;
    return listing.operandsOf(offset, "imin") !== undefined || (constant !== 0 && Math.abs(constant) <= 16);
  };
  return listing.named(AT_OFFSET).some(({ srcs }) => range(2).some((i) => isInteger(listing.originOf(srcs[0], i))));
}

/** Before Xe2, an offset to interpolate at is a whole number of sixteenths of a pixel, and at most 7. */
export const FIXED_POINT_OFFSETS: Convention<"float" | "fixed"> = {
  name: "fixed-point offsets",

  recognise(before, after) {
    if (!after.operations.has(AT_OFFSET) || !isIntel(after)) return undefined;
    if (countsSixteenths(before)) return { before: "fixed", after: "fixed" };
    return countsSixteenths(after) ? { before: "float", after: "fixed" } : undefined;
  },

  intrinsic({ e }, form, call, next) {
    if (call.name !== AT_OFFSET) return next(call);
    const toFixed = (value: Reg): Reg =>
      least(e, "ilt", e.word(7), e.convert("f2i", e.op("fmul", value, e.float(16, e.bitsOf(value))), 32));
    const offset = call
      .vector("offset")
      .map((value) => e.convert("i2f", form === "fixed" ? value : toFixed(value), 32))
      .map((sixteenths) => e.op("fmul", sixteenths, e.float(1 / 16, 32)));
    return next(call.rewritten({ operands: { offset } }));
  },
};
