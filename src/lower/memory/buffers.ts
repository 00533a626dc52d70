/** The intrinsics that name memory by index, offset or address. */
import { Unsupported, type Place, type Reg } from "../../core/program.js";
import type { Claim } from "../../core/reading.js";
import type { Space } from "../../core/resources.js";
import { below, masked, plus, range, times } from "../../nir/spec/alu/idioms.js";
import type { MemoryKind } from "../../nir/spec/intrinsics/op.js";
import type { Call } from "../call.js";
import { claimed, expectUniform, keysOf, noteForm, placeAt, spaceFor, state, type Context } from "../context.js";
import { payloadSpace } from "../interface/mesh.js";
import {
  accessAnnotations,
  alignmentPromises,
  byteSpace,
  loadScalar,
  storeScalar,
  unlessSkipped,
  WIDEST_ALIGNMENT,
  type AccessDetails,
} from "./access.js";
import { atomic } from "./atomic.js";
import { globalPlace } from "./addresses.js";
import { loadFromDefaultBlock } from "./constant-uniforms.js";
import { uniformPlace, uniformSpace } from "./uniforms.js";

/** One scalar of an access. */
export interface Element {
  place: Place;
  /** Whether it is inside what the API allows. *Before* may assume so. */
  exists?: Reg;
  /** Whether it keeps what the instruction itself claims. */
  keepsClaims?: Reg;
  details?: AccessDetails;
  /** Whether the place is in this shader's default block, which the other shader may lay out differently. */
  isUniform?: boolean;
}

/** Finds the scalar that lies so many bytes into an access. */
export type Locator = (bytes: number) => Element;

const WORKGROUP_STAGES = new Set(["compute", "kernel", "task", "mesh"]);
export const hasWorkgroups = (stage: string): boolean => WORKGROUP_STAGES.has(stage);

/** In a stage without workgroups, shared memory is the driver's way to pass data to the next stage. */
export function sharedSpace(context: Context): Space {
  const isOwn = hasWorkgroups(context.stage);
  return byteSpace(context, "shared memory", isOwn ? "scratch" : "memory", isOwn ? "fixed" : "driver");
}

function scratchSpace(context: Context): Space {
  if (context.exposure.memory) throw new Unsupported("scratch memory that an operation without a model may touch");
  return spaceFor(context, { kind: "memory", memory: "scratch memory" }, () => SCRATCH);
}

const SCRATCH = { kind: "scratch", family: "fixed", perLane: true } as const;

/** The words of the index or descriptor that picks a buffer. */
export function bufferKeys(context: Context, call: Call, index: Reg[]): Reg[] {
  const keys = keysOf(context, index);
  return call.indices.access.isNonUniform ? keys : keys.map((key) => expectUniform(context, key, "a resource's index"));
}

function addressOperand(context: Context, call: Call, role: string): Reg {
  const value = call.scalar(role);
  return call.indices.access.hasUniformAddress ? expectUniform(context, value, "an address") : value;
}

/** A source as 32 bits, plus the base. */
export function startOf(context: Context, call: Call, role: string): Reg {
  return plus(context.e, context.e.convert("u2u", addressOperand(context, call, role), 32), call.number("base"));
}

/** Whether the access starts at an address that its alignment allows. */
function isAligned({ e }: Context, call: Call, start: Reg): Reg {
  const mask = Math.min(call.number("align_mul"), WIDEST_ALIGNMENT) - 1;
  return mask > 0 ? e.op("ieq", masked(e, start, mask), e.word(call.number("align_offset") & mask)) : e.int(1, 1);
}

/** For an address that is arbitrary in testing, an alignment is compared between the sides and not executed. */
export function statedAlignment(call: Call, bytes: number): AccessDetails {
  const promises = alignmentPromises(call.number("align_mul"), call.number("align_offset") + bytes);
  return bytes === 0 ? { promises } : { implied: promises };
}

/** A byte range, of which 0 or all ones says nothing. */
function rangeOf(call: Call): number {
  const length = call.number("range") >>> 0;
  return length === 0xffffffff ? 0 : length;
}

