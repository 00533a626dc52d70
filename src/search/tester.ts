import type { Pair, Program } from "../core/program.js";
import { mix, Random } from "../core/random.js";
import type { Family } from "../core/resources.js";
import { forEachStmt } from "../core/statements.js";
import type { Suggestion } from "../execute/lane.js";
import { commonDispatch } from "../execute/launch.js";
import type { Execution } from "../execute/machine.js";
import { Sites } from "../execute/sites.js";
import { poolOf, STYLES, type Pool } from "../execute/values.js";
import { World, type Pins } from "../execute/world.js";
import { isLinkable, type InterfaceChanges } from "../link/doubts.js";
import type { LearnedBinding } from "../link/learned.js";
import { compareCalls } from "./calls.js";
import { Chain } from "./chain.js";
import { Comparison, type Difference, type Setting, type Sighting } from "./compare.js";
import { Conduct } from "./conduct.js";
import { atKeysRead, perturb, satisfy, staged } from "./steer.js";

export interface Witness {
  world: World;
  difference: Difference;
  stages: Pair[];
  /** The tester that found it, which can try other worlds under the same rules. */
  tester: Tester;
}

interface Trial {
  world: World;
  /** Of before, and of after. */
  suggestions: Suggestion[][];
}

const RUNS = 400;
/** While a changed block is still unreached, or nothing defined has been seen. */
const STUBBORN_RUNS = 1500;
/** Costs are counted in operations, never in time, so that verdicts do not depend on the machine. */
const COST = 120_000;
/** A scenario runs several lanes, whose decisions only few inputs change. Few packed words have all fields in range. */
const STAGED_COST = 600_000;
const STUBBORN_COST = 1_000_000;
/** What is spent on reaching a block grows with the shader, up to `STUBBORN_COST`. */
const REACHING_COST = { least: 300_000, perStatement: 1000 };
/** One world in so many ignores the shaders' scenarios. */
const UNSTAGED = 13;
const MIN_RUNS = 30;
const LONGEST_LOOP = 5000;
const MAX_FUEL = 4_000_000;
/** A rewritten shader may take this many times the operations, as when an indirect index becomes a tree of ifs. */
const AFTER_FUEL_FACTOR = 30;
/** A traced program has a probe for every instruction, even for those that lower to nothing. */
const PROBE_FUEL_FACTOR = 50;

/**
 * A pass may know an opaque result to be small, nonzero, aligned or a float from 0 to 1. A difference that shows when
 * all such results are the integer 1, and again when they are the float 1, rests on none of that.
 */
const OPAQUE_FILLS = [1, 0x3f800000];

function readsFields({ body }: Program): boolean {
  let found = false;
  forEachStmt(body, (stmt) => (found ||= stmt.kind === "load" && stmt.hint === "fields"));
  return found;
}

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

/** Runs a pair in many worlds and keeps the evidence. */
export class Tester {
  runs = 0;
  /** The runs in which something defined was compared. */
  informative = 0;
  /** Of the runs on unsteered, finite inputs: how many were informative, and how many had a gross gap excused. */
  plain = 0;
  plainGross = 0;
  inexact = false;
  beforeUnfinished = 0;
  afterUnfinished = 0;
  /** Runs that disagreed while lanes raced, and informative runs without a race. */
  racyDisagreements = 0;
  orderly = 0;
  dropped?: string;
  /** Something that only *after* does, which makes its behaviour undefined without any value being seen to differ. */
  hazard?: string;
  /** A change to operations without a model, or a difference that depends on what they give. */
  unmodelled?: string;
  /** A difference that stands whatever the interface did. */
  witness?: Witness;
  /** A difference that a change of interface may explain. */
  doubtful?: Witness;
  /** For each side, the changed blocks that no informative run has entered yet. */
  readonly unreached: [Set<number>, Set<number>];

  private readonly usualCost: number;
  private cost = 0;
  private longestTried = 16;
  private fuel: number;
  private machines: [Chain, Chain];
  private readonly setting: Setting;
  private readonly conduct: Conduct;
  private isTraced = false;
  private readonly pool: Pool;
  private readonly random: Random;
  private readonly seen: Uint8Array[];
  private readonly sites = new Sites();
  private readonly scores = new Set<number>();
  private readonly promising: Trial[] = [];

