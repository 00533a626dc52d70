import { readFile, stat } from "node:fs/promises";
import path from "node:path";
import pMap from "p-map";
import { glob } from "tinyglobby";
import { InputError } from "../../nir/tree/input-error.js";
import { messageOf } from "../../series/judge.js";
import { filesUnder, matching } from "../walk.js";
import { digest } from "./cache.js";

export interface CorpusFile {
  /** Its path in the corpus, which starts the ids of its shaders. */
  name: string;
  path: string;
  /** The paths of all its files, if it is a pipeline of several. */
  parts?: string[];
  digest: string;
}

/** Whether a folder has a file that matches, or a file matches itself. */
export async function holdsAny(place: string, patterns: string[]): Promise<boolean> {
  if (!(await stat(place).catch(() => undefined))?.isFile()) return (await glob(patterns, { cwd: place })).length > 0;
  return (await glob(patterns, { cwd: path.dirname(place), deep: 1 })).includes(path.basename(place));
}

/** The files under a folder that match a pattern, hidden ones aside, or one file. */
export async function readCorpus(place: string, pattern: string | string[]): Promise<CorpusFile[]> {
  const stats = await stat(place).catch(() => undefined);
  if (!stats) throw new InputError("no such corpus", place);
  const folder = stats.isDirectory() ? place : path.dirname(place);
  const names = stats.isDirectory() ? matching(filesUnder(place), [pattern].flat()) : [path.basename(place)];
  if (names.length === 0)
    throw new InputError(`the corpus has no file that matches ${[pattern].flat().join(" or ")}`, place);

  const read = async (name: string): Promise<CorpusFile> => {
    const file = path.resolve(folder, name);
    const content = await readFile(file).catch((error) => {
      throw new InputError(`cannot read it: ${messageOf(error)}`, file);
    });
    return { name, path: file, digest: digest(content) };
  };
  return pMap(names, read, { concurrency: 16 });
}
