/** The FMASK, whose nibble s names the fragment of sample s. */
import { Unsupported, type Reg } from "../../core/program.js";
import type { Call } from "../../lower/call.js";
import { hintFor, type Context } from "../../lower/context.js";
import { lowered, type LowerTexture, type Target } from "../../lower/target.js";
import { imageOf } from "../../lower/textures/image.js";
import { countOf, fragmentOf, pixelAt, type Pixel, type SampleLayout } from "../../lower/textures/multisample.js";
import { handleOfVariable, surfaceState, type Surface } from "../../lower/textures/surfaces.js";
import { texelPosition, wordSource } from "../../lower/textures/texture.js";
import { handleOf } from "../../nir/decode/surfaces.js";
import { isNonZero, masked, plus, range, shift, times } from "../../nir/spec/alu/idioms.js";
import { IMAGE_FORMS } from "../../nir/spec/intrinsics/memory.js";
import { PURE, READS_STATE } from "../../nir/spec/intrinsics/op.js";
import { textureRow } from "../../nir/spec/textures.js";

const IDENTITY = 0x76543210;

function hasFmask(context: Context, handle: Reg): Reg {
  return isNonZero(
    context.e,
    surfaceState(context, "whether there is an FMASK for surface", [handle], { hint: "bool" }),
  );
}

/** What a read of the FMASK gives: `absent` when the surface has none. */
function fmaskOf(context: Context, { surface, keys, inside, log2Samples }: Pixel, absent = IDENTITY): Reg {
  const { e } = context;
  const validNibbles = times(e, plus(e, countOf(context, log2Samples), -1), 0x11111111);
  const stored = e.op("iand", surfaceState(context, "FMASK of pixel", keys, { hint: "map" }), validNibbles);
  return e.op("assuming", inside, e.op("select", hasFmask(context, surface.handle), stored, e.word(absent)));
}

const fetchMask: LowerTexture = (context, lookup, layout) => {
  if (lookup.tex.type !== "uint") throw new Unsupported(`an FMASK that is fetched as ${lookup.tex.type}`);
  return [fmaskOf(context, pixelAt(context, layout, lookup.surface, texelPosition(context, lookup)))];
};

const fetchFragment: LowerTexture = (context, lookup, layout) => {
  const pixel = pixelAt(context, layout, lookup.surface, texelPosition(context, lookup));
  return fragmentOf(context, pixel, wordSource(context, lookup, "ms_index"), hintFor(lookup.tex.type, 32));
};

export const FMASK_TEXTURE_OPS: NonNullable<Target["textureOps"]> = {
  fragment_mask_fetch_amd: { ...textureRow("target", "coord offset lod"), isMultisampled: true, lower: fetchMask },
  fragment_fetch_amd: {
    ...textureRow("target", "coord offset lod ms_index"),
    isMultisampled: true,
    lower: fetchFragment,
  },
};

function surfaceOf(context: Context, call: Call): Surface {
  const pointer = call.pointer("deref");
  const shape = { dim: "MS", array: handleOf(pointer.type)?.shape.array ?? false, shadow: false } as const;
  return { handle: handleOfVariable(context, pointer, false), shape };
}

export const FMASK_INTRINSICS: NonNullable<Target["intrinsics"]> = {
  ...Object.fromEntries(
    IMAGE_FORMS.map(([prefix, image, indices]) => [
      `${prefix}_fragment_mask_load_amd`,
      lowered(`${image} coord ->`, READS_STATE, indices, (context, call, layout) => [
        fmaskOf(context, pixelAt(context, layout, imageOf(context, call), call.vector("coord"))),
      ]),
    ]),
  ),

  // These two are not Mesa's. They let a series say what a back end emits: a raw read, and the test for an FMASK.
  load_fmask_descriptor_model: lowered("deref ->", PURE, "", (context, call) => {
    const { e } = context;
    const { handle } = surfaceOf(context, call);
    return range(call.def.components).map((component) => {
      const word = surfaceState(context, "FMASK descriptor of surface", [handle], { component, hint: "bits" });
      const format = e.op("ior", word, e.word(1 << 20));
      return component === 1 ? e.op("select", hasFmask(context, handle), format, e.word(0)) : word;
    });
  }),
  load_fmask_model: lowered("deref coord ->", READS_STATE, "image_array", (context, call, layout) => {
    const zero = context.e.word(0);
    const [x, y, layer = zero] = call.vector("coord");
    if (y === undefined) throw new Unsupported("an FMASK read with one coordinate");
    const coord = [x, y, call.number("image_array") ? layer : zero];
    return [fmaskOf(context, pixelAt(context, layout, surfaceOf(context, call), coord), 0)];
  }),
};

const READERS = Object.keys({ ...FMASK_TEXTURE_OPS, ...FMASK_INTRINSICS });

export const FMASK: SampleLayout = {
  suits: (operations) => READERS.some((name) => operations.has(name)),
  // A word has room for only eight samples.
  mostLog2Samples: 3,
  mapOf: (context, pixel) => [fmaskOf(context, pixel)],
  sampleOf(context, pixel, sample, hint) {
    const { e } = context;
    const fragment = masked(e, e.op("ushr", fmaskOf(context, pixel), shift(e, "ishl", sample, 2)), 15);
    return fragmentOf(context, pixel, fragment, hint);
  },
};
