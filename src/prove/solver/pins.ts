import type { Bits } from "../../core/program.js";
import { cellId } from "../../core/resources.js";
import { CHOICES } from "../../execute/launch.js";
import type { Pins } from "../../execute/world.js";
import type { Traces } from "../symbolic/index.js";
import type { Term } from "../terms/graph.js";

const choice = (name: string): string => cellId(name, [], 0);

/** The launch in which a lane with this builtin's value runs. */
function launchPins(stage: string, builtin: string, value: number): [string, number][] {
  if (builtin === "subgroup_size")
    return [4, 8, 16, 32, 64].includes(value) ? [[choice(CHOICES.subgroupSize), value]] : [];
  if (builtin !== "invocation") return [];
  return [stage === "fragment" ? [choice(CHOICES.activeLanes), 1 << (value & 3)] : [choice(CHOICES.invocation), value]];
}

/** The cells of the world that give the loads among `terms` these values. Every lane gets the same. */
export function pinsOf(stage: string, traces: Traces, terms: Term[], valueOf: (term: Term) => Bits | undefined): Pins {
  const pins = new Map<string, number>();
  const filled = new Set<string>();
  for (const term of terms) {
    const value = term.op === "unknown" ? valueOf(term) : undefined;
    if (value === undefined) continue;
    const load = traces.before.loads.get(term.name) ?? traces.after.loads.get(term.name);
    if (!load) for (const [id, bits] of launchPins(stage, term.name, Number(value))) pins.set(id, bits);
    if (!load || (load.space.kind !== "input" && load.space.kind !== "memory")) continue;

    const keys = term.args.slice(-load.keys - 1).map((arg) => Number(valueOf(arg)));
    const start = keys.pop() ?? 0;
    for (let i = 0; i < term.width / 8; i++) {
      const [address, within] = [(start + i) >>> 0, (start + i) & 3];
      const id = cellId(load.space.name, keys, address - within);
      // Of several reads of one byte, the first is the one that sees what the world put there.
      if (filled.has(`${id} ${within}`)) continue;
      filled.add(`${id} ${within}`);
      const byte = Number((BigInt(value) >> BigInt(8 * i)) & 0xffn);
      pins.set(id, ((pins.get(id) ?? 0) | (byte << (8 * within))) >>> 0);
    }
  }
  return pins;
}
