/** A vertex's URB entry starts with a header and the position. The clip distances and then the varyings follow. */
import type { Survey } from "../../lower/survey.js";
import { decodeIo } from "../../nir/decode/io.js";
import { slotAt, type Slot } from "../../nir/decode/slots.js";
import { range } from "../../nir/spec/alu/idioms.js";
import { constantIn, listingOf } from "../common/listing.js";
import { locationOf, varyingAt } from "../common/varyings.js";

export interface Entry {
  /** By the number of a slot after the header, the output that it holds. */
  slots: Map<number, Slot>;
  /** The runs of the header's outputs that the shader writes itself. */
  header: string[];
}

/** By word. */
export const HEADER = ["PRIMITIVE_SHADING_RATE", "LAYER", "VIEWPORT", "PSIZ"].map((name) =>
  slotAt(`VARYING_SLOT_${name}`)!,
);

/** Two half floats. */
const FULL_SHADING_RATE = 0x3c003c00;

export const isHeaderDefault = (word: number, value: number | undefined): boolean =>
  value === 0 || (word === 0 && value === FULL_SHADING_RATE);

const POSITION_SLOT = 1;

function writtenSlots(survey: Survey): number[] {
  const listing = listingOf(survey);
  return listing.named("store_urb_vec4_intel", "store_urb_lsc_intel").flatMap(({ name, srcs, indices }) => {
    const isLsc = name === "store_urb_lsc_intel";
    const addends = isLsc ? listing.operandsOf(listing.originOf(srcs[1]), "iadd") : [listing.originOf(srcs[2])];
    const start = Number(indices.base) + (addends?.map(constantIn).find(Boolean) ?? 0);
    const count = Math.ceil((listing.resultTypeOf(srcs[0])?.components ?? 0) / 4);
    return range(count).map((i) => (isLsc ? start / 16 : start) + i);
  });
}

/** Whether there are gaps depends on the pipeline, so only the order is taken as known. */
export function learnEntry(before: Survey, after: Survey): Entry | undefined {
  if (before.shader.stage !== "vertex" && before.shader.stage !== "tess_eval") return undefined;
  const listing = listingOf(before);
  const entry: Entry = { slots: new Map(), header: [] };
  const locations = new Set<number>();
  for (const { srcs, indices } of listing.named("store_output")) {
    const [slot, offset] = [decodeIo(indices.io ?? "")?.slot, listing.constantOf(srcs[1])];
    if (!slot || offset === undefined) return undefined;
    if (HEADER.includes(slot)) entry.header.push(slot.run);
    else if (slot.role === "position") entry.slots.set(POSITION_SLOT, slot);
    else locations.add(locationOf(slot, offset) ?? NaN);
  }
  const isClip = (location: number): number => Number(varyingAt(location)?.role === "clip distance");
  const outputs = [...locations].sort((a, b) => isClip(b) - isClip(a) || a - b).map(varyingAt);
  const slots = [...new Set(writtenSlots(after))].filter((slot) => slot > POSITION_SLOT).sort((a, b) => a - b);
  if (outputs.includes(undefined) || slots.length !== outputs.length) return undefined;
  slots.forEach((slot, i) => entry.slots.set(slot, outputs[i]!));
  return entry;
}
