import { join, resolve } from "node:path";
import { glob } from "tinyglobby";
import { InputError } from "../../ir/input-error.js";
import type { Shader } from "../../ir/types.js";
import { validate } from "../../ir/validate.js";
import { parseShader } from "../../text/parse.js";
import { readDumps } from "../dumps.js";
import type { SeriesFile } from "./series-file.js";

/** One shader of the corpus, as one target compiles it. */
export interface Job {
  /** `TARGET/PATH`, without `.nir`. */
  id: string;
  target: string;
  source: Shader;
}

const MAX_STARS = 5;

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
      // The glob library never returns from some of these.
      if (pattern.includes("\\\\"))
        throw fail("a pattern cannot hold two backslashes in a row; folders are parted by /");
      if (pattern.split("/").some((name) => name.split("*").length > MAX_STARS + 1))
        throw fail(`a name in a pattern cannot hold more than ${MAX_STARS} stars`);
      const found = await glob(pattern, { cwd }).catch((cause) => {
        throw fail(`this is not a usable pattern: ${cause.message}`);
      });
      const paths = found.filter((path) => path.endsWith(".nir")).sort();
      if (paths.length === 0) throw fail(`no .nir file in ${corpus} matches "${pattern}"`);
      for (const path of paths) {
        const file = join(cwd, path);
        if (!sources.has(path)) sources.set(path, await readShader(file));
        const id = `${target}/${path.replace(/\.nir$/, "")}`;
        jobs.set(id, { id, target, source: sources.get(path)! });
      }
    }
  }
  return [...jobs.values()];
}

async function readShader(file: string): Promise<Shader> {
  const [dump, second] = await readDumps(file);
  if (second) throw new InputError("a corpus file holds one dump, and another starts here", file, second.line);
  const shader = parseShader(dump.text, dump);
  const [problem] = validate(shader);
  if (problem) throw new InputError(`not valid NIR: ${problem.message}`, file, problem.line);
  return shader;
}
