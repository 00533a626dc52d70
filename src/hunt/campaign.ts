/** The search itself: which job comes next, until the budget is spent. */
import type { Verdict } from "../check/outcome.js";
import { mix, Random } from "../core/random.js";
import type { Judge } from "../series/judge.js";
import { gap } from "../series/result.js";
import { Causes, type Cause, type Moment } from "./causes.js";
import { startClock } from "./clock.js";
import type { Driver, Fate } from "./drivers/driver.js";
import { Examiner } from "./examine/examine.js";
import { compareEnds, firstAlarm, onlyTrial, replayPasses, suspectFrom } from "./examine/symptoms.js";
import type { Checker, Suspect } from "./examine/symptoms.js";
import { drawInputs } from "./generate/inputs.js";
import { mutate } from "./generate/mutate.js";
import { times } from "./generate/profile.js";
import { generateProgram } from "./generate/program.js";
import type { Guide } from "./guide.js";
import type { Feature } from "./program/features.js";
import { testOf, type Test } from "./shader-test.js";

export interface Budget {
  seconds: number;
  programs?: number;
}

export interface CampaignSettings {
  driver: Driver;
  features: ReadonlySet<Feature>;
  checker: Checker;
  budget: Budget;
  seed: number;
  jobs: number;
  range?: { base: Driver; guide: Guide };
  /** Called when a cause is new, or has a smaller example. */
  onCause(cause: Cause): Promise<void>;
  onProgress?(tally: Tally, moment: Moment): void;
}

export interface Tally {
  /** Those that the build compiled, and if it executes, ran. */
  programs: number;
  mutants: number;
  /** Programs that showed a symptom. */
  suspects: number;
  /** Of those: the ones that the base shows too, that did not show it again, and that there was no time to reduce. */
  alsoAtBase: number;
  notRepeated: number;
  notReduced: number;
  /** Programs whose every pass was checked, and the verdicts on those steps. */
  replayed: number;
  verdicts: Partial<Record<Verdict, number>>;
  /** Programs that passed on the driver and then ran in the executor, and why others could not. */
  executor: { agreed: number; disagreed: number; inputs: number; incomparable: Record<string, number> };
}

type Job = "run" | "guide" | "narrow" | "reduce" | "compare" | "replay";

/** How the time is divided among the jobs that can be done. Where nothing executes, `run` and `replay` swap. */
const SHARES: Record<Job, number> = { run: 8, guide: 4, narrow: 3, reduce: 4, compare: 2, replay: 3 };

const BATCH = 48;
const BATCH_TO_COMPILE = 8;
const INPUTS = 4;
const MAX_WAITING = 200;
/** A range counts as exercised once every changed line has run, and so many mutants of programs that reach them. */
const ENOUGH_MUTANTS = 5000;
/** A reduction that is under way may go on for this much longer than the budget. */
const GRACE = 0.1;

interface Seeded {
  seed: number;
  test: Test;
}

/** A log's steps are all asked for at once. This puts each to the judge when the one before it is done. */
function inTurn(judge: Judge): Judge {
  let last: Promise<unknown> = Promise.resolve();
  return (pair) => (last = last.then(() => judge(pair))) as ReturnType<Judge>;
}

export class Campaign {
  readonly causes = new Causes();
  readonly tally: Tally = {
    ...{
      programs: 0,
      mutants: 0,
      suspects: 0,
      alsoAtBase: 0,
      notRepeated: 0,
      notReduced: 0,
      replayed: 0,
      verdicts: {},
    },
    executor: { agreed: 0, disagreed: 0, inputs: 0, incomparable: {} },
  };

  private readonly clock = startClock();
  private readonly examiner: Examiner;
  private readonly spent: Record<Job, number> = { run: 0, guide: 0, narrow: 0, reduce: 0, compare: 0, replay: 0 };
  private readonly busy = new Set<Job>();
  private readonly whole: Suspect[] = [];
  private readonly narrowed: Suspect[] = [];
  private drawn = 0;

  constructor(private readonly settings: CampaignSettings) {
    const { driver, checker, budget, range } = settings;
    const isOver = (): boolean => this.clock().seconds > budget.seconds * (1 + GRACE);
    this.examiner = new Examiner(driver, checker, isOver, range?.base);
  }

  get moment(): Moment {
    return { ...this.clock(), programs: this.tally.programs };
  }

  /** The suspects that have yet to be reduced. */
  get waiting(): Suspect[] {
    return [...this.narrowed, ...this.whole];
  }

  async run(): Promise<void> {
    const lanes = await Promise.allSettled(times(this.settings.jobs, () => this.lane()));
    for (const lane of lanes) if (lane.status === "rejected") throw lane.reason;
    this.tally.notReduced += this.waiting.length;
  }

  private async lane(): Promise<void> {
    for (let job = this.nextJob(); job; job = this.nextJob()) {
      const start = performance.now();
      this.busy.add(job);
      await this[`${job}Job`]();
      this.busy.delete(job);
      this.spent[job] += performance.now() - start;
      this.settings.onProgress?.(this.tally, this.moment);
    }
  }

