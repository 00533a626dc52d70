import type { Pair } from "../core/program.js";
import { keyOfResource, newSpace, type Location, type Space } from "../core/resources.js";
import { writesMemory } from "../core/statements.js";
import { commonDispatch } from "../execute/launch.js";
import { Machine, type Execution, type Instrument, type RunOptions } from "../execute/machine.js";
import type { Supply } from "../execute/memory.js";
import type { World } from "../execute/world.js";
import { sourceOf } from "../link/wiring.js";
import { assemble, type Assembly } from "./assembly.js";
import { rasterise, unwritten } from "./rasteriser.js";

/** What tells the vertices of one primitive apart, besides their attributes. */
const OF_A_VERTEX = new Set(["vertex_id_zero_base", "tess_coord"]);
const OF_A_STAGE = new Set(["primitive_id", "patch_vertices_in"]);

/** Each stage numbers its uniforms and textures from zero. Names, push constants and the draw's state are common. */
function isOwnToStage({ id, family }: Space): boolean {
  if (id.kind === "variable") return family === "inputs";
  if (id.kind === "state") return OF_A_STAGE.has(id.name);
  return id.kind === "memory" ? id.memory !== "push constant" : id.kind !== "texels" && id.kind !== "surface state";
}

/** One side's stages, each fed by the one before it. */
export class Chain {
  readonly last: Machine;
  /** For each earlier stage, the blocks that it entered in runs whose behaviour was defined. */
  readonly reachedEarlier: Set<number>[];
  private readonly machines: Machine[];
  private readonly writers: Set<Machine>;
  private readonly renamed = new Map<string, Space>();

  constructor(stages: Pair[], side: keyof Pair, instrument?: Instrument) {
    this.machines = stages.map((pair, i) => {
      const dispatch = commonDispatch([pair.before, pair.after]);
      if (i === stages.length - 1) return new Machine(pair[side], dispatch, instrument);
      // The consumer may read what any invocation of a patch or a mesh wrote.
      return new Machine(pair[side], { ...dispatch, cooperates: true });
    });
    this.last = this.machines[stages.length - 1];
    this.writers = new Set(this.machines.slice(0, -1).filter(({ program }) => writesMemory(program)));
    this.reachedEarlier = stages.slice(1).map(() => new Set());
  }

  get size(): number {
    return this.machines.reduce((sum, { size }) => sum + size, 0);
  }

  /** The last stage's execution, with what all the stages found and cost. */
  run(world: World, options: RunOptions): Execution {
    if (this.machines.length === 1) return this.last.run(world, options);
    const earlier: [stage: number, execution: Execution][] = [];
    let supply: Supply | undefined;
    let isDrawn = true;
    for (const [stage, machine] of this.machines.slice(0, -1).entries()) {
      const fed = supply;
      const assembly = assemble(machine.program, world, (vertex) => {
        const relocate = (location: Location): Location => this.ownTo(machine, vertex, location);
        const execution = machine.run(world, { ...options, supply: fed, relocate, keepsJournal: false });
        earlier.push([stage, execution]);
        return execution;
      });
      isDrawn &&= assembly.corners.length > 0;
      supply = this.supplyFrom(stage, assembly, world);
    }

    const result = this.last.run(world, { ...options, supply });
    result.findings.undefinedBehaviour ||= !isDrawn && options.role === "before";
    for (const [, { finished, cost, findings }] of earlier) {
      result.finished &&= finished;
      result.cost += cost;
      result.findings.include(findings);
    }
    for (const [stage, { reached }] of result.finished && !result.findings.undefinedBehaviour ? earlier : [])
      reached.forEach((isReached, block) => isReached && this.reachedEarlier[stage].add(block));
    return result;
  }

  private supplyFrom(stage: number, assembly: Assembly, world: World): Supply {
    const [producer, consumer] = this.machines.slice(stage).map(({ program }) => program);
    return ({ space, keys, address }, lane) => {
      if (space.name === "patch_vertices_in" && producer.stage === "tess_ctrl")
        return { bits: producer.dispatch.groupSize, doubt: 0 };
      const source = sourceOf(space.id, producer.stage, consumer.stage);
      if (!source) return undefined;
      if (consumer.stage === "fragment") return rasterise(world, assembly, source, address, lane.element);
      return assembly.read(keyOfResource(source.output), keys[0], address) ?? unwritten(source);
    };
  }

  private ownTo(machine: Machine, vertex: number, location: Location): Location {
    const { space } = location;
    const { stage } = machine.program;
    // Each vertex may find what the others have written.
    const isChanging = space.kind === "memory" && vertex > 0 && this.writers.has(machine);
    const isOfVertex = isChanging || (space.family === "inputs" ? stage === "vertex" : OF_A_VERTEX.has(space.name));
    if (!isChanging && (space.kind !== "input" || !(isOfVertex || isOwnToStage(space)))) return location;
    const owner = isOfVertex ? `vertex ${vertex}'s` : `${stage} shader's`;
    const id = { kind: "owned", owner, of: space.id } as const;
    const name = keyOfResource(id);
    const describe: Space["describe"] = (keys, address) => `${owner} ${space.describe(keys, address)}`;
    if (!this.renamed.has(name)) this.renamed.set(name, newSpace(id, { ...space, describe }));
    return { ...location, space: this.renamed.get(name)! };
  }
}
