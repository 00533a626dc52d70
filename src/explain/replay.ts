import type { Assumptions } from "../core/assumptions.js";
import { Unsupported, type Dispatch } from "../core/program.js";
import type { Reading } from "../core/reading.js";
import { Machine, type RunOptions } from "../execute/machine.js";
import { idOf } from "../execute/world.js";
import { lowerAlone, survey } from "../link/pair.js";
import { hasWorkgroups } from "../lower/memory/buffers.js";
import { digestOf, GivenWorld, plainest, type Replay, type ReplaySide } from "./given.js";
import type { Recording } from "./recording.js";
import { Tracer, type LaneTrace } from "./trace.js";

const FUEL = 20_000_000;
/** The recording of a run that does not end is short too. */
const HANG_FUEL = 200_000;

/** Fixes what lowering otherwise infers from the other shader of the pair. */
function readingAlone({ tracers }: Recording): Pick<Reading, "assume" | "uniformUnit"> {
  const { assume, uniformUnit } = tracers[0].program.source.reading;
  const kills = new Set(tracers.flatMap(({ program }) => [...survey(program.source.shader).kills]));
  const reads = (space: string): boolean => tracers.some(({ program }) => program.footprint.spaces.has(space));
  const inferred: Assumptions = {
    ...(kills.has("discard") && { discardIsDemote: kills.has("demote") }),
    ...(hasWorkgroups(tracers[0].program.stage) && {
      hasBaseWorkgroupId: reads("base_workgroup_id"),
      hasBaseGlobalInvocationId: reads("base_global_invocation_id"),
    }),
  };
  const stated = Object.entries(assume).filter(([, value]) => value !== undefined);
  return { uniformUnit, assume: { ...inferred, ...Object.fromEntries(stated) } };
}

/**
 * Runs one side alone in step with its recording. Each instruction reads the same words in the same order both times,
 * so whatever it now calls a cell, the recording says which that is. `cells` gains what an earlier stage supplied.
 */
function aliasesOf(
  paired: Tracer,
  seed: number,
  cells: Map<string, number>,
  how: Omit<Replay, "others" | "before" | "after">,
  { role, fuel }: Pick<RunOptions, "role" | "fuel">,
): Record<string, string> {
  const aliases: Record<string, string> = {};
  const keyOf = ({ lane }: LaneTrace): string => `${lane.element} ${lane.sampleId}`;
  const recorded = new Map([...paired.lanes.values()].map((trace) => [keyOf(trace), trace]));
  const world: GivenWorld = new GivenWorld(seed, (cell) => {
    const [id, now] = [idOf(cell), tracer.current];
    const source = now && recorded.get(keyOf(now))?.events[now.events.length]?.cells[now.pending.cells.length];
    if (source === undefined) return cells.get(id) ?? (world.isChoice(cell) ? undefined : plainest(cell));
    const name = typeof source === "number" ? `${role}'s ${id}` : idOf(source);
    if (typeof source === "number") cells.set(name, source);
    if (name !== id) aliases[id] = name;
    return cells.get(name);
  });
  const program = lowerAlone(paired.program.source.shader, { ...how, trace: true });
  const tracer: Tracer = new Tracer(program, world);
  new Machine(program, how.dispatch, tracer.instrument).run(world, { fuel, role });
  return aliases;
}

/** `listed` are the cells that the counterexample's inputs cover. */
export function replayOf(
  recording: Recording,
  dispatch: Dispatch,
  listed: Set<string>,
  hangs = false,
): Replay | undefined {
  const { world, tracers } = recording;
  const how = { ...readingAlone(recording), stage: tracers[0].program.stage, dispatch };
  const cells = new Map(world.cells.map((cell) => [idOf(cell), cell.bits]));
  const side = (tracer: Tracer, role: "before" | "after"): ReplaySide => ({
    digest: digestOf(tracer.program.source.shader),
    aliases: aliasesOf(tracer, world.seed, cells, how, { role, fuel: hangs && role === "after" ? HANG_FUEL : FUEL }),
  });
  try {
    const [before, after] = [side(tracers[0], "before"), side(tracers[1], "after")];
    return { ...how, others: Object.fromEntries([...cells].filter(([id]) => !listed.has(id))), before, after };
  } catch (error) {
    // One side may make sense only with what the other's text says.
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
}
