import { annotations } from "../../core/annotations.js";
import type { Reg } from "../../core/program.js";
import type { Dimension, TextureShape } from "../../nir/decode/surfaces.js";
import { below, fold, greatest, plus, range, times } from "../../nir/spec/alu/idioms.js";
import { expectUniform, keysOf, noteForm, placeAt, state, type Context, type StateOptions } from "../context.js";
import { unitSpace } from "../memory/homes.js";
import { resolve, type Pointer } from "../memory/pointer.js";

/** A texture or image. All that it holds is a function of its handle. */
export interface Surface {
  handle: Reg;
  shape: TextureShape;
}

/** The coordinates of a position in one layer. */
export function axesOf({ dim }: TextureShape): number {
  return dim === "1D" || dim === "Buffer" ? 1 : dim === "3D" || dim === "Cube" ? 3 : 2;
}

export const hasLevels = ({ dim }: TextureShape): boolean =>
  dim === "1D" || dim === "2D" || dim === "3D" || dim === "Cube";

const uniformUnless = (context: Context, isNonUniform: boolean, index: Reg): Reg =>
  isNonUniform ? index : expectUniform(context, index, "a resource's index");

export function handleOfVariable(context: Context, pointer: Pointer, isNonUniform: boolean): Reg {
  const { place, inBounds } = resolve(context, pointer, isNonUniform);
  return context.e.op("assuming", inBounds, context.e.load(place, 32, "handle"));
}

export function handleOfUnit(context: Context, kind: "texture" | "image", unit: Reg, isNonUniform: boolean): Reg {
  const { e } = context;
  noteForm(context, `${kind}s`, "unit");
  const address = times(e, uniformUnless(context, isNonUniform, e.convert("u2u", unit, 32)), 4);
  return e.load(placeAt(unitSpace(context, kind), [], address), 32, "handle");
}

export function handleOfDescriptor(context: Context, descriptor: Reg[], isNonUniform: boolean): Reg {
  const keys = keysOf(context, descriptor).map((key) => uniformUnless(context, isNonUniform, key));
  return state(context, "surface of descriptor", { hint: "handle", keys, family: "driver" });
}

/** A property of a surface. Its handle is the first of `keys`. */
export function surfaceState(context: Context, name: string, keys: Reg[], options: Omit<StateOptions, "keys">): Reg {
  return state(context, { kind: "surface state", name }, { keys, ...options });
}

/** Lowerings turn these into 2D. */
export const SEEN_AS_2D: ReadonlySet<Dimension> = new Set(["1D", "Rect", "Cube", "External"]);

/** A back end reads a descriptor by the dimension that a query states, even where the results would be the same. */
export function queryAs({ e }: Context, dim: Dimension | undefined, query: () => Reg[]): Reg[] {
  return dim ? e.annotated(annotations({ state: { dimension: SEEN_AS_2D.has(dim) ? "2D" : dim } }), query) : query();
}

const USUAL_EXTENT = [2 ** 14];
const USUAL_BUFFER_EXTENT = [2 ** 27];
const USUAL_LEVELS = [15];

/** An incomplete texture has none. */
export function levelsOf(context: Context, { handle, shape }: Surface): Reg {
  const { e } = context;
  if (!hasLevels(shape)) return e.word(1);
  const levels = surfaceState(context, "levels of surface", [handle], { hint: "levels", usualLimits: USUAL_LEVELS });
  return e.op("assuming", below(e, levels, 32), levels);
}

/** The size of level 0 along each axis, then the number of layers if it has any. Each is a positive `int`. */
export function sizeOfSurface(context: Context, { handle, shape }: Surface): Reg[] {
  const { e } = context;
  const names = shape.dim === "Cube" ? ["width", "width"] : ["width", "height", "depth"].slice(0, axesOf(shape));
  const usualLimits = shape.dim === "Buffer" ? USUAL_BUFFER_EXTENT : USUAL_EXTENT;
  return [...names, ...(shape.array ? ["layers"] : [])].map((name) => {
    const extent = surfaceState(context, `${name} of surface`, [handle], { hint: "extent", usualLimits });
    // The APIs count a cube array's faces in an `int` too.
    const most = name === "layers" && shape.dim === "Cube" ? Math.floor(2 ** 31 / 6) : 2 ** 31 - 1;
    return e.op("assuming", below(e, plus(e, extent, -1), most), extent);
  });
}

export function sizeAtLevel(context: Context, surface: Surface, level: Reg): Reg[] {
  const { e } = context;
  const size = sizeOfSurface(context, surface);
  if (e.known(level) === 0) return size;
  const exists = e.op("ult", level, levelsOf(context, surface));
  return size.map((extent, i) => {
    const isLayers = surface.shape.array && i === size.length - 1;
    return e.op("assuming", exists, isLayers ? extent : greatest(e, "ult", e.op("ushr", extent, level), e.word(1)));
  });
}

/** `count` components of `bits` bits. Those that `words` lacks are undefined. */
export function fitted({ e }: Context, words: Reg[], count: number, bits: number, resize: "u2u" | "f2f"): Reg[] {
  return range(count).map((i) => (i < words.length ? e.convert(resize, words[i], bits) : e.fresh(bits)));
}

/** Whether integer coordinates lie inside a surface of this size. */
export function isInside({ e }: Context, coord: Reg[], size: Reg[]): Reg {
  const within = coord.slice(0, size.length).map((position, i) => e.op("ult", position, size[i]));
  return fold(e, "iand", within);
}

/** The four words of the texel at integer coordinates. */
export function fetch(context: Context, surface: Surface, coord: Reg[], lod: Reg, integer: boolean): Reg[] {
  const { e } = context;
  const dsts = range(4).map(() => e.fresh(32));
  const [size, levels] = [sizeOfSurface(context, surface), [levelsOf(context, surface)]];
  const operands = { texture: [surface.handle], size, levels, coord, lod: [lod] };
  // A rectangle is fetched as any 2D texture is.
  const shape = {
    ...surface.shape,
    dim: surface.shape.dim === "Rect" ? "2D" : surface.shape.dim,
    shadow: false,
  } as const;
  e.emit({ kind: "sample", dsts, op: "fetch", shape, integer, channel: 0, operands });
  return dsts;
}
