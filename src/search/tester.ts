import type { Pair, Program } from "../core/program.js";
import { mix, Random } from "../core/random.js";
import { forEachStmt } from "../core/statements.js";
import { Sites } from "../execute/sites.js";
import { poolOf, STYLES, type Pool } from "../execute/values.js";
import { World, type Pins } from "../execute/world.js";
import type { InterfaceChanges } from "../link/doubts.js";
import type { LearnedBinding } from "../link/learned.js";
import { Chain } from "./chain.js";
import type { NormalForms } from "./changed-yields.js";
import { Coverage, type Advice } from "./coverage.js";
import { Examiner, type Trial } from "./examiner.js";
import { withConditionsForced } from "./forcing.js";
import { fillWorkgroup, FULL_WORKGROUP_FUEL, WATCHED_WORKGROUP } from "./full-workgroup.js";
import { onScreen } from "./on-screen.js";
import { pursue } from "./pursuit.js";
import { atKeysRead, perturb, satisfy, staged, type Changes } from "./steer.js";
import { ValuePrints } from "./value-prints.js";

export type { Witness } from "./examiner.js";

const RUNS = 400;
/** While a changed block is still unreached, or nothing defined has been seen. */
const STUBBORN_RUNS = 1500;
/** Costs are counted in operations, never in time, so that verdicts do not depend on the machine. */
const COST = 120_000;
/** A scenario runs several lanes, whose decisions only few inputs change. Few packed words have all fields in range. */
const STAGED_COST = 600_000;
const BATCH_COST = 1_500_000;
const STUBBORN_COST = 1_000_000;
/** What is spent on reaching a block grows with the shader, up to `STUBBORN_COST`. */
const REACHING_COST = { least: 300_000, perStatement: 1000 };
/** While a pursuit advances at least once in so many runs, it may go on up to this cost. */
const SINCE_PROGRESS = 100;
const ADVANCING_COST = 8_000_000;
/** One world in so many ignores the shaders' scenarios. */
const UNSTAGED = 13;
/** Of a batch's fresh worlds, one in so many is steered, and each is followed by so many that are staged again. */
const STEERED_BATCH = 11;
const RESTAGED = 5;
const MIN_RUNS = 30;
const TINY_RUNS = 2;
const SAMPLES = 12;
/** After the first few, one run in so many follows the yields that are still hidden. */
const FOLLOWED = 3;

function readsFields({ body }: Program): boolean {
  let found = false;
  forEachStmt(body, (stmt) => (found ||= stmt.kind === "load" && stmt.hint === "fields"));
  return found;
}

/** Chooses the worlds in which a pair runs, and when it has run in enough. */
export class Tester extends Examiner {
  readonly coverage: Coverage;
  runsLargeWorkgroups = false;

  private readonly usualCost: number;
  /** What had been spent when the search last came closer to something unseen. */
  private lastProgress = { cost: 0, runs: 0 };
  /** Set once exploring is over, and each input is chosen for something unseen. */
  private isProposed = false;
  private readonly pool: Pool;
  private readonly random: Random;
  private readonly sites = new Sites();
  /** Some informative worlds that were not steered. */
  private readonly samples: World[] = [];
  private readonly promising: Trial[] = [];

  constructor(
    stages: Pair[],
    changes: InterfaceChanges,
    changed: [Set<number>, Set<number>],
    private readonly seed: number,
    learned?: LearnedBinding,
  ) {
    super(stages, changes, learned);
    const { before, after } = stages[stages.length - 1];
    this.pool = {
      ...poolOf(stages.flatMap((pair) => [pair.before, pair.after])),
      separatesPointers: learned !== undefined,
    };
    const isStaged = before.footprint.scenario || readsFields(before);
    this.usualCost = this.isCooperativeBatch ? BATCH_COST : isStaged ? STAGED_COST : COST;
    this.random = new Random(seed);
    this.coverage = new Coverage({ before, after }, changed);
  }

  get unreached(): [Set<number>, Set<number>] {
    return this.coverage.unreached;
  }

