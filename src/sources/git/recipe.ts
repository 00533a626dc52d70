import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { parse, type ParseEntry } from "shell-quote";
import { InputError } from "../../nir/tree/input-error.js";
import { Cache, digest } from "./cache.js";
import { readCorpus } from "./corpus.js";
import { WRAPPER } from "./coverage.js";
import { mesonArguments, optionsOfTree, presetBuild } from "./meson.js";
import { presetEnvironment, presetOf, type Preset } from "./presets.js";
import { runnerOf, type Runner } from "./runners.js";
import type { GitSettings } from "./settings.js";
import type { Build } from "./workspace.js";

/** Settings with every default filled in. */
export interface Recipe {
  preset?: Preset;
  build: Build;
  runner: Runner;
  captureEnvironment(prefix: string): NodeJS.ProcessEnv;
  /** Changes with anything, beside the tree and the corpus, that is known to change a capture. */
  digest: string;
}

/** Without these a second capture prints nothing, or two threads print at once. */
const ALWAYS = {
  MESA_SHADER_CACHE_DISABLE: "true",
  GALLIUM_THREAD: "0",
  mesa_glthread: "false",
  sync_compile: "true",
  radeonsi_sync_compile: "true",
};

/** Drivers come and go, so any debug variable counts, except those of nirvet and Node. */
const DEBUG_VARIABLE = /^(?!NIRVET_|NODE_).*_(?:DEBUG|PERFTEST)(?:_|$)/;
const MESA_VARIABLE =
  /^(?:NIR|MESA|GALLIUM|ST|LIBGL|LP|INTEL|AMD|AMDGPU|ACO|RADV|RADEON|R600|NOUVEAU|NV50|NAK|NVK|FD|IR3|TU|PAN|V3D|ZINK)_/;

/** Meson reads these once, when it configures. */
const TOOLCHAIN = ["CC", "CXX", "CC_LD", "CXX_LD", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS"];

export async function recipeFor(settings: GitSettings): Promise<Recipe> {
  const preset = await presetOf(settings);
  const build = buildOf(settings, preset);
  const runner = await (settings.capture === undefined
    ? runnerOf(preset!.runner, settings, new Cache(settings.cache))
    : ownRunner(settings.capture, settings, preset));
  const ambient = Object.entries(process.env).filter(([name]) => MESA_VARIABLE.test(name) || DEBUG_VARIABLE.test(name));
  const scripts = [scriptsIn(build.isMeson ? "" : build.key), runner.identity.flatMap(scriptsIn)];
  const driver = preset && [preset.env, preset.shim];
  return {
    preset,
    build,
    runner,
    captureEnvironment: (prefix) => ({ ...ALWAYS, ...(preset && presetEnvironment(preset, prefix)) }),
    digest: digest([build.key, runner.identity.join("\n"), driver, ambient.sort(), ...scripts]),
  };
}

export function buildOf({ build, jobs }: GitSettings, preset: Preset | undefined): Build {
  if (build !== undefined || !preset) {
    return {
      name: build ?? "no build",
      key: build ?? "true",
      isMeson: false,
      isWrapped: build?.includes(WRAPPER) ?? false,
      script: async () => build ?? "true",
    };
  }
  const options = Object.entries({ ...preset.meson, ...preset.overrides }).map(([name, value]) => `${name}=${value}`);
  return {
    name: preset.name,
    key: JSON.stringify([options.sort(), TOOLCHAIN.map((name) => process.env[name])]),
    isMeson: true,
    isWrapped: true,
    script: async (tree) => presetBuild(mesonArguments(preset, await optionsOfTree(tree)), jobs),
  };
}

async function ownRunner(capture: string, { corpus }: GitSettings, preset: Preset | undefined): Promise<Runner> {
  const script = withFileVariable(capture);
  if (!corpus) throw new InputError("--capture needs --corpus, the files that {} stands for");
  return {
    corpus: await readCorpus(corpus, "**"),
    identity: [capture],
    script: async () => script,
    needsPlainPaths: true,
    isStatic: preset?.runner === "spirv2dxil",
  };
}

/** The expansion is one word, whether it stands bare, in double quotes, or in the single quotes of an inner `sh -c`. */
function withFileVariable(capture: string): string {
  if (!/\{\}|NIRVET_FILE/.test(capture)) throw new InputError("the capture command needs {} for the corpus file");
  return capture.replace(/'\{\}'|\{\}/g, () => '${NIRVET_FILE+"$NIRVET_FILE"}');
}

/** Files that a command names outside the tree. Editing one must not leave old captures in use. */
function scriptsIn(command: string): string[] {
  return [...new Set(wordsOf(command))].flatMap((word) => {
    for (const file of placesOf(word)) {
      try {
        if (statSync(file).isFile()) return digest(readFileSync(file));
      } catch {
        // Most words name no file.
      }
    }
    return [];
  });
}

/** A quoted word may be the command of an inner shell, so its own words count too, as does the path in `--name=path`. */
function wordsOf(command: string, isInner = false): string[] {
  let words: string[];
  try {
    const entries = parse(command, (name) => process.env[name] ?? "$");
    words = entries.filter((word, i): word is string => typeof word === "string" && !isRedirection(entries[i - 1]));
  } catch {
    words = command.split(/\s+/);
  }
  const values = words.flatMap((word) => /^[\w-]+=(.*\/.*)/.exec(word)?.[1] ?? []);
  return [...(isInner ? words : words.flatMap((word) => [word, ...wordsOf(word, true)])), ...values];
}

/** A file that the command writes would change the key at every run. */
function isRedirection(entry: ParseEntry | undefined): boolean {
  return typeof entry === "object" && "op" in entry && entry.op.startsWith(">");
}

/** Where a shell would look for a word. A relative path is in the tree, which is part of the key already. */
function placesOf(word: string): string[] {
  if (word.startsWith("~/")) return [path.join(homedir(), word.slice(2))];
  const folders = word.includes("/") ? [""] : (process.env.PATH ?? "").split(path.delimiter);
  return folders.map((folder) => path.join(folder, word)).filter((file) => path.isAbsolute(file));
}
