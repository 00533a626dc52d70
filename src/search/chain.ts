import { UNDEFINED } from "../core/primitives/doubt.js";
import type { Pair } from "../core/program.js";
import { keyOfResource, newSpace, slotOfSpace, type Space, type Location } from "../core/resources.js";
import type { Value, Contents } from "../execute/lane.js";
import { commonDispatch } from "../execute/launch.js";
import { Machine, type Execution, type Instrument, type RunOptions } from "../execute/machine.js";
import type { Supply } from "../execute/memory.js";
import type { World } from "../execute/world.js";
import type { SlotRole } from "../nir/decode/slots.js";

/** Inputs that the rasteriser or the primitive supplies when no stage writes them. */
const NOT_FROM_A_STAGE = new Set<SlotRole | undefined>(["primitive id", "layer", "viewport"]);

const MAX_VERTICES = 6;

/** One side's stages, each fed by the one before it. The fragment lies on a vertex, so it gets that vertex's outputs. */
export class Chain {
  readonly last: Machine;
  private readonly earlier: Machine[];
  private readonly renamed = new Map<string, Space>();

  constructor(stages: Pair[], side: keyof Pair, instrument?: Instrument) {
    const machines = stages.map(
      (pair, i) =>
        new Machine(
          pair[side],
          commonDispatch([pair.before, pair.after]),
          i === stages.length - 1 ? instrument : undefined,
        ),
    );
    this.earlier = machines.slice(0, -1);
    this.last = machines[machines.length - 1];
  }

  get size(): number {
    return this.earlier.reduce((sum, { size }) => sum + size, this.last.size);
  }

  /** The last stage's execution, with what all the stages found and cost. */
  run(world: World, options: RunOptions): Execution {
    if (this.earlier.length === 0) return this.last.run(world, options);
    const executions: Execution[] = [];
    const outputsOf = (index: number, vertex: number): Contents | undefined => {
      const machine = this.earlier[index];
      const { stage } = machine.program;
      const relocate = (location: Location): Location => this.ownTo(stage, vertex, location);
      const execution = machine.run(world, { ...options, supply: supplyFrom(index - 1), relocate });
      executions.push(execution);
      const [lane] = execution.lanes;
      if (stage !== "geometry") return lane.own;
      const emitted = lane.emitted.filter(({ outputs, stream }) => outputs && stream === 0);
      if (emitted.length === 0) execution.findings.undefinedBehaviour = true;
      return emitted[world.choose("emitted vertex to shade", (random) => random.below(12)) % emitted.length]?.outputs;
    };
    const supplyFrom = (index: number): Supply | undefined => {
      if (index < 0) return undefined;
      const vertices = new Map([[0, outputsOf(index, 0)]]);
      return (location) => {
        if (location.space.family !== "inputs") return undefined;
        const vertex = Math.min(location.keys[0] ?? 0, MAX_VERTICES);
        if (!vertices.has(vertex)) vertices.set(vertex, outputsOf(index, vertex));
        return fed(vertices.get(vertex), location);
      };
    };

    const result = this.last.run(world, { ...options, supply: supplyFrom(this.earlier.length - 1) });
    for (const { finished, cost, findings } of executions) {
      result.finished &&= finished;
      result.cost += cost;
      result.findings.include(findings);
    }
    return result;
  }

  /** Each stage numbers its uniforms and textures from zero, and each vertex has attributes of its own. */
  private ownTo(stage: string, vertex: number, location: Location): Location {
    const { space } = location;
    if (space.kind !== "input") return location;
    const owner = space.perLane && vertex > 0 ? `vertex ${vertex}'s` : `${stage} shader's`;
    const id = { kind: "owned", owner, of: space.id } as const;
    const name = keyOfResource(id);
    const describe: Space["describe"] = (keys, address) => `${owner} ${space.describe(keys, address)}`;
    if (!this.renamed.has(name)) this.renamed.set(name, newSpace(id, { ...space, describe }));
    return { ...location, space: this.renamed.get(name)! };
  }
}

function fed(outputs: Contents | undefined, { space, address }: Location): Value | undefined {
  const { id } = space;
  if (id.kind === "slope") return { bits: 0, doubt: 0 };
  const source = id.kind === "slots" && keyOfResource({ ...id, direction: "output", isArrayed: false });
  const written = source ? outputs?.get(source)?.get(address) : undefined;
  if (written?.written) return written;
  return NOT_FROM_A_STAGE.has(slotOfSpace(space)?.role) ? undefined : { bits: 0x2badf00d, doubt: UNDEFINED };
}
