/** Steers the search towards the code that a range changes. */
import type { Random } from "../core/random.js";
import type { FileExercise } from "../series/exercise.js";
import type { LineMeter } from "./drivers/builds.js";
import type { Driver } from "./drivers/driver.js";
import type { Test } from "./shader-test.js";

/** A changed line is a goal. Where none can be measured, the one goal is NIR that differs from the base's. */
const OTHER_NIR = "other NIR";
const KEPT_FOR_A_GOAL = 4;

export class Guide {
  /** The changed lines that have run so far, and those that have not. */
  files: FileExercise[] = [];
  private readonly kept = new Map<string, Test[]>();
  /** By goal, how many batches reached it. */
  private readonly hits = new Map<string, number>();

  constructor(
    private readonly driver: Driver,
    private readonly base: Driver,
    private readonly meter: LineMeter | undefined,
  ) {}

  get tests(): Test[] {
    return [...new Set([...this.kept.values()].flat())];
  }

  get hasReachedAll(): boolean {
    return this.kept.size > 0 && this.files.every(({ missed = [] }) => missed.length === 0);
  }

  /** A test to mutate. Those that reach a rare goal are likelier. */
  parent(random: Random): Test | undefined {
    if (this.kept.size === 0) return undefined;
    const goals = [0, 1, 2].map(() => random.pick([...this.kept.keys()]));
    return random.pick(this.kept.get(goals.sort((a, b) => this.hits.get(a)! - this.hits.get(b)!)[0])!);
  }

  /** Keeps those of the `passing` tests that reach a goal that few others do. `failing` ones only count as coverage. */
  async learn(passing: Test[], failing: Test[] = []): Promise<void> {
    if (this.meter && failing.length > 0) await this.lines(failing);
    const goals = await this.keepAmong(passing);
    for (const goal of goals) this.hits.set(goal, (this.hits.get(goal) ?? 0) + 1);
  }

  /** Halves the tests for as long as they reach a goal that is wanted. Returns the goals that they reach together. */
  private async keepAmong(tests: Test[]): Promise<string[]> {
    if (tests.length === 0) return [];
    const goals = this.meter ? await this.lines(tests) : tests.length > 1 ? [OTHER_NIR] : await this.otherNir(tests[0]);
    const wanted = (): string[] => goals.filter((goal) => (this.kept.get(goal)?.length ?? 0) < KEPT_FOR_A_GOAL);
    if (tests.length === 1) {
      for (const goal of wanted()) this.kept.set(goal, [...(this.kept.get(goal) ?? []), ...tests]);
      return goals;
    }
    const middle = tests.length >> 1;
    for (const half of [tests.slice(0, middle), tests.slice(middle)])
      if (wanted().length > 0) await this.keepAmong(half);
    return goals;
  }

  private async lines(tests: Test[]): Promise<string[]> {
    const files = await this.meter!(() => this.driver.run(tests, { counts: true }));
    this.files = files.map((it, i) => {
      if (!it.ran) return it;
      const ran = [...new Set([...(this.files[i]?.ran ?? []), ...it.ran])].sort((a, b) => a - b);
      return { ...it, ran, missed: it.missed!.filter((line) => !ran.includes(line)) };
    });
    return files.flatMap(({ file, ran = [] }) => ran.map((line) => `${file}:${line}`));
  }

  private async otherNir(test: Test): Promise<string[]> {
    const passesOn = async (driver: Driver): Promise<string> =>
      (await driver.capture(test)).dumps.map(({ text }) => text).join("");
    const newer = await passesOn(this.driver);
    // Some passes vary from run to run.
    return newer !== (await passesOn(this.base)) && newer === (await passesOn(this.driver)) ? [OTHER_NIR] : [];
  }
}
