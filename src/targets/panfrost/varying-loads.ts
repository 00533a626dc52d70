/** A fragment shader reads a varying by the index of its descriptor, or by its offset in the buffer. */
import { Unsupported } from "../../core/program.js";
import type { Convention } from "../../lower/convention.js";
import type { Survey } from "../../lower/survey.js";
import { systemValue } from "../../lower/system-values.js";
import type { LowerIntrinsic } from "../../lower/target.js";
import { decodeIo } from "../../nir/decode/io.js";
import { declaredInterface, hasAny, listingOf } from "../common/listing.js";
import { printedLocation, varyingAt } from "../common/varyings.js";

const BY_OFFSET = ["load_var_buf_pan", "load_var_buf_flat_pan"];
const LOADS = ["load_var_pan", "load_var_flat_pan", ...BY_OFFSET];

const addressOf = (name: string, number: number | undefined): string =>
  `${BY_OFFSET.includes(name) ? "offset" : "index"} ${number}`;

/** By address, the location that the first load from there is labelled with. The hardware ignores the label. */
function locationsIn(survey: Survey, ...names: string[]): Map<string, number | undefined> {
  const listing = listingOf(survey);
  const locations = listing.named(...names).map(({ name, srcs, indices }): [string, number | undefined] => {
    const number = LOADS.includes(name) ? listing.constantOf(srcs[0]) : Number(indices.base);
    return [addressOf(name, number), printedLocation(decodeIo(indices.io ?? ""))];
  });
  return new Map(locations.reverse());
}

export const VARYING_LOADS: Convention<Map<string, number | undefined>> = {
  name: "varying loads",

  recognise(before, after) {
    if (!hasAny(before, ...LOADS) && !hasAny(after, ...LOADS)) return undefined;
    const [older, newer] = [locationsIn(before, ...LOADS), locationsIn(after, ...LOADS)];
    const assumption = "each varying is at the address that its loads are labelled with";
    if (declaredInterface(before, "shader_in") !== declaredInterface(after, "shader_in"))
      return { before: older, after: newer, assumption };
    if (older.size > 0) return { before: older, after: older };
    if (hasAny(after, ...BY_OFFSET)) {
      const isOneToOne = new Set(newer.values()).size === newer.size;
      return isOneToOne ? { after: newer, assumption } : undefined;
    }
    return { after: locationsIn(before, "load_input", "load_interpolated_input") };
  },

  intrinsic({ e }, locations, call, next) {
    if (!LOADS.includes(call.name)) return next(call);
    const location = locations.get(addressOf(call.name, e.known(call.scalar("address"))));
    const slot = location === undefined ? undefined : varyingAt(location);
    const { io } = call.indices;
    if (!slot || !io) throw new Unsupported(`${call.name} at an address that no varying is known to have`);
    const name = call.has("barycentric") ? "load_interpolated_input" : "load_input";
    return next(call.rewritten({ name, operands: { offset: [e.word(0)] }, indices: { io: { ...io, slot } } }));
  },
};

const SPECIAL_VARYINGS = new Map([
  [0, "point_coord"],
  [2, "frag_coord_w"],
  [3, "frag_coord_z"],
]);

export const lowerSpecialVarying: LowerIntrinsic = (context, call) => {
  const name = SPECIAL_VARYINGS.get(call.number("flags"));
  const isAtCentre = call.vector("barycentric").every((coordinate) => {
    const known = context.barycentrics.get(coordinate);
    return known !== undefined && context.e.known(known.offset) === 0;
  });
  if (!name || !isAtCentre) throw new Unsupported("a special varying that is not a system value");
  return systemValue(context, name, call.def.components, call.def.bits);
};

/** Without perspective, one stage multiplies a varying by w and the next undoes it. Neither step stands alone. */
export const UNDONE_PERSPECTIVE: Convention<true> = {
  name: "undone perspective",

  recognise(before, after) {
    if (!after.operations.has("load_var_special_pan")) return undefined;
    const reads = ["load_var_special_pan", "load_frag_coord_z", "load_frag_coord_w", "load_point_coord"];
    const [was, is] = [before, after].map((side) => listingOf(side).named(...reads).length);
    return is > was ? { after: true } : undefined;
  },

  intrinsic(_context, _facts, call, next) {
    if (call.name === "load_var_special_pan") throw new Unsupported("a varying that is corrected for perspective");
    return next(call);
  },
};
