import type { Pair, Program } from "../core/program.js";
import { mix, Random } from "../core/random.js";
import { forEachStmt } from "../core/statements.js";
import type { Execution } from "../execute/machine.js";
import { Sites } from "../execute/sites.js";
import { poolOf, STYLES, type Pool } from "../execute/values.js";
import { World, type Pins } from "../execute/world.js";
import type { InterfaceChanges } from "../link/doubts.js";
import type { LearnedBinding } from "../link/learned.js";
import { Examiner, type Trial } from "./examiner.js";
import { fillWorkgroup, FULL_WORKGROUP_FUEL } from "./full-workgroup.js";
import { atKeysRead, perturb, satisfy, staged } from "./steer.js";

export type { Witness } from "./examiner.js";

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

function readsFields({ body }: Program): boolean {
  let found = false;
  forEachStmt(body, (stmt) => (found ||= stmt.kind === "load" && stmt.hint === "fields"));
  return found;
}

/** Chooses the worlds in which a pair runs, and when it has run in enough. */
export class Tester extends Examiner {
  /** For each side, the changed blocks that no informative run has entered yet. */
  readonly unreached: [Set<number>, Set<number>];

  private readonly usualCost: number;
  private readonly pool: Pool;
  private readonly random: Random;
  private readonly seen: Uint8Array[];
  private readonly sites = new Sites();
  private readonly scores = new Set<number>();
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
    this.pool = poolOf(stages.flatMap((pair) => [pair.before, pair.after]));
    this.usualCost = before.footprint.scenario || readsFields(before) ? STAGED_COST : COST;
    this.random = new Random(seed);
    this.unreached = [new Set(changed[0]), new Set(changed[1])];
    this.seen = [before, after].map(({ blocks }) => new Uint8Array(blocks.length));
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
    if (this.setting.dispatch.cooperates) this.tryFullWorkgroup();
    return this;
  }

  private tryFullWorkgroup(): void {
    const isCovered = this.informative > 0 && this.unreached[0].size + this.unreached[1].size === 0;
    if (isCovered || !this.agrees || this.unmodelled || this.dropped) return;
    const { world, suggestions } = this.attempt(this.worldAt(STYLES.indexOf("unit")));
    const changes = fillWorkgroup(world, suggestions[0], this.setting.dispatch.groupSize);
    if (changes.length === 0) return;
    const { fuel } = this;
    this.fuel = FULL_WORKGROUP_FUEL;
    this.attempt(world.with(changes));
    // A witness is run again as it is shrunk.
    if (this.agrees) this.fuel = fuel;
  }

  /** Tries an input that the solver proposes. What it leaves open is filled in several ways. */
  tryPins(pins: Pins): void {
    const { cost, beforeUnfinished } = this;
    for (let index = 0; index < 6 && !this.finite; index++) {
      // A run that does not end burns all its fuel, and the next is likely to do the same.
      if (this.beforeUnfinished > beforeUnfinished && this.cost - cost >= STUBBORN_COST) return;
      const { world } = this.attempt(this.worldAt(index).with(pins));
      const moved = atKeysRead(world, pins);
      if (moved.length > 0 && !this.finite) this.attempt(world.with(moved));
    }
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
    const [runs, cost] = this.inBounds < MIN_RUNS ? [STUBBORN_RUNS, STAGED_COST] : [RUNS, this.usualCost];
    if (this.unreached[0].size + this.unreached[1].size === 0) return this.runs >= runs || this.cost >= cost;
    const reaching = Math.max(REACHING_COST.least, REACHING_COST.perStatement * this.machines[0].size);
    return this.runs >= STUBBORN_RUNS || this.cost >= Math.min(reaching, STUBBORN_COST);
  }

  private attempt(world: World, isPlain = false): Trial {
    const trial = this.examine(world, isPlain);
    const { executions, ...kept } = trial;
    if (executions?.map((execution, side) => this.isNovel(execution, side)).includes(true)) this.promising.push(kept);
    return trial;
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
