/** Before DG2 the hardware cannot convert some formats, so the shader reads and writes each texel as one word. */
import type { Reg } from "../../core/program.js";
import type { Context } from "../../lower/context.js";
import type { Convention } from "../../lower/convention.js";
import type { Survey } from "../../lower/survey.js";
import { fclamp, fold, least, masked, shift } from "../../nir/spec/alu/idioms.js";
import { lookUp } from "../../nir/spec/fates.js";
import type { Intrinsic } from "../../nir/tree/types.js";
import { hasAny, listingOf } from "../common/listing.js";

interface PackedFormat {
  widths: number[];
  decode(context: Context, field: Reg, width: number): Reg;
  encode(context: Context, value: Reg, width: number): Reg;
}

const largest = (width: number): number => 2 ** width - 1;
/** The small floats are half floats without a sign and with fewer bits of fraction. */
const HALF_MAGNITUDE_BITS = 15;

const PACKED_FORMATS: Record<string, PackedFormat> = {
  r10g10b10a2_uint: {
    widths: [10, 10, 10, 2],
    decode: (_, field) => field,
    encode: ({ e }, value, width) => least(e, "ult", value, e.word(largest(width))),
  },
  r10g10b10a2_unorm: {
    widths: [10, 10, 10, 2],
    decode: ({ e }, field, width) => e.op("fdiv", e.convert("u2f", field, 32), e.float(largest(width), 32)),
    encode: ({ e }, value, width) =>
      e.convert("f2u", e.op("fround_even", e.op("fmul", fclamp(e, value, 0, 1), e.float(largest(width), 32))), 32),
  },
  r11g11b10_float: {
    widths: [11, 11, 10],
    decode: ({ e }, field, width) =>
      e.convert("f2f", e.convert("u2u", shift(e, "ishl", field, HALF_MAGNITUDE_BITS - width), 16), 32),
    encode({ e }, value, width) {
      const half = e.convert("u2u", e.convert("f2f", e.op("fmax", value, e.float(0, 32)), 16), 32);
      return masked(e, shift(e, "ushr", half, HALF_MAGNITUDE_BITS - width), largest(width));
    },
  },
};

const FORMS = ["image", "image_deref", "bindless_image"];
const ACCESSES = FORMS.flatMap((form) => [`${form}_load`, `${form}_store`]);

function accessesOf(survey: Survey): { access: Intrinsic; components: number | undefined }[] {
  const listing = listingOf(survey);
  return listing
    .named(...ACCESSES)
    .filter(({ indices }) => lookUp(PACKED_FORMATS, indices.format ?? ""))
    .map((access) => ({ access, components: (access.def ?? listing.resultTypeOf(access.srcs[3]))?.components }));
}

/** The positions of the older shader's accesses that the newer one converts for itself. */
export const PACKED_TEXELS: Convention<number[]> = {
  name: "packed texels",

  recognise(before, after) {
    if (!hasAny(before, ...ACCESSES)) return undefined;
    const [older, was, is] = [listingOf(before), accessesOf(before), accessesOf(after)];
    // Dropping unused components also leaves one, but adds no conversion.
    if (was.length !== is.length || listingOf(after).instrs.length < older.instrs.length + 6) return undefined;
    const converted = was.filter(({ components }, i) => components !== 1 && is[i].components === 1);
    const assumption = "the driver binds images of packed formats as words";
    return converted.length
      ? { before: converted.map(({ access }) => older.positionOf(access)), assumption }
      : undefined;
  },

  intrinsic(context, positions, call, next) {
    const { e, own } = context;
    if (!positions.includes(listingOf(own).positionOf(call.instr.source))) return next(call);
    const { widths, decode, encode } = PACKED_FORMATS[call.indices.format!.name];
    const startOf = (channel: number): number => widths.slice(0, channel).reduce((sum, width) => sum + width, 0);
    if (call.has("value")) {
      const values = call.vector("value").slice(0, widths.length);
      const fields = values.map((value, i) => shift(e, "ishl", encode(context, value, widths[i]), startOf(i)));
      return next(call.rewritten({ operands: { value: [fold(e, "ior", fields)] } }));
    }
    const [word] = next(call.rewritten({ result: { components: 1, bits: 32 } }));
    const channels = widths.map((width, i) =>
      decode(context, masked(e, shift(e, "ushr", word, startOf(i)), largest(width)), width),
    );
    return [...channels, e.float(1, 32)].slice(0, call.def.components);
  },
};
