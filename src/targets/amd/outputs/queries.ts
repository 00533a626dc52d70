/** The counters of pipeline statistics and generated primitives, where a shader keeps them in place of the hardware. */
import type { Reg } from "../../../core/program.js";
import type { Call } from "../../../lower/call.js";
import { placeAt, spaceFor, type Context } from "../../../lower/context.js";
import { emitAtomic } from "../../../lower/memory/access.js";
import { layoutOf } from "./layout.js";
import { hardwareValue } from "./state.js";

const COUNTERS = {
  atomic_add_gen_prim_count_amd: { name: "count of generated primitives", enabledBy: "prim_gen_query_enabled" },
  atomic_add_gs_emit_prim_count_amd: { name: "count of emitted primitives", enabledBy: "pipeline_stat_query_enabled" },
  atomic_add_shader_invocation_count_amd: { name: "count of invocations", enabledBy: "pipeline_stat_query_enabled" },
};

type Counter = keyof typeof COUNTERS;

export const isCounter = (name: string): name is Counter => Object.hasOwn(COUNTERS, name);

function add(context: Context, counter: Counter, amount: Reg, stream: number): void {
  const { name } = COUNTERS[counter];
  const space = spaceFor(context, { kind: "memory", memory: name }, () => ({
    kind: "memory",
    family: "fixed",
    perLane: false,
    describe: (_, address) => (address ? `${name} in stream ${address / 4}` : name),
  }));
  emitAtomic(context, placeAt(space, [], context.e.word(4 * stream)), "iadd", amount);
}

export function lowerCounter(context: Context, counter: Counter, call: Call): Reg[] {
  add(context, counter, call.scalar("value"), call.number("stream_id"));
  return [];
}

/** What the older shader's lane adds, if the newer shader keeps this counter. */
export function count(context: Context, counter: Counter, amount: Reg, stream = 0): void {
  if (!layoutOf(context)?.workgroup?.uses.includes(counter)) return;
  context.e.when(hardwareValue(context, COUNTERS[counter].enabledBy, 1), () => add(context, counter, amount, stream));
}
