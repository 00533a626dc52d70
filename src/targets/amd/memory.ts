import { Unsupported } from "../../core/program.js";
import type { Space } from "../../core/resources.js";
import type { Call } from "../../lower/call.js";
import { placeAt, type Context } from "../../lower/context.js";
import { firstLane, shuffle } from "../../lower/cross-lane.js";
import { byteSpace, emitAtomic } from "../../lower/memory/access.js";
import {
  bufferKeys,
  loadElements,
  sharedSpace,
  startOf,
  statedAlignment,
  storeElements,
  type Locator,
} from "../../lower/memory/buffers.js";
import { lowered, type Target } from "../../lower/target.js";
import { plus } from "../../nir/spec/alu/idioms.js";
import { modelled, named } from "../../nir/spec/fates.js";
import { ALIGNED } from "../../nir/spec/intrinsics/memory.js";
import { READS_MEMORY, row, WORST_CASE } from "../../nir/spec/intrinsics/op.js";

const SWIZZLED = "is-swizzled-amd";
const FORMATTED = "uses-format-amd";

/** The descriptor gives the stride, the swizzling and the format, so each way of reading is a memory of its own. */
export function bufferSpace(context: Context, isSwizzled: boolean, format?: string): Space {
  return byteSpace(context, `${isSwizzled ? "swizzled " : ""}${format ? `${format} ` : ""}buffer`, "memory", "buffers");
}

function inBuffer(context: Context, call: Call): Locator {
  const { e } = context;
  const { access, modes, type } = call.indices;
  const isSwizzled = access.particular.includes(SWIZZLED) || call.number("is_swizzled") !== 0;
  const { format } = call.indices.words;
  const isFormatted = format !== undefined || access.particular.includes(FORMATTED);
  if (isFormatted && (call.has("value") || call.def.bits !== 32))
    throw new Unsupported("a conversion to or from a format");
  const space = bufferSpace(context, isSwizzled, isFormatted ? (format ?? "formatted") : undefined);
  const keys = [...bufferKeys(context, call, call.vector("descriptor")), call.scalar("element")];
  const offset = startOf(context, call, "offset");
  const scalarOffset = call.scalar("scalarOffset");
  // Swizzling leaves the scalar offset alone, and a format gives a channel for each word.
  const [more, start] = isSwizzled ? [[scalarOffset], offset] : [[], e.op("iadd", offset, scalarOffset)];
  const state = { modes: modes.join("|"), slc: String(call.number("slc_amd")), ...(isFormatted && type && { type }) };
  return (bytes) => ({
    place: isFormatted
      ? placeAt(space, [...keys, ...more, start], e.word(bytes))
      : placeAt(space, [...keys, ...more], plus(e, start, bytes)),
    details: { ...statedAlignment(call, bytes), state },
  });
}

/** Two scalars of shared memory, each at its own multiple of their size. */
function inSharedPair(context: Context, call: Call, bits: number): Locator {
  const step = (bits / 8) * (call.number("st64") ? 64 : 1);
  return (bytes) => {
    const address = plus(context.e, call.scalar("offset"), call.number(bytes === 0 ? "offset0" : "offset1") * step);
    return { place: placeAt(sharedSpace(context), [], address) };
  };
}

/** Each active lane adds `step` to one word, and all get what it held before. */
function counting(step: number): ReturnType<typeof lowered> {
  return lowered("->", WORST_CASE, "base", (context, call) => {
    const { e } = context;
    context.dispatch.crossLane = "subgroup";
    const counter = placeAt(sharedSpace(context), [], e.word(call.number("base")));
    return [shuffle(context, emitAtomic(context, counter, "iadd", e.word(step)), firstLane(context))];
  });
}

const BUFFER = `${ALIGNED} base mem_modes is_swizzled slc_amd access:${SWIZZLED} access:${FORMATTED}`;
const PAIR = "access offset0 offset1 st64";
const ATOMIC = "access base atomic_op";

export const MEMORY_INTRINSICS: NonNullable<Target["intrinsics"]> = {
  load_smem_amd: row("address offset ->", { action: "load", memory: "global" }, READS_MEMORY, ALIGNED),
  load_global_amd: row("address offset ->", { action: "load", memory: "global" }, READS_MEMORY, `${ALIGNED} base`),
  store_global_amd: row(
    "value address offset",
    { action: "store", memory: "global" },
    WORST_CASE,
    `${ALIGNED} base wrmask`,
  ),
  global_atomic_amd: row("address data offset ->", { action: "atomic", memory: "global" }, WORST_CASE, ATOMIC),
  global_atomic_swap_amd: row(
    "address compare data offset ->",
    { action: "atomic", memory: "global" },
    WORST_CASE,
    ATOMIC,
  ),
  load_buffer_amd: lowered(
    "descriptor offset scalarOffset element ->",
    READS_MEMORY,
    `${BUFFER} dest_type`,
    (context, call) => loadElements(context, call, inBuffer(context, call)),
  ),
  load_typed_buffer_amd: lowered(
    "descriptor offset scalarOffset element ->",
    READS_MEMORY,
    { ...modelled(BUFFER), ...named("format") },
    (context, call) => loadElements(context, call, inBuffer(context, call)),
  ),
  store_buffer_amd: lowered(
    "value descriptor offset scalarOffset element",
    WORST_CASE,
    `${BUFFER} wrmask`,
    (context, call) => storeElements(context, call, inBuffer(context, call)),
  ),
  shared_append_amd: counting(1),
  shared_consume_amd: counting(-1),
  load_shared2_amd: lowered("offset ->", READS_MEMORY, PAIR, (context, call) =>
    loadElements(context, call, inSharedPair(context, call, call.def.bits)),
  ),
  store_shared2_amd: lowered("value offset", WORST_CASE, PAIR, (context, call) =>
    storeElements(context, call, inSharedPair(context, call, context.e.bitsOf(call.scalar("value")))),
  ),
};
