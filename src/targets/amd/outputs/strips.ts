/** Follows the strips that the older geometry shader emits. */
import type { Place, Reg } from "../../../core/program.js";
import type { Context } from "../../../lower/context.js";
import { below, not, plus } from "../../../nir/spec/alu/idioms.js";
import { modelPlace } from "./held.js";
import { count } from "./queries.js";

const TOTALS = ["vertices of the stream", "vertices of the strip"] as const;

function totalPlace(context: Context, total: (typeof TOTALS)[number], stream: number): Place {
  return modelPlace(context, total, true, stream);
}

export function beginStrips(context: Context): void {
  const { e, own } = context;
  for (const stream of own.streams) for (const total of TOTALS) e.store(totalPlace(context, total, stream), e.word(0));
  count(context, "atomic_add_shader_invocation_count_amd", e.word(1));
}

export function endStrip(context: Context, stream: number): void {
  context.e.store(totalPlace(context, "vertices of the strip", stream), context.e.word(0));
}

export interface StripVertex {
  /** How many came before it. */
  inStream: Reg;
  inStrip: Reg;
  endsPrimitive: Reg;
}

export function addToStrip(context: Context, stream: number): StripVertex {
  const { e, own } = context;
  const { leastVertices, maxVertices } = own.shader.header;
  const [inStream, inStrip] = TOTALS.map((total) => {
    const earlier = e.load(totalPlace(context, total, stream), 32);
    e.store(totalPlace(context, total, stream), plus(e, earlier, 1));
    return earlier;
  });
  e.require(below(e, inStream, maxVertices));
  const endsPrimitive = not(e, below(e, inStrip, leastVertices - 1));
  e.when(endsPrimitive, () => {
    count(context, "atomic_add_gen_prim_count_amd", e.word(1), stream);
    count(context, "atomic_add_gs_emit_prim_count_amd", e.word(1));
  });
  return { inStream, inStrip, endsPrimitive };
}
