import { readFile } from "node:fs/promises";
import { InputError } from "../../../nir/tree/input-error.js";
import { digest } from "../cache.js";
import type { CorpusFile } from "../corpus.js";
import { reflect, type EntryPoint } from "./spirv.js";
import type { VulkanTools } from "./tools.js";

export const SHADER_FILES = ["**/*.{spv,vert,tesc,tese,geom,frag,comp}"];

const GRAPHICS_STAGE = /\.(?:vert|tesc|tese|geom|frag)(?=(?:\.spv)?$)/;

export interface PipelineStage extends EntryPoint {
  /** The SPIR-V file. */
  module: string;
}

export const isArchive = ({ path }: CorpusFile): boolean => path.endsWith(".foz");

/** Files that differ only in their stage, such as `blur.vert` and `blur.frag`, are the one pipeline `blur`. */
export function pipelinesOf(files: CorpusFile[]): CorpusFile[] {
  const groups = new Map<string, CorpusFile[]>();
  for (const file of files) {
    // No file has a NUL in its name, so `blur.spv` stays apart from `blur.vert.spv`.
    const key = file.name.replace(GRAPHICS_STAGE, "\0");
    groups.set(key, [...(groups.get(key) ?? []), file]);
  }
  const names = new Set(files.map(({ name }) => name));
  return [...groups].map(([key, group]) => {
    if (group.length === 1) return group[0];
    const stem = key.replace("\0", "");
    return {
      name: names.has(stem) ? key.replace("\0", ".*") : stem,
      path: group[0].path,
      parts: group.map(({ path }) => path),
      digest: digest(group.map(({ name, digest }) => [name, digest])),
    };
  });
}

/** In pipeline order. */
export async function stagesOf(file: CorpusFile, tools: VulkanTools): Promise<PipelineStage[]> {
  const stages: PipelineStage[] = [];
  for (const part of file.parts ?? [file.path]) {
    const module = part.endsWith(".spv") ? part : await tools.compile(part);
    stages.push(...reflect(await readFile(module), part).map((entry) => ({ ...entry, module })));
  }
  const has = (name: EntryPoint["stage"]): boolean => stages.some(({ stage }) => stage === name);
  if (new Set(stages.map(({ stage }) => stage)).size < stages.length || (has("compute") && stages.length > 1)) {
    throw new InputError("its entry points are not those of one pipeline", file.name);
  }
  return stages.sort((a, b) => a.model - b.model);
}
