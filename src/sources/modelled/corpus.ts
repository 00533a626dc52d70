import { existsSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import { parseShader } from "../../nir/syntax/parse.js";
import { InputError } from "../../nir/tree/input-error.js";
import type { Shader } from "../../nir/tree/types.js";
import { validate } from "../../targets/index.js";
import { readDumps } from "../dumps.js";
import { filesUnder, matching } from "../walk.js";
import type { SeriesFile } from "./series-file.js";

/** One shader of the corpus, as one target compiles it. */
export interface Job {
  /** `TARGET/PATH`, without `.nir`. */
  id: string;
  target: string;
  source: Shader;
}

const MAX_STARS = 5;
const MAX_PATTERN = 1000;

/** The glob library hangs or crashes on some of these. */
function flawOf(pattern: string): string | undefined {
  if (pattern.length > MAX_PATTERN) return `a pattern cannot be longer than ${MAX_PATTERN} characters`;
  if (pattern.includes("\\\\")) return "a pattern cannot hold two backslashes in a row; folders are parted by /";
  const hasTooMany = pattern.split("/").some((name) => name.split("*").length > MAX_STARS + 1);
  return hasTooMany ? `a name in a pattern cannot hold more than ${MAX_STARS} stars` : undefined;
}

/** Reads every target's shaders, so that a malformed one is an error before anything runs. */
export async function readCorpus({ folder, spec, error }: SeriesFile): Promise<Job[]> {
  const corpus = spec.corpus ?? "shaders";
  const cwd = resolve(folder, corpus);
  const files = existsSync(cwd) ? filesUnder(cwd).filter((path) => path.endsWith(".nir")) : [];
  const sources = new Map<string, Shader>();
  const jobs = new Map<string, Job>();

  for (const [target, { shaders }] of Object.entries(spec.targets)) {
    for (const [index, pattern] of shaders.entries()) {
      const fail = (problem: string): Error => error(["targets", target, "shaders", index], problem);
      if (/^\/|(^|\/)\.\.(\/|$)/.test(pattern)) throw fail(`"${pattern}" leaves the corpus; set \`corpus\` instead`);
      const flaw = flawOf(pattern);
      if (flaw) throw fail(flaw);
      let paths: string[];
      try {
        paths = matching(files, [posix.normalize(pattern), posix.join(pattern, "**")]);
      } catch (cause) {
        throw fail(`this is not a usable pattern: ${(cause as Error).message}`);
      }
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
