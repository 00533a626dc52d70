import type { Value } from "../../machine/execute/lane.js";
import { Machine, type Execution, type RunOptions } from "../../machine/execute/machine.js";
import type { Contents } from "../../machine/execute/memory.js";
import { commonDispatch } from "../../machine/launch.js";
import type { Pair } from "../../machine/lower/index.js";
import { UNDEFINED } from "../../machine/primitives/doubt.js";
import type { Space } from "../../machine/program.js";
import type { Location, World } from "../../machine/world.js";

/** Inputs that the rasteriser or the primitive supplies when no stage writes them. */
const NOT_FROM_A_STAGE = /PRIMITIVE_ID|LAYER|VIEWPORT/;

/**
 * One side's stages, each fed by the one before it. Every vertex of a primitive is the same vertex, which is a real
 * if degenerate draw, and makes interpolation give that vertex's outputs back.
 */
export class Chain {
  readonly last: Machine;
  private readonly earlier: Machine[];
  private readonly renamed = new Map<Space, Space>();

  constructor(stages: Pair[], side: keyof Pair) {
    const machines = stages.map((pair) => new Machine(pair[side], commonDispatch([pair.before, pair.after])));
    this.earlier = machines.slice(0, -1);
    this.last = machines[machines.length - 1];
  }

  get size(): number {
    return this.earlier.reduce((sum, { size }) => sum + size, this.last.size);
  }

  /** The last stage's execution, with what all the stages found and cost. */
  run(world: World, options: RunOptions): Execution {
    const executions: Execution[] = [];
    let supply: RunOptions["supply"];
    for (const machine of this.earlier) {
      const execution = machine.run(world, {
        ...options,
        supply,
        relocate: (location) => this.ownTo(machine.program.stage, location),
      });
      const [lane] = execution.lanes;
      const outputs =
        machine.program.stage === "geometry"
          ? lane.emitted.find((each) => each.outputs && each.stream === 0)?.outputs
          : lane.own;
      if (!outputs) execution.findings.undefinedBehaviour = true;
      supply = (location) => fed(outputs, location);
      executions.push(execution);
    }
    const result = this.last.run(world, { ...options, supply });
    for (const { finished, cost, findings } of executions) {
      result.finished &&= finished;
      result.cost += cost;
      result.findings.include(findings);
    }
    return result;
  }

  /** Each stage numbers its uniforms and textures from zero. */
  private ownTo(stage: string, location: Location): Location {
    const { space } = location;
    if (space.kind !== "input") return location;
    if (!this.renamed.has(space)) {
      this.renamed.set(space, {
        ...space,
        name: `${stage} ${space.name}`,
        describe: (keys, address) => `${stage} ${space.describe(keys, address)}`,
      });
    }
    return { ...location, space: this.renamed.get(space) ?? space };
  }
}

function fed(outputs: Contents | undefined, { space, address }: Location): Value | undefined {
  if (space.family !== "inputs") return undefined;
  const written = outputs?.get(space.name.replace("input", "output").replace("[]", ""))?.get(address);
  if (written?.written) return written;
  if (space.name.includes("slope")) return { bits: 0, doubt: 0 };
  return NOT_FROM_A_STAGE.test(space.name) ? undefined : { bits: 0x2badf00d, doubt: UNDEFINED };
}
