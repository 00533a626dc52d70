import pMap, { pMapSkip } from "p-map";
import { holdsAny } from "./corpus.js";
import type { PresetSpec } from "./preset-files.js";
import { DEFAULT_PRESET, knownPresets } from "./presets.js";
import type { Commit, Repository } from "./repository.js";
import { CORPUS_FILES } from "./runners.js";
import type { GitSettings } from "./settings.js";

export interface Choice {
  preset: string;
  /** One line for the user. */
  why: string;
}

export function leavesPresetOpen({ preset, build, capture }: GitSettings): boolean {
  return (preset ?? build ?? capture) === undefined;
}

/** The files that a preset cannot run without, and that one of these commits lacks. */
export function lacking({ needs = [] }: PresetSpec, repository: Repository, commits: Commit[]): Promise<string[]> {
  return pMap(needs, async (file) =>
    (await pMap(commits, (commit) => repository.has(commit, file))).every(Boolean) ? pMapSkip : file,
  );
}

/** Of the presets that can compile the corpus at the base, the one whose paths hold the most changed files. */
export async function choosePreset(
  repository: Repository,
  base: Commit,
  touched: string[],
  settings: GitSettings,
): Promise<Choice> {
  const isUnder = (file: string, folder: string): boolean => `${file}/`.startsWith(folder.replace(/\/*$/, "/"));
  const all = [...(await knownPresets(settings))].map(([name, spec]) => {
    const paths = spec.paths?.filter((folder) => touched.some((file) => isUnder(file, folder))) ?? [];
    return { name, spec, paths, files: touched.filter((file) => paths.some((it) => isUnder(file, it))).length };
  });
  const rank = ({ name, files }: (typeof all)[number]): number => 2 * files + Number(name === DEFAULT_PRESET);
  const passedOver: string[] = [];
  for (const { name, spec, paths, files } of all.sort((a, b) => rank(b) - rank(a))) {
    const obstacle = await obstacleTo(spec, repository, base, settings);
    if (obstacle && (files > 0 || name === DEFAULT_PRESET)) passedOver.push(`${name} ${obstacle}`);
    if (obstacle) continue;
    const own = `${files} of ${touched.length} changed files ${files === 1 ? "is" : "are"} under ${paths.join(", ")}`;
    const reasons = [...(files > 0 ? [own] : []), ...passedOver];
    return { preset: name, why: reasons.join("; ") || "no changed file belongs to another preset's driver" };
  }
  return { preset: DEFAULT_PRESET, why: "no preset can compile this corpus" };
}

async function obstacleTo(
  spec: PresetSpec,
  repository: Repository,
  base: Commit,
  { corpus, piglit, shaderDb }: GitSettings,
): Promise<string | undefined> {
  if (spec.runner !== "gl" && (piglit ?? shaderDb) !== undefined) return "does not run GL shaders";
  if (corpus !== undefined && !(await holdsAny(corpus, CORPUS_FILES[spec.runner])))
    return "takes no file of the corpus";
  const [file] = await lacking(spec, repository, [base]);
  return file && `needs ${file}`;
}
