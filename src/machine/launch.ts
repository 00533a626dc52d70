import { range } from "../ir/alu/idioms.js";
import type { Invocation } from "./execute/lane.js";
import type { Dispatch, Program } from "./program.js";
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
};

const MAX_QUADS = 4;
const MAX_SOLO_INVOCATIONS = 3;

/** What must be launched to tell these programs apart. */
export function commonDispatch(programs: Program[]): Dispatch {
  const all = programs.map(({ dispatch }) => dispatch);
  const sizes = all[0].subgroupSizes.filter((size) => all.every((each) => each.subgroupSizes.includes(size)));
  return {
    crossLane: (["subgroup", "quad"] as const).find((scope) => all.some((each) => each.crossLane === scope)) ?? "none",
    cooperates: all.some((each) => each.cooperates),
    groupSize: Math.min(...all.map((each) => each.groupSize)),
    subgroupSizes: sizes.length ? sizes : all[all.length - 1].subgroupSizes,
    perSample: all.some((each) => each.perSample),
    seesSamples: all.some((each) => each.seesSamples),
    emitsPoints: all.every((each) => each.emitsPoints),
  };
}

function lane(element: number, invocation: number, subgroupSize: number, coverage = 1, sampleId = 0): Invocation {
  const [subgroup, subgroupInvocation] = [Math.floor(element / subgroupSize), element % subgroupSize];
  return { element, invocation, subgroup, subgroupInvocation, coverage, sampleId };
}

function inGroups(lanes: Invocation[], size: number): Invocation[][] {
  const groups: Invocation[][] = [];
  for (const each of lanes) (groups[Math.floor(each.element / size)] ??= []).push(each);
  return groups.filter(Boolean);
}

function fragments(world: World, common: Dispatch, perSample: boolean, subgroupSize: number): Launch {
  const sampleCount = common.seesSamples
    ? world.choose(CHOICES.sampleCount, (random) => random.pick([1, 2, 4, 4, 8]))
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

  const groups = range(perSample ? sampleCount : 1).flatMap((sampleId) => {
    const lanes = coverage.map((mask, pixel) =>
      lane(pixel, pixel, subgroupSize, perSample ? mask & (1 << sampleId) : mask, sampleId),
    );
    const inLiveQuad = ({ element }: Invocation): boolean =>
      lanes.slice(element & ~3, (element | 3) + 1).some((each) => each.coverage);
    const needed = lanes.filter(common.crossLane === "none" ? (each) => each.coverage : inLiveQuad);
    return inGroups(needed, common.crossLane === "none" ? 1 : pixels);
  });
  return { groups, subgroupSize, sampleCount };
}

/** A whole workgroup if its invocations cooperate, and otherwise a part of it. */
function workgroup(world: World, common: Dispatch, subgroupSize: number): Invocation[][] {
  const lockStep = { none: 1, quad: 4, subgroup: subgroupSize }[common.crossLane];
  const groups = inGroups(
    range(common.groupSize).map((i) => lane(i, i, subgroupSize)),
    lockStep,
  );
  if (common.cooperates || groups.length === 1) return groups;
  const first = world.choose(CHOICES.invocation, (random) => (random.oneIn(3) ? 0 : random.below(common.groupSize)));
  const count = world.choose(
    CHOICES.invocations,
    (random) => 1 + random.below(lockStep === 1 ? MAX_SOLO_INVOCATIONS : 2),
  );
  const start = Math.floor(first / lockStep) % groups.length;
  return groups.slice(start, start + count);
}

function vertices(world: World, common: Dispatch, subgroupSize: number): Invocation[][] {
  const first = common.groupSize > 1 ? world.choose(CHOICES.invocation, (random) => random.below(common.groupSize)) : 0;
  const make = (element: number): Invocation => lane(element, (first + element) % common.groupSize, subgroupSize);
  if (common.crossLane === "none") return [[make(0)]];
  const active = world.choose(CHOICES.activeLanes, (random) =>
    random.oneIn(3) ? 0xffffffff : (random.word() | (1 << random.below(4))) >>> 0,
  );
  return [
    range(subgroupSize)
      .filter((i) => (active >>> (i % 32)) & 1)
      .map(make),
  ];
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
  const start = /^(vertex|tess_eval|geometry)$/.test(program.stage) ? vertices : workgroup;
  return { groups: start(world, common, subgroupSize), subgroupSize, sampleCount: 1 };
}
