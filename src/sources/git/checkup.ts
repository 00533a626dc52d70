/** `nirvet doctor`: only meson knows what a commit needs, so it is asked. */
import { readFile } from "node:fs/promises";
import path from "node:path";
import type { Notice } from "../intrinsic-flags.js";
import { Cache } from "./cache.js";
import { lacking } from "./choose-preset.js";
import { describeEnding } from "./command.js";
import { isMissing, librariesFor, packageOf, programsFor, type Diagnosis } from "./doctor.js";
import { failure } from "./failure.js";
import { findGcov } from "./gcov.js";
import { mesonArguments, optionsOfTree, setupCommand } from "./meson.js";
import { presetOf, type Preset } from "./presets.js";
import { buildOf } from "./recipe.js";
import { Repository, type Commit, type History } from "./repository.js";
import type { GitSettings } from "./settings.js";
import { buildsMesa, requireMesa, withPreset } from "./set-up.js";
import { Workspace } from "./workspace.js";

export interface Checkup {
  results: Diagnosis[];
  /** False if a preset's needs are only guessed, for want of a Mesa checkout. */
  isSure: boolean;
}

const CONFIGURE_SECONDS = 900;

/** `target` is a commit, or a range whose tip is configured. */
export async function checkUp(target: string | undefined, given: GitSettings, notice: Notice): Promise<Checkup> {
  const checkout = buildsMesa(given) ? await checkoutOf(target, given) : undefined;
  if (!checkout) {
    const preset = await presetOf(given);
    const libraries = buildsMesa(given) ? await librariesFor(preset!) : [];
    return { results: [...(await programsFor(given, preset)), ...libraries], isSure: !buildsMesa(given) };
  }

  const { repository, history } = checkout;
  const tip = history.at(-1)!;
  const touched = (): Promise<string[]> => repository.filesChanged(history[0], tip);
  const settings = await withPreset(given, repository, { known: history, touched }, notice);
  const preset = (await presetOf(settings))!;
  const meson = /meson_version\s*:\s*'>=\s*([\d.]+?)(?:\.0)?'/.exec(await repository.read(tip, "meson.build"))?.[1];
  const programs = await programsFor(settings, preset, meson);
  const absent = (await lacking(preset, repository, [history[0], tip])).map((name) => ({
    name,
    advice: `this Mesa is too old to run ${preset.name} without a GPU`,
  }));
  const canConfigure = !programs.some((it) => isMissing(it) && /^(?:git|flock|meson) ?/.test(it.name));
  const configured = canConfigure ? [await configure(repository, tip, preset, settings)] : [];
  const libraries = configured[0]?.found ? [] : await librariesFor(preset);
  return { results: [...programs, await coverageTool(), ...libraries, ...absent, ...configured], isSure: true };
}

/** Outside a Mesa checkout there is none, which is a mistake only if one was named. */
async function checkoutOf(
  target: string | undefined,
  { repo }: GitSettings,
): Promise<{ repository: Repository; history: History } | undefined> {
  try {
    const repository = await Repository.open(repo ?? ".");
    const isRange = target !== undefined && /\.\.|\^!/.test(target);
    const history: History = isRange ? await repository.history(target) : [await repository.commit(target ?? "HEAD")];
    await requireMesa(repository, history[0]);
    return { repository, history };
  } catch (error) {
    if ((target ?? repo) !== undefined) throw error;
    return undefined;
  }
}

async function configure(
  repository: Repository,
  tip: Commit,
  preset: Preset,
  settings: GitSettings,
): Promise<Diagnosis> {
  const cache = new Cache(settings.cache);
  const workspace = new Workspace(repository, buildOf(settings, preset), cache);
  const name = `${preset.name} at ${tip.hash.slice(0, 12)}`;
  const tryIt = async (lock: number): Promise<Diagnosis> => {
    await workspace.checkOut(tip.hash);
    const log = path.join(workspace.scratch, "configure.log");
    const script = setupCommand('"$FOLDER"', mesonArguments(preset, await optionsOfTree(workspace.tree)));
    const env = { FOLDER: path.join(workspace.scratch, "build") };
    const ending = await workspace.runner(lock, CONFIGURE_SECONDS)({ script, env, stdout: log, stderr: log });
    if (ending.kind === "exited" && ending.status === 0) return { name, found: "meson configures it" };

    const output = await readFile(log);
    const complaint = /ERROR: (.*)/.exec(output.toString())?.[1] ?? `meson ${describeEnding(ending)}`;
    const { cause } = await failure(cache, "build", complaint, output);
    return { name, package: packageFor(complaint), advice: `${complaint} (${cause.log})` };
  };
  return workspace.use(() => {}, tryIt);
}

async function coverageTool(): Promise<Diagnosis> {
  const advice = "it shows which changed lines ran; clang also needs libclang-rt-dev and llvm";
  return { name: "gcov", found: (await findGcov())?.join(" "), optional: true, advice };
}

function packageFor(complaint: string): string | undefined {
  const module = /Python .*?(\w+) module/.exec(complaint)?.[1];
  if (module) return `python3-${module.toLowerCase().replace(/^pyyaml$/, "yaml")}`;
  return (complaint.match(/[\w+-]+/g) ?? []).map((word) => packageOf(word).package).find(Boolean);
}