/** Byte-addressed memory in which `start` is aligned as the call says, and `limit` bounds each scalar. */
function claiming(
  context: Context,
  alignment: [Claim, Reg],
  limit: [claim: Claim, first: number, length: number],
  start: Reg,
  placeOf: (address: Reg) => Element,
): Locator {
  const { e } = context;
  const aligned = claimed(context, ...alignment);
  const [claim, first, length] = limit;
  return (bytes) => {
    const address = plus(e, start, bytes);
    const within = length > 0 ? claimed(context, claim, below(e, plus(e, address, -first), length)) : e.int(1, 1);
    const element = placeOf(address);
    element.keepsClaims = e.op("iand", aligned, within);
    return element;
  };
}

function inDefaultBlock(context: Context, address: Reg): Element {
  return { place: placeAt(uniformSpace(context), [], address), isUniform: true };
}

function inUbo(context: Context, call: Call): Locator {
  const { e } = context;
  const index = call.vector("index");
  const isShifted = context.own.hasDefaultBlock && index.length === 1 && e.bitsOf(index[0]) === 32;
  const isDefault = isShifted && e.known(index[0]) === 0;
  if (!isDefault) noteForm(context, "constants", "block index");
  const keys = isDefault ? [] : bufferKeys(context, call, isShifted ? [plus(e, index[0], -1)] : index);
  const elementAt = (address: Reg): Element => {
    if (isDefault) return inDefaultBlock(context, address);
    const isFaulting = ![address, ...keys].every((reg) => e.constants.has(reg));
    return { place: placeAt(byteSpace(context, "ubo", "input", "constants"), keys, address), details: { isFaulting } };
  };
  if (call.has("slot")) {
    const slot = startOf(context, call, "slot");
    // A buffer's bytes are counted in 32 bits.
    const exists = below(e, slot, 2 ** 28);
    const first = call.number("component") * (call.def.bits / 8);
    return (bytes) => ({ ...elementAt(plus(e, times(e, slot, 16), first + bytes)), exists });
  }
  const start = startOf(context, call, "offset");
  const limit: [Claim, number, number] = ["range", call.number("range_base"), rangeOf(call)];
  return claiming(context, ["buffer alignment", isAligned(context, call, start)], limit, start, elementAt);
}

function inLooseUniforms(context: Context, call: Call): Locator {
  const { e } = context;
  const offset = call.scalar("offset");
  const start = times(e, startOf(context, call, "offset"), context.reading.uniformUnit);
  const exists = rangeOf(call) > 0 && !e.constants.has(offset) ? below(e, offset, rangeOf(call)) : undefined;
  return (bytes) => ({ ...inDefaultBlock(context, plus(e, start, bytes)), exists });
}

/** `offset` is unsigned, and is added at the address's width, as is the signed base. */
export function inGlobalMemory(context: Context, call: Call): Locator {
  const { e } = context;
  const pointer = addressOperand(context, call, "address");
  const offset = call.has("offset") ? addressOperand(context, call, "offset") : e.word(0);
  const start = e.op("iadd", pointer, e.convert("u2u", offset, e.bitsOf(pointer)));
  return (bytes) => {
    const place = globalPlace(context, start, call.number("base") + bytes);
    return { place, details: { ...statedAlignment(call, bytes), isFaulting: true } };
  };
}

export function locator(context: Context, call: Call, memory: MemoryKind): Locator {
  const { e, own, stage } = context;
  switch (memory) {
    case "uniform":
      return inLooseUniforms(context, call);
    case "ubo":
      return inUbo(context, call);
    case "global":
      return inGlobalMemory(context, call);
    case "ssbo": {
      const start = times(e, startOf(context, call, "offset"), 2 ** call.number("offset_shift"));
      const [space, keys] = [
        byteSpace(context, "ssbo", "memory", "buffers"),
        bufferKeys(context, call, call.vector("index")),
      ];
      return claiming(context, ["buffer alignment", isAligned(context, call, start)], ["range", 0, 0], start, (at) => ({
        place: placeAt(space, keys, at),
        details: { isFaulting: true },
      }));
    }
    case "shared":
    case "scratch": {
      const start = startOf(context, call, "offset");
      const { sharedBytes, scratchBytes } = own.shader.header;
      // Drivers add shared memory of their own in the other stages.
      const size = memory === "scratch" ? scratchBytes : stage === "compute" ? sharedBytes : 0;
      const space = memory === "shared" ? sharedSpace(context) : scratchSpace(context);
      return claiming(
        context,
        ["alignment", isAligned(context, call, start)],
        ["memory size", 0, size],
        start,
        (at) => ({
          place: placeAt(space, [], at),
        }),
      );
    }
    case "task_payload": {
      const start = startOf(context, call, "offset");
      const limit: [Claim, number, number] = ["memory size", 0, 0];
      return claiming(context, ["alignment", isAligned(context, call, start)], limit, start, (at) => ({
        place: placeAt(payloadSpace(context), [], at),
      }));
    }
    case "push constant":
    case "kernel input":
    case "constant": {
      const start = startOf(context, call, "offset");
      const space = byteSpace(context, memory, "input", "constants");
      // Passes differ on whether the alignment of these includes the base.
      const unbased = plus(e, start, -call.number("base"));
      const aligned = e.op("ior", isAligned(context, call, start), isAligned(context, call, unbased));
      return claiming(context, ["alignment", aligned], ["range", call.number("base"), rangeOf(call)], start, (at) => ({
        place: placeAt(space, [], at),
      }));
    }
  }
}

