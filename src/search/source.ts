import type { Pair, Program } from "../core/program.js";
import { cellId, type Location, type Relocate } from "../core/resources.js";
import { commonDispatch } from "../execute/launch.js";
import { Machine, type Execution } from "../execute/machine.js";
import type { World } from "../execute/world.js";
import { Comparison, type Difference, type Setting, type Sighting } from "./compare.js";

/** The dump that both shaders of a pair were compiled from. */
export interface Source {
  program: Program;
  /** Gives each of its words the place that it has in the pair. */
  relocate?: Relocate;
  /** Whether a word of the pair is known to be one of the source's. */
  has(location: Location): boolean;
}

/** The source may take so many times the operations of what it was compiled to. */
const FUEL_FACTOR = 100;

const keyOf = ({ word, lanes }: Difference): string => {
  const place = word && cellId(word.location.space.name, word.location.keys, word.location.address);
  return `${place} of ${lanes?.[1].element}`;
};

/** Tells the differences that a source leaves each build free to have from those that one of them is to blame for. */
export class Freedom {
  private readonly machine: Machine;

  private constructor(
    private readonly source: Source,
    private readonly setting: Setting,
  ) {
    this.machine = new Machine(source.program, setting.dispatch);
  }

  /** Undefined if the source needs lanes that the pair is not launched with. */
  static of(source: Source, { before, after }: Pair, setting: Setting): Freedom | undefined {
    const { crossLane, cooperates } = commonDispatch([before, after, source.program]);
    const isLaunched = crossLane === setting.dispatch.crossLane && cooperates === setting.dispatch.cooperates;
    return isLaunched ? new Freedom(source, { ...setting, isDropped: () => false }) : undefined;
  }

  /** Undefined if it does not finish. `older` is the run of the pair's *before*. */
  run(world: World, older: Execution): Execution | undefined {
    const fuel = FUEL_FACTOR * (older.cost + this.machine.size * older.lanes.length);
    const execution = this.machine.run(world, { fuel, role: "before", relocate: this.source.relocate });
    return execution.finished ? execution : undefined;
  }

  /** The differences in which some side does what the source's run does not allow. */
  binding(world: World, source: Execution, sides: Execution[], differences: Sighting[]): Sighting[] {
    if (source.findings.undefinedBehaviour) return [];
    const faults = sides
      .flatMap((side) => new Comparison(this.setting, world, source, side).differences)
      .map((fault) => fault.describe());
    // A lane that differs in its coverage or in what it emits has not had its words compared.
    if (faults.some(({ word }) => !word)) return differences;
    const keys = new Set(faults.map(keyOf));
    return differences.filter((sighting) => {
      const difference = sighting.describe();
      return (
        difference.word !== undefined && (keys.has(keyOf(difference)) || !this.source.has(difference.word.location))
      );
    });
  }
}
