import type { Pair, Program } from "../core/program.js";
import type { Family } from "../core/resources.js";
import { forEachStmt } from "../core/statements.js";
import type { Suggestion, Value } from "../execute/lane.js";
import { commonDispatch } from "../execute/launch.js";
import type { Execution } from "../execute/machine.js";
import type { Cell } from "../execute/sites.js";
import type { World } from "../execute/world.js";
import { isLinkable, type InterfaceChanges } from "../link/doubts.js";
import type { LearnedBinding } from "../link/learned.js";
import { compareCalls } from "./calls.js";
import type { Chain } from "./chain.js";
import { Comparison, type Difference, type Setting, type Sighting } from "./compare.js";
import { describeHang, diagnoseHang } from "./hang.js";
import { PATIENCE, Runner } from "./runner.js";
import { Freedom, type Source } from "./source.js";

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
  /** Present with `executions`. */
  worth?: Worth;
}

/** What a run that tested something adds to the evidence. */
export interface Worth {
  cost: number;
  isOrderly: boolean;
  isInBounds: boolean;
  /** For each side, whether the changed yields were followed. */
  followed: boolean[];
}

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

const unusualCell = ({ cells }: World): Cell | undefined =>
  cells.find(({ space, address, bits }) => bits > (space.usualLimits?.[address >> 2] ?? Infinity));

/** Runs a pair in one world at a time, and keeps the evidence. */
export class Examiner extends Runner {
  /** Of the differences that stand whatever the interface did: one between two finished runs, and a hang. */
  finite: Witness | undefined = undefined;
  hang: Witness | undefined = undefined;
  /** A difference that a change of interface may explain. */
  doubtful: Witness | undefined = undefined;

  /** Called at the first difference. */
  findSource: (() => Source | undefined) | undefined = undefined;

  private readonly everDefined = new Set<string>();
  protected readonly setting: Setting;
  private freedom: Freedom | undefined = undefined;
  private hangs = 0;
  private isRetry = false;
  private isTraced = false;

  constructor(
    stages: Pair[],
    protected readonly changes: InterfaceChanges,
    learned?: LearnedBinding,
  ) {
    super(stages, learned);
    const { before, after } = stages[stages.length - 1];
    const dispatch = commonDispatch([before, after]);
    this.setting = {
      stage: before.stage,
      dispatch,
      isDropped: changes.isDropped,
      ignoring: changes.ignoring,
      unobserved: before.footprint.unobserved ?? after.footprint.unobserved,
      preservesSpecials: preservesSpecials(before),
    };
  }

  /** A wrong value says more than a hang. */
  get witness(): Witness | undefined {
    return this.finite ?? this.hang;
  }

  get agrees(): boolean {
    return !this.witness && !this.doubtful;
  }

  protected override get isHurrying(): boolean {
    return this.hang !== undefined;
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

  /** Notes a hang, or returns the run that finishes after all. */
  private waitFor(world: World, before: Execution, unfinished: Execution): Execution | undefined {
    if (before.findings.fragile || before.findings.racy) return undefined;
    if (this.runSource(world, before)?.findings.undefinedBehaviour) {
      this.leftFree ??= "whether the run ends";
      return undefined;
    }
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

  protected examine(world: World, isPlain = false): Trial {
    this.runs++;
    const spent = this.cost;
    const before = this.runBefore(world);
    const suggestions = [before.findings.suggestions, before.findings.suggestions];
    const trial: Trial = { world, suggestions, executions: undefined, observed: undefined, worth: undefined };
    if (!before.finished) {
      this.noteBeforeUnfinished();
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
    const binding = this.beyondSource(world, [before, after], comparison);
    if (binding.length) {
      const differences = before.findings.racy ? this.beyondRaces(world, before, after) : binding;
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
    const { racy, strayed } = before.findings;
    trial.executions = [before, after];
    trial.observed = comparison.observed;
    trial.worth = { cost: this.cost - spent, isOrderly: !racy, isInBounds: !strayed, followed: this.follows };
    return trial;
  }

  /** Counts a run that is known to go just as an earlier one did, without making it. */
  protected repeat({ cost, isOrderly, isInBounds }: Worth): void {
    this.runs++;
    this.cost += cost;
    this.informative++;
    if (isOrderly) this.orderly++;
    if (isInBounds) this.inBounds++;
  }

  /** A run that is not watched, and so is evidence of nothing. */
  protected mayDiffer(world: World): boolean {
    const { machines, learned, fuel } = this;
    const before = machines[0].run(world, { fuel, role: "before", relocate: learned?.recorder() });
    if (!before.finished || before.findings.undefinedBehaviour) return false;
    const after = machines[1].run(world, {
      fuel: this.fuelAfter(before),
      role: "after",
      relocate: learned?.translator(),
    });
    return !after.finished || new Comparison(this.setting, world, before, after).differences.length > 0;
  }

  /** Undefined if there is no source, or it does not finish. */
  private runSource(world: World, before: Execution): Execution | undefined {
    const source = this.findSource?.();
    this.findSource = undefined;
    if (source) this.freedom = Freedom.of(source, this.stages[this.stages.length - 1], this.setting);
    return this.freedom?.run(world, before);
  }

  /** The differences that the source does not allow. The comparison then counts the others as undefined. */
  private beyondSource(world: World, sides: Execution[], comparison: Comparison): Sighting[] {
    const { differences } = comparison;
    const source = differences.length > 0 && this.runSource(world, sides[0]);
    const binding = source ? this.freedom!.binding(world, source, sides, differences) : differences;
    if (!source || binding.length > 0) return binding;
    this.leftFree ??= differences[0].describe().observable;
    comparison.waiveDifferences();
    return [];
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
  private noteUnusual(world: World, { observable }: Difference): boolean {
    const unusual = unusualCell(world);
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
    // Another of a kind that is known changes nothing.
    if (!opaque && (firm ? this.finite : this.doubtful) && !unusualCell(world)) return;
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
