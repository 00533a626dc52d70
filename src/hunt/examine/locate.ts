import type { Dump } from "../../nir/logs/log.js";
import type { Result } from "../../series/result.js";
import type { Test } from "../shader-test.js";
import { compareExecutor } from "./execute.js";
import { snapshotsOf } from "./snapshots.js";
import { firstAlarm, replayPasses, type Checker } from "./symptoms.js";

/** Where in Mesa a result goes wrong. */
export interface Place {
  part: "front-end" | "pass" | "back-end" | "unknown";
  pass?: string;
  /** What the checker says of that step. */
  result?: Result;
}

/** Finds the dump from which on the executor, on the failing input, no longer gives what the probes expect. */
function byExecution(test: Test, dumps: Dump[]): Place & { line?: number } {
  const snapshots = snapshotsOf(test.program, dumps);
  let wrong: number | undefined;
  for (let at = snapshots.length - 1; at >= 0; at--) {
    const { kind } = compareExecutor(test, snapshots[at].dumps);
    if (kind === "disagrees") wrong = at;
    if (kind !== "agrees") continue;
    if (wrong === undefined) return { part: at === snapshots.length - 1 ? "back-end" : "unknown" };
    const { pass, dump } = snapshots[wrong].step;
    return wrong === at + 1 && pass ? { part: "pass", pass, line: dump.line } : { part: "unknown" };
  }
  return { part: wrong === 0 ? "front-end" : "unknown" };
}

export async function locate(test: Test, dumps: Dump[], checker: Checker): Promise<Place> {
  const { line, ...place } = byExecution(test, dumps);
  if (place.part === "front-end" || place.part === "back-end") return place;
  const results = await replayPasses(checker, dumps, place.pass);
  if (place.pass) return { ...place, result: results.find((it) => it.line === line) };
  const result = firstAlarm(results);
  return result ? { part: "pass", pass: result.step!.name, result } : place;
}
