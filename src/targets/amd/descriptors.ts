/** Queries for a resource's descriptor. Its words are arbitrary, unless they are to be compared with a size query. */
import type { Reg } from "../../core/program.js";
import { state, type Context } from "../../lower/context.js";
import { bufferKeys, lowerBufferSize } from "../../lower/memory/buffers.js";
import { lowered, type Target } from "../../lower/target.js";
import { imageOf } from "../../lower/textures/image.js";
import { log2SamplesOf, type SampleLayout } from "../../lower/textures/multisample.js";
import {
  axesOf,
  hasLevels,
  levelsOf,
  queryAs,
  sizeOfSurface,
  surfaceState,
  type Surface,
} from "../../lower/textures/surfaces.js";
import { masked, plus, range, shift, times } from "../../nir/spec/alu/idioms.js";
import { IMAGE_FORMS } from "../../nir/spec/intrinsics/memory.js";
import { PURE } from "../../nir/spec/intrinsics/op.js";
import { textureRow } from "../../nir/spec/textures.js";

type Quantity =
  | "width" | "width, low" | "width, high" | "height" | "depth" | "last layer" | "depth or last layer" | "first layer"
  | "first level" | "last level" | "type" | "slices" | "texels" | "bytes" | "stride"; // prettier-ignore

type Field = [quantity: Quantity, word: number, first: number, bits: number];

const LEVELS: Field[] = [["first level", 3, 12, 4], ["last level", 3, 16, 4], ["type", 3, 28, 4]]; // prettier-ignore
const OLDER: Field[] = [...LEVELS, ["width", 2, 0, 14], ["height", 2, 14, 14], ["first layer", 5, 0, 13]]; // prettier-ignore

/** By the first generation that has it. GFX12's is not modelled. */
export const LAYOUTS: Record<string, Field[]> = {
  gfx6: [...OLDER, ["depth", 4, 0, 13], ["last layer", 5, 13, 13]],
  gfx9: [...OLDER, ["depth or last layer", 4, 0, 13]],
  gfx10: [
    ...LEVELS, ["width, low", 1, 30, 2], ["width, high", 2, 0, 14], ["height", 2, 14, 16],
    ["depth or last layer", 4, 0, 13], ["first layer", 4, 16, 14], ["slices", 5, 0, 4],
  ],
}; // prettier-ignore

/** A texel buffer's has four words. GFX8 counts its size in bytes. */
const BUFFER_LAYOUTS: Record<string, Field[]> = {
  texels: [["texels", 2, 0, 32]],
  bytes: [["bytes", 2, 0, 32], ["stride", 1, 16, 14]],
}; // prettier-ignore

const ALL_LAYOUTS = Object.entries({ ...LAYOUTS, ...BUFFER_LAYOUTS });

const TEXEL_BYTES = 4;

/** A view that starts part of the way into its image, beyond one cube, shows a query that forgets to allow for that. */
const FIRST_LAYER = 7;
const FIRST_LEVEL = 1;
const TYPES = { "3D": 10, layered: 13, flat: 9 };
/** In word 1, which is 0 only in a null descriptor. */
const SOME_FORMAT = 1 << 20;

function quantitiesOf(context: Context, surface: Surface, samples: SampleLayout): Record<Quantity, Reg> {
  const { e } = context;
  const { shape } = surface;
  const size = sizeOfSurface(context, surface);
  const level = hasLevels(shape) ? FIRST_LEVEL : 0;
  const [width, height, depth] = range(3).map((axis) =>
    axis < Math.min(axesOf(shape), shape.dim === "Cube" ? 2 : 3)
      ? plus(e, shift(e, "ishl", size[axis], level), -1)
      : e.word(0),
  );
  const layers = times(e, shape.array ? size[size.length - 1] : e.word(1), shape.dim === "Cube" ? 6 : 1);
  const isLayered = shape.array || shape.dim === "Cube";
  const firstLayer = isLayered ? FIRST_LAYER : 0;
  const lastLayer = plus(e, layers, firstLayer - 1);
  return {
    width,
    "width, low": width,
    "width, high": shift(e, "ushr", width, 2),
    height,
    depth,
    "first layer": e.word(firstLayer),
    "last layer": lastLayer,
    "depth or last layer": shape.dim === "3D" ? depth : lastLayer,
    "first level": e.word(level),
    "last level":
      shape.dim === "MS"
        ? log2SamplesOf(context, samples, surface.handle)
        : plus(e, levelsOf(context, surface), level - 1),
    type: e.word(shape.dim === "3D" ? TYPES["3D"] : isLayered ? TYPES.layered : TYPES.flat),
    slices: e.word(0),
    texels: size[0],
    bytes: times(e, size[0], TEXEL_BYTES),
    stride: e.word(TEXEL_BYTES),
  };
}