  /** Tries inputs until it finds a difference or has seen enough. */
  explore(advice?: Advice): this {
    const { coverage } = this;
    coverage.watch(
      this.machines.map(({ last }) => last),
      advice,
    );
    for (let index = 0; !this.isDone(); index++) {
      const hasStalled = this.runs >= 2 * MIN_RUNS && this.runs - this.lastProgress.runs >= MIN_RUNS;
      if (hasStalled && !coverage.hasExamined) this.dismissYields();
      const fresh = this.attempt(this.worldAt(index), STYLES[index % STYLES.length] !== "wild");
      if (fresh.executions && this.samples.length < SAMPLES) this.samples.push(fresh.world);
      if (fresh.world.cells.length === 0 && this.informative > 0 && index >= 8) break;
      if (this.isCooperativeBatch) this.restage(fresh.world);
      // Steering moves only one lane of a batch.
      if (this.isCooperativeBatch && index % STEERED_BATCH !== 0) continue;
      // Zeros and ones are the likeliest to keep every index in bounds at once.
      if (this.runs >= MIN_RUNS && this.inBounds < MIN_RUNS)
        for (let i = 0; i < TINY_RUNS && !this.isDone(); i++) this.attempt(this.tinyWorld(TINY_RUNS * index + i));
      // A second round mends the comparisons whose operands the first round moved.
      const side = (index >> 1) & 1;
      for (let round = 0, trial = fresh; round < 2 && !this.isDone(); round++) {
        const changes = satisfy(trial.suggestions[side], this.random);
        if (changes.length === 0) break;
        trial = this.vary(trial, changes);
      }
      const base = this.promising.length && !this.random.oneIn(3) ? this.random.pick(this.promising.slice(-6)) : fresh;
      for (let round = 0; round < 2 && !this.isDone(); round++) {
        this.vary(base, perturb(base.world, this.random.pick(base.suggestions), this.pool, this.random));
      }
      if (this.runs < 2 * MIN_RUNS) continue;
      const start = this.random.oneIn(4) ? fresh : (this.promising.at(-1) ?? fresh);
      this.pursueOne(index & 1, start.world, () => this.isDone());
    }
    if (this.setting.dispatch.cooperates) this.tryFullWorkgroup();
    if (this.mayPass) coverage.dismissBlocks(this.enteredInVain);
    this.dismissYields();
    return this;
  }

  /** The last resort for blocks that nothing has reached. Says whether it has settled them all. */
  tryForcing(): boolean {
    const { stages, coverage } = this;
    const { advice, unreached, hasUnreached } = coverage;
    const pair = hasUnreached && withConditionsForced(stages[stages.length - 1], unreached, advice?.normalForms);
    if (!pair) return false;
    const forced = new Tester(stages.with(-1, pair), this.changes, unreached, this.seed, this.learned).explore(advice);
    if (!forced.mayPass || forced.hazard) return false;
    coverage.include(forced.coverage);
    this.inexact ||= forced.inexact;
    return !coverage.hasUnreached;
  }

  dismissYields(): void {
    if (this.mayPass) this.coverage.dismissYields(() => this.formsByValue());
  }

  /** The promising worlds between them run every statement that any run has. */
  private formsByValue(): NormalForms {
    const { before, after } = this.stages[this.stages.length - 1];
    const prints = { before: new ValuePrints(before), after: new ValuePrints(after) };
    const chain = (side: keyof Pair): Chain => new Chain(this.stages, side, prints[side].instrument);
    const machines: [Chain, Chain] = [chain("before"), chain("after")];
    const { runs, informative, inBounds, cost } = this;
    for (const world of new Set([...this.samples, ...this.promising.map((trial) => trial.world)])) {
      prints.after.run = ++prints.before.run;
      this.retry(world, machines);
    }
    Object.assign(this, { runs, informative, inBounds, cost });
    return (side, reg) => prints[side].of(reg);
  }

  private get mayPass(): boolean {
    return this.agrees && !this.unmodelled && !this.dropped;
  }

  private pursueOne(side: number, start: World, isSpent: () => boolean): void {
    const aim = this.mayPass ? this.coverage.watches[side]?.nextAim(this.unreached[side]) : undefined;
    if (aim === undefined) return;
    pursue(this.coverage.watches[side], side, aim, start, {
      pool: this.pool,
      random: this.random,
      attempt: (world) => this.attempt(world),
      isDone: () => !this.agrees || isSpent(),
      onProgress: () => this.noteProgress(),
    });
  }

  private noteProgress(): void {
    this.lastProgress = { cost: this.cost, runs: this.runs };
  }

  private get isCooperativeBatch(): boolean {
    return this.setting.dispatch.isBatched === true && this.setting.dispatch.cooperates;
  }

  /** Each run shows more of the words that the next will read. */
  private restage({ seed, cells }: World): void {
    const known = new Set(cells);
    for (let round = 0; round < RESTAGED && !this.isDone(); round++) {
      const world = new World(seed, this.pool, new Map(onScreen([...known], this.random)), this.sites);
      const trial = this.attempt(staged(world, this.stages[this.stages.length - 1], this.random.word()));
      for (const cell of trial.world.cells) if (!world.pins.has(cell.site.id)) known.add(cell);
    }
  }

  private tryFullWorkgroup(): void {
    const isCovered = this.informative > 0 && !this.coverage.hasUnreached;
    const isLarge = this.setting.dispatch.groupSize > WATCHED_WORKGROUP;
    if (isCovered || !this.mayPass || (isLarge && !this.runsLargeWorkgroups)) return;
    const { world, suggestions } = this.attempt(this.worldAt(STYLES.indexOf("unit")));
    const changes = fillWorkgroup(world, suggestions[0], this.setting.dispatch.groupSize);
    if (changes.length === 0) return;
    const { fuel } = this;
    this.fuel = FULL_WORKGROUP_FUEL;
    this.isProposed = true;
    const full = world.with(changes);
    if (!isLarge || this.mayDiffer(full)) this.attempt(full);
    // A witness is run again as it is shrunk.
    if (this.agrees) this.fuel = fuel;
  }

