/** Counts each stream's vertices as a driver may, to check the counters that a geometry shader has just gained. */
import type { Place, Reg } from "../core/program.js";
import { below, plus, range } from "../nir/spec/alu/idioms.js";
import type { Call } from "./call.js";
import { placeAt, privateSpace, type Context } from "./context.js";

/** `kept` leaves out the primitives that were cut short. `open` counts the vertices since the last cut. */
const COUNTS = ["all", "kept", "open"] as const;

function countPlace(context: Context, stream: number, count: (typeof COUNTS)[number]): Place {
  return placeAt(privateSpace(context, `${count} vertices of stream ${stream}`), [], context.e.word(0));
}

export function clearStreamCounts(context: Context): void {
  for (const stream of range(4))
    for (const count of COUNTS) context.e.store(countPlace(context, stream, count), context.e.word(0));
}

function keptAfterCut(context: Context, stream: number): Reg {
  const { e, own } = context;
  const [kept, open] = (["kept", "open"] as const).map((count) => e.load(countPlace(context, stream, count), 32));
  return e.op("select", below(e, open, own.shader.header.leastVertices), e.op("isub", kept, open), kept);
}

export function countInStream(context: Context, call: Call, what: "vertex" | "cut"): void {
  const { e } = context;
  const stream = call.number("stream_id");
  if (what === "cut") {
    e.store(countPlace(context, stream, "kept"), keptAfterCut(context, stream));
    return e.store(countPlace(context, stream, "open"), e.word(0));
  }
  for (const place of COUNTS.map((count) => countPlace(context, stream, count)))
    e.store(place, plus(e, e.load(place, 32), 1));
}

/** Whether the call's counter has its stream's vertices, with or without those of incomplete primitives. */
export function isCountOfStream(context: Context, call: Call, endsPrimitive: boolean): Reg {
  const { e } = context;
  const stream = call.number("stream_id");
  const [all, kept] = (["all", "kept"] as const).map((count) => e.load(countPlace(context, stream, count), 32));
  const counts = [all, kept, ...(endsPrimitive ? [keptAfterCut(context, stream)] : [])];
  return counts.map((count) => e.op("ieq", call.scalar("vertices"), count)).reduce((a, b) => e.op("ior", a, b));
}
