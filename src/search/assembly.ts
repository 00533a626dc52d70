/** Makes one primitive or patch of what a stage hands on. */
import type { Hint, Program } from "../core/program.js";
import { keyOf } from "../core/words.js";
import type { Contents, Value } from "../execute/lane.js";
import type { Execution } from "../execute/machine.js";
import { stateSpace, type World } from "../execute/world.js";
import { survey } from "../link/pair.js";
import { range } from "../nir/spec/alu/idioms.js";

export interface Assembly {
  /** The vertices between which a fragment may lie, the provoking one first. None if nothing is drawn. */
  corners: number[];
  /** The key of a mesh's outputs for this primitive. */
  primitive?: number;
  /** A word of a space of outputs, if it was written. Those of a patch have no vertex. */
  read(output: string, vertex: number | undefined, address: number): Value | undefined;
}

/** A fact about the draw. It is an input like any other, and 0 is its plainest value. */
export function drawState(world: World, name: string, hint: Hint): number {
  return world.read(stateSpace(name), [], 0, 0, hint).bits;
}

function written(contents: Contents | undefined, output: string, key: number | string): Value | undefined {
  const stored = contents?.get(output)?.get(key);
  return stored?.written ? stored : undefined;
}

const MAX_PATCH_VERTICES = 32;
const PRIMITIVE_INDICES = "output VARYING_SLOT_PRIMITIVE_INDICES[]";

function pick<Item>(world: World, items: Item[]): Item | undefined {
  return items.length > 1 ? items[drawState(world, "the primitive that is drawn", "pixel") % items.length] : items[0];
}

function provokingFirst(world: World, corners: number[]): number[] {
  return corners.length > 1 && drawState(world, "the last vertex provokes", "bool") ? corners.toReversed() : corners;
}

/** Each invocation makes one vertex, and runs only once that is needed. */
function ofVertices(run: (vertex: number) => Execution): Assembly {
  // In a subgroup, neighbouring vertices are in different lanes.
  const outputsOf = (vertex: number): Contents | undefined => {
    const { lanes } = run(vertex);
    return lanes[vertex % lanes.length]?.own;
  };
  const outputs = [outputsOf(0)];
  return {
    corners: outputs[0] ? [0, 1, 2] : [],
    read(output, index = 0, address) {
      const vertex = Math.min(index, MAX_PATCH_VERTICES);
      return written((outputs[vertex] ??= outputsOf(vertex)), output, address);
    },
  };
}

function ofStrips({ source }: Program, world: World, { lanes }: Execution): Assembly {
  const size = survey(source.shader).shader.header.leastVertices || 1;
  const emitted = (lanes[0]?.emitted ?? []).filter(({ stream }) => stream === 0);
  const primitives = emitted
    .map((_, first) => range(size).map((i) => first + i))
    .filter((corners) => corners.every((vertex) => emitted[vertex]?.outputs));
  return {
    corners: provokingFirst(world, pick(world, primitives) ?? []),
    read: (output, vertex = 0, address) => written(emitted[vertex]?.outputs, output, address),
  };
}

/** The invocations of a patch or a mesh write their outputs together. */
function ofGroup({ stage }: Program, world: World, { shared }: Execution): Assembly {
  const read: Assembly["read"] = (output, vertex, address) =>
    written(shared, output, vertex === undefined ? address : keyOf([vertex], address));
  if (stage === "tess_ctrl") return { corners: [0], read };
  const primitives = new Set([...(shared.get(PRIMITIVE_INDICES)?.values() ?? [])].map(({ keys }) => keys[0]));
  const primitive = pick(
    world,
    [...primitives].toSorted((a, b) => a - b),
  );
  const indices = range(3).flatMap((i) => read(PRIMITIVE_INDICES, primitive, 4 * i) ?? []);
  return {
    corners: provokingFirst(
      world,
      indices.map(({ bits }) => Number(bits)),
    ),
    primitive,
    read,
  };
}

export function assemble(program: Program, world: World, run: (vertex: number) => Execution): Assembly {
  if (program.stage === "geometry") return ofStrips(program, world, run(0));
  return program.stage === "tess_ctrl" || program.stage === "mesh" ? ofGroup(program, world, run(0)) : ofVertices(run);
}
