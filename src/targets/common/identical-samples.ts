/** `samples_identical` may always say no. It says yes only if every sample of the pixel is its first fragment. */
import { Unsupported, type Reg } from "../../core/program.js";
import type { Context } from "../../lower/context.js";
import type { Convention } from "../../lower/convention.js";
import type { Survey } from "../../lower/survey.js";
import { lowered, type Target } from "../../lower/target.js";
import { imageOf } from "../../lower/textures/image.js";
import { pixelAt, type SampleLayout } from "../../lower/textures/multisample.js";
import type { Surface } from "../../lower/textures/surfaces.js";
import { texelPosition } from "../../lower/textures/texture.js";
import { not, isNonZero, widenBool } from "../../nir/spec/alu/idioms.js";
import { IMAGE_FORMS } from "../../nir/spec/intrinsics/memory.js";
import { READS_MEMORY } from "../../nir/spec/intrinsics/op.js";
import { textureRow } from "../../nir/spec/textures.js";

const has = ({ operations }: Survey, pattern: RegExp): boolean => [...operations].some((name) => pattern.test(name));

/** A driver without compression answers no, and then *before* is taken to have given that answer. */
export const NEVER_IDENTICAL: Convention<true> = {
  name: "never identical",
  recognise: (before, after) =>
    has(before, /samples_identical$/) && !has(after, /samples_identical$|fragment_mask_|^txf_ms_mcs/)
      ? { before: true }
      : undefined,
};

function areIdentical(context: Context, layout: SampleLayout, surface: Surface, coord: Reg[], bits: number): Reg[] {
  const { e, binding } = context;
  const pixel = pixelAt(context, layout, surface, coord);
  if (binding.conventions.has(NEVER_IDENTICAL.name)) return [e.op("assuming", pixel.inside, e.int(0, bits))];
  const map = layout.mapOf(context, pixel).reduce((a, b) => e.op("ior", a, b));
  return [widenBool(e, not(e, isNonZero(e, map)), bits)];
}

export const IDENTICAL_TEXTURE_OPS: NonNullable<Target["textureOps"]> = {
  samples_identical: {
    ...textureRow("target", "coord offset"),
    isMultisampled: true,
    lower: (context, lookup, layout) =>
      areIdentical(context, layout, lookup.surface, texelPosition(context, lookup), 32),
  },
};

export const IDENTICAL_INTRINSICS: NonNullable<Target["intrinsics"]> = Object.fromEntries(
  IMAGE_FORMS.map(([prefix, image, indices]) => [
    `${prefix}_samples_identical`,
    lowered(`${image} coord ->`, READS_MEMORY, indices, (context, call, layout) => {
      if (context.binding.writesMultisampled) throw new Unsupported("samples_identical beside writes to samples");
      return areIdentical(context, layout, imageOf(context, call), call.vector("coord"), call.def.bits);
    }),
  ]),
);