  private nextJob(): Job | undefined {
    const { budget, driver, range } = this.settings;
    const hasRegression = range && this.causes.all.some(({ smallest }) => smallest.symptom.kind !== "disagreement");
    if (this.clock().seconds >= budget.seconds || hasRegression) return undefined;
    const isExercised = range?.guide.hasReachedAll && this.tally.mutants >= ENOUGH_MUTANTS;
    const draws = this.drawn < (budget.programs ?? Infinity) && !isExercised;
    const isOpen: Record<Job, boolean> = {
      narrow: this.whole.length > 0,
      reduce: this.narrowed.length > 0,
      replay: draws,
      compare: draws && driver.executes && !range,
      run: draws,
      guide: draws && range !== undefined && !this.busy.has("guide"),
    };
    const open = (Object.keys(isOpen) as Job[]).filter((job) => isOpen[job]);
    const shares = driver.executes ? SHARES : { ...SHARES, run: SHARES.replay, replay: SHARES.run };
    const lag = (job: Job): number => this.spent[job] / shares[job];
    return open.sort((a, b) => Number(this.busy.has(a)) - Number(this.busy.has(b)) || lag(a) - lag(b))[0];
  }

  private draw(count: number): Seeded[] {
    const { features, range, budget } = this.settings;
    return times(Math.min(count, (budget.programs ?? Infinity) - this.drawn), () => {
      const seed = mix(this.settings.seed, this.drawn++);
      const random = new Random(seed);
      const parent = random.oneIn(2) ? range?.guide.parent(random) : undefined;
      this.tally.programs++;
      if (parent) this.tally.mutants++;
      const program = parent ? mutate(parent.program, seed, features) : generateProgram(seed, features);
      return { seed, test: testOf(program, drawInputs(program, seed, INPUTS)) };
    });
  }

  private note(suspect: Suspect | undefined): void {
    if (!suspect) return;
    this.tally.suspects++;
    if (!this.causes.countRepeat(suspect)) this.whole.push(suspect);
  }

  /** Takes the suspect that the findings so far account for least. A long queue loses those that they account for best. */
  private take(queue: Suspect[]): Suspect {
    const ranked = queue
      .map((suspect) => ({ suspect, rank: this.causes.rank(suspect) }))
      .sort((a, b) => a.rank - b.rank);
    queue.splice(0, Infinity, ...ranked.map(({ suspect }) => suspect));
    this.tally.notReduced += queue.splice(MAX_WAITING).length;
    return queue.shift()!;
  }

  private async runJob(guide?: Guide): Promise<void> {
    const { driver } = this.settings;
    const batch = this.draw(driver.executes ? BATCH : BATCH_TO_COMPILE);
    const tests = batch.map(({ test }) => test);
    const fates = await driver.run(tests, { validates: !driver.executes });
    batch.forEach(({ seed, test }, i) => this.note(suspectFrom(seed, test, fates[i])));
    // A process that dies writes no counts.
    const those = (kind: Fate["kind"]): Test[] => tests.filter((_, i) => fates[i].kind === kind);
    await guide?.learn(those("passed"), those("wrong"));
  }

  private guideJob(): Promise<void> {
    return this.runJob(this.settings.range!.guide);
  }

  private async compareJob(): Promise<void> {
    const [{ seed, test }] = this.draw(1);
    const { fate, dumps } = await this.settings.driver.capture(test);
    if (fate.kind !== "passed") return this.note(suspectFrom(seed, test, fate));
    const [comparison, { executor }] = [compareEnds(test, dumps), this.tally];
    if (comparison.kind === "incomparable")
      return void (executor.incomparable[comparison.reason] = (executor.incomparable[comparison.reason] ?? 0) + 1);
    executor.inputs += test.trials.length;
    executor[comparison.kind === "agrees" ? "agreed" : "disagreed"]++;
    if (comparison.kind === "disagrees")
      this.note({
        seed,
        test: onlyTrial(test, comparison.trial),
        symptom: { kind: "disagreement", message: comparison.message },
      });
  }

  private async replayJob(): Promise<void> {
    const { driver, checker, budget } = this.settings;
    const [{ seed, test }] = this.draw(1);
    const { fate, dumps } = await driver.capture(test);
    if (fate.kind !== "passed") return this.note(suspectFrom(seed, test, fate));
    // A hardware driver's log can take minutes, so its steps are dropped once the time is up.
    let isWhole = true;
    const judge: Judge = async (pair) => {
      isWhole &&= this.clock().seconds < budget.seconds;
      return isWhole ? checker.judge(pair) : gap("failed", "the time is up");
    };
    const results = await replayPasses({ ...checker, judge: inTurn(judge) }, dumps);
    if (!isWhole) return;
    this.tally.replayed++;
    for (const { verdict } of results) this.tally.verdicts[verdict] = (this.tally.verdicts[verdict] ?? 0) + 1;
    const alarm = firstAlarm(results);
    if (alarm) this.note(await this.examiner.confirm(seed, test, alarm));
  }

  private async narrowJob(): Promise<void> {
    const suspect = this.take(this.whole);
    if (this.causes.countRepeat(suspect)) return;
    if (this.settings.range && !(await this.examiner.isNew(suspect, [suspect.test]))[0])
      return void this.tally.alsoAtBase++;
    this.narrowed.push(await this.examiner.narrow(suspect));
  }

  private async reduceJob(): Promise<void> {
    const suspect = this.take(this.narrowed);
    if (this.causes.countRepeat(suspect)) return;
    const found = await this.examiner.examine(suspect);
    if (!found) return void this.tally.notRepeated++;
    const cause = this.causes.add(found, this.moment);
    if (cause) await this.settings.onCause(cause);
  }
}
