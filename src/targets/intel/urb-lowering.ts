/**
 * In the stages that read other vertices, a step replaces each access to an input or output by one to the URB. The
 * layout is learned from those, and the older shader is then made to use it too.
 */
import { Unsupported, type Place } from "../../core/program.js";
import type { Convention } from "../../lower/convention.js";
import type { Survey } from "../../lower/survey.js";
import { decodeIo } from "../../nir/decode/io.js";
import type { Slot } from "../../nir/decode/slots.js";
import { plus, range, times } from "../../nir/spec/alu/idioms.js";
import type { Intrinsic } from "../../nir/tree/types.js";
import { hasAny, listingOf, type Listing } from "../common/listing.js";
import { affineOf } from "./affine.js";
import { handleOfInput, inputPlace, outputPlace, PAYLOAD, URB_LOADS, URB_STORES } from "./urb-places.js";
import { HEADER } from "./vertex-entry.js";

type Direction = "input" | "output";

const OF_API = {
  input: ["load_input", "load_per_vertex_input"],
  output: ["load_output", "load_per_vertex_output", "store_output", "store_per_vertex_output"],
};

const MOST_SLOTS_PER_VERTEX = 128;

/** Where the URB has what one of the API's accesses names, if its vertex and offset are 0. */
interface Placement {
  direction: Direction;
  slot: number;
  /** In slots. 0 if each vertex has an entry of its own. */
  stride: number;
  isPayload: boolean;
}

interface Replacement {
  position: number;
  io: Slot;
  slots: number;
  /** The slot that the constant parts of the operands lead to. */
  reached: number;
  /** The constant part of the vertex's number, if it has one. */
  vertex: number | undefined;
  isPayload: boolean;
  /** The multiples of slots that the new address adds up. */
  factors: number[];
}

function isOfUrb({ name, indices }: Intrinsic, direction: Direction): boolean {
  if (URB_LOADS.includes(name)) return indices.mem_modes === (direction === "input" ? "shader_in" : "shader_out");
  return direction === "input" ? name === PAYLOAD : URB_STORES.includes(name);
}

function replacementOf(older: Listing, was: Intrinsic, newer: Listing, is: Intrinsic): Replacement | undefined {
  const io = decodeIo(was.indices.io ?? "");
  if (!io || io.part) return undefined;
  const countsSlots = is.name.includes("vec4");
  const address = affineOf(newer, is.srcs[Number(URB_STORES.includes(is.name)) + Number(countsSlots)]);
  const inSlots = (amount: number): number => (countsSlots ? amount : Math.floor(amount / 16));
  const offset = affineOf(older, was.srcs.at(-1)).constant;
  return {
    position: older.positionOf(was),
    io: io.slot,
    slots: Math.max(io.slots, 1),
    reached: inSlots(address.constant + Number(is.indices.base ?? 0)) - offset,
    vertex: was.name.includes("per_vertex") ? affineOf(older, was.srcs.at(-2)).constant : undefined,
    isPayload: is.name === PAYLOAD,
    factors: address.factors.map(inSlots),
  };
}

const slotUnder = (stride: number, { reached, vertex = 0 }: Replacement): number => reached - stride * vertex;

/** Whether each of the API's slots has one place under this stride, and shares it with no other. */
function isOneToOne(stride: number, replacements: Replacement[]): boolean {
  const [places, owners] = [new Map<string, number>(), new Map<number, string>()];
  const [perVertex, perPatch]: number[][] = [[], []];
  for (const each of replacements) {
    for (const i of range(each.slots)) {
      const name = HEADER.includes(each.io) ? "header" : `${each.io.run} ${each.io.index + i}`;
      const slot = slotUnder(stride, each) + i;
      if (slot < 0 || (places.get(name) ?? slot) !== slot || (owners.get(slot) ?? name) !== name) return false;
      places.set(name, slot);
      owners.set(slot, name);
      (each.vertex === undefined ? perPatch : perVertex).push(slot);
    }
  }
  const first = Math.min(...perVertex);
  return stride === 0 || (Math.max(...perVertex) - first < stride && Math.max(...perPatch) < first);
}

