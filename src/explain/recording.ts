import type { Pair } from "../core/program.js";
import type { Pins } from "../execute/world.js";
import { lowerPair } from "../link/pair.js";
import { Chain } from "../search/chain.js";
import { plainWorld, type GivenWorld } from "./given.js";
import { Tracer } from "./trace.js";

/** The means to run a pair once more, in a world of its own, and record what each side does. */
export interface Recording {
  world: GivenWorld;
  tracers: [before: Tracer, after: Tracer];
  machines: [before: Chain, after: Chain];
}

/** The last of `stages` is recorded. */
export function recordingOf(stages: Pair[], seed: number, pins: Pins): Recording {
  const { before, after } = stages[stages.length - 1];
  const traced = lowerPair(before.source.shader, after.source.shader, { ...before.source.reading, trace: true });
  const world = plainWorld(seed, pins);
  const tracers: Recording["tracers"] = [new Tracer(traced.before, world), new Tracer(traced.after, world)];
  const chain = (side: keyof Pair, { instrument }: Tracer): Chain =>
    new Chain([...stages.slice(0, -1), traced], side, instrument);
  return { world, tracers, machines: [chain("before", tracers[0]), chain("after", tracers[1])] };
}
