/** The stages before the fragment shader pass their data through entries of the URB, in slots of 16 bytes. */
import { Unsupported, type Place, type Reg } from "../../core/program.js";
import type { Call } from "../../lower/call.js";
import { placeAt, type Context } from "../../lower/context.js";
import type { Convention } from "../../lower/convention.js";
import { vertexCountPlace } from "../../lower/effects.js";
import { interfaceSpace } from "../../lower/interface/slots.js";
import { startOfSlot } from "../../lower/memory/layout.js";
import type { Survey } from "../../lower/survey.js";
import type { Slot } from "../../nir/decode/slots.js";
import { isNonZero, masked, plus, range, times } from "../../nir/spec/alu/idioms.js";
import { declaredInterface, hasAny, listingOf } from "../common/listing.js";
import { urbPlacementsOf } from "./urb-lowering.js";
import { handleOfInput, inputPlace, outputPlace, PAYLOAD, URB_LOADS, URB_STORES } from "./urb-places.js";
import { HEADER, isHeaderDefault, learnEntry, type Entry } from "./vertex-entry.js";

const INPUT_HANDLES = ["load_urb_input_handle_intel", "load_urb_input_handle_indexed_intel"];
const OUTPUT_HANDLE = "load_urb_output_handle_intel";

/** Equal on both sides if the driver gives them the same layout. */
function layoutOf(survey: Survey, mode: "shader_in" | "shader_out"): string {
  const { info } = survey.shader.source;
  const mask = mode === "shader_in" ? "inputs_read" : "outputs_written";
  return [declaredInterface(survey, mode), info[mask], info[`patch_${mask}`], info.separate_shader].join(";");
}

/** The byte of its entry at which an access starts. With LSC, a handle is the entry's address. */
function startOf({ e }: Context, call: Call): Reg {
  return call.has("handle")
    ? times(e, plus(e, call.scalar("offset"), call.number("base")), 16)
    : plus(e, call.scalar("address"), call.number("base"));
}

/** Gives each word that a store writes, with its byte in the shader's own entry. */
function eachStored(context: Context, call: Call, store: (address: Reg, value: Reg) => void): Reg[] {
  const { e } = context;
  const start = startOf(context, call);
  for (const [i, value] of call.vector("value").entries()) {
    if (e.bitsOf(value) !== 32) throw new Unsupported(`a ${e.bitsOf(value)}-bit store to the URB`);
    const isEnabled = call.has("mask") ? isNonZero(e, masked(e, call.scalar("mask"), 1 << i)) : e.int(1, 1);
    e.when(isEnabled, () => store(plus(e, start, 4 * i), value));
  }
  return [];
}

function loadWords({ e }: Context, call: Call, place: (byte: number) => Place): Reg[] {
  if (call.def.bits !== 32) throw new Unsupported(`a ${call.def.bits}-bit load from the URB`);
  return range(call.def.components).map((i) => e.load(place(4 * i), 32));
}

/** Whether every access to outputs is to the shader's own entry, so that its handle can be taken to be 0. */
function keepsToOwnEntry(survey: Survey): boolean {
  const listing = listingOf(survey);
  const isOwn = (value: number): boolean => listing.resultOf(value, OUTPUT_HANDLE) !== undefined;
  const isInOwn = (address: number): boolean =>
    isOwn(address) ||
    (listing.operandsOf(listing.originOf(address), "iadd") ?? []).filter(
      ({ instr }) => instr?.kind === "intrinsic" && instr.name === OUTPUT_HANDLE,
    ).length === 1;
  return listing.named(...URB_STORES, ...URB_LOADS).every(({ name, srcs, indices }) => {
    const handle = srcs[Number(URB_STORES.includes(name))];
    return indices.mem_modes === "shader_in" || (name.includes("lsc") ? isInOwn(handle) : isOwn(handle));
  });
}

function storeAsOutput(context: Context, entry: Entry, address: Reg, value: Reg, isInPlace?: Reg): void {
  const { e } = context;
  const byte = e.known(address) ?? NaN;
  const slot: Slot | undefined = byte < 16 ? HEADER[byte >> 2] : entry.slots.get(byte >> 4);
  if (!slot) throw new Unsupported("a store to a slot of the URB that no output is known to have");
  if (byte < 16 && !entry.header.includes(slot.run) && isHeaderDefault(byte >> 2, e.known(value))) return;
  const start = startOfSlot(slot, byte < 16 ? 0 : (byte >> 2) & 3);
  e.store(
    placeAt(interfaceSpace(context, "output", slot, "", false), [], e.word(start)),
    e.op("defined_if", isInPlace ?? e.int(1, 1), value),
  );
}

