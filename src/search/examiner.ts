import type { Pair, Program } from "../core/program.js";
import type { Family } from "../core/resources.js";
import { forEachStmt } from "../core/statements.js";
import type { Suggestion, Value } from "../execute/lane.js";
import { commonDispatch } from "../execute/launch.js";
import type { Execution } from "../execute/machine.js";
import type { World } from "../execute/world.js";
import { isLinkable, type InterfaceChanges } from "../link/doubts.js";
import type { LearnedBinding } from "../link/learned.js";
import { withoutIdleLoops } from "../prove/idle-loops.js";
import { compareCalls } from "./calls.js";
import { Chain } from "./chain.js";
import { Comparison, type Difference, type Setting, type Sighting } from "./compare.js";
import { Conduct } from "./conduct.js";
import { Evidence } from "./evidence.js";
import { describeHang, diagnoseHang } from "./hang.js";

export interface Witness {
  world: World;
  difference: Difference;
  stages: Pair[];
  /** The tester that found it, which can try other worlds under the same rules. */
  tester: Examiner;
}

export interface Trial {
  world: World;
  /** Of before, and of after. */
  suggestions: Suggestion[][];
  /** Present if the run tested something: the two agreed, and need not have. */
  executions?: [before: Execution, after: Execution];
  /** In a run that was followed, the words in which they agreed. */
  observed?: Value[];
}

const LONGEST_LOOP = 5000;
const MAX_FUEL = 4_000_000;
/** A rewritten shader may take this many times the operations, as when an indirect index becomes a tree of ifs. */
const AFTER_FUEL_FACTOR = 30;
const FUEL_FACTOR_AFTER_HANG = 3;
/** The further operations that *after* gets before it is said to outlast the budget. */
const PATIENCE = 4_000_000;
/** So many more hangs are examined for one that is provably endless. */
const MAX_DIAGNOSES = 8;
/** A traced program has a probe for every instruction, even for those that lower to nothing. */
const PROBE_FUEL_FACTOR = 50;

/**
 * A pass may know an opaque result to be small, nonzero, aligned or a float from 0 to 1. A difference that shows when
 * all such results are the integer 1, and again when they are the float 1, rests on none of that.
 */
const OPAQUE_FILLS = [1, 0x3f800000];

function preservesSpecials({ body }: Program): boolean {
  let found = false;
  forEachStmt(
    body,
    (stmt) =>
      (found ||=
        stmt.kind === "alu" && (stmt.rules.preserveNan || stmt.rules.preserveInf || stmt.rules.preserveSignedZero)),
  );
  return found;
}

/** Runs a pair in one world at a time, and keeps the evidence. */
export class Examiner extends Evidence {
  /** Of the differences that stand whatever the interface did: one between two finished runs, and a hang. */
  finite?: Witness;
  hang?: Witness;
  /** A difference that a change of interface may explain. */
  doubtful?: Witness;
  machines: [Chain, Chain];

  protected cost = 0;
  /** For each side, whether its runs follow the changed yields. */
  protected follows = [false, false];
  private readonly everDefined = new Set<string>();
  private longestTried = 16;
  protected fuel: number;
  protected readonly setting: Setting;
  private readonly conduct: Conduct;
  private slowdown = AFTER_FUEL_FACTOR;
  private hurried?: Chain | false;
  private hangs = 0;
  private isRetry = false;
  private isTraced = false;

  constructor(
    /** The last is the one under test. Any before it feed it. */
    protected readonly stages: Pair[],
    protected readonly changes: InterfaceChanges,
    protected readonly learned?: LearnedBinding,
  ) {
    super();
    const { before, after } = stages[stages.length - 1];
    const dispatch = commonDispatch([before, after]);
    this.machines = [new Chain(stages, "before"), new Chain(stages, "after")];
    this.setting = {
      stage: before.stage,
      dispatch,
      isDropped: changes.isDropped,
      ignoring: changes.ignoring,
      unobserved: before.footprint.unobserved ?? after.footprint.unobserved,
      preservesSpecials: preservesSpecials(before),
    };
    this.conduct = new Conduct({ before, after });
    const lanes = Math.max(
      dispatch.cooperates ? dispatch.groupSize : 1,
      dispatch.crossLane === "subgroup" ? 64 : dispatch.cooperates ? 1 : 4,
    );
    this.fuel = Math.min(MAX_FUEL, lanes * (1000 + 12 * this.machines[0].size));
  }

  /** A wrong value says more than a hang. */
  get witness(): Witness | undefined {
    return this.finite ?? this.hang;
  }

  get agrees(): boolean {
    return !this.witness && !this.doubtful;
  }

