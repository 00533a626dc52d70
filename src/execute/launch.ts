import { groupBy } from "../core/group-by.js";
import { range } from "../nir/spec/alu/idioms.js";
import { recently } from "../nir/tree/recent.js";
import type { Invocation } from "./lane.js";
import type { Dispatch, Program } from "../core/program.js";
import type { World } from "./world.js";

export interface Launch {
  /** The lanes of a group run in lock step. Groups run in turn, each up to the next barrier. */
  groups: Invocation[][];
  subgroupSize: number;
  sampleCount: number;
}

/** The names under which a launch's choices are pinned. */
export const CHOICES = {
  subgroupSize: "subgroup size",
  activeLanes: "active lanes",
  sampleCount: "samples per pixel",
  coverage: (pixel: number): string => `coverage of pixel ${pixel}`,
  invocation: "first invocation",
  invocations: "invocations run",
  apart: "lanes run apart",
  batch: "lanes of the workgroup",
};

const VERTEX_STAGES = new Set(["vertex", "tess_eval", "geometry"]);
/** Some drivers have 16, and others rely on never having it. */
const USUAL_SAMPLES = 8;
const MAX_BATCH = 256;
const MAX_QUADS = 4;
const MAX_SOLO_INVOCATIONS = 3;

/** What must be launched to tell these programs apart. */
export function commonDispatch(programs: Program[]): Dispatch {
  const all = programs.map(({ dispatch }) => dispatch);
  const sizes = all[0].subgroupSizes.filter((size) => all.every((each) => each.subgroupSizes.includes(size)));
  return {
    crossLane: (["subgroup", "quad"] as const).find((scope) => all.some((each) => each.crossLane === scope)) ?? "none",
    cooperates: all.some((each) => each.cooperates),
    ...(all.every((each) => each.mayRunApart) && { mayRunApart: true }),
    ...(all.some((each) => each.isPermuted) && { isPermuted: true }),
    groupSize: Math.min(...all.map((each) => each.groupSize)),
    ...(all.some((each) => each.isBatched) && { isBatched: true }),
    subgroupSizes: sizes.length ? sizes : all[all.length - 1].subgroupSizes,
    perSample: all.some((each) => each.perSample),
    seesSamples: all.some((each) => each.seesSamples),
    emitsPoints: all.every((each) => each.emitsPoints),
  };
}

function lane(element: number, invocation: number, subgroupSize: number, coverage = 1, sampleId = 0): Invocation {
  const subgroup = Math.floor(element / subgroupSize);
  const subgroupInvocation = element % subgroupSize;
  return { element, invocation, subgroup, subgroupInvocation, coverage, sampleId };
}

function fragments(world: World, common: Dispatch, perSample: boolean, subgroupSize: number): Launch {
  const sampleCount = common.seesSamples
    ? world.choose(
        CHOICES.sampleCount,
        (random) => {
          const usual = random.pick([1, 2, 4, 4, 8]);
          return usual === 8 && random.oneIn(3) ? 16 : usual;
        },
        USUAL_SAMPLES,
      )
    : 1;
  const allSamples = 2 ** sampleCount - 1;
  const pixels = common.crossLane === "subgroup" ? Math.min(subgroupSize, 4 * MAX_QUADS) : 4;
  const covered = world.choose(CHOICES.activeLanes, (random) => {
    const one = 1 << random.below(pixels);
    const several = random.oneIn(2) ? 2 ** pixels - 1 : one | random.below(2 ** pixels);
    return random.oneIn(common.crossLane === "none" ? 8 : 2) ? several : one;
  });
  const coverage = range(pixels).map((pixel) => {
    if (((covered >>> pixel) & 1) === 0 || sampleCount === 1) return (covered >>> pixel) & 1;
    return (
      allSamples &
      world.choose(CHOICES.coverage(pixel), (random) => (random.oneIn(2) ? allSamples : 1 + random.below(allSamples)))
    );
  });

  const groups: Invocation[][] = [];
  for (let sampleId = 0; sampleId < (perSample ? sampleCount : 1); sampleId++) {
    const masks = perSample ? coverage.map((mask) => mask & (1 << sampleId)) : coverage;
    const lanes: Invocation[] = [];
    for (let pixel = 0; pixel < pixels; pixel++) {
      const quad = pixel & ~3;
      const isNeeded =
        common.crossLane === "none" ? masks[pixel] : masks[quad] | masks[quad + 1] | masks[quad + 2] | masks[quad + 3];
      if (isNeeded) lanes.push(lane(pixel, pixel, subgroupSize, masks[pixel], sampleId));
    }
    if (common.crossLane === "none") for (const each of lanes) groups.push([each]);
    else if (lanes.length > 0) groups.push(lanes);
  }
  return { groups, subgroupSize, sampleCount };
}