const bytesIn = (bits: number): number => (bits === 1 ? 4 : bits / 8);

export function loadElements(context: Context, call: Call, locate: Locator): Reg[] {
  const { e } = context;
  const { components, bits } = call.def;
  const { access } = call.indices;
  return range(components).map((i) => {
    const { place, exists = e.int(1, 1), keepsClaims = e.int(1, 1), details, isUniform } = locate(i * bytesIn(bits));
    const load = (at: Place): Reg =>
      e.annotated(accessAnnotations(at.space, access, details), () => loadScalar(context, at, bits));
    const value = isUniform
      ? loadFromDefaultBlock(context, place.address, bits, () => load(uniformPlace(context, place.address)))
      : load(place);
    return unlessSkipped(
      context,
      access.skipsHelpers,
      e.op("assuming", exists, e.op("defined_if", keepsClaims, value)),
    );
  });
}

function write<Result>(context: Context, call: Call, element: Element, emit: (place: Place) => Result): Result {
  const { e } = context;
  const { place, exists, keepsClaims, details } = element;
  for (const condition of [exists, keepsClaims]) if (condition !== undefined) e.require(condition);
  return e.annotated(accessAnnotations(place.space, call.indices.access, details), () => emit(place));
}

export function storeElements(context: Context, call: Call, locate: Locator): Reg[] {
  const values = call.vector("value");
  const bytes = bytesIn(context.e.bitsOf(values[0]));
  for (const i of call.written())
    write(context, call, locate(i * bytes), (place) => storeScalar(context, place, values[i]));
  return [];
}

export function updateElement(context: Context, call: Call, locate: Locator): Reg[] {
  if (call.def.components > 1) throw new Unsupported("an atomic on a vector");
  return [write(context, call, locate(0), (place) => atomic(context, call, place))];
}

export function lowerLoad(context: Context, call: Call, memory: MemoryKind): Reg[] {
  const { e } = context;
  if (!call.has("bound")) return loadElements(context, call, locator(context, call, memory));
  // The whole load gives zeros unless its last byte is below the bound.
  const { components, bits } = call.def;
  const last = plus(e, call.scalar("offset"), components * bytesIn(bits) - 1);
  const dsts = range(components).map(() => e.fresh(bits));
  e.emit({ kind: "copy", dsts, srcs: dsts.map(() => e.int(0, bits)) });
  e.when(e.op("ult", last, call.scalar("bound")), () =>
    e.emit({ kind: "copy", dsts, srcs: loadElements(context, call, locator(context, call, memory)) }),
  );
  return dsts;
}

export function lowerBufferSize(context: Context, call: Call, memory: MemoryKind): Reg[] {
  const keys = bufferKeys(context, call, call.vector("index"));
  const isShifted = memory === "ubo" && context.own.hasDefaultBlock;
  if (isShifted) keys[0] = plus(context.e, keys[0], -1);
  return [sizeOfBuffer(context, memory, keys)];
}

export function sizeOfBuffer(context: Context, memory: MemoryKind, keys: Reg[]): Reg {
  return state(context, `size of ${memory}`, { hint: "size", keys, family: "driver" });
}
