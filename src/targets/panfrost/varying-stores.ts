/** A vertex shader writes its outputs to buffers: through attribute descriptors, or on Valhall at byte offsets. */
import { annotations } from "../../core/annotations.js";
import { Unsupported, type Reg } from "../../core/program.js";
import type { Call } from "../../lower/call.js";
import { LETTERS, placeAt, resize, spaceFor, type Context } from "../../lower/context.js";
import type { Convention } from "../../lower/convention.js";
import { interfaceSpace } from "../../lower/interface/slots.js";
import { statedAlignment } from "../../lower/memory/buffers.js";
import { startOfSlot } from "../../lower/memory/layout.js";
import type { Survey } from "../../lower/survey.js";
import { baseTypeIn } from "../../nir/decode/indices.js";
import { decodeIo } from "../../nir/decode/io.js";
import type { Slot, SlotRole } from "../../nir/decode/slots.js";
import { range } from "../../nir/spec/alu/idioms.js";
import type { BaseType } from "../../nir/tree/types.js";
import { declaredInterface, hasAny, listingOf } from "../common/listing.js";
import { varyingStoresOf, type VaryingStore } from "./varying-addresses.js";

interface Output {
  slot: Slot;
  type: BaseType;
  base: number;
}

interface VaryingStores {
  stores: Map<number, VaryingStore>;
  /** Where the other side has the API's outputs: for each store, the output and component of each of its own. */
  words?: Map<number, [Output, number][]>;
}

/** The position is written first, then what else the rasteriser reads, then the varyings. */
const TURNS: Partial<Record<SlotRole, number>> = { position: 0, "point size": 1, layer: 1, "primitive id": 1 };
const turnOf = ({ slot }: Output): number => TURNS[slot.role] ?? 2;

function outputsOf(survey: Survey): Output[] {
  const outputs = new Map<number, Output>();
  for (const { indices } of listingOf(survey).named("store_output")) {
    const [io, base] = [decodeIo(indices.io ?? ""), Number(indices.base)];
    if (io) outputs.set(base, { slot: io.slot, type: baseTypeIn(indices.src_type ?? "") ?? "float", base });
  }
  return [...outputs.values()].sort((a, b) => turnOf(a) - turnOf(b) || a.base - b.base);
}

/** Bytes belong to the first output that is stored there, so one that overlaps it overwrites it and is itself lost. */
function wordsOf(stores: Map<number, VaryingStore>, outputs: Output[]): VaryingStores["words"] {
  const owners = new Map<string, [Output, number]>();
  const words = new Map<number, [Output, number][]>();
  for (const [position, { buffer, descriptor, offset, bytes, components }] of stores) {
    const output = descriptor === undefined ? outputs[words.size] : outputs.find(({ base }) => base === descriptor);
    if (!output) return undefined;
    const claim = (component: number): [Output, number] => {
      const cells = range(bytes).map((byte) => `${buffer} ${offset + component * bytes + byte}`);
      const owner = cells.map((cell) => owners.get(cell)).find(Boolean) ?? [output, component];
      for (const cell of cells) owners.set(cell, owner);
      return owner;
    };
    words.set(position, range(components).map(claim));
  }
  return words;
}

function storeInBuffer(context: Context, call: Call, store: VaryingStore, component: number, value: Reg): void {
  const { e, own } = context;
  const { buffer, descriptor, offset, bytes } = store;
  const declared = own.shader.variables.find((it) => it.mode === "shader_out" && it.driverLocation === descriptor);
  const name = declared && descriptor !== undefined ? `${buffer} (${declared.baseName})` : buffer;
  const space = spaceFor(context, { kind: "memory", memory: buffer }, () => ({
    kind: "output",
    family: "fixed",
    perLane: true,
    describe: (_, address) =>
      descriptor === undefined ? `${name} at byte ${address}` : `${name}.${LETTERS[address / bytes]}`,
  }));
  const { promises, implied } = statedAlignment(call, component * bytes);
  const state = { store: `${call.name} ${call.indices.type ?? ""}`.trim() };
  e.annotated(annotations({ state, promises: promises ?? [], implied: implied ?? [] }), () =>
    e.store(placeAt(space, [], e.word(offset + component * bytes)), value),
  );
}

export const VARYING_STORES: Convention<VaryingStores> = {
  name: "varying stores",

  recognise(before, after) {
    const hasBuffers = (side: Survey): boolean => hasAny(side, "lea_attr_pan", "lea_buf_pan");
    if (!hasBuffers(before) && !hasBuffers(after)) return undefined;
    const [older, stores] = [varyingStoresOf(before), varyingStoresOf(after)];
    if (!older || !stores) return undefined;
    if (!before.numbered.has("shader_out")) {
      const isAlike = declaredInterface(before, "shader_out") === declaredInterface(after, "shader_out");
      return isAlike ? { before: { stores: older }, after: { stores } } : undefined;
    }
    const words = older.size === 0 ? wordsOf(stores, outputsOf(before)) : undefined;
    const isLearned = [...stores.values()].some(({ descriptor }) => descriptor === undefined);
    const assumption = isLearned ? "the buffers hold the outputs in the order of their stores" : undefined;
    return words && { after: { stores, words }, assumption };
  },

  intrinsic(context, { stores, words }, call, next) {
    const { e, own } = context;
    const position = call.has("address") ? listingOf(own).positionOf(call.instr.source) : -1;
    const store = stores.get(position);
    if (!store) return next(call);
    if (store.bytes > 4) throw new Unsupported("a 64-bit varying");
    const values = call.vector("value");
    for (const i of call.written()) {
      const [output, component = 0] = words?.get(position)?.[i] ?? [];
      if (!output) {
        storeInBuffer(context, call, store, i, values[i]);
        continue;
      }
      const space = interfaceSpace(context, "output", output.slot, "", false);
      const address = e.word(startOfSlot(output.slot, component));
      e.store(placeAt(space, [], address), resize(context, values[i], output.type, 32));
    }
    return [];
  },
};