function laidOut(context: Context, fields: Field[], surface: Surface, samples: SampleLayout): Reg[] {
  const { e } = context;
  context.caveats.add("only some descriptors were tried");
  const quantities = quantitiesOf(context, surface, samples);
  const isBuffer = surface.shape.dim === "Buffer";
  const words = range(isBuffer ? 4 : 8).map((word) => e.word(word === 1 && !isBuffer ? SOME_FORMAT : 0));
  for (const [quantity, word, first, bits] of fields)
    words[word] = e.op("ior", words[word], shift(e, "ishl", masked(e, quantities[quantity], 2 ** bits - 1), first));
  return words;
}

function arbitrary(context: Context, name: string, handle: Reg, count: number): Reg[] {
  return range(count).map((component) =>
    surfaceState(context, name, [handle], { component, hint: "bits", family: "driver" }),
  );
}

/** The names that end in `_model` are not Mesa's. `size-queries.ts` puts them in. */
export const modelName = (query: string, layout: string): string => query.replace(/amd$/, `${layout}_model`);

export const DESCRIPTOR_TEXTURE_OPS: NonNullable<Target["textureOps"]> = {
  descriptor_amd: {
    ...textureRow("target", ""),
    lower: (context, { surface, tex }) =>
      queryAs(context, tex.dimension, () =>
        arbitrary(context, "descriptor", surface.handle, tex.source.def.components),
      ),
  },
  sampler_descriptor_amd: {
    ...textureRow("target", ""),
    lower: (context, { sampler, tex }) =>
      arbitrary(context, "sampler descriptor", sampler(), tex.source.def.components),
  },
  ...Object.fromEntries(
    ALL_LAYOUTS.map(([layout, fields]): [string, NonNullable<Target["textureOps"]>[string]] => [
      modelName("descriptor_amd", layout),
      {
        ...textureRow("target", ""),
        lower: (context, { surface }, samples) => laidOut(context, fields, surface, samples),
      },
    ]),
  ),
};

export const DESCRIPTOR_INTRINSICS: NonNullable<Target["intrinsics"]> = {
  ...Object.fromEntries(
    IMAGE_FORMS.flatMap(([prefix, image, indices]) => [
      [
        `${prefix}_descriptor_amd`,
        lowered(`${image} ->`, PURE, indices, (context, call) => {
          const { handle, shape } = imageOf(context, call);
          return queryAs(context, shape.dim, () => arbitrary(context, "descriptor", handle, call.def.components));
        }),
      ],
      ...ALL_LAYOUTS.map(([layout, fields]) => [
        modelName(`${prefix}_descriptor_amd`, layout),
        lowered(`${image} ->`, PURE, indices, (context, call, samples) =>
          laidOut(context, fields, imageOf(context, call), samples),
        ),
      ]),
    ]),
  ),
  // Its third word is the buffer's size.
  ssbo_descriptor_amd: lowered("index ->", PURE, "access", (context, call) => {
    const keys = bufferKeys(context, call, call.vector("index"));
    return range(call.def.components).map((component) =>
      component === 2
        ? lowerBufferSize(context, call, "ssbo")[0]
        : state(context, "descriptor of ssbo", { component, keys, hint: "bits", family: "driver" }),
    );
  }),
};
