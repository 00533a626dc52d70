import path from "node:path";
import { isAlarm } from "../check/outcome.js";
import { InputError } from "../nir/tree/input-error.js";
import { alignedDiff, hunksOf, unifiedDiff } from "../nir/diff/diff.js";
import { parseShader } from "../nir/syntax/parse.js";
import { compare } from "./compare.js";
import { judgeFor, shaderOf, type Judge } from "./judge.js";
import type { ReplayOptions } from "./replay.js";
import { stepRef, type Finding, type StepRef } from "./result.js";
import { isNarrowed, selectedSteps, selectsShader, type Selection } from "./selection.js";
import type { Compiled, Series } from "./series.js";
import * as files from "./snapshot-files.js";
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

/** A shader at a revision where it has a file, or should have one. */
interface Slot {
  series: Series;
  id: string;
  index: number;
  current: Compiled;
  file: string;
  /** Whether the step changed its text, so that it should have a file. */
  due: boolean;
  /** The nearest file at or before this revision. */
  recorded?: { file: string; index: number };
}

/** Compares revisions with those recorded in a folder, by meaning. It writes nothing. */
export async function compareSnapshots(
  series: Series[],
  folder: string,
  options: ReplayOptions = {},
): Promise<SnapshotResult[]> {
  const judge = judgeFor(options);
  const { slots, strays } = await survey(series, folder, options);
  const texts = new Map<string, string>();
  for (const { recorded } of slots) {
    if (!recorded || texts.has(recorded.file)) continue;
    const text = await files.readSnapshot(recorded.file);
    if (text === undefined) throw new InputError("not a snapshot: its header is missing", recorded.file, 1);
    texts.set(recorded.file, text);
  }
  const results = await Promise.all(slots.map((slot) => compareSlot(judge, slot, texts)));
  return [...results, ...strays.map((file): SnapshotResult => ({ file, state: "obsolete" }))];
}

/** Makes the folder record today's revisions. Nothing is removed until everything is written. */
export async function updateSnapshots(
  series: Series[],
  folder: string,
  selection: Selection = {},
): Promise<SnapshotResult[]> {
  const { slots, strays } = await survey(series, folder, selection);
  const results: SnapshotResult[] = [];
  const changed: [file: string, nir: string][] = [];
  for (const slot of slots.filter(({ due }) => due)) {
    const text = textOf(slot.current);
    const matches = slot.recorded?.file === slot.file && (await files.readSnapshot(slot.file)) === text;
    if (!matches) changed.push([slot.file, text]);
    results.push({ ...placeOf(slot), state: matches ? "matches" : "written" });
  }
  await files.writeSnapshots(changed);
  for (const file of [...slots.filter(({ due }) => !due).map((slot) => slot.file), ...strays]) {
    await files.removeSnapshot(file, folder);
    results.push({ file, state: "removed" });
  }
  return results;
}

/** Finds the slots, and the snapshots that belong to no shader or step. */
async function survey(all: Series[], root: string, selection: Selection): Promise<{ slots: Slot[]; strays: string[] }> {
  const existing = new Set(await files.listSnapshots(root));
  const unclaimed = new Set(existing);
  const slots: Slot[] = [];
  // A narrowed or broken run has not seen everything, so it cannot say that a file belongs to nothing.
  let sawEverything = !isNarrowed(selection);

  for (const series of all) {
    const names = files.revisionFileNames(series.steps);
    for (const index of [...(selection.step?.length ? [] : [0]), ...selectedSteps(selection, series)]) {
      const older = index > 0 ? await series.revision(index - 1) : undefined;
      const revision = await series.revision(index);
      if (revision.failure !== undefined) sawEverything = false;
      for (const [id, current] of revision.shaders) {
        const folder = path.join(root, files.shaderFolder(id));
        const file = path.join(folder, names[index]);
        unclaimed.delete(file);
        if (current.kind === "failed" || !selectsShader(selection, id, current.stage)) continue;
        const before = older?.shaders.get(id);
        const due = before?.kind !== "compiled" || before.text !== current.text;
        if (!due && !existing.has(file)) continue;
        const at = names.findLastIndex((name, i) => i <= index && existing.has(path.join(folder, name)));
        const recorded = at < 0 ? undefined : { file: path.join(folder, names[at]), index: at };
        slots.push({ series, id, index, current, file, due, recorded });
      }
    }
  }
  const strays: string[] = [];
  for (const file of sawEverything ? [...unclaimed].sort() : []) {
    if ((await files.readSnapshot(file)) !== undefined) strays.push(file);
  }
  return { slots, strays };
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
