import type { Dispatch } from "../core/program.js";
import { cellId } from "../core/resources.js";
import type { Lane } from "../execute/lane.js";
import { CHOICES } from "../execute/launch.js";
import { SAMPLE_MASK } from "../execute/observables.js";
import { sharedKind, showValue } from "../execute/show.js";
import { idOf } from "../execute/world.js";
import { align } from "../nir/diff/align.js";
import type { Difference } from "../search/compare.js";
import type { Witness } from "../search/tester.js";
import type { Meeting } from "./data-flow.js";
import { bitsOf, members, Names } from "./inputs.js";
import { PartingSearch } from "./parting.js";
import { recordingOf, type Recording } from "./recording.js";
import { replayOf } from "./replay.js";
import { Shrinker } from "./shrink.js";
import type { LaneTrace, Ref } from "./trace.js";
import { pathText, Steps, storedKind } from "./trace-steps.js";
import type { Counterexample, Parting } from "./types.js";

type Lanes = [before: LaneTrace, after: LaneTrace];

/** The lane of each side that the difference is in, or that wrote it. */
function lanesOf({ tracers }: Recording, { lanes }: Difference, writers: Meeting): Lanes | undefined {
  const known = tracers.map((tracer, side) => (lanes ? tracer.lanes.get(lanes[side]) : writers[side]?.event.lane));
  const who = (known[0] ?? known[1])?.lane;
  const [before, after] = tracers.map((tracer, side) => {
    const alike = [...tracer.lanes.values()].filter(({ lane }) => lane.element === who?.element);
    return known[side] ?? alike.find(({ lane }) => lane.sampleId === who?.sampleId) ?? alike[0];
  });
  return before && after && [before, after];
}

function describeLane({ world, tracers }: Recording, dispatch: Dispatch, lane: Lane): string | undefined {
  const choice = (name: string): number | undefined => world.cells.find(({ space }) => space.name === name)?.bits;
  const [samples = 1, size] = [choice(CHOICES.sampleCount), choice(CHOICES.subgroupSize)];
  const isFragment = tracers[0].program.stage === "fragment";
  const isAlone = tracers.every(({ lanes }) => lanes.size === 1) && lane.invocation === 0;
  if (isAlone && samples === 1 && !size) return undefined;
  const which = members(lane.coverage);
  return (
    [
      isFragment
        ? `pixel ${lane.element}`
        : dispatch.groupSize > 1 && `invocation ${lane.invocation} of ${dispatch.groupSize}`,
      samples > 1 && `sample${/\D/.test(which) ? "s" : ""} ${which} of ${samples}`,
      size && `lane ${lane.subgroupInvocation} of ${size}`,
    ]
      .filter(Boolean)
      .join(", ") || undefined
  );
}

function partingOf(
  { tracers }: Recording,
  difference: Difference,
  writers: Meeting,
  lanes: Lanes,
): Parting | undefined {
  const [older, newer] = tracers.map(({ program }) => program.source.shader);
  const search = new PartingSearch(align(older, newer), lanes);
  const killed = lanes[0].lane.helper === lanes[1].lane.helper ? undefined : lanes[0].lane.helper ? 0 : 1;
  const [was, is] = killed !== undefined && !difference.word ? search.fromKill(killed) : search.from(writers);
  if (!was && !is) return undefined;
  return {
    how: was && is ? "the sides part at" : `only ${was ? "before" : "after"} runs`,
    before: was && new Steps(older).of(was.event),
    after: is && new Steps(newer).of(is.event),
  };
}

/** The words that a difference is in. Coverage is in the sample mask, if one is written. */
function writersOf({ tracers }: Recording, { word, lanes }: Difference): Meeting {
  const masks = lanes?.map(({ own }) => own.get(SAMPLE_MASK)?.get(0)) ?? [];
  const writer = (side: number, value = masks[side]): Ref | undefined => value && tracers[side].writerOf(value);
  return word ? [tracers[0].writerOf(word.before), tracers[1].writerOf(word.after)] : [writer(0), writer(1)];
}

/** The difference as the shaders would put it: with their names for surfaces, and their types for values. */
function retold(
  difference: Difference,
  names: Names,
  writers: Meeting,
): Pick<Difference, "observable" | "before" | "after"> {
  const { observable, before, after, word } = difference;
  if (!word) return { observable, before, after };
  const { space, keys, address } = word.location;
  const kind =
    storedKind(writers[0], names.stage) ?? storedKind(writers[1], names.stage) ?? sharedKind([word.before, word.after]);
  return {
    observable: observable.replace(space.describe(keys, address), () => names.place(word.location)),
    before: showValue(word.before, 32, kind),
    after: after === "undefined" ? after : showValue(word.after, 32, kind),
  };
}

function shrunk(witness: Witness): Shrinker {
  const shrinker = new Shrinker(witness).shrink();
  // Shrinking gives each run little fuel, so it may end at an input that is merely slow.
  const isLost = witness.difference.hang === "outlasting" && !witness.tester.outlasts(shrinker.world);
  return isLost ? new Shrinker(witness) : shrinker;
}

/** Shrinks a witness, and finds out what a reader needs to see the bug in it. */
export function counterexampleOf(witness: Witness): Counterexample {
  const shrinker = shrunk(witness);
  const mattering = shrinker.inputsThatMatter().toSorted((a, b) => Number(!bitsOf(a)) - Number(!bitsOf(b)));
  const { world, dispatch } = shrinker;

  const recording = recordingOf(witness.stages, world.seed, shrinker.pins);
  const names = new Names(
    world,
    recording.tracers.map(({ program }) => program.source.shader),
  );
  const traced = shrinker.differenceIn(recording.world, recording.machines);
  const isWhole = traced && !traced.hang && !recording.tracers.some(({ truncated }) => truncated);
  const writers: Meeting = isWhole ? writersOf(recording, traced) : [undefined, undefined];
  const lanes = isWhole ? lanesOf(recording, traced, writers) : undefined;
  const [before, after] = lanes?.map(({ path }) => path) ?? [];
  const replay = traced && replayOf(recording, dispatch, new Set(mattering.flat().map(idOf)), Boolean(traced.hang));
  const told = retold(traced ?? shrinker.difference, names, writers);
  if (replay && isWhole && traced.word) {
    const { space, keys, address } = traced.word.location;
    const unwritten = { name: told.observable, cell: cellId(space.name, keys, address) };
    if (!writers[0]) replay.before.unwritten = unwritten;
    if (!writers[1]) replay.after.unwritten = unwritten;
  }
  return {
    format: 1,
    seed: world.seed,
    inputs: names.inputs(mattering),
    ...told,
    lane: lanes && describeLane(recording, dispatch, lanes[0].lane),
    path: lanes && before.length + after.length > 2 ? { before: pathText(before), after: pathText(after) } : undefined,
    parting: isWhole && lanes ? partingOf(recording, traced, writers, lanes) : undefined,
    replay,
  };
}