/** A geometry shader's vertices follow each other, and a store that misses the current one gives it nothing defined. */
function storeAsOutputs(context: Context, entry: Entry, call: Call): Reg[] {
  const { e } = context;
  const { vertices } = entry;
  if (!vertices) return eachStored(context, call, (address, value) => storeAsOutput(context, entry, address, value));
  if (!call.has("offset")) throw new Unsupported("a geometry shader's store by address");
  const start = plus(e, times(e, e.load(vertexCountPlace(context), 32), vertices.stride), vertices.first);
  const isCurrent = e.op("ieq", call.scalar("offset"), start);
  return eachStored(context, call.rewritten({ operands: { offset: [e.word(0)] } }), (address, value) =>
    storeAsOutput(context, entry, address, value, isCurrent),
  );
}

/** A geometry shader whose count of vertices varies keeps that count in two slots before them. */
function countBytes(survey: Survey): number {
  const listing = listingOf(survey);
  const counts = listing.named("set_vertex_and_primitive_count").map(({ srcs }) => listing.constantOf(srcs[0]));
  return counts.includes(undefined) || new Set(counts).size > 1 ? 32 : 0;
}

interface UrbOutputs {
  /** Present if the other side has the API's outputs. */
  entry?: Entry;
  /** How much further into the URB this side's vertices are than the other's. */
  shift?: number;
}

export const URB_OUTPUTS: Convention<UrbOutputs> = {
  name: "URB outputs",

  recognise(before, after) {
    if (!hasAny(after, ...URB_STORES) || !keepsToOwnEntry(before) || !keepsToOwnEntry(after)) return undefined;
    if (hasAny(before, ...URB_STORES)) {
      if (layoutOf(before, "shader_out") !== layoutOf(after, "shader_out")) return undefined;
      const shift = countBytes(after) - countBytes(before);
      const assumption = shift ? "only a count of vertices that is not constant takes room in the URB" : undefined;
      return { before: {}, after: { shift }, assumption };
    }
    if (urbPlacementsOf(before, after, "output").size > 0) return { after: {} };
    const entry = learnEntry(before, after);
    return (
      entry && { after: { entry }, assumption: "the URB entry holds the varyings in the order of their locations" }
    );
  },

  intrinsic(context, { entry, shift = 0 }, call, next) {
    const { e } = context;
    if (call.name === OUTPUT_HANDLE) return [e.word(0)];
    const place = (address: Reg): Place => outputPlace(context, plus(e, address, -shift));
    if (URB_STORES.includes(call.name))
      return entry
        ? storeAsOutputs(context, entry, call)
        : eachStored(context, call, (at, value) => e.store(place(at), value));
    if (!URB_LOADS.includes(call.name) || call.indices.modes.join() !== "shader_out" || entry) return next(call);
    return loadWords(context, call, (byte) => place(plus(e, startOf(context, call), byte)));
  },
};

/** One build may have pushed an input that the other pulls. */
function inputFormsOf(survey: Survey): string {
  return [survey.numbered.has("shader_in"), hasAny(survey, ...INPUT_HANDLES), hasAny(survey, PAYLOAD)].join();
}

/** Only where both sides read the same layout, or the older is made to. */
export const URB_INPUTS: Convention<true> = {
  name: "URB inputs",

  recognise(before, after) {
    if (!hasAny(after, ...INPUT_HANDLES, PAYLOAD)) return undefined;
    if (urbPlacementsOf(before, after, "input").size > 0) return { after: true };
    const [was, is] = [before, after].map(inputFormsOf);
    const isAlike = was === is && layoutOf(before, "shader_in") === layoutOf(after, "shader_in");
    return isAlike ? { before: true, after: true } : undefined;
  },

  intrinsic(context, _, call, next) {
    const { e } = context;
    if (INPUT_HANDLES.includes(call.name))
      return [handleOfInput(context, call.has("vertex") ? call.vector("vertex") : [])];
    const isPayload = call.name === PAYLOAD;
    if (!isPayload && (!URB_LOADS.includes(call.name) || call.indices.modes.join() !== "shader_in")) return next(call);
    const handle = isPayload ? undefined : call.has("handle") ? call.scalar("handle") : e.word(0);
    return loadWords(context, call, (byte) => inputPlace(context, handle, plus(e, startOf(context, call), byte)));
  },
};