/** By the size of a subgroup, and whether its lanes run apart. Every run would make the same thousand invocations. */
const wholeGroups = recently<Dispatch, Invocation[][][]>(() => []);

/** A whole workgroup if its invocations cooperate, and otherwise a part of it. */
function workgroup(world: World, common: Dispatch, subgroupSize: number): Invocation[][] {
  // Among many lanes in lock step, some nearly always race or stray out of bounds.
  const runsApart = common.mayRunApart && world.choose(CHOICES.apart, (random) => random.below(2)) !== 0;
  const lockStep = common.crossLane === "none" || runsApart ? 1 : common.crossLane === "quad" ? 4 : subgroupSize;
  const total = Math.ceil(common.groupSize / lockStep);
  const groups = (start: number, count: number): Invocation[][] =>
    range(Math.min(count, total - start)).map((group) => {
      const first = (start + group) * lockStep;
      return range(Math.min(lockStep, common.groupSize - first)).map((i) => lane(first + i, first + i, subgroupSize));
    });
  if (common.cooperates || total === 1)
    return (wholeGroups(common)[2 * subgroupSize + Number(Boolean(runsApart))] ??= groups(0, total));
  const first = world.choose(CHOICES.invocation, (random) => {
    const any = random.oneIn(3) ? 0 : random.below(common.groupSize);
    return random.oneIn(8) ? common.groupSize - 1 : any;
  });
  const count = world.choose(
    CHOICES.invocations,
    (random) => 1 + random.below(lockStep === 1 ? MAX_SOLO_INVOCATIONS : 2),
  );
  return groups(Math.floor(first / lockStep) % total, count);
}

function vertices(world: World, common: Dispatch, subgroupSize: number): Invocation[][] {
  const first = common.groupSize > 1 ? world.choose(CHOICES.invocation, (random) => random.below(common.groupSize)) : 0;
  const make = (element: number): Invocation => lane(element, (first + element) % common.groupSize, subgroupSize);
  if (common.crossLane === "none") return [[make(0)]];
  const active = world.choose(CHOICES.activeLanes, (random) =>
    random.oneIn(3) ? 0xffffffff : (random.word() | (1 << random.below(4))) >>> 0,
  );
  // The upper half of a wide subgroup repeats the lower, unless only the first few lanes are active.
  return [
    range(subgroupSize)
      .filter((i) => (active >>> (i % 32)) & 1 && (i < 32 || active > 0xff))
      .map(make),
  ];
}

/** Consecutive lanes. A control shader has whole patches. */
function batch(world: World, { stage }: Program, { groupSize }: Dispatch, subgroupSize: number): Invocation[][] {
  const count = world.choose(CHOICES.batch, (random) =>
    stage === "tess_ctrl" ? groupSize * (1 + random.below(2)) : random.pick([8, 16]),
  );
  const lanes = range(Math.min(count, MAX_BATCH)).map((element) => lane(element, element % groupSize, subgroupSize));
  return [...groupBy(lanes, ({ subgroup }) => subgroup).values()];
}

/**
 * Lanes run in lock step only as far as they can see each other. Any order is a correct one, and this one does not
 * depend on how a shader's branches are laid out.
 */
export function launch(world: World, program: Program, common: Dispatch): Launch {
  const subgroupSize =
    common.crossLane === "subgroup"
      ? world.choose(CHOICES.subgroupSize, (random) => random.pick(common.subgroupSizes))
      : 32;
  if (program.stage === "fragment") return fragments(world, common, program.dispatch.perSample, subgroupSize);
  if (common.isBatched) return { groups: batch(world, program, common, subgroupSize), subgroupSize, sampleCount: 1 };
  const start = VERTEX_STAGES.has(program.stage) ? vertices : workgroup;
  return { groups: start(world, common, subgroupSize), subgroupSize, sampleCount: 1 };
}
