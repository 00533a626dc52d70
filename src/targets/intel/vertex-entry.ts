/** A vertex's URB entry starts with a header and the position. The clip distances and then the varyings follow. */
import type { Survey } from "../../lower/survey.js";
import { decodeIo } from "../../nir/decode/io.js";
import { slotAt, type Slot } from "../../nir/decode/slots.js";
import { range } from "../../nir/spec/alu/idioms.js";
import { constantIn, listingOf } from "../common/listing.js";
import { locationOf, varyingAt } from "../common/varyings.js";
import { affineOf } from "./affine.js";

export interface Entry {
  /** By the number of a slot after the header, the output that it holds. */
  slots: Map<number, Slot>;
  /** The runs of the header's outputs that the shader writes itself. */
  header: string[];
  /** In a geometry shader, the slot of the first vertex and the slots from each to the next. */
  vertices?: { first: number; stride: number };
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
    const start =
      Number(indices.base) + (survey.shader.stage === "geometry" ? 0 : (addends?.map(constantIn).find(Boolean) ?? 0));
    const count = Math.ceil((listing.resultTypeOf(srcs[0])?.components ?? 0) / 4);
    return range(count).map((i) => (isLsc ? start / 16 : start) + i);
  });
}

/** From each store's offset and the count that the next emit has. Undefined if the vertices would overlap. */
function spacingOf(survey: Survey, slotsPerVertex: number): Entry["vertices"] {
  const listing = listingOf(survey);
  const sequence = listing.named("store_urb_vec4_intel", "emit_vertex_with_counter");
  const samples = sequence.flatMap((store, i) => {
    const emit = sequence[i + 1];
    if (store.srcs.length !== 4 || emit?.name !== "emit_vertex_with_counter") return [];
    return [{ offset: affineOf(listing, store.srcs[2]), count: affineOf(listing, emit.srcs[0]) }];
  });
  const [one] = samples;
  if (!one || survey.streams.size > 1) return undefined;
  const computed = samples.find(({ count }) => count.factors.length > 0);
  const other = samples.find(({ count }) => count.constant !== one.count.constant);
  const stride = computed
    ? computed.offset.factors[0] / computed.count.factors[0]
    : other
      ? (other.offset.constant - one.offset.constant) / (other.count.constant - one.count.constant)
      : slotsPerVertex;
  const isSound = Number.isInteger(stride) && stride >= slotsPerVertex;
  return isSound ? { first: one.offset.constant - stride * one.count.constant, stride } : undefined;
}

/** Whether there are gaps depends on the pipeline, so only the order is taken as known. */
export function learnEntry(before: Survey, after: Survey): Entry | undefined {
  const { stage } = before.shader;
  if (stage !== "vertex" && stage !== "tess_eval" && stage !== "geometry") return undefined;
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
  if (stage !== "geometry") return entry;
  const vertices = spacingOf(after, (slots.at(-1) ?? POSITION_SLOT) + 1);
  return vertices && { ...entry, vertices };
}
