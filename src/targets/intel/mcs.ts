/** The multisample control surface, which has log2(samples) bits for each sample and a value for a cleared pixel. */
import type { Hint, Reg } from "../../core/program.js";
import type { Context } from "../../lower/context.js";
import { countOf, fragmentOf, type Pixel, type SampleLayout } from "../../lower/textures/multisample.js";
import { surfaceState } from "../../lower/textures/surfaces.js";
import { concatenate, isNonZero, not, plus, range } from "../../nir/spec/alu/idioms.js";

/** Its two words, all ones for a cleared pixel. */
export function mcsOf(context: Context, { keys, inside }: Pixel): Reg[] {
  const { e } = context;
  const cleared = isNonZero(e, surfaceState(context, "whether pixel is cleared", keys, { hint: "bool" }));
  return range(2).map((component) => {
    const stored = surfaceState(context, "MCS of pixel", keys, { component, hint: "map" });
    return e.op("assuming", inside, e.op("select", cleared, e.word(-1), stored));
  });
}

const CLEAR_PATTERNS = [0x3n, 0xffn, 0xffffffffn, -1n];

export function sampleByMcs(context: Context, pixel: Pixel, sample: Reg, hint: Hint, mcs: Reg[]): Reg[] {
  const { e } = context;
  const [low, high] = e.bitsOf(mcs[0]) === 16 ? [0, 2].map((i) => concatenate(e, mcs.slice(i, i + 2))) : mcs;
  const { log2Samples, surface } = pixel;
  const map = e.op("pack64", low, high ?? e.word(0));
  const shifted = e.convert("u2u", e.op("ushr", map, e.op("imul", sample, log2Samples)), 32);
  const slice = e.op("iand", shifted, plus(e, countOf(context, log2Samples), -1));
  const patterns = CLEAR_PATTERNS.map((pattern) => e.int(pattern, 64));
  const cleared = not(e, isNonZero(e, e.op("iand", not(e, map), e.pick(patterns, plus(e, log2Samples, -1)))));
  return fragmentOf(context, pixel, slice, hint).map((stored, component) => {
    const clearColour = surfaceState(context, "clear colour of surface", [surface.handle], { component, hint });
    return e.op("select", cleared, clearColour, stored);
  });
}

/** It suits any shader, so that a pair that speaks of no map still has one. */
export const MCS: SampleLayout = {
  suits: () => true,
  mostLog2Samples: 4,
  mapOf: mcsOf,
  sampleOf: (context, pixel, sample, hint, sources) =>
    sampleByMcs(context, pixel, sample, hint, sources?.get("ms_mcs") ?? mcsOf(context, pixel)),
};
