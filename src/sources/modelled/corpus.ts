import { join, resolve } from "node:path";
import { glob } from "tinyglobby";
import type { Shader } from "../../ir/types.js";
import { parseShader } from "../../text/parse.js";
import { readText, type SeriesFile } from "./series-file.js";

/** One shader of the corpus, as one target compiles it. */
export interface Job {
  /** `TARGET/PATH`, without `.nir`. */
  id: string;
  target: string;
  source: Shader;
}

/** Reads every target's shaders, so that a malformed one is an error before anything runs. */
export async function readCorpus({ folder, spec, error }: SeriesFile): Promise<Job[]> {
  const corpus = spec.corpus ?? "shaders";
  const cwd = resolve(folder, corpus);
  const sources = new Map<string, Shader>();
  const jobs = new Map<string, Job>();

  for (const [target, { shaders }] of Object.entries(spec.targets)) {
    for (const [index, pattern] of shaders.entries()) {
      const fail = (problem: string): Error => error(["targets", target, "shaders", index], problem);
      if (/^\/|(^|\/)\.\.(\/|$)/.test(pattern)) throw fail(`"${pattern}" leaves the corpus; set \`corpus\` instead`);
      const paths = (await glob(pattern, { cwd })).filter((path) => path.endsWith(".nir")).sort();
      if (paths.length === 0) throw fail(`no .nir file in ${corpus} matches "${pattern}"`);
      for (const path of paths) {
        const file = join(cwd, path);
        if (!sources.has(path)) sources.set(path, parseShader(await readText(file), { file }));
        const id = `${target}/${path.replace(/\.nir$/, "")}`;
        jobs.set(id, { id, target, source: sources.get(path)! });
      }
    }
  }
  return [...jobs.values()];
}