  /** Tries an input that the solver proposes. What it leaves open is filled in several ways. */
  tryPins(pins: Pins): void {
    const { cost, beforeUnfinished } = this;
    this.isProposed = true;
    for (let index = 0; index < 6 && !this.finite; index++) {
      // A run that does not end burns all its fuel, and the next is likely to do the same.
      if (this.beforeUnfinished > beforeUnfinished && this.cost - cost >= STUBBORN_COST) return;
      const { world } = this.attempt(this.worldAt(index).with(pins));
      const moved = atKeysRead(world, pins);
      if (moved.length > 0 && !this.finite) this.attempt(world.with(moved));
    }
    // The solver may have removed one blocker and left another, such as a factor of zero.
    const { runs, cost: spent } = this;
    for (const side of [0, 1])
      this.pursueOne(
        side,
        this.worldAt(0).with(pins),
        () => this.runs - runs >= MIN_RUNS || this.cost - spent >= STAGED_COST,
      );
  }

  private tinyWorld(index: number): World {
    return this.worldAt(STYLES.length * index + STYLES.indexOf("tiny"));
  }

  private worldAt(index: number): World {
    // A world's style follows from its seed, so consecutive seeds go through them all.
    const start = this.seed === 0 ? 0 : (mix(this.seed, 0) % 100_000) * 3000 * STYLES.length;
    const world = new World(start + index, this.pool, undefined, this.sites);
    return index % UNSTAGED === UNSTAGED - 1 ? world : staged(world, this.stages[this.stages.length - 1]);
  }

  private isDone(): boolean {
    if (this.finite || ((this.doubtful || this.unmodelled) && this.runs >= MIN_RUNS)) return true;
    if (this.hang) return this.runs >= STUBBORN_RUNS || this.cost >= 2 * STUBBORN_COST;
    // With an output gone the verdict can be no better than unknown, and only a plain fault is still worth finding.
    if (this.dropped && (this.learned || this.informative >= 3 * MIN_RUNS)) return true;
    if (this.runs < MIN_RUNS && this.cost < 6 * STUBBORN_COST) return false;
    if (this.informative < MIN_RUNS) return this.runs >= STUBBORN_RUNS || this.cost >= STUBBORN_COST;
    const [runs, cost] =
      this.inBounds < MIN_RUNS ? [STUBBORN_RUNS, Math.max(STAGED_COST, this.usualCost)] : [RUNS, this.usualCost];
    if (this.runs < runs && this.cost < cost) return false;
    const { coverage } = this;
    if (!this.mayPass || (this.isAdvancing && coverage.isExhaustive)) return true;
    if (this.isAdvancing) return false;
    if (this.isCooperativeBatch)
      return coverage.isComplete || this.runs >= STUBBORN_RUNS || this.cost >= 2 * BATCH_COST;
    const reaching = Math.max(REACHING_COST.least, REACHING_COST.perStatement * this.machines[0].size);
    return coverage.isComplete || this.runs >= STUBBORN_RUNS || this.cost >= Math.min(reaching, STUBBORN_COST);
  }

  private get isAdvancing(): boolean {
    const { cost, runs } = this.lastProgress;
    const isRecent = runs > 0 && this.runs - runs < SINCE_PROGRESS && this.cost - cost < STUBBORN_COST;
    return isRecent && this.cost < ADVANCING_COST;
  }

  /** For each side, whether the next run follows the changed yields. */
  private get dueToFollow(): boolean[] {
    // Following costs about as much as running.
    const isDue = this.runs < MIN_RUNS || this.runs % FOLLOWED === 0;
    // The first run, and one that is proposed, are likely to enter new blocks, and would then have to be repeated.
    const meetsNew = this.runs === 0 || this.isProposed;
    return this.coverage.watches.map(
      (watch) =>
        watch.flow.aim !== undefined || (isDue && !watch.isSatisfied) || (meetsNew && watch.hasPendingIn(() => true)),
    );
  }

  /** Tries a world with some inputs changed. Often they have those values already. */
  private vary(base: Trial, changes: Changes): Trial {
    const { world, worth } = base;
    const isKnown =
      worth && world.isKeptBy(changes) && this.dueToFollow.every((is, side) => !is || worth.followed[side]);
    if (!isKnown) return this.attempt(world.with(changes));
    this.repeat(worth);
    return base;
  }

  private attempt(world: World, isPlain = false): Trial {
    const { coverage } = this;
    this.follows = this.dueToFollow;
    let trial = this.examine(world, isPlain);
    if (trial.executions?.some((execution, side) => !this.follows[side] && coverage.meetsChanges(execution, side))) {
      this.follows = coverage.watches.map((watch) => watch.hasPendingIn(() => true));
      this.informative--;
      trial = this.examine(world);
    }
    const { showsMore, isNovel } = coverage.credit(trial, this.follows);
    this.follows = [false, false];
    if (showsMore || isNovel) this.promising.push({ ...trial, executions: undefined, observed: undefined });
    if (showsMore && this.runs > MIN_RUNS) this.noteProgress();
    return trial;
  }
}
