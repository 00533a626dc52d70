import { below, fold, greatest, plus, range, times } from "../nir/spec/alu/idioms.js";
import type { Reg, TextureShape } from "../core/program.js";
import { keysOf } from "./buffers.js";
import { noteForm, state, type Context } from "./context.js";
import { unitSpace } from "./placement.js";
import { resolve, type Pointer } from "./pointer.js";

/** A texture or image. All that it holds is a function of its handle. */
export interface Surface {
  handle: Reg;
  shape: TextureShape;
}

const DIMENSIONS: [RegExp, TextureShape["dim"]][] = [
  [/MS/, "MS"], [/Rect/, "Rect"], [/Buf/, "Buffer"], [/Cube/, "Cube"], [/1D/, "1D"], [/3D/, "3D"],
]; // prettier-ignore

/** Reads a type's name, such as `usampler2DMSArray`, or a printed dimension, such as `2D-MSAA`. */
export function shapeOf(name: string): TextureShape {
  const dim = DIMENSIONS.find(([pattern]) => pattern.test(name))?.[1] ?? "2D";
  return { dim, array: name.includes("Array"), shadow: name.includes("Shadow") };
}

/** The coordinates of a position in one layer. */
export function axesOf({ dim }: TextureShape): number {
  return dim === "1D" || dim === "Buffer" ? 1 : dim === "3D" || dim === "Cube" ? 3 : 2;
}

export function handleOfVariable(context: Context, pointer: Pointer): Reg {
  const { place, inBounds } = resolve(context, pointer);
  return context.e.op("assuming", inBounds, context.e.load(place, 32, "handle"));
}

export function handleOfUnit(context: Context, kind: "texture" | "image", unit: Reg): Reg {
  noteForm(context, `${kind}s`, "unit");
  const address = times(context.e, context.e.convert("u2u", unit, 32), 4);
  return context.e.load({ space: unitSpace(context, kind), keys: [], address }, 32, "handle");
}

export function handleOfDescriptor(context: Context, descriptor: Reg[]): Reg {
  return state(context, "surface of descriptor", {
    hint: "handle",
    keys: keysOf(context, descriptor),
    family: "driver",
  });
}

export function descriptorOf(context: Context, handle: Reg, count: number): Reg[] {
  return range(count).map((component) =>
    state(context, "descriptor", { component, hint: "bits", keys: [handle], family: "driver" }),
  );
}

function bounded(context: Context, name: string, handle: Reg, limit: number, least = 1): Reg {
  const { e } = context;
  const value = state(context, `${name} of surface`, { hint: name === "levels" ? "levels" : "extent", keys: [handle] });
  return e.op("assuming", below(e, plus(e, value, -least), limit), value);
}

/** An incomplete texture has none. */
export function levelsOf(context: Context, { handle, shape }: Surface): Reg {
  return /^\dD$/.test(shape.dim) || shape.dim === "Cube"
    ? bounded(context, "levels", handle, 16, 0)
    : context.e.word(1);
}

/** The size of level 0 along each axis, then the number of layers if it has any. A cube's faces are square. */
export function sizeOfSurface(context: Context, { handle, shape }: Surface): Reg[] {
  const names = shape.dim === "Cube" ? ["width", "width"] : ["width", "height", "depth"].slice(0, axesOf(shape));
  return [...names, ...(shape.array ? ["layers"] : [])].map((name) => bounded(context, name, handle, 2 ** 14));
}

export function sizeAtLevel(context: Context, surface: Surface, level: Reg, count: number, bits: number): Reg[] {
  const { e } = context;
  const size = sizeOfSurface(context, surface);
  const exists = e.known(level) === 0 ? e.int(1, 1) : e.op("ult", level, levelsOf(context, surface));
  return range(count).map((i) => {
    if (i >= size.length) return e.fresh(bits);
    const shrinks = e.known(level) !== 0 && !(surface.shape.array && i === size.length - 1);
    const extent = shrinks ? greatest(e, "ult", e.op("ushr", size[i], level), e.word(1)) : size[i];
    return e.convert("u2u", e.op("assuming", exists, extent), bits);
  });
}

/** Whether integer coordinates lie inside a surface of this size. */
export function isInside({ e }: Context, coord: Reg[], size: Reg[]): Reg {
  return fold(
    e,
    "iand",
    coord.slice(0, size.length).map((position, i) => e.op("ult", position, size[i])),
  );
}