  /** What one more world shows, whatever was found before. `traced` machines stand in for the tester's own. */
  retry(world: World, traced?: [Chain, Chain]): Pick<Examiner, "witness" | "doubtful"> & { cost: number } {
    const { finite, hang, doubtful, machines, fuel, cost } = this;
    this.finite = this.hang = this.doubtful = undefined;
    if (traced) [this.machines, this.fuel] = [traced, fuel * PROBE_FUEL_FACTOR];
    this.isTraced = traced !== undefined;
    this.isRetry = true;
    this.examine(world);
    const found = { witness: this.witness, doubtful: this.doubtful, cost: this.cost - cost };
    Object.assign(this, { finite, hang, doubtful, machines, fuel, isTraced: false, isRetry: false });
    return found;
  }

  /** Whether *after* is still running when it has had all the fuel that any run gets. */
  outlasts(world: World): boolean {
    const before = this.runBefore(world);
    return !this.runAfter(world, this.fuelAfter(before) + PATIENCE).finished;
  }

  private fuelAfter({ cost, lanes }: Execution): number {
    const usual = cost + this.machines[1].size * lanes.length;
    // Once the verdict cannot pass, many short runs find more than a few long ones.
    return this.hang ? FUEL_FACTOR_AFTER_HANG * usual : this.slowdown * usual + 20_000;
  }

  private runAfter(world: World, fuel: number, chain = this.machines[1]): Execution {
    const { needsJournal: keepsJournal } = this.conduct;
    const relocate = this.learned?.translator();
    return chain.run(world, { fuel, role: "after", keepsJournal, follows: this.follows[1], relocate });
  }

  /** One build may keep a loop that the other has found dead. If it provably ends, there is no need to wait for it. */
  private runHurried(world: World, before: Execution): Execution | undefined {
    if (this.hurried === undefined) {
      const last = this.stages[this.stages.length - 1];
      const after = withoutIdleLoops(last.after);
      this.hurried = after ? new Chain(this.stages.with(-1, { ...last, after }), "after") : false;
    }
    return this.hurried ? this.runAfter(world, this.fuelAfter(before), this.hurried) : undefined;
  }

  /** Notes a hang, or returns the run that finishes after all. */
  private waitFor(world: World, before: Execution, unfinished: Execution): Execution | undefined {
    if (before.findings.fragile || before.findings.racy) return undefined;
    const hurried = this.runHurried(world, before);
    if (hurried?.finished) return hurried;
    const known = this.hang ?? (this.doubtful?.difference.hang ? this.doubtful : undefined);
    if (known && (known.difference.hang === "endless" || ++this.hangs > MAX_DIAGNOSES)) return undefined;
    const { hang, cost } = diagnoseHang(this.machines[1].last, before, unfinished);
    if (this.isRetry) this.cost += cost;
    if (hang === "outlasting" && known) return undefined;
    if (hang === "outlasting" && !this.isRetry) {
      const after = this.runAfter(world, this.fuelAfter(before) + PATIENCE);
      if (after.finished) {
        this.cost += after.cost;
        this.slowdown *= 2;
        return after;
      }
    }
    const found = { world, difference: describeHang(hang), stages: this.stages, tester: this };
    if (this.readsInDoubt(world)) this.doubtful ??= found;
    else if (hang === "outlasting" || !this.noteUnusual(world, found.difference)) this.hang = found;
    return undefined;
  }

