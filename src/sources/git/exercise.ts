import type { Exercise, FileExercise } from "../../series/exercise.js";
import type { Built } from "./builder.js";
import type { Logs } from "./logs.js";

/** Decides what the captures of a commit and its parent show of the commit's changed `files`. */
export async function exerciseOf(parent: Built, own: Built, files: FileExercise[], logs: Logs): Promise<Exercise> {
  const counts = await changedShaders(parent, own, logs);
  const isSameBuild = "captures" in parent && "captures" in own && own.installed && own.installed === parent.installed;
  const [state, reason] = judge(counts, files, Boolean(isSameBuild));
  return { state, reason, ...counts, files };
}

type Counts = Pick<Exercise, "shaders" | "changedShaders">;

function judge(
  { shaders, changedShaders }: Counts,
  files: FileExercise[],
  isSameBuild: boolean,
): [Exercise["state"], string] {
  const total = (key: "ran" | "missed"): number => files.reduce((sum, file) => sum + (file[key]?.length ?? 0), 0);
  const [ran, measured] = [total("ran"), total("ran") + total("missed")];
  const nir =
    changedShaders > 0
      ? `the NIR of ${changedShaders} of ${shaders} shaders changed at some pass`
      : "no shader's NIR changed at any pass";
  const both = measured > 0 ? `${ran} of ${measured} changed lines ran, and ${nir}` : nir;

  if (shaders === 0) return ["not-run", "no shader has NIR both before and after it"];
  if (ran > 0 || changedShaders > 0) return ["exercised", both];
  if (files.length === 0) return ["no-code", "it changes only comments or documents"];
  if (isSameBuild) return ["not-exercised", "it leaves this build's libraries unchanged"];
  if (files.every(({ isNotBuilt }) => isNotBuilt)) return ["not-exercised", "this build compiles none of its files"];
  return measured > 0 ? ["not-exercised", both] : ["no-sign", `${nir}, and no changed line was measured`];
}

async function changedShaders(parent: Built, own: Built, logs: Logs): Promise<Counts> {
  const counts = { shaders: 0, changedShaders: 0 };
  if (!("captures" in parent && "captures" in own)) return counts;
  for (const [file, after] of own.captures) {
    const before = parent.captures.get(file)!;
    if (!("log" in before && "log" in after)) continue;
    // Passes that vary from run to run would make every commit look exercised.
    const key = before.varies || after.varies ? "last" : "all";
    const [older, newer] = [await logs.fingerprints(before.log), await logs.fingerprints(after.log)];
    const known = new Set(older.map((shader) => shader[key]));
    counts.shaders += newer.length;
    counts.changedShaders += newer.filter((shader) => !known.has(shader[key])).length;
  }
  return counts;
}
