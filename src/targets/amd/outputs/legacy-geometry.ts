/** Without NGG, a geometry shader writes each vertex to a ring and tells the hardware by a message. */
import type { Reg } from "../../../core/program.js";
import type { Call } from "../../../lower/call.js";
import type { Context } from "../../../lower/context.js";
import type { Survey } from "../../../lower/survey.js";
import { not, plus, range, times } from "../../../nir/spec/alu/idioms.js";
import { forgetHeld, heldValue, wordsOf } from "./held.js";
import { MESSAGE, nextOption, type Draft, type GeometryPlan } from "./layout.js";
import { inSlotOrder, listingOf } from "./listing.js";
import { placeInRing, ringOfStore, storeInRing, type OutputRing } from "./ring-stores.js";
import { hardwareValue } from "./state.js";
import { addToStrip, beginStrips, endStrip } from "./strips.js";

const [CUT, EMIT] = [0x10, 0x20];
const DONE: OutputRing = { name: "last message", perLane: true, describe: () => "the message that ends the wave" };

const nameOfRing = (stream: number): string => `GSVS ring of stream ${stream}`;

export function planGeometry(draft: Draft, before: Survey, after: Survey, rejected: readonly string[]): GeometryPlan {
  const words = inSlotOrder(listingOf(before).words);
  if (words.some(({ bits }) => bits !== 32)) draft.unchecked ??= "16-bit outputs in the GSVS ring";
  const rows = range(4).map((stream) => {
    const own = words.filter((word) => word.stream === stream && word.bits === 32);
    const varying = own.filter(({ constant }) => constant === undefined);
    const kept = nextOption([varying, own], nameOfRing(stream), rejected);
    if (kept.length < own.length)
      draft.assumptions.push(`the copy shader has the constant outputs of stream ${stream}`);
    return kept.map(({ key }) => key);
  });
  draft.assumptions.push("the copy shader reads the ring in the order of the slots");
  const [barrier, last] = listingOf(after)
    .intrinsics.filter(({ source }) => !source.def)
    .slice(-2);
  const isReleased = barrier?.indices.semantics.includes("REL") && barrier.indices.modes.includes("shader_out");
  if (!isReleased || barrier.indices.memoryScope !== "DEVICE" || last.source.name !== "sendmsg_amd")
    draft.unchecked ??= "after does not release its stores to the ring just before its last message";
  return { kind: "geometry", rows };
}

/** A row has one word of all the vertices that an invocation may emit. */
function ringOf({ own }: Context, { rows }: GeometryPlan, stream: number): OutputRing {
  const describe = (address: number): string => {
    const [run, start] = rows[stream][Math.floor(address / 4 / own.shader.header.maxVertices)]?.split("@") ?? [];
    const word = run ? `, which holds ${run} slot ${Number(start) >> 4} component ${(Number(start) >> 2) & 3},` : "";
    return `byte ${address} of the ${nameOfRing(stream)}${word}`;
  };
  return { name: nameOfRing(stream), perLane: true, describe };
}

export function emitAsTheApiSays(context: Context, body: () => void): void {
  beginStrips(context);
  body();
  context.e.store(placeInRing(context, DONE, context.e.word(0)), hardwareValue(context, "gs_wave_id"));
}

export function interceptApiGeometry(context: Context, plan: GeometryPlan, call: Call): Reg[] | undefined {
  const { e, own } = context;
  const { meaning } = call.instr.op;
  const stream = call.number("stream_id");
  if (meaning.action !== "emit") return meaning.action === "final counts" ? [] : undefined;
  if (meaning.what === "cut") endStrip(context, stream);
  else {
    const { inStream } = addToStrip(context, stream);
    for (const [row, key] of plan.rows[stream].entries()) {
      const address = times(e, plus(e, inStream, row * own.shader.header.maxVertices), 4);
      const word = wordsOf(context).find((each) => each.key === key)!;
      e.store(placeInRing(context, ringOf(context, plan, stream), address), heldValue(context, word));
    }
    forgetHeld(context);
  }
  e.emit({ kind: "emit", what: meaning.what, stream });
  return [];
}

export function interceptLegacyGeometry(context: Context, plan: GeometryPlan, call: Call): Reg[] | undefined {
  const { e, own } = context;
  if (ringOfStore(context, call) === "load_ring_gsvs_amd") {
    const descriptor = listingOf(own).intrinsics.find(({ source }) => source.def?.id === call.source("descriptor"))!;
    const ring = ringOf(context, plan, descriptor.indices.numbers.stream_id & 3);
    return storeInRing(context, call, ring, hardwareValue(context, "ring_gs2vs_offset"));
  }
  if (call.name !== "sendmsg_amd") return undefined;
  const [message, wave] = [call.number("base"), call.scalar("value")];
  if (message === MESSAGE.geometryDone) {
    e.store(placeInRing(context, DONE, e.word(0)), wave);
    return [];
  }
  const stream = (message >> 8) & 3;
  if ((message & ~(CUT | EMIT | (3 << 8))) !== MESSAGE.geometry) return undefined;
  const isAstray = not(e, e.op("ieq", wave, hardwareValue(context, "gs_wave_id")));
  e.when(isAstray, () => e.emit({ kind: "emit", what: "miscount", stream }));
  if (message & EMIT) e.emit({ kind: "emit", what: "vertex", stream });
  if (message & CUT) e.emit({ kind: "emit", what: "cut", stream });
  return [];
}
