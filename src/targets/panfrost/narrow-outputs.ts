/** Valhall takes a point's size as a half float, and the layer as a byte. */
import type { Convention } from "../../lower/convention.js";
import type { Survey } from "../../lower/survey.js";
import { decodeIo } from "../../nir/decode/io.js";
import type { SlotRole } from "../../nir/decode/slots.js";
import { listingOf } from "../common/listing.js";

const WIDTHS: Partial<Record<SlotRole, number>> = { "point size": 16, layer: 8 };

/** The outputs that are stored at the hardware's width. */
function narrowOutputs(survey: Survey): SlotRole[] {
  const listing = listingOf(survey);
  return listing.named("store_output").flatMap(({ srcs, indices }) => {
    const role = decodeIo(indices.io ?? "")?.slot.role;
    return role && WIDTHS[role] === listing.resultTypeOf(srcs[0])?.bits ? [role] : [];
  });
}

export const NARROW_OUTPUTS: Convention<SlotRole[]> = {
  name: "narrow outputs",

  recognise(before, after) {
    // The viewport transform is the driver's mark.
    if (after.shader.stage !== "vertex" || !before.operations.has("load_viewport_scale")) return undefined;
    const narrowed = narrowOutputs(after).filter((role) => !narrowOutputs(before).includes(role));
    const assumption = "the hardware takes a point's size in 16 bits and a layer in 8";
    return narrowed.length ? { before: narrowed, assumption } : undefined;
  },

  intrinsic({ e }, narrowed, call, next) {
    const role = call.name === "store_output" ? call.indices.io?.slot.role : undefined;
    if (!role || !narrowed.includes(role)) return next(call);
    const value = e.convert(role === "layer" ? "u2u" : "f2f", call.scalar("value"), WIDTHS[role]!);
    return next(call.rewritten({ operands: { value: [value] } }));
  },
};
