import type { Exercise, FileExercise } from "../../series/exercise.js";
import type { Builder, Built } from "./builder.js";

type Source = Pick<Builder, "logs" | "sparesLogs">;

/** Decides what the captures of a commit and its parent show of the commit's changed `files`. */
export async function exerciseOf(parent: Built, own: Built, files: FileExercise[], source: Source): Promise<Exercise> {
  const counts = await changedShaders(parent, own, source);
  const isSameBuild = "captures" in parent && "captures" in own && own.installed && own.installed === parent.installed;
  const [state, reason] = judge(counts, files, Boolean(isSameBuild), source.sparesLogs);
  return { state, reason, ...counts, ...(source.sparesLogs && { lastDumpsOnly: true }), files };
}

type Counts = Pick<Exercise, "shaders" | "changedShaders">;

function judge(
  { shaders, changedShaders }: Counts,
  files: FileExercise[],
  isSameBuild: boolean,
  lastDumpsOnly: boolean,
): [Exercise["state"], string] {
  const total = (key: "ran" | "missed"): number => files.reduce((sum, file) => sum + (file[key]?.length ?? 0), 0);
  const [ran, measured] = [total("ran"), total("ran") + total("missed")];
  const share = `${changedShaders} of ${shaders} shaders`;
  const [some, none] = lastDumpsOnly
    ? [`the last dump of ${share} changed`, "no shader's last dump changed"]
    : [`the NIR of ${share} changed at some pass`, "no shader's NIR changed at any pass"];
  const nir = changedShaders > 0 ? some : none;
  const both = measured > 0 ? `${ran} of ${measured} changed lines ran, and ${nir}` : nir;

  if (shaders === 0) return ["not-run", "no shader has NIR both before and after it"];
  if (changedShaders > 0) return ["exercised", both];
  if (ran > 0) {
    const isWhole = ran === measured && !files.some(({ isNotBuilt }) => isNotBuilt);
    return [isWhole ? "exercised" : "partly-exercised", both];
  }
  if (files.length === 0) return ["no-code", "it changes only comments or documents"];
  if (isSameBuild) return ["not-exercised", "it leaves this build's libraries unchanged"];
  if (files.every(({ isNotBuilt }) => isNotBuilt)) return ["not-exercised", "this build compiles none of its files"];
  return measured > 0 ? ["not-exercised", both] : ["no-sign", `${nir}, and no changed line was measured`];
}

async function changedShaders(parent: Built, own: Built, { logs, sparesLogs }: Source): Promise<Counts> {
  const counts = { shaders: 0, changedShaders: 0 };
  if (!("captures" in parent && "captures" in own)) return counts;
  for (const [file, after] of own.captures) {
    const before = parent.captures.get(file)!;
    if (!("log" in before && "log" in after)) continue;
    // Passes that vary from run to run would make every commit look exercised.
    const key = sparesLogs || before.varies || after.varies ? "last" : "all";
    const [older, newer] = [await logs.fingerprints(before.log), await logs.fingerprints(after.log)];
    const known = new Set(older.map((shader) => shader[key]));
    counts.shaders += newer.length;
    counts.changedShaders += newer.filter((shader) => !known.has(shader[key])).length;
  }
  return counts;
}
