import { isNonZero, least, masked, not, plus, range, shift, times } from "../nir/spec/alu/idioms.js";
import type { Hint, Reg } from "../core/program.js";
import { state, type Context } from "./context.js";
import type { Sides } from "./sides.js";
import { isInside, sizeOfSurface, type Surface } from "./surfaces.js";

/**
 * A multisampled pixel stores fragments, and a map from each sample to its fragment: AMD's FMASK if either shader
 * speaks of one, and otherwise Intel's MCS. Skipping or botching the map therefore reads the wrong colour.
 */
export interface Pixel {
  surface: Surface;
  /** The handle, x, y and layer. */
  keys: Reg[];
  inside: Reg;
}

const IDENTITY_FMASK = 0x76543210;

export function pixelAt(context: Context, surface: Surface, coord: Reg[]): Pixel {
  const { e } = context;
  const position = coord.slice(0, surface.shape.array ? 3 : 2).map((value) => e.convert("i2i", value, 32));
  const keys = [surface.handle, position[0], position[1], position[2] ?? e.word(0)];
  return { surface, keys, inside: isInside(context, position, sizeOfSurface(context, surface)) };
}

function usesFmask({ own, other }: Sides): boolean {
  return [...own.operations, ...other.operations].some((name) => /fragment_(mask|fetch)|fmask/.test(name));
}

/** From 1 to 4; an FMASK word has room for only eight samples. */
function bitsPerSample(context: Context, handle: Reg): Reg {
  const { e } = context;
  const choice = masked(e, state(context, "log2(samples) - 1 of surface", { hint: "quarter", keys: [handle] }), 3);
  return plus(e, context.pair.askOnce(usesFmask) ? least(e, "ult", choice, e.word(2)) : choice, 1);
}

export function sampleCount(context: Context, handle: Reg): Reg {
  return context.e.op("ishl", context.e.word(1), bitsPerSample(context, handle));
}

export function hasFmask(context: Context, handle: Reg): Reg {
  return isNonZero(
    context.e,
    state(context, "whether there is an FMASK for surface", { hint: "bool", keys: [handle] }),
  );
}

/** What a read of the FMASK gives: `absent` when the surface has none. */
export function fmaskOf(context: Context, { surface, keys, inside }: Pixel, absent = IDENTITY_FMASK): Reg {
  const { e } = context;
  const validNibbles = times(e, plus(e, sampleCount(context, surface.handle), -1), 0x11111111);
  const stored = e.op("iand", state(context, "FMASK of pixel", { hint: "bits", keys }), validNibbles);
  return e.op("assuming", inside, e.op("select", hasFmask(context, surface.handle), stored, e.word(absent)));
}

/** The two words of the MCS, all ones for a cleared pixel. */
export function mcsOf(context: Context, { keys, inside }: Pixel): Reg[] {
  const { e } = context;
  const cleared = isNonZero(e, state(context, "whether pixel is cleared", { hint: "bool", keys }));
  return range(2).map((component) => {
    const stored = state(context, "MCS of pixel", { component, hint: "bits", keys });
    return e.op("assuming", inside, e.op("select", cleared, e.word(-1), stored));
  });
}

/** The stored fragment, with no map applied. */
export function fragmentOf(context: Context, { surface, keys, inside }: Pixel, fragment: Reg, hint: Hint): Reg[] {
  const { e } = context;
  const exists = e.op("iand", inside, e.op("ult", fragment, sampleCount(context, surface.handle)));
  return range(4).map((component) =>
    e.op("assuming", exists, state(context, "fragment", { component, hint, keys: [...keys, fragment] })),
  );
}

function sampleByMcs(context: Context, pixel: Pixel, sample: Reg, [low, high]: Reg[], hint: Hint): Reg[] {
  const { e } = context;
  const { handle } = pixel.surface;
  const bits = bitsPerSample(context, handle);
  const map = e.op("pack64", low, high);
  const slice = e.op(
    "iand",
    e.convert("u2u", e.op("ushr", map, e.op("imul", sample, bits)), 32),
    plus(e, sampleCount(context, handle), -1),
  );
  const clearPattern = e.pick(
    [0x3n, 0xffn, 0xffffffffn, -1n].map((pattern) => e.int(pattern, 64)),
    plus(e, bits, -1),
  );
  const cleared = not(e, isNonZero(e, e.op("iand", not(e, map), clearPattern)));
  return fragmentOf(context, pixel, slice, hint).map((stored, component) =>
    e.op("select", cleared, state(context, "clear colour of surface", { component, hint, keys: [handle] }), stored),
  );
}

/** The colour of a sample. `mcs` is the map to use in place of the pixel's own. */
export function sampleOf(context: Context, pixel: Pixel, sample: Reg, hint: Hint, mcs?: Reg[]): Reg[] {
  const { e } = context;
  const exists = e.op("iand", pixel.inside, e.op("ult", sample, sampleCount(context, pixel.surface.handle)));
  const colour =
    context.pair.askOnce(usesFmask) && !mcs
      ? fragmentOf(
          context,
          pixel,
          masked(e, e.op("ushr", fmaskOf(context, pixel), shift(e, "ishl", sample, 2)), 15),
          hint,
        )
      : sampleByMcs(context, pixel, sample, mcs ?? mcsOf(context, pixel), hint);
  return colour.map((value) => e.op("assuming", exists, value));
}
