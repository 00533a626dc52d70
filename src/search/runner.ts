import type { Pair } from "../core/program.js";
import { commonDispatch } from "../execute/launch.js";
import type { Execution, RunOptions } from "../execute/machine.js";
import type { World } from "../execute/world.js";
import type { LearnedBinding } from "../link/learned.js";
import { withoutIdleLoops } from "../prove/idle-loops.js";
import { Chain } from "./chain.js";
import { Conduct } from "./conduct.js";
import { Evidence } from "./evidence.js";

const LONGEST_LOOP = 5000;
const MAX_FUEL = 4_000_000;
/** A rewritten shader may take this many times the operations, as when an indirect index becomes a tree of ifs. */
const AFTER_FUEL_FACTOR = 30;
const FUEL_FACTOR_AFTER_HANG = 3;
/** The further operations that *after* gets before it is said to outlast the budget. */
export const PATIENCE = 4_000_000;

/** Runs either side of a pair, with as much fuel as the runs so far call for. */
export abstract class Runner extends Evidence {
  machines: [Chain, Chain];
  protected cost = 0;
  /** For each side, whether its runs follow the changed yields. */
  protected follows = [false, false];
  /** Most shaders rely on no float guarantee, so none can be lost and no event is ever read. */
  private logsFloats = false;
  private longestTried = 16;
  protected fuel: number;
  protected readonly conduct: Conduct;
  protected slowdown = AFTER_FUEL_FACTOR;
  private hurried: Chain | false | undefined = undefined;

  constructor(
    /** The last is the one under test. Any before it feed it. */
    protected readonly stages: Pair[],
    protected readonly learned?: LearnedBinding,
  ) {
    super();
    const { before, after } = stages[stages.length - 1];
    const dispatch = commonDispatch([before, after]);
    this.machines = [new Chain(stages, "before"), new Chain(stages, "after")];
    this.conduct = new Conduct({ before, after });
    const lanes = Math.max(
      dispatch.cooperates ? dispatch.groupSize : 1,
      dispatch.crossLane === "subgroup" ? 64 : dispatch.cooperates ? 1 : 4,
    );
    this.fuel = Math.min(MAX_FUEL, lanes * (1000 + 12 * this.machines[0].size));
  }

  /** Whether a hang has been found already. */
  protected abstract get isHurrying(): boolean;

  /** Whether *after* is still running when it has had all the fuel that any run gets. */
  outlasts(world: World): boolean {
    const before = this.runBefore(world);
    return !this.runAfter(world, this.fuelAfter(before) + PATIENCE).finished;
  }

  protected fuelAfter({ cost, lanes }: Execution): number {
    const usual = cost + this.machines[1].size * lanes.length;
    // Once the verdict cannot pass, many short runs find more than a few long ones.
    return this.isHurrying ? FUEL_FACTOR_AFTER_HANG * usual : this.slowdown * usual + 20_000;
  }

  protected runAfter(world: World, fuel: number, chain = this.machines[1]): Execution {
    return chain.run(world, this.optionsFor("after", fuel));
  }

  private optionsFor(role: RunOptions["role"], fuel: number): RunOptions {
    const { learned, logsFloats, follows } = this;
    const [relocate, isFollowed] =
      role === "before" ? [learned?.recorder(), follows[0]] : [learned?.translator(), follows[1]];
    return {
      fuel,
      role,
      relocate,
      supply: undefined,
      keepsJournal: this.conduct.needsJournal,
      logsFloats,
      follows: isFollowed,
    };
  }

  /** One build may keep a loop that the other has found dead. If it provably ends, there is no need to wait for it. */
  protected runHurried(world: World, before: Execution): Execution | undefined {
    if (this.hurried === undefined) {
      const last = this.stages[this.stages.length - 1];
      const after = withoutIdleLoops(last.after);
      this.hurried = after ? new Chain(this.stages.with(-1, { ...last, after }), "after") : false;
    }
    return this.hurried ? this.runAfter(world, this.fuelAfter(before), this.hurried) : undefined;
  }

  protected runBefore(world: World): Execution {
    const run = (fuel: number): Execution => {
      const execution = this.machines[0].run(world, this.optionsFor("before", fuel));
      if (!this.logsFloats && execution.findings.precision.relied) {
        this.logsFloats = true;
        return run(fuel);
      }
      this.cost += execution.cost;
      return execution;
    };
    const first = run(this.fuel);
    if (first.finished) return first;
    // An input near one of the shader's large constants may be a loop's limit, and each new record gets a long run.
    const largest = world.cells.reduce(
      (most, { hint, bits }) => (hint === "int" && bits < LONGEST_LOOP ? Math.max(most, bits) : most),
      0,
    );
    if (largest <= this.longestTried) return first;
    this.longestTried = largest;
    return run(Math.min(MAX_FUEL, this.machines[0].size * (largest + 1) * first.lanes.length));
  }

  /** Its loops may simply be long. Inputs that make them long are no reason to wait, if others do not. */
  protected noteBeforeUnfinished(): void {
    if (++this.beforeUnfinished === this.runs && this.runs % 3 === 0) this.fuel = Math.min(MAX_FUEL, this.fuel * 8);
  }
}
