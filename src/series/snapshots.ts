import pMap from "p-map";
import { isAlarm } from "../check/outcome.js";
import { InputError } from "../nir/tree/input-error.js";
import { alignedDiff, hunksOf, unifiedDiff } from "../nir/diff/diff.js";
import { parseShader } from "../nir/syntax/parse.js";
import { compare } from "./compare.js";
import { judgeFor, shaderOf, type Judge } from "./judge.js";
import type { ReplayOptions } from "./replay.js";
import { gap, stepRef, type Finding, type StepRef } from "./result.js";
import type { Selection } from "./selection.js";
import type { Compiled, Windows } from "./series.js";
import * as files from "./snapshot-files.js";
import { Survey, type Slot } from "./snapshot-survey.js";
import { declaredChange } from "./span.js";

export type SnapshotState =
  | "matches"
  /** Other text, the same behaviour. */
  | "equivalent"
  | "failed"
  | "undecided"
  | "missing"
  | "obsolete"
  | "written"
  | "removed";

export interface SnapshotResult extends Partial<Finding> {
  file: string;
  state: SnapshotState;
  shader?: string;
  /** Absent for the revision before the first step. */
  step?: StepRef;
  /** Unified hunks, from the recorded NIR to today's. */
  diff?: string;
}

const WRITES_AT_ONCE = 16;

/** Compares revisions with those recorded in a folder, by meaning. It writes nothing. */
export async function compareSnapshots(
  windows: Windows,
  folder: string,
  options: ReplayOptions = {},
): Promise<SnapshotResult[]> {
  const judge = judgeFor(options);
  const survey = new Survey(folder, await files.listSnapshots(folder), options);
  const results: SnapshotResult[][] = [];
  for await (const window of windows) {
    const slots = await survey.slotsOf(window);
    const texts = new Map<string, string>();
    for (const { recorded } of slots) {
      if (recorded && !texts.has(recorded.file)) texts.set(recorded.file, await recordedIn(recorded.file));
    }
    results.push(await Promise.all(slots.map((slot) => compareSlot(judge, slot, texts))));
  }
  return [...results.flat(), ...(await survey.strays()).map((file): SnapshotResult => ({ file, state: "obsolete" }))];
}

/** Makes the folder record today's revisions. Nothing is removed until everything is written. */
export async function updateSnapshots(
  windows: Windows,
  folder: string,
  selection: Selection = {},
): Promise<SnapshotResult[]> {
  const survey = new Survey(folder, await files.listSnapshots(folder), selection);
  const results: SnapshotResult[] = [];
  const needless: string[] = [];
  for await (const window of windows) {
    const changed: Slot[] = [];
    for (const slot of await survey.slotsOf(window)) {
      const old = slot.recorded?.file === slot.file ? await recordedIn(slot.file) : undefined;
      if (!slot.due) needless.push(slot.file);
      else if (old === textOf(slot.current)) results.push({ ...placeOf(slot), state: "matches" });
      else if (old !== undefined && survey.damage) {
        results.push({
          ...placeOf(slot),
          ...gap("failed", `not replaced, since ${survey.damage}`),
          state: "undecided",
        });
      } else {
        changed.push(slot);
        results.push({ ...placeOf(slot), state: "written" });
      }
    }
    const write = ({ file, current }: Slot): Promise<void> => files.writeSnapshot(file, textOf(current));
    // Leaving at the first failure would strand the temporary files of the writes under way.
    await pMap(changed, write, { concurrency: WRITES_AT_ONCE, stopOnError: false }).catch(
      ({ errors }: AggregateError) => {
        throw errors[0];
      },
    );
  }
  for (const file of survey.damage ? [] : [...needless, ...(await survey.strays())]) {
    await files.removeSnapshot(file, folder);
    results.push({ file, state: "removed" });
  }
  return results;
}

async function recordedIn(file: string): Promise<string> {
  const text = await files.readSnapshot(file);
  if (text === undefined) throw new InputError("not a snapshot: its header is missing", file, 1);
  return text;
}

async function compareSlot(judge: Judge, slot: Slot, texts: Map<string, string>): Promise<SnapshotResult> {
  const { series, id, index, current, recorded, due } = slot;
  const place = placeOf(slot);
  if (!recorded) return { ...place, state: "missing" };
  // Without a file of its own, the record says that the shader is still as in its last file.
  const since = series.steps.slice(recorded.index, index);
  if (since.some((step) => declaredChange(step, id))) return { ...place, state: "missing" };

  const text = texts.get(recorded.file)!;
  const settled = since.length > 0 ? "missing" : due ? undefined : "obsolete";
  if (text === textOf(current)) return { ...place, state: settled ?? "matches" };

  const origin = { file: recorded.file, line: files.FIRST_LINE };
  const { stage, assume, intrinsics, violations } = current;
  const shader: Compiled["shader"] = () => parseShader(text, origin);
  const old: Compiled = { kind: "compiled", stage, text, origin, shader, assume, intrinsics, violations };
  const finding = await compare(judge, id, old, current, since);
  const state = isAlarm(finding.verdict) ? "failed" : finding.verdict === "unknown" ? "undecided" : settled;
  return { ...place, ...finding, state: state ?? "equivalent", diff: diffOf(old, current) };
}

function placeOf({ series, id, index, file }: Slot): Pick<SnapshotResult, "file" | "shader" | "step"> {
  return { file, shader: id, ...(index > 0 && { step: stepRef(series, index) }) };
}

/** Line ends are evened out, since a checkout may change them. */
function textOf({ text }: Compiled): string {
  return text.replaceAll("\r\n", "\n");
}

function diffOf(before: Compiled, after: Compiled): string | undefined {
  try {
    return unifiedDiff(hunksOf(alignedDiff(shaderOf(before), shaderOf(after)), 2));
  } catch (error) {
    // The comparison has already reported text that does not parse.
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