function placementsOf(before: Survey, after: Survey, direction: Direction): [number, Placement][] | undefined {
  const [older, newer] = [listingOf(before), listingOf(after)];
  const isAccess = (instr: Intrinsic): boolean => OF_API[direction].includes(instr.name) || isOfUrb(instr, direction);
  const [was, is] = [older.intrinsics.filter(isAccess), newer.intrinsics.filter(isAccess)];
  if (was.length !== is.length) return undefined;
  // The levels of isolines go there a step before the rest.
  const found = is.flatMap((instr, i) =>
    isOfUrb(instr, direction) && !isOfUrb(was[i], direction) ? [replacementOf(older, was[i], newer, instr)] : [],
  );
  const replacements = found.filter((each) => each !== undefined);
  // An address for LSC holds its entry's handle, which the older shader does not have.
  if (direction === "input" && is.some(({ name }) => name === "load_urb_lsc_intel")) return undefined;
  if (found.length === 0 || replacements.length < found.length) return undefined;
  const isOneEntry = direction === "output" || before.shader.stage === "tess_eval";
  const stated = replacements.flatMap(({ factors }) => factors).filter((factor) => factor > 1);
  const strides = isOneEntry ? [...stated, ...range(MOST_SLOTS_PER_VERTEX).map((i) => i + 1)] : [0];
  const stride = strides.find((each) => isOneToOne(each, replacements));
  if (stride === undefined) return undefined;
  return replacements.map((each) => [
    each.position,
    { direction, slot: slotUnder(stride, each), stride, isPayload: each.isPayload },
  ]);
}

/** By position, for each direction that the step lowers. */
export function urbPlacementsOf(before: Survey, after: Survey, direction: Direction): Map<number, Placement> {
  const { stage } = before.shader;
  const applies = stage === "tess_ctrl" || (direction === "input" && (stage === "tess_eval" || stage === "geometry"));
  const hasUrb = hasAny(after, PAYLOAD, ...URB_LOADS, ...URB_STORES);
  return new Map(applies && hasUrb ? placementsOf(before, after, direction) : undefined);
}

export const URB_LOWERING: Convention<Map<number, Placement>> = {
  name: "URB lowering",

  recognise(before, after) {
    const placements = new Map([
      ...urbPlacementsOf(before, after, "input"),
      ...urbPlacementsOf(before, after, "output"),
    ]);
    const assumption = "the neighbouring stage lays the URB out as after does";
    return placements.size ? { before: placements, assumption } : undefined;
  },

  intrinsic(context, placements, call, next) {
    const { e, own } = context;
    const placement = placements.get(listingOf(own).positionOf(call.instr.source));
    if (!placement) return next(call);
    const { direction, slot, stride, isPayload } = placement;
    if (!call.indices.io) return next(call);
    const values = call.has("value") ? call.vector("value") : undefined;
    if ((values ? e.bitsOf(values[0]) : call.def.bits) !== 32)
      throw new Unsupported("a varying that is not 32 bits wide");
    const vertex = call.has("vertex") ? call.vector("vertex") : [];
    const slots = e.op(
      "iadd",
      call.scalar("offset"),
      vertex.length && stride ? times(e, vertex[0], stride) : e.word(0),
    );
    const first = call.number("component") + Math.max(HEADER.indexOf(call.indices.io.slot), 0);
    const handle = direction === "input" && !isPayload ? handleOfInput(context, stride ? [] : vertex) : undefined;
    const place = (i: number): Place => {
      const address = plus(e, times(e, slots, 16), 16 * slot + 4 * (first + i));
      return direction === "input" ? inputPlace(context, handle, address) : outputPlace(context, address);
    };
    if (!values) return range(call.def.components).map((i) => e.load(place(i), 32));
    // Isolines have two levels, which the hardware keeps the other way round.
    const isSwapped = call.indices.io.slot.role === "outer level" && context.binding.tessDomain === "isolines";
    for (const i of call.written())
      if (!isSwapped || first + i < 2) e.store(place(isSwapped ? ((first + i) ^ 1) - first : i), values[i]);
    return [];
  },
};
