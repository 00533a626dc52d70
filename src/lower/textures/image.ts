import { annotations } from "../../core/annotations.js";
import { Unsupported, type Hint, type Place, type Reg } from "../../core/program.js";
import { combinedAccess, NO_ACCESS, type Access } from "../../nir/decode/access.js";
import { handleOf, type Dimension, type ImageFormat, type TextureShape } from "../../nir/decode/surfaces.js";
import type { DecodedVariable } from "../../nir/decode/variable.js";
import { plus, range, times } from "../../nir/spec/alu/idioms.js";
import type { BaseType } from "../../nir/tree/types.js";
import type { Call } from "../call.js";
import { hintFor, LETTERS, placeAt, resize, spaceFor, type Context } from "../context.js";
import { accessAnnotations, unlessSkipped } from "../memory/access.js";
import { atomic } from "../memory/atomic.js";
import { sizeOf } from "../memory/layout.js";
import { attachmentPosition } from "./attachments.js";
import { countOf, fragmentOf, log2SamplesOf, pixelAt, sampleOf, type SampleLayout } from "./multisample.js";
import {
  axesOf,
  fetch,
  fitted,
  handleOfDescriptor,
  handleOfUnit,
  handleOfVariable,
  isInside,
  queryAs,
  sizeAtLevel,
  sizeOfSurface,
  type Surface,
} from "./surfaces.js";

export interface Image extends Surface {
  format: ImageFormat | undefined;
  access: Access;
  promises: readonly string[];
  /** Whether the other shader of the pair has it as a texture. */
  isTexture: boolean;
}

/** NIR's numbers for its 32-bit types. */
const TYPE_CODES: Partial<Record<BaseType, number>> = { int: 34, uint: 36, float: 160 };

const unitsOf = ({ handle, type }: DecodedVariable): number =>
  handle?.kind === "image" ? sizeOf(type, "packed") / 4 : 0;

/** A driver that ignores `range_base` leaves in it the type, which the deref form keeps in that place. */
function unitOf({ e, own }: Context, call: Call): Reg {
  const [base, { type }] = [call.number("range_base"), call.indices];
  const isBeyond = (each: DecodedVariable): boolean =>
    !unitsOf(each) || base >= (each.driverLocation ?? 0) + unitsOf(each);
  const { variables } = own.shader;
  const isStale = type && base === TYPE_CODES[type] && variables.some(unitsOf) && variables.every(isBeyond);
  return plus(e, call.scalar("index"), isStale ? 0 : base);
}

export function imageOf(context: Context, call: Call): Image {
  const { dimension: dim, isAttachment } = call.indices;
  const shape = { dim, array: isAttachment || call.number("image_array") !== 0, shadow: false };
  const pointer = call.has("deref") ? call.pointer("deref") : undefined;
  const access = combinedAccess(call.indices.access, pointer?.variable?.access ?? NO_ACCESS);
  const { isNonUniform } = access;
  const handle = pointer
    ? handleOfVariable(context, pointer, isNonUniform)
    : call.has("handle")
      ? handleOfDescriptor(context, call.vector("handle"), isNonUniform)
      : handleOfUnit(context, "image", unitOf(context, call), isNonUniform);
  const format = call.indices.format ?? pointer?.variable?.format;
  const isTexture = pointer?.variable !== undefined && context.binding.imagesAsTextures.has(pointer.variable.baseName);
  return { handle, shape, format, access, promises: pointer?.promises ?? [], isTexture };
}

/** Drivers turn these into one another. */
const FLAT_DIMENSIONS = new Set<Dimension>(["1D", "2D", "Rect", "Cube"]);

/** Runs `access` on the channels of the texel that an instruction names. Texels are not converted. */
function atTexel(
  context: Context,
  call: Call,
  layout: SampleLayout,
  image: Image,
  access: (channel: (i: number) => Place, inside: Reg) => Reg[],
): Reg[] {
  const { e } = context;
  const { shape, handle, format, promises } = image;
  const size = sizeOfSurface(context, image);
  // A cube's face and layer share its third coordinate.
  if (shape.dim === "Cube") size[2] = e.op("imul", size[2] ?? e.word(1), e.word(6));
  const given = call.vector("coord").slice(0, size.length);
  const coord = given.map((value) => e.convert("i2i", value, 32));
  if (shape.dim === "MS") {
    coord.push(e.convert("u2u", call.scalar("sample"), 32));
    size.push(countOf(context, log2SamplesOf(context, layout, handle)));
  }
  const lod = call.has("lod") ? e.convert("u2u", call.scalar("lod"), 32) : e.word(0);
  const space = spaceFor(context, { kind: "texels" }, () => ({
    kind: "memory",
    family: "fixed",
    perLane: false,
    describe: ([which, level, ...at], address) =>
      `image ${which} texel (${at.join(", ")})${level ? ` of level ${level}` : ""}.${LETTERS[address / 4]}`,
  }));
  const { type } = call.indices;
  const state = {
    format: format?.name ?? "none",
    dimension: FLAT_DIMENSIONS.has(shape.dim) ? "flat" : shape.dim,
    ...(type && { type: type === "float" ? "float" : "integer" }),
  };
  const inside = isInside(context, coord, size);
  return e.annotated(accessAnnotations(space, image.access, { state, promises }), () =>
    access((i) => placeAt(space, [handle, lod, ...coord], e.word(4 * i)), inside),
  );
}

