import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { parse } from "shell-quote";
import { InputError } from "../../nir/tree/input-error.js";
import { digest } from "./cache.js";
import { readCorpus, type CorpusFile } from "./corpus.js";
import {
  driverOf,
  findPiglit,
  piglitCapture,
  presetBuild,
  presetEnvironment,
  presetOf,
  shaderDbCapture,
} from "./presets.js";
import type { GitSettings, PresetName } from "./settings.js";

/** Settings with every default filled in. */
export interface Recipe {
  /** The preset, or else the build command. */
  name: string;
  preset?: PresetName;
  build: string;
  /** Reads the corpus file's path from NIRVET_FILE. */
  capture: string;
  captureEnvironment(prefix: string): NodeJS.ProcessEnv;
  corpus: CorpusFile[];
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

/** The tests that are left out cap their own memory, and crash a Mesa that is built as the presets build it. */
const PIGLIT_CORPUS = ["glsl-1.[13]0/execution/*.shader_test", "!**/*-inline-explosion.shader_test"];

export async function recipeFor(settings: GitSettings): Promise<Recipe> {
  const preset = presetOf(settings);
  const driver = preset && driverOf(preset, settings);
  const build = settings.build ?? (driver ? presetBuild(driver) : "true");
  const capture = settings.capture ?? runnerOf(settings);
  const captureEnvironment = (prefix: string): NodeJS.ProcessEnv => ({
    ...ALWAYS,
    ...(driver && presetEnvironment(driver, prefix)),
  });
  const ambient = Object.entries(process.env).filter(([name]) => MESA_VARIABLE.test(name) || DEBUG_VARIABLE.test(name));
  return {
    name: settings.build ?? preset ?? "no build",
    preset,
    build,
    capture: withFileVariable(capture),
    captureEnvironment,
    corpus: await corpusOf(settings),
    digest: digest([build, capture, driver, ambient.sort(), scriptsIn(build), scriptsIn(capture)]),
  };
}

function runnerOf(settings: GitSettings): string {
  if (!settings.shaderDb) return piglitCapture(piglitOf(settings));
  if (existsSync(path.join(settings.shaderDb, "run"))) return shaderDbCapture(settings.shaderDb);
  throw new InputError("there is no `run` here: build shader-db with make", settings.shaderDb);
}

function piglitOf(settings: GitSettings): string {
  const piglit = findPiglit(settings);
  if (piglit) return piglit;
  throw new InputError("piglit's bin/shader_runner was not found: install piglit, or give --piglit", settings.piglit);
}

function corpusOf(settings: GitSettings): Promise<CorpusFile[]> {
  const { corpus, capture, shaderDb } = settings;
  if (corpus) return readCorpus(corpus, capture === undefined ? "**/*.shader_test" : "**");
  if (capture !== undefined) throw new InputError("--capture needs --corpus, the files that {} stands for");
  if (shaderDb) return readCorpus(path.join(shaderDb, "shaders"), "**/*.shader_test");
  return readCorpus(path.join(piglitOf(settings), "tests/spec"), PIGLIT_CORPUS);
}

/** The expansion is one word, whether it stands bare, in double quotes, or in the single quotes of an inner `sh -c`. */
function withFileVariable(capture: string): string {
  if (!/\{\}|NIRVET_FILE/.test(capture)) throw new InputError("the capture command needs {} for the corpus file");
  if (/(?:sh +-\w*c|eval) +"[^"]*\{\}/.test(capture)) {
    throw new InputError("an inner shell would run the file's name as code: put that shell's command in single quotes");
  }
  return capture.replace(/'\{\}'|\{\}/g, () => '${NIRVET_FILE+"$NIRVET_FILE"}');
}

/** Programs and scripts that a command names outside the tree. Editing one must not leave old captures in use. */
function scriptsIn(command: string): string[] {
  return [...new Set(wordsOf(command))].flatMap((word) => {
    for (const file of placesOf(word)) {
      try {
        const stats = statSync(file);
        const isProgram = (stats.mode & 0o111) !== 0 || /\.(?:sh|py|[cm]?js)$/.test(file);
        if (stats.isFile() && isProgram) return digest(readFileSync(file));
      } catch {
        // Most words name no file.
      }
    }
    return [];
  });
}

/** A quoted word may be the command of an inner shell, so its own words count too. */
function wordsOf(command: string, isInner = false): string[] {
  let words: string[];
  try {
    words = parse(command, (name) => process.env[name] ?? "$").filter((word) => typeof word === "string");
  } catch {
    words = command.split(/\s+/);
  }
  return isInner ? words : words.flatMap((word) => [word, ...wordsOf(word, true)]);
}

/** Where a shell would look for a word. A relative path is in the tree, which is part of the key already. */
function placesOf(word: string): string[] {
  if (word.startsWith("~/")) return [path.join(homedir(), word.slice(2))];
  const folders = word.includes("/") ? [""] : (process.env.PATH ?? "").split(path.delimiter);
  return folders.map((folder) => path.join(folder, word)).filter((file) => path.isAbsolute(file));
}