  constructor(
    /** The last is the one under test. Any before it feed it. */
    private readonly stages: Pair[],
    private readonly changes: InterfaceChanges,
    changed: [Set<number>, Set<number>],
    private readonly seed: number,
    private readonly learned?: LearnedBinding,
  ) {
    const { before, after } = stages[stages.length - 1];
    const dispatch = commonDispatch([before, after]);
    this.machines = [new Chain(stages, "before"), new Chain(stages, "after")];
    this.setting = {
      stage: before.stage,
      dispatch,
      isDropped: changes.isDropped,
      unobserved: before.footprint.unobserved ?? after.footprint.unobserved,
      preservesSpecials: preservesSpecials(before),
    };
    this.conduct = new Conduct({ before, after });
    this.pool = poolOf(stages.flatMap((pair) => [pair.before, pair.after]));
    this.usualCost = before.footprint.scenario || readsFields(before) ? STAGED_COST : COST;
    this.random = new Random(seed);
    this.unreached = [new Set(changed[0]), new Set(changed[1])];
    this.seen = [before, after].map(({ blocks }) => new Uint8Array(blocks.length));
    const lanes = Math.max(
      dispatch.cooperates ? dispatch.groupSize : 1,
      dispatch.crossLane === "subgroup" ? 64 : dispatch.cooperates ? 1 : 4,
    );
    this.fuel = Math.min(MAX_FUEL, lanes * (1000 + 12 * this.machines[0].size));
  }

  get agrees(): boolean {
    return !this.witness && !this.doubtful;
  }

  /** Tries inputs until it finds a difference or has seen enough. */
  explore(): this {
    for (let index = 0; !this.isDone(); index++) {
      const fresh = this.attempt(this.worldAt(index), STYLES[index % STYLES.length] !== "wild");
      if (fresh.world.cells.length === 0 && this.informative > 0 && index >= 8) break;
      // A second round mends the comparisons whose operands the first round moved.
      const side = (index >> 1) & 1;
      for (let round = 0, trial = fresh; round < 2 && !this.isDone(); round++) {
        const changes = satisfy(trial.suggestions[side], this.random);
        if (changes.length === 0) break;
        trial = this.attempt(trial.world.with(changes));
      }
      const { world, suggestions } =
        this.promising.length && !this.random.oneIn(3) ? this.random.pick(this.promising.slice(-6)) : fresh;
      for (let round = 0; round < 2 && !this.isDone(); round++) {
        this.attempt(world.with(perturb(world, this.random.pick(suggestions), this.pool, this.random)));
      }
    }
    return this;
  }

  /** Tries an input that the solver proposes. What it leaves open is filled in several ways. */
  tryPins(pins: Pins): void {
    const { cost, beforeUnfinished } = this;
    for (let index = 0; index < 6 && !this.witness; index++) {
      // A run that does not end burns all its fuel, and the next is likely to do the same.
      if (this.beforeUnfinished > beforeUnfinished && this.cost - cost >= STUBBORN_COST) return;
      const { world } = this.attempt(this.worldAt(index).with(pins));
      const moved = atKeysRead(world, pins);
      if (moved.length > 0 && !this.witness) this.attempt(world.with(moved));
    }
  }

  /** What one more world shows, whatever was found before. `traced` machines stand in for the tester's own. */
  retry(world: World, traced?: [Chain, Chain]): Pick<Tester, "witness" | "doubtful"> & { cost: number } {
    const { witness, doubtful, machines, fuel, cost } = this;
    this.witness = this.doubtful = undefined;
    if (traced) [this.machines, this.fuel] = [traced, fuel * PROBE_FUEL_FACTOR];
    this.isTraced = traced !== undefined;
    this.attempt(world);
    const found = { witness: this.witness, doubtful: this.doubtful, cost: this.cost - cost };
    Object.assign(this, { witness, doubtful, machines, fuel, isTraced: false });
    return found;
  }

  private worldAt(index: number): World {
    // A world's style follows from its seed, so consecutive seeds go through them all.
    const start = this.seed === 0 ? 0 : (mix(this.seed, 0) % 100_000) * 3000 * STYLES.length;
    const world = new World(start + index, this.pool, undefined, this.sites);
    return index % UNSTAGED === UNSTAGED - 1 ? world : staged(world, this.stages[this.stages.length - 1]);
  }

  private isDone(): boolean {
    if (this.witness || ((this.doubtful || this.unmodelled) && this.runs >= MIN_RUNS)) return true;
    // With an output gone the verdict can be no better than unknown, and only a plain fault is still worth finding.
    if (this.dropped && (this.learned || this.informative >= 3 * MIN_RUNS)) return true;
    if (this.runs < MIN_RUNS && this.cost < 6 * STUBBORN_COST) return false;
    if (this.informative < MIN_RUNS) return this.runs >= STUBBORN_RUNS || this.cost >= STUBBORN_COST;
    if (this.unreached[0].size + this.unreached[1].size === 0) return this.runs >= RUNS || this.cost >= this.usualCost;
    const reaching = Math.max(REACHING_COST.least, REACHING_COST.perStatement * this.machines[0].size);
    return this.runs >= STUBBORN_RUNS || this.cost >= Math.min(reaching, STUBBORN_COST);
  }