/** Reads an image that is, or is about to become, a texture. */
function fetchTexel(context: Context, call: Call, layout: SampleLayout, image: Image, hint: Hint): Reg[] {
  const { e } = context;
  const { shape } = image;
  if (shape.dim === "Cube" || image.access.namesFragment) throw new Unsupported("this image read as a texture");
  const given = call.vector("coord").map((value) => e.convert("i2i", value, 32));
  const coord = call.indices.isAttachment
    ? attachmentPosition(context).map((value, axis) => (axis < 2 ? e.op("iadd", value, given[axis]) : value))
    : given.slice(0, axesOf(shape) + Number(shape.array));
  const word = (role: string): Reg => e.convert("u2u", call.scalar(role), 32);
  if (shape.dim === "MS")
    return sampleOf(layout, context, pixelAt(context, layout, image, coord), word("sample"), hint);
  return fetch(context, image, coord, call.indices.isAttachment ? e.word(0) : word("lod"), hint !== "float");
}

function loadTexel(context: Context, call: Call, layout: SampleLayout, image: Image): Reg[] {
  const { e, binding } = context;
  const hint = hintFor(call.indices.type ?? "float", 32);
  const { promises, namesFragment } = image.access;
  if (call.indices.isAttachment || image.isTexture) return fetchTexel(context, call, layout, image, hint);
  // An image that the shader may write is plain memory, since compressed surfaces are expanded before that.
  if (image.shape.dim === "MS" && (namesFragment || promises.includes("readonly") || !binding.writesImages)) {
    if (!promises.includes("restrict") && !promises.includes("reorderable") && binding.writesMultisampled)
      context.caveats.add("a multisampled image that is read as constant may be one that is written");
    const pixel = pixelAt(context, layout, image, call.vector("coord"));
    const sample = e.convert("u2u", call.scalar("sample"), 32);
    const state = { format: image.format?.name ?? "none" };
    const unkept = promises.filter((promise) => promise === "writeonly");
    const read = (): Reg[] =>
      namesFragment ? fragmentOf(context, pixel, sample, hint) : sampleOf(layout, context, pixel, sample, hint);
    return e.annotated(annotations({ state, guarantees: image.access.guarantees, promises: unkept }), read);
  }
  const channels = image.format?.channels ?? 4;
  const one = hint === "float" ? e.float(1, 32) : e.word(1);
  return atTexel(context, call, layout, image, (channel, inside) =>
    range(4).map((i) =>
      e.op("assuming", inside, i < channels ? e.load(channel(i), 32, hint) : i === 3 ? one : e.word(0)),
    ),
  );
}

/** A driver may go on to renumber the units, so the declarations are trusted only in the step that numbers them. */
function shapeAtUnit(context: Context, call: Call): TextureShape | undefined {
  if (!context.binding.numbersImages || !call.has("index")) return undefined;
  const unit = context.e.known(unitOf(context, call)) ?? NaN;
  return context.own.shader.variables.find((each) => {
    const element = unit - (each.driverLocation ?? 0);
    return element >= 0 && element < unitsOf(each);
  })?.handle?.shape;
}

/** A lowering asks for a cube's size as that of a 2D array, which has a layer for each face. */
function imageSize(context: Context, call: Call, image: Image): Reg[] {
  const { e, binding } = context;
  const level = e.convert("u2u", call.scalar("lod"), 32);
  if (image.shape.dim !== "2D" || !image.shape.array) return sizeAtLevel(context, image, level);
  const declared = call.has("deref") ? handleOf(call.pointer("deref").type)?.shape : shapeAtUnit(context, call);
  const cubes = !declared
    ? binding.cubeImages
    : declared.dim !== "Cube"
      ? undefined
      : declared.array
        ? "cube arrays"
        : "cubes";
  if (cubes === "mixed") throw new Unsupported("the size of an image that may be a cube");
  if (!cubes) return sizeAtLevel(context, image, level);
  const shape = { dim: "Cube", array: cubes === "cube arrays", shadow: false } as const;
  const [width, height, layers = e.word(1)] = sizeAtLevel(context, { handle: image.handle, shape }, level);
  return [width, height, times(e, layers, 6)];
}

export function lowerImageAccess(
  context: Context,
  call: Call,
  layout: SampleLayout,
  op: "load" | "store" | "atomic" | "size" | "samples",
): Reg[] {
  const { e } = context;
  const image = imageOf(context, call);
  const { components, bits } = call.def;
  const { type = "uint" } = call.indices;
  const isWide = op === "load" ? bits === 64 : op === "store" && e.bitsOf(call.scalar("value")) === 64;
  if (image.isTexture && (op === "store" || op === "atomic")) throw new Unsupported("a write to a texture");
  if (isWide) throw new Unsupported("64-bit images");
  const query = (read: () => Reg[]): Reg[] => queryAs(context, image.shape.dim, read);
  switch (op) {
    case "load":
      return loadTexel(context, call, layout, image)
        .slice(0, components)
        .map((value) => unlessSkipped(context, image.access.skipsHelpers, resize(context, value, type, bits)));
    case "store": {
      const values = call.vector("value").slice(0, image.format?.channels ?? 4);
      return atTexel(context, call, layout, image, (channel, inside) => {
        e.when(inside, () => values.forEach((value, i) => e.store(channel(i), resize(context, value, type, 32))));
        return [];
      });
    }
    case "atomic":
      return atTexel(context, call, layout, image, (channel, inside) => {
        const result = e.fresh(bits);
        e.when(inside, () => e.emit({ kind: "copy", dsts: [result], srcs: [atomic(context, call, channel(0))] }));
        return [result];
      });
    case "size":
      return fitted(
        context,
        query(() => imageSize(context, call, image)),
        components,
        bits,
        "u2u",
      );
    case "samples":
      return query(() => [e.convert("u2u", countOf(context, log2SamplesOf(context, layout, image.handle)), bits)]);
  }
}
