/** The ways in which a test can show a fault, and how to look for each. */
import { isAlarm } from "../../check/outcome.js";
import type { Dump } from "../../nir/logs/log.js";
import type { DeliberatePasses } from "../../series/deliberate.js";
import type { Judge } from "../../series/judge.js";
import type { Result } from "../../series/result.js";
import { replayLog } from "../../sources/replay-log.js";
import type { Driver, Fate } from "../drivers/driver.js";
import type { Test } from "../shader-test.js";
import { compareExecutor, type Comparison } from "./execute.js";
import { snapshotsOf } from "./snapshots.js";

export type Symptom =
  | { kind: "wrong" | "crash" | "refused"; message: string }
  | { kind: "hang" }
  /** The checker objects to a pass, though no probe fails. */
  | { kind: "alarm"; pass: string; message: string }
  /** The driver passes its probes, and the executor would not. */
  | { kind: "disagreement"; message: string };

export interface Suspect {
  seed: number;
  test: Test;
  symptom: Symptom;
}

export interface Checker {
  judge: Judge;
  deliberate: DeliberatePasses;
}

export async function replayPasses(checker: Checker, dumps: Dump[], pass?: string): Promise<Result[]> {
  async function* log(): AsyncGenerator<Dump[]> {
    yield dumps;
  }
  return replayLog(log(), { ...checker, step: pass === undefined ? undefined : [pass] });
}

export const firstAlarm = (results: Result[]): Result | undefined =>
  results.find(({ verdict, status }) => isAlarm(verdict) && status === "unexpected");

/** The executor on the last dumps, and on the first unless their text omits a value, as it does of some initializers. */
export function compareEnds(test: Test, dumps: Dump[]): Comparison {
  const snapshots = snapshotsOf(test.program, dumps);
  if (snapshots.length === 0) return { kind: "incomparable", reason: "a stage printed no NIR" };
  const ends = [snapshots[0], snapshots.at(-1)!].map((it) => compareExecutor(test, it.dumps));
  const at = ends.findIndex(({ kind }) => kind === "disagrees");
  const found = ends[at];
  if (found?.kind === "disagrees")
    return { ...found, message: `on the ${at === 0 ? "first" : "last"} dump, ${found.message}` };
  return ends[1];
}

export const onlyTrial = (test: Test, trial: number): Test => ({ ...test, trials: [test.trials[trial]] });

export function suspectFrom(seed: number, test: Test, fate: Fate): Suspect | undefined {
  if (fate.kind === "passed") return undefined;
  return { seed, test: fate.kind === "wrong" ? onlyTrial(test, fate.trial) : test, symptom: fate };
}

/** Equal for two crashes or refusals with one cause, whatever lines they name. */
export function messageKey(it: Fate | Symptom): string | undefined {
  return it.kind === "crash" || it.kind === "refused" ? `${it.kind} ${it.message.replace(/\d+/g, "")}` : undefined;
}

/** For each test, whether it shows the same symptom. */
export async function shows(symptom: Symptom, tests: Test[], driver: Driver, checker: Checker): Promise<boolean[]> {
  if (symptom.kind !== "alarm" && symptom.kind !== "disagreement") {
    const fates = await driver.run(tests, { validates: symptom.kind === "crash", pace: "hasty" });
    return fates.map((fate) => fate.kind === symptom.kind && messageKey(fate) === messageKey(symptom));
  }
  const answers: boolean[] = [];
  for (const test of tests) {
    const { fate, dumps } = await driver.capture(test);
    if (fate.kind !== "passed") answers.push(false);
    else if (symptom.kind === "disagreement") answers.push(compareEnds(test, dumps).kind === "disagrees");
    else answers.push(firstAlarm(await replayPasses(checker, dumps, symptom.pass)) !== undefined);
  }
  return answers;
}
