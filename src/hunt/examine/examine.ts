/** From a suspect to a finding: reduced, run again by itself, and traced to its place in Mesa. */
import type { Result } from "../../series/result.js";
import type { Driver } from "../drivers/driver.js";
import { drawInputs } from "../generate/inputs.js";
import type { Input } from "../program/tree.js";
import { testOf, type Test } from "../shader-test.js";
import { Shrinker } from "../shrink/shrink.js";
import { signatureOf } from "./constructs.js";
import { locate, type Place } from "./locate.js";
import { compareEnds, firstAlarm, replayPasses, shows, suspectFrom, type Checker, type Suspect } from "./symptoms.js";
import { wordNames } from "./words.js";

export interface Examined extends Suspect {
  place: Place;
  signature: string[];
  log: string;
}

/** For candidates that cost less than starting Mesa, and leave it running. */
const BATCH = 48;
const INPUTS_FOR_AN_ALARM = 32;

export class Examiner {
  constructor(
    private readonly driver: Driver,
    private readonly checker: Checker,
    private readonly isOver: () => boolean,
    /** A build on which a fault must not show. */
    private readonly base?: Driver,
  ) {}

  /** For each test, whether it shows the suspect's symptom, and does not on the base. */
  async isNew({ symptom }: Suspect, tests: Test[]): Promise<boolean[]> {
    const shown = await shows(symptom, tests, this.driver, this.checker);
    const failing = tests.filter((_, i) => shown[i]);
    const old = this.base ? await shows(symptom, failing, this.base, this.checker) : [];
    return tests.map((test, i) => shown[i] && !old[failing.indexOf(test)]);
  }

  async narrow(suspect: Suspect): Promise<Suspect> {
    return { ...suspect, test: await this.shrinker(suspect).narrow() };
  }

  /** Tries to make the driver fail a probe where the checker raised an alarm, starting with the checker's own input. */
  async confirm(seed: number, test: Test, alarm: Result): Promise<Suspect> {
    const { program } = test;
    const nameOf = wordNames(program);
    const words = alarm.counterexample?.inputs.map(({ name, bits }) => [nameOf(name), Number(bits) | 0]) ?? [];
    const own: Input = Object.fromEntries(words.filter(([name]) => name !== undefined));
    const wider = testOf(program, [own, ...drawInputs(program, seed + 1, INPUTS_FOR_AN_ALARM)]);
    const symptom = { kind: "alarm", pass: alarm.step!.name, message: alarm.reason } as const;
    const failed = this.driver.executes && suspectFrom(seed, wider, (await this.driver.run([wider]))[0]);
    return failed || { seed, symptom, test: { program, trials: wider.trials.slice(0, 1) } };
  }

  /** Undefined if the reduced test does not fail when it runs alone. */
  async examine(suspect: Suspect): Promise<Examined | undefined> {
    const { driver, checker } = this;
    const test = await this.shrinker(suspect).finish();
    const { fate, log, dumps } = await driver.capture(test);
    const found = { seed: suspect.seed, test, log, signature: signatureOf(test.program) };
    switch (fate.kind) {
      case "wrong":
      case "hang":
        return { ...found, symptom: fate, place: await locate(test, dumps, checker) };
      case "crash":
      case "refused": {
        const pass = /^NIR validation failed after (\w+)/.exec(fate.message)?.[1];
        return { ...found, symptom: fate, signature: [], place: pass ? { part: "pass", pass } : { part: "unknown" } };
      }
      case "passed":
        break;
    }
    if (suspect.symptom.kind === "alarm") {
      const result = firstAlarm(await replayPasses(checker, dumps, suspect.symptom.pass));
      if (!result) return undefined;
      const confirmed = await this.confirm(suspect.seed, test, result);
      if (confirmed.symptom.kind !== "alarm") return this.examine(confirmed);
      return { ...found, ...confirmed, place: { part: "pass", pass: result.step!.name, result } };
    }
    const comparison = suspect.symptom.kind === "disagreement" ? compareEnds(test, dumps) : undefined;
    if (comparison?.kind !== "disagrees") return undefined;
    return { ...found, symptom: { kind: "disagreement", message: comparison.message }, place: { part: "unknown" } };
  }

  private shrinker(suspect: Suspect): Shrinker {
    const isCheap = this.driver.api === "gl" && ["wrong", "refused"].includes(suspect.symptom.kind);
    return new Shrinker(suspect.test, (tests) => this.isNew(suspect, tests), isCheap ? BATCH : 1, this.isOver);
  }
}
