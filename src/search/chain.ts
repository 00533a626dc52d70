import type { Pair, Program } from "../core/program.js";
import { newSpace, type Relocate, type Space } from "../core/resources.js";
import { writesMemory } from "../core/statements.js";
import { commonDispatch } from "../execute/launch.js";
import { Machine, type Execution, type Instrument, type RunOptions } from "../execute/machine.js";
import type { Supply } from "../execute/memory.js";
import type { World } from "../execute/world.js";
import { sourceOf } from "../link/wiring.js";
import { assemble, type Assembly } from "./assembly.js";
import { rasterise, unwritten, varyingOf, type Varying } from "./rasteriser.js";

/** What tells the vertices of one primitive apart, besides their attributes. */
const OF_A_VERTEX = new Set(["vertex_id_zero_base", "tess_coord"]);
const OF_A_STAGE = new Set(["primitive_id", "patch_vertices_in"]);

/** Each stage numbers its uniforms and textures from zero. Names, push constants and the draw's state are common. */
function isOwnToStage({ id, family }: Space): boolean {
  if (id.kind === "variable") return family === "inputs";
  if (id.kind === "state") return OF_A_STAGE.has(id.name);
  return id.kind === "memory" ? id.memory !== "push constant" : id.kind !== "texels" && id.kind !== "surface state";
}

function perSpace<Item>(make: (space: Space) => Item): (space: Space) => Item {
  const known = new Map<Space, Item>();
  return (space) => known.get(space) ?? (known.has(space) ? known : known.set(space, make(space))).get(space)!;
}

/** Gives one vertex of an earlier stage the inputs that are its own. */
function ownTo(program: Program, vertex: number): Relocate {
  const { stage } = program;
  const renamed = perSpace((space) => {
    // Each vertex may find what the others have written.
    const isChanging = space.kind === "memory" && vertex > 0 && writesMemory(program);
    const isOfVertex = isChanging || (space.family === "inputs" ? stage === "vertex" : OF_A_VERTEX.has(space.name));
    if (!isChanging && (space.kind !== "input" || !(isOfVertex || isOwnToStage(space)))) return space;
    const owner = isOfVertex ? `vertex ${vertex}'s` : `${stage} shader's`;
    const describe: Space["describe"] = (keys, address) => `${owner} ${space.describe(keys, address)}`;
    return newSpace({ kind: "owned", owner, of: space.id }, { ...space, describe });
  });
  return ({ space, keys, address }) => ({ space: renamed(space), keys, address });
}

/** One side's stages, each fed by the one before it. */
export class Chain {
  readonly last: Machine;
  readonly size: number;
  /** For each earlier stage, the blocks that it entered in runs whose behaviour was defined. */
  readonly reachedEarlier: Set<number>[];
  private readonly machines: Machine[];
  /** By stage and vertex. */
  private readonly relocations: Relocate[][];
  /** By the stage that writes them. */
  private readonly varyings: ((input: Space) => Varying | undefined)[];

  constructor(stages: Pair[], side: keyof Pair, instrument?: Instrument) {
    this.machines = stages.map((pair, i) => {
      const dispatch = commonDispatch([pair.before, pair.after]);
      if (i === stages.length - 1) return new Machine(pair[side], dispatch, instrument);
      // The consumer may read what any invocation of a patch or a mesh wrote.
      return new Machine(pair[side], { ...dispatch, cooperates: true });
    });
    this.last = this.machines[stages.length - 1];
    this.relocations = stages.map(() => []);
    this.varyings = stages
      .slice(1)
      .map((consumer, i) => perSpace(({ id }) => varyingOf(sourceOf(id, stages[i][side].stage, consumer[side].stage))));
    this.size = this.machines.reduce((sum, { size }) => sum + size, 0);
    this.reachedEarlier = stages.slice(1).map(() => new Set());
  }

  /** The last stage's execution, with what all the stages found and cost. */
  run(world: World, options: RunOptions): Execution {
    if (this.machines.length === 1) return this.last.run(world, options);
    const { fuel, role, opaqueFill, contested } = options;
    const earlier: { stage: number; execution: Execution }[] = [];
    let supply: Supply | undefined;
    let isDrawn = true;
    for (let stage = 0; stage < this.machines.length - 1; stage++) {
      const [machine, fed] = [this.machines[stage], supply];
      const assembly = assemble(machine.program, world, (vertex) => {
        const relocate = (this.relocations[stage][vertex] ??= ownTo(machine.program, vertex));
        const execution = machine.run(world, { fuel, role, relocate, supply: fed, opaqueFill, contested });
        earlier.push({ stage, execution });
        return execution;
      });
      isDrawn &&= assembly.corners.length > 0;
      supply = this.supplyFrom(stage, assembly, world);
    }

    const result = this.last.run(world, { ...options, supply });
    result.findings.undefinedBehaviour ||= !isDrawn && role === "before";
    for (const { execution } of earlier) {
      result.finished &&= execution.finished;
      result.cost += execution.cost;
      result.findings.include(execution.findings);
    }
    for (const { stage, execution } of result.finished && !result.findings.undefinedBehaviour ? earlier : [])
      execution.reached.forEach((isReached, block) => isReached && this.reachedEarlier[stage].add(block));
    return result;
  }

  private supplyFrom(stage: number, assembly: Assembly, world: World): Supply {
    const [producer, consumer] = [this.machines[stage].program, this.machines[stage + 1].program];
    const varyings = this.varyings[stage];
    return ({ space, keys, address }, lane) => {
      if (space.name === "patch_vertices_in" && producer.stage === "tess_ctrl")
        return { bits: producer.dispatch.groupSize, doubt: 0, origin: undefined };
      const varying = varyings(space);
      if (!varying) return undefined;
      if (consumer.stage === "fragment") return rasterise(world, assembly, varying, address, lane.element);
      return assembly.read(varying.output, keys[0], address) ?? unwritten(varying);
    };
  }
}
