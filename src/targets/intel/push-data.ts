/** The driver copies the most used parts of UBOs into registers, in chunks of 32 bytes. */
import { Unsupported } from "../../core/program.js";
import { placeAt } from "../../lower/context.js";
import type { Convention } from "../../lower/convention.js";
import { byteSpace } from "../../lower/memory/access.js";
import { loadElements, startOf } from "../../lower/memory/buffers.js";
import { looseUniforms } from "../../lower/memory/uniforms.js";
import type { Survey } from "../../lower/survey.js";
import { systemValue } from "../../lower/system-values.js";
import type { LowerIntrinsic } from "../../lower/target.js";
import { below, plus, range } from "../../nir/spec/alu/idioms.js";
import type { Intrinsic } from "../../nir/tree/types.js";
import { listingOf, type Listing } from "../common/listing.js";
import { IN_DRIVER_BLOCK } from "./resource-indices.js";

const PUSH = "load_push_data_intel";
const CHUNK = 32;

export const lowerPushData: LowerIntrinsic = (context, call) => {
  const { e, stage, own } = context;
  const start = startOf(context, call, "offset");
  // In GL, all that is pushed to a compute shader is each thread's number.
  if (stage === "compute" && own.hasDefaultBlock && e.known(start) === 0 && call.def.components === 1)
    return systemValue(context, "subgroup_id", 1, call.def.bits);
  const space = byteSpace(context, "push data", "input", "constants");
  const offset = call.scalar("offset");
  const isBounded = call.number("range") > 0 && !e.constants.has(offset);
  const keepsClaims = isBounded ? below(e, offset, call.number("range")) : undefined;
  return loadElements(context, call, (bytes) => ({ place: placeAt(space, [], plus(e, start, bytes)), keepsClaims }));
};

/** The chunks that a load covers. None if its offset is computed. */
function chunksOf(listing: Listing, { name, srcs, indices, def }: Intrinsic): number[] {
  const offset = listing.constantOf(srcs[name === PUSH ? 0 : 1]);
  if (offset === undefined || !def) return [];
  const start = offset + Number(indices.base ?? 0);
  const [first, last] = [start, start + (def.components * def.bits) / 8 - 1].map((byte) => Math.floor(byte / CHUNK));
  return range(last - first + 1).map((i) => first + i);
}

interface Origins {
  chunks: Map<number, { block: number; chunk: number }>;
  /** By the byte at which each starts, the system values that the driver passes in a UBO of its own. */
  values: Map<number, { name: string; numbers: Record<string, number> }>;
}

/** Each load is replaced where it stands. A chunk holds what the first load from it replaced. */
function originsOf(before: Survey, after: Survey): Origins {
  const [older, newer] = [listingOf(before), listingOf(after)];
  const passed = IN_DRIVER_BLOCK.filter((name) => !after.operations.has(name));
  const [was, is] = [older.named("load_ubo", ...passed), newer.named("load_ubo", PUSH)];
  const { chunks, values }: Origins = { chunks: new Map(), values: new Map() };
  for (const [i, load] of was.length === is.length ? is.entries() : []) {
    if (load.name !== PUSH) continue;
    const { name, srcs, indices } = was[i];
    if (srcs.length === 0) {
      const start = Number(load.indices.base) + (newer.constantOf(load.srcs[0]) ?? NaN);
      const numbers: Record<string, number> = "ucp_id" in indices ? { ucp_id: Number(indices.ucp_id) } : {};
      if (!values.has(start)) values.set(start, { name, numbers });
      continue;
    }
    const [block, [first]] = [older.constantOf(srcs[0]), name === "load_ubo" ? chunksOf(older, was[i]) : []];
    if (block === undefined || first === undefined) continue;
    for (const [n, chunk] of chunksOf(newer, load).entries())
      if (!chunks.has(chunk)) chunks.set(chunk, { block, chunk: first + n });
  }
  return { chunks, values };
}

export const PUSHED_UBOS: Convention<Origins> = {
  name: "pushed UBOs",

  recognise(before, after) {
    if (before.operations.has(PUSH) || !after.operations.has(PUSH) || after.shader.stage === "compute")
      return undefined;
    return { after: originsOf(before, after), assumption: "each pushed chunk holds what its first load replaces" };
  },

  intrinsic(context, { chunks, values }, call, next) {
    if (call.name !== PUSH) return next(call);
    const { e } = context;
    const { components, bits } = call.def;
    const start = e.known(startOf(context, call, "offset")) ?? NaN;
    const value = values.get(start);
    if (value) return next(call.rewritten(value));
    return range(components).flatMap((i) => {
      const byte = start + (i * bits) / 8;
      const origin = chunks.get(Math.floor(byte / CHUNK));
      if (!origin) throw new Unsupported("push data that replaces no load from a UBO");
      const operands = { index: [e.word(origin.block)], offset: [e.word(origin.chunk * CHUNK + (byte % CHUNK))] };
      const result = { components: 1, bits };
      return next(call.rewritten({ name: "load_ubo", operands, numbers: { base: 0, range: 0 }, result }));
    });
  },
};

function layoutOf(survey: Survey): string {
  const listing = listingOf(survey);
  const chunks = new Set(listing.named(PUSH).flatMap((load) => chunksOf(listing, load)));
  const uniforms = looseUniforms(survey).map(({ baseName, driverLocation }) => `${baseName}=${driverLocation}`);
  return `${[...chunks].sort()} ${uniforms.sort()}`;
}

/** Only chunks that are read are pushed, so two builds that read different ones may have them in different places. */
export const PUSH_LAYOUT: Convention<string> = {
  name: "push layout",

  recognise(before, after) {
    if (!before.operations.has(PUSH) || after.shader.stage === "compute") return undefined;
    const [was, is] = [layoutOf(before), layoutOf(after)];
    return was === is ? undefined : { before: was, after: is };
  },

  begin: ({ notes }, key) => void notes.layouts.set("constants", { key }),
};
