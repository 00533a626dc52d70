import type { Result } from "../series/result.js";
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

/** Results found shader by shader, in the order of the log's lines or the series' commits. */
export function inSourceOrder({ kind }: Source, results: Result[]): Result[] {
  const position = ({ line, step }: Result): number => (kind === "passes" ? line : step?.index) ?? 0;
  return results.toSorted((a, b) => position(a) - position(b));
}
