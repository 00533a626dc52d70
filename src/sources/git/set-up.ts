import { InputError } from "../../nir/tree/input-error.js";
import type { Notice } from "../intrinsic-flags.js";
import { unknownName } from "../modelled/suggest.js";
import { choosePreset, leavesPresetOpen } from "./choose-preset.js";
import type { Commits } from "./commits.js";
import { declaredOptions, isKnownOption, OPTION_FILES } from "./meson.js";
import type { Commit, Repository } from "./repository.js";
import type { GitSettings } from "./settings.js";

/** Whether a preset does the building. */
export function buildsMesa({ preset, build, capture }: GitSettings): boolean {
  return build === undefined && (preset !== undefined || capture === undefined);
}

export async function requireMesa(repository: Repository, commit: Commit): Promise<void> {
  if (await repository.has(commit, "src/compiler/nir/meson.build")) return;
  throw new InputError("this is not Mesa: give --repo, or --build, --capture and --corpus", repository.folder);
}

/** The settings with a preset chosen, if they leave that open. It refuses a meson option that neither end has. */
export async function withPreset(
  settings: GitSettings,
  repository: Repository,
  { known, touched }: Pick<Commits, "known" | "touched">,
  notice: Notice,
): Promise<GitSettings> {
  if (settings.meson && settings.build === undefined) {
    const files = [known[0], known.at(-1)!].flatMap((end) => OPTION_FILES.map((name) => repository.read(end, name)));
    const declared = declaredOptions((await Promise.all(files)).join("\n"));
    const unknown = Object.keys(settings.meson).find((name) => !isKnownOption(name, declared));
    // Mail or uncommitted changes may add it.
    if (unknown !== undefined && !(await touched()).some((file) => OPTION_FILES.includes(file))) {
      throw new InputError(unknownName("meson option", unknown, declared.keys()));
    }
  }
  if (!leavesPresetOpen(settings)) return settings;
  const { preset, why } = await choosePreset(repository, known[0], await touched(), settings);
  notice(`using the preset ${preset}: ${why}`);
  return { ...settings, preset };
}
