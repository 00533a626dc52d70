/** How a preset gives a corpus file to the Mesa that it built. */
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { quote } from "shell-quote";
import { InputError } from "../../nir/tree/input-error.js";
import { digest, type Cache } from "./cache.js";
import { readCorpus, type CorpusFile } from "./corpus.js";
import { claiming, findPiglit, runnerFor } from "./piglit.js";
import { asset, type RunnerName } from "./preset-files.js";
import type { GitSettings } from "./settings.js";
import { dxilArguments, runnerArguments } from "./vulkan/arguments.js";
import { isArchive, pipelinesOf, SHADER_FILES, stagesOf } from "./vulkan/pipelines.js";
import { VulkanTools } from "./vulkan/tools.js";

export interface Runner {
  corpus: CorpusFile[];
  /** Commands whose text and programs decide what a capture prints. */
  identity: string[];
  /** Makes what it needs, before the first build. */
  prepare?(): Promise<unknown>;
  /** For `sh`, with the file's path in NIRVET_FILE. It throws an InputError if the file cannot be used. */
  script(file: CorpusFile): Promise<string>;
  /** Variables with which to try again a file that piglit skipped. */
  claiming?(file: CorpusFile): Promise<NodeJS.ProcessEnv>;
  /** Its command is the user's, and may hand the path to another shell. */
  needsPlainPaths?: boolean;
  /** It has Mesa linked in, and so loads none. */
  isStatic?: boolean;
}

export const CORPUS_FILES: Record<RunnerName, string[]> = {
  gl: ["**/*.shader_test"],
  vulkan: [...SHADER_FILES, "**/*.foz"],
  spirv2dxil: SHADER_FILES,
};

/** The tests that are left out cap their own memory, and crash a Mesa that is built as the presets build it. */
const PIGLIT_CORPUS = ["glsl-1.[13]0/execution/*.shader_test", "!**/*-inline-explosion.shader_test"];
const FILE = '"$NIRVET_FILE"';

export function runnerOf(name: RunnerName, settings: GitSettings, cache: Cache): Promise<Runner> {
  if (name === "gl") return settings.shaderDb ? shaderDbRunner(settings.shaderDb, settings) : piglitRunner(settings);
  if ((settings.piglit ?? settings.shaderDb) !== undefined) {
    throw new InputError("--piglit and --shader-db run GL shaders, and this preset takes SPIR-V");
  }
  return (name === "vulkan" ? vulkanRunner : dxilRunner)(settings, new VulkanTools(cache));
}

async function defaultGlCorpus(piglit: string): Promise<CorpusFile[]> {
  const piglits = await readCorpus(path.join(piglit, "tests/spec"), PIGLIT_CORPUS);
  return [...piglits, ...(await readCorpus(asset("."), "generated/*.shader_test"))];
}

async function piglitRunner(settings: GitSettings): Promise<Runner> {
  const piglit = findPiglit(settings);
  if (!piglit) {
    throw new InputError("piglit's bin/shader_runner was not found: install piglit, or give --piglit", settings.piglit);
  }
  const command = (program: string): string => `${quote([path.join(piglit, "bin", program)])} ${FILE} -auto -fbo`;
  return {
    corpus: await (settings.corpus ? readCorpus(settings.corpus, CORPUS_FILES.gl) : defaultGlCorpus(piglit)),
    identity: [command("shader_runner")],
    async script(file) {
      const own = runnerFor(await readFile(file.path, "utf8"));
      return command(existsSync(path.join(piglit, "bin", own)) ? own : "shader_runner");
    },
    claiming: async (file) => claiming(await readFile(file.path, "utf8")),
  };
}

async function shaderDbRunner(folder: string, { corpus }: GitSettings): Promise<Runner> {
  const run = path.resolve(folder, "run");
  if (!existsSync(run)) throw new InputError("there is no `run` here: build shader-db with make", folder);
  const command = `${quote([run])} -j 1 ${FILE}`;
  return {
    corpus: await readCorpus(corpus ?? path.join(folder, "shaders"), CORPUS_FILES.gl),
    identity: [command],
    script: async () => command,
  };
}

async function pipelineCorpus({ corpus }: GitSettings, runner: RunnerName): Promise<CorpusFile[]> {
  return pipelinesOf(await readCorpus(corpus ?? asset("shaders"), CORPUS_FILES[runner]));
}

async function vulkanRunner(settings: GitSettings, tools: VulkanTools): Promise<Runner> {
  // One thread, or the dumps of two pipelines would interleave.
  const fossilize = `fossilize-replay --num-threads 1 ${FILE}`;
  const corpus = await pipelineCorpus(settings, "vulkan");
  return {
    corpus,
    prepare: async () => corpus.every(isArchive) || tools.runner(),
    identity: [fossilize, "glslangValidator", digest(await tools.runnerSource())],
    async script(file) {
      if (isArchive(file)) return fossilize;
      return quote([await tools.runner(), ...runnerArguments(await stagesOf(file, tools))]);
    },
  };
}

async function dxilRunner(settings: GitSettings, tools: VulkanTools): Promise<Runner> {
  const program = '"$NIRVET_PREFIX/bin/spirv2dxil" ${NIRVET_SHADER_MODEL:+-m "$NIRVET_SHADER_MODEL"}';
  return {
    corpus: await pipelineCorpus(settings, "spirv2dxil"),
    identity: [program, "glslangValidator"],
    script: async (file) => `${program} ${quote(dxilArguments(await stagesOf(file, tools)))}`,
    isStatic: true,
  };
}
