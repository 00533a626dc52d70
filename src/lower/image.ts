import { plus, range } from "../nir/spec/alu/idioms.js";
import { Unsupported, type Place, type Reg } from "../core/program.js";
import { atomic } from "./buffers.js";
import { hintFor, LETTERS, spaceFor, state, type Call, type Context } from "./context.js";
import { fmaskOf, fragmentOf, hasFmask, pixelAt, sampleCount, sampleOf } from "./multisample.js";
import type { Sides } from "./sides.js";
import {
  descriptorOf,
  handleOfDescriptor,
  handleOfUnit,
  handleOfVariable,
  isInside,
  shapeOf,
  sizeAtLevel,
  sizeOfSurface,
  type Surface,
} from "./surfaces.js";
import { opaqueName } from "./survey.js";

function surfaceOf(context: Context, call: Call): Surface {
  const { image_dim: dim = "2D", image_array: array } = call.instr.indices;
  const shape = { ...shapeOf(dim), array: array === "true" };
  if (call.has("deref")) return { shape, handle: handleOfVariable(context, call.pointer("deref")) };
  if (call.has("handle")) return { shape, handle: handleOfDescriptor(context, call.vector("handle")) };
  return {
    shape,
    handle: handleOfUnit(context, "image", plus(context.e, call.scalar("index"), call.index("range_base"))),
  };
}

/** How many channels the image has. A format names them: `r16g16_float`. */
function channelsOf(context: Context, call: Call): number {
  const declared = call.has("deref") ? call.pointer("deref").variable?.format : undefined;
  const format = call.instr.indices.format === "none" ? declared : (call.instr.indices.format ?? declared);
  if (format) context.formats.add(format);
  return format?.split("_")[0].match(/[rgba]\d/g)?.length ?? 4;
}

function texelOf(context: Context, call: Call, surface: Surface): { channel(i: number): Place; inside: Reg } {
  const { e } = context;
  const { shape } = surface;
  const size = sizeOfSurface(context, surface);
  // A cube's face and layer share its third coordinate.
  if (shape.dim === "Cube") size[2] = e.op("imul", size[2] ?? e.word(1), e.word(6));
  const coord = call
    .vector("coord")
    .slice(0, size.length)
    .map((value) => e.convert("i2i", value, 32));
  if (shape.dim === "MS") {
    coord.push(e.convert("u2u", call.scalar("sample"), 32));
    size.push(sampleCount(context, surface.handle));
  }
  const lod = call.has("lod") ? e.convert("u2u", call.scalar("lod"), 32) : e.word(0);
  const space = spaceFor(context, "image", () => ({
    kind: "memory",
    family: "fixed",
    perLane: false,
    describe: ([handle, level, ...at], address) =>
      `image ${handle} texel (${at.join(", ")})${level ? ` of level ${level}` : ""}.${LETTERS[address / 4]}`,
  }));
  return {
    channel: (i) => ({ space, keys: [surface.handle, lod, ...coord], address: e.word(4 * i) }),
    inside: isInside(context, coord, size),
  };
}

function writesImages({ own, other }: Sides): boolean {
  return [...own.operations, ...other.operations].some((name) => /image.*_(store|atomic)/.test(name));
}

const writesMultisampled = ({ own, other }: Sides): boolean => own.writesMultisampled || other.writesMultisampled;

function loadTexel(context: Context, call: Call, surface: Surface): Reg[] {
  const { e } = context;
  const { dest_type: type = "float32", access = "" } = call.instr.indices;
  const hint = hintFor(type, 32);
  const channels = channelsOf(context, call);
  const isRemapped = access.includes("fmask-lowered");
  // An image that the shader may write is plain memory, since compressed surfaces are expanded before that.
  if (surface.shape.dim === "MS" && (isRemapped || /readonly/.test(access) || !context.pair.askOnce(writesImages))) {
    if (!/restrict|reorderable/.test(access) && context.pair.askOnce(writesMultisampled))
      context.caveats.add("a multisampled image that is read as constant may be one that is written");
    const read = isRemapped ? fragmentOf : sampleOf;
    return read(
      context,
      pixelAt(context, surface, call.vector("coord")),
      e.convert("u2u", call.scalar("sample"), 32),
      hint,
    );
  }
  const { channel, inside } = texelOf(context, call, surface);
  const one = hint === "float" ? e.float(1, 32) : e.word(1);
  return range(4).map((i) =>
    e.op("assuming", inside, i < channels ? e.load(channel(i), 32, hint) : i === 3 ? one : e.word(0)),
  );
}

export function lowerImageAccess(context: Context, call: Call): Reg[] {
  const { e } = context;
  const surface = surfaceOf(context, call);
  const { components, bits } = call.def;
  const type = call.instr.indices.dest_type ?? call.instr.indices.src_type ?? "uint";
  const resize = type.startsWith("float") ? "f2f" : type.startsWith("int") ? "i2i" : "u2u";
  const isWide = bits === 64 || (call.has("value") && e.bitsOf(call.scalar("value")) === 64);
  if (isWide && /load|store/.test(call.op.subject)) throw new Unsupported("64-bit images");
  switch (call.op.subject) {
    case "load":
      return loadTexel(context, call, surface)
        .slice(0, components)
        .map((value) => e.convert(resize, value, bits));
    case "store": {
      const { channel, inside } = texelOf(context, call, surface);
      const values = call.vector("value").slice(0, channelsOf(context, call));
      e.when(inside, () => values.forEach((value, i) => e.store(channel(i), e.convert(resize, value, 32))));
      return [];
    }
    case "size":
      return sizeAtLevel(context, surface, e.convert("u2u", call.scalar("lod"), 32), components, bits);
    case "samples":
      return [e.convert("u2u", sampleCount(context, surface.handle), bits)];
    case "fragment_mask_load_amd":
      return [fmaskOf(context, pixelAt(context, surface, call.vector("coord")))];
    case "descriptor_amd":
      return descriptorOf(context, surface.handle, components);
    default: {
      const { channel, inside } = texelOf(context, call, surface);
      const result = e.fresh(bits);
      e.when(inside, () => e.emit({ kind: "copy", dsts: [result], srcs: [atomic(context, call, channel(0))] }));
      return [result];
    }
  }
}

/** The raw FMASK and its descriptor, as AMD's back end sees them. */
export function lowerFmaskAccess(context: Context, call: Call): Reg[] {
  const { e } = context;
  const pointer = call.pointer("deref");
  const surface = { handle: handleOfVariable(context, pointer), shape: shapeOf(opaqueName(pointer.type) ?? "") };
  if (call.op.subject === "load") {
    const [x, y, layer = e.word(0)] = call.vector("coord");
    return [
      fmaskOf(
        context,
        pixelAt(context, surface, [x, y, call.instr.indices.image_array === "true" ? layer : e.word(0)]),
        0,
      ),
    ];
  }
  return range(call.def.components).map((component) => {
    const word = state(context, "FMASK descriptor of surface", { component, hint: "bits", keys: [surface.handle] });
    return component === 1
      ? e.op("select", hasFmask(context, surface.handle), e.op("ior", word, e.word(1 << 20)), e.word(0))
      : word;
  });
}