  private runBefore(world: World): Execution {
    const run = (fuel: number): Execution => {
      const execution = this.machines[0].run(world, {
        fuel,
        role: "before",
        keepsJournal: this.conduct.needsJournal,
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

  private attempt(world: World, isPlain = false): Trial {
    this.runs++;
    const before = this.runBefore(world);
    const trial = { world, suggestions: [before.findings.suggestions, before.findings.suggestions] };
    if (!before.finished) {
      // Its loops may simply be long. Inputs that make them long are no reason to wait, if others do not.
      if (++this.beforeUnfinished === this.runs && this.runs % 3 === 0) this.fuel = Math.min(MAX_FUEL, this.fuel * 8);
      return trial;
    }
    if (before.findings.undefinedBehaviour || (this.learned && before.findings.strayed)) return trial;

    const fuel = AFTER_FUEL_FACTOR * (before.cost + this.machines[1].size * before.lanes.length) + 20_000;
    const { needsJournal: keepsJournal } = this.conduct;
    const after = this.machines[1].run(world, {
      fuel,
      role: "after",
      keepsJournal,
      relocate: this.learned?.translator(),
    });
    this.cost += after.cost;
    trial.suggestions[1] = after.findings.suggestions;
    if (!after.finished) {
      if (!before.findings.fragile && !before.findings.racy) this.afterUnfinished++;
      return trial;
    }
    this.learned?.lookForOverlap();
    for (const hazard of before.findings.fragile ? [] : after.findings.hazards) {
      if (!before.findings.hazards.includes(hazard))
        this.hazard ??= `after ${hazard}, on an input on which before does not`;
    }

    const comparison = new Comparison(this.setting, world, before, after);
    const isOrderly = !before.findings.fragile && !before.findings.racy;
    const calls = compareCalls(before.journal, after.journal, comparison.differences.length > 0);
    if (isOrderly) this.unmodelled ??= calls.change;
    if (calls.mayExplainResults) return trial;
    if (isOrderly && !this.learned) this.hazard ??= this.conduct.hazardIn(before.journal, after.journal);
    this.dropped ??= comparison.dropped;
    this.hazard ??= comparison.weakened;
    if (comparison.differences.length) {
      if (before.findings.racy) this.racyDisagreements++;
      else this.noteDifferences(world, comparison.differences, calls.consulted, fuel);
      return trial;
    }
    if (comparison.compared === 0 && comparison.skipped > 0) return trial;
    this.informative++;
    if (!before.findings.racy) this.orderly++;
    if (isPlain) this.plain++;
    if (isPlain && comparison.excused === "gross") this.plainGross++;
    this.inexact ||= comparison.excused !== undefined || calls.isInexact;
    // Any difference would have been excused, so the blocks of this run have not been tested.
    if (before.findings.fragile && comparison.excused === "gross") return trial;
    const isNovel = this.isNovel(before, 0);
    if (this.isNovel(after, 1) || isNovel) this.promising.push(trial);
    return trial;
  }

  private noteDifferences(world: World, differences: Sighting[], opaque: string | undefined, fuel: number): void {
    const { doubts } = this.changes;
    const isTouched = (family: Family): boolean => world.cells.some(({ space }) => space.family === family);
    const readsInDoubt = [...doubts.keys()].some(
      (family) => family !== "outputs" && (isTouched(family) || family === "buffers" || family === "driver"),
    );
    const firm = readsInDoubt
      ? undefined
      : differences.find(
          ({ space }) =>
            !space ||
            !doubts.has(space.family) ||
            (space.family === "outputs" && this.changes.keepsFixedOutputs && !isLinkable(space)),
        );
    const found = { world, difference: (firm ?? differences[0]).describe(), stages: this.stages, tester: this };
    const { observable } = found.difference;
    const unusual = world.cells.find(
      ({ space, address, bits }) => bits > (space.usualLimits?.[address >> 2] ?? Infinity),
    );
    if (opaque && !this.isTraced && !OPAQUE_FILLS.every((fill) => this.differsWith(fill, world, fuel)))
      this.unmodelled ??= `${opaque}, and ${observable} differs for some of its results`;
    else if (unusual)
      this.hazard ??= `${observable} differs when ${unusual.space.describe([], unusual.address)} is ${unusual.bits}, which most drivers rule out`;
    else if (firm) this.witness ??= found;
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

  /** Whether a run entered a new block, or satisfied a number of equalities that none had before. */
  private isNovel({ reached, findings }: Execution, side: number): boolean {
    const score = Math.min(findings.equalities, 64) * 2 + side;
    let isNew = !this.scores.has(score);
    this.scores.add(score);
    for (let block = 0; block < reached.length; block++) {
      if (!reached[block] || this.seen[side][block]) continue;
      this.seen[side][block] = 1;
      this.unreached[side].delete(block);
      isNew = true;
    }
    return isNew;
  }
}
