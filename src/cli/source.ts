import type { Series } from "../series/series.js";
import { isFolder, readDumps } from "../sources/files.js";
import { passLogSeries } from "../sources/pass-log.js";

export const SOURCE_HELP = "a series folder or its YAML file, or a NIR_DEBUG=print log";

export interface Source {
  /** What its steps are. */
  kind: "passes" | "commits";
  /** One for a series of commits; one for each shader of a log. */
  series: Series[];
}

/** The one place that tells the kinds of SOURCE apart. */
export async function openSource(name: string): Promise<Source> {
  if (isFolder(name) || /\.ya?ml$/i.test(name)) {
    const { loadModelledSeries } = await import("../sources/modelled/index.js");
    return { kind: "commits", series: [await loadModelledSeries(name)] };
  }
  return { kind: "passes", series: passLogSeries(await readDumps(name)) };
}

export const NO_STEPS = "there are no steps: a series needs a commit, and a log needs two dumps of one shader";

/** Puts a log's results, which come shader by shader, back in the order in which it printed them. */
export function inSourceOrder<T extends { line?: number }>({ kind }: Source, results: T[]): T[] {
  return kind === "passes" ? results.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0)) : results;
}
