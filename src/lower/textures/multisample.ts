import { annotations } from "../../core/annotations.js";
import { Unsupported, type Hint, type Reg } from "../../core/program.js";
import { least, masked, plus, range } from "../../nir/spec/alu/idioms.js";
import type { Context } from "../context.js";
import { isInside, sizeOfSurface, surfaceState, type Surface } from "./surfaces.js";

export interface Pixel {
  surface: Surface;
  /** The handle, x, y and layer. */
  keys: Reg[];
  inside: Reg;
  /** From 1 up. */
  log2Samples: Reg;
}

/**
 * A multisampled pixel stores fragments, and a map from each sample to its fragment, in a form that a target knows.
 * Skipping or botching the map therefore reads the wrong colour.
 */
export interface SampleLayout {
  /** Whether a shader with these operations is to be read under this layout. The first that fits either side is taken. */
  suits(operations: ReadonlySet<string>): boolean;
  readonly mostLog2Samples: number;
  /** The words of a pixel's map. If all are 0, every sample is fragment 0. */
  mapOf(context: Context, pixel: Pixel): Reg[];
  /** The colour of a sample. `sources` are those of the instruction, by role. */
  sampleOf(context: Context, pixel: Pixel, sample: Reg, hint: Hint, sources?: ReadonlyMap<string, Reg[]>): Reg[];
}

export function log2SamplesOf(context: Context, layout: SampleLayout, handle: Reg): Reg {
  const { e } = context;
  const choice = masked(e, surfaceState(context, "log2(samples) - 1 of surface", [handle], { hint: "quarter" }), 3);
  return plus(e, layout.mostLog2Samples < 4 ? least(e, "ult", choice, e.word(layout.mostLog2Samples - 1)) : choice, 1);
}

export const countOf = ({ e }: Context, log2Samples: Reg): Reg => e.op("ishl", e.word(1), log2Samples);

export function pixelAt(context: Context, layout: SampleLayout, surface: Surface, coord: Reg[]): Pixel {
  const { e } = context;
  const axes = surface.shape.array ? 3 : 2;
  if (surface.shape.dim !== "MS" || coord.length < axes) throw new Unsupported("samples of a surface that has none");
  const position = coord.slice(0, axes).map((value) => e.convert("i2i", value, 32));
  const keys = [surface.handle, position[0], position[1], position[2] ?? e.word(0)];
  const inside = isInside(context, position, sizeOfSurface(context, surface));
  return { surface, keys, inside, log2Samples: log2SamplesOf(context, layout, surface.handle) };
}

function whereItExists(context: Context, { inside, log2Samples }: Pixel, sample: Reg, colour: Reg[]): Reg[] {
  const { e } = context;
  const exists = e.op("iand", inside, e.op("ult", sample, countOf(context, log2Samples)));
  return colour.map((value) => e.op("assuming", exists, value));
}

/** The stored fragment, with no map applied. */
export function fragmentOf(context: Context, pixel: Pixel, fragment: Reg, hint: Hint): Reg[] {
  const keys = [...pixel.keys, fragment];
  const outer = context.e.annotations;
  const state = { ...outer?.state, type: hint === "float" ? "float" : "integer" };
  const colour = context.e.annotated(annotations({ ...outer, state }), () =>
    range(4).map((component) => surfaceState(context, "fragment", keys, { component, hint })),
  );
  return whereItExists(context, pixel, fragment, colour);
}

export function sampleOf(layout: SampleLayout, ...args: Parameters<SampleLayout["sampleOf"]>): Reg[] {
  const [context, pixel, sample] = args;
  return whereItExists(context, pixel, sample, layout.sampleOf(...args));
}