  private runBefore(world: World): Execution {
    const run = (fuel: number): Execution => {
      const execution = this.machines[0].run(world, {
        fuel,
        role: "before",
        keepsJournal: this.conduct.needsJournal,
        follows: this.follows[0],
        relocate: this.learned?.recorder(),
      });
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

  protected examine(world: World, isPlain = false): Trial {
    this.runs++;
    const before = this.runBefore(world);
    const trial = { world, suggestions: [before.findings.suggestions, before.findings.suggestions] };
    if (!before.finished) {
      // Its loops may simply be long. Inputs that make them long are no reason to wait, if others do not.
      if (++this.beforeUnfinished === this.runs && this.runs % 3 === 0) this.fuel = Math.min(MAX_FUEL, this.fuel * 8);
      return trial;
    }
    if (before.findings.undefinedBehaviour || (this.learned && before.findings.strayed)) return trial;

    const first = this.runAfter(world, this.fuelAfter(before));
    this.cost += first.cost;
    trial.suggestions[1] = first.findings.suggestions;
    const after = first.finished ? first : this.waitFor(world, before, first);
    if (!after) return trial;
    this.learned?.lookForOverlap();
    for (const hazard of before.findings.fragile ? [] : after.findings.hazards) {
      if (!before.findings.hazards.includes(hazard))
        this.hazard ??= `after ${hazard}, on an input on which before does not`;
    }

    const everDefined = this.follows.includes(true) ? this.everDefined : undefined;
    const comparison = new Comparison(this.setting, world, before, after, everDefined);
    const isOrderly = !before.findings.fragile && !before.findings.racy;
    const calls = compareCalls(before.journal, after.journal, comparison.differences.length > 0);
    if (isOrderly) this.unmodelled ??= calls.change;
    if (calls.mayExplainResults) return trial;
    if (isOrderly && !this.learned) this.hazard ??= this.conduct.hazardIn(before.journal, after.journal);
    this.dropped ??= comparison.dropped;
    this.hazard ??= comparison.weakened;
    if (comparison.differences.length) {
      const differences = before.findings.racy ? this.beyondRaces(world, before, after) : comparison.differences;
      if (differences.length === 0) this.racyDisagreements++;
      else this.noteDifferences(world, differences, calls.consulted, this.fuelAfter(before) + after.cost);
      return trial;
    }
    if (comparison.compared === 0 && comparison.skipped > 0) {
      after.reached.forEach((isReached, block) => isReached && this.enteredInVain.add(block));
      return trial;
    }
    this.informative++;
    if (!before.findings.racy) this.orderly++;
    if (!before.findings.strayed) this.inBounds++;
    if (isPlain) this.plain++;
    if (isPlain && comparison.excused === "gross") this.plainGross++;
    this.inexact ||= comparison.excused !== undefined || calls.isInexact;
    // Any difference would have been excused, so the blocks of this run have not been tested.
    if (before.findings.fragile && comparison.excused === "gross") return trial;
    return { ...trial, executions: [before, after], observed: comparison.observed };
  }

  /** The differences that remain when the cells that lanes race on are undefined. */
  private beyondRaces(world: World, { findings, cost }: Execution, after: Execution): Sighting[] {
    if (this.stages.length > 1) return [];
    const options = { fuel: cost, role: "before", contested: findings.races } as const;
    const before = this.machines[0].run(world, { ...options, relocate: this.learned?.recorder() });
    this.cost += before.cost;
    if (!before.finished || before.findings.undefinedBehaviour) return [];
    return new Comparison(this.setting, world, before, after).differences;
  }

  private readsInDoubt({ cells }: World): boolean {
    const isTouched = (family: Family): boolean => cells.some(({ space }) => space.family === family);
    return [...this.changes.doubts.keys()].some(
      (family) => family !== "outputs" && (isTouched(family) || family === "buffers" || family === "driver"),
    );
  }

  /** Says whether the difference is only a hazard, since it needs a size that few drivers allow. */
  private noteUnusual({ cells }: World, { observable }: Difference): boolean {
    const unusual = cells.find(({ space, address, bits }) => bits > (space.usualLimits?.[address >> 2] ?? Infinity));
    if (unusual)
      this.hazard ??= `${observable} differs when ${unusual.space.describe([], unusual.address)} is ${unusual.bits}, which most drivers rule out`;
    return unusual !== undefined;
  }

  private noteDifferences(world: World, differences: Sighting[], opaque: string | undefined, fuel: number): void {
    const { doubts } = this.changes;
    const firm = this.readsInDoubt(world)
      ? undefined
      : differences.find(
          ({ space }) =>
            !space ||
            !doubts.has(space.family) ||
            (space.family === "outputs" && this.changes.keepsFixedOutputs && !isLinkable(space)),
        );
    const found = { world, difference: (firm ?? differences[0]).describe(), stages: this.stages, tester: this };
    const { observable } = found.difference;
    if (opaque && !this.isTraced && !OPAQUE_FILLS.every((fill) => this.differsWith(fill, world, fuel)))
      this.unmodelled ??= `${opaque}, and ${observable} differs for some of its results`;
    else if (this.noteUnusual(world, found.difference)) return;
    else if (firm) this.finite ??= found;
    else this.doubtful ??= found;
  }

  private differsWith(opaqueFill: number, world: World, fuel: number): boolean {
    const { learned, machines } = this;
    const before = machines[0].run(world, { fuel, role: "before", opaqueFill, relocate: learned?.recorder() });
    const after = machines[1].run(world, { fuel, role: "after", opaqueFill, relocate: learned?.translator() });
    this.cost += before.cost + after.cost;
    const isDefined = before.finished && after.finished && !before.findings.undefinedBehaviour && !before.findings.racy;
    return isDefined && new Comparison(this.setting, world, before, after).differences.length > 0;
  }
}
