import { stat } from "node:fs/promises";
import { InputError } from "../nir/tree/input-error.js";
import type { Result } from "../series/result.js";
import type { Selection } from "../series/selection.js";
import type { Series, Windows } from "../series/series.js";
import type { Report } from "../report/report.js";
import { readDumps, streamDumps } from "../sources/dumps.js";
import { kindOf, type SourceKind } from "../sources/kind.js";
import { Ledger } from "../sources/ledger.js";
import { logWindows } from "../sources/log-windows.js";
import { passLogSeries } from "../sources/pass-log.js";
import { failingAtBase, openCommits, type Planned } from "./commits.js";
import { asksForCommits, type GitOptions } from "./git-options.js";

export const SOURCE_HELP =
  "a git range, an mbox or patch folder, a series folder or its YAML file, or a NIR_DEBUG=print log";

export interface Source {
  /** What its steps are. */
  kind: "passes" | "commits";
  /** One for a series of commits; one for each shader of a log. */
  series: Series[];
}

/** Stands for the SOURCE that `--worktree` lets one leave out. No range has a space in it. */
const WORK_TREE = "the work tree";

export function sourceNames(given: string[], { worktree }: GitOptions): string[] {
  if (given.length === 0 && !worktree) throw new InputError("give a source, or --worktree for the uncommitted changes");
  return given.length > 0 ? given : [WORK_TREE];
}

export async function sourceKind(name: string, options: GitOptions): Promise<SourceKind> {
  if (options.worktree && name === WORK_TREE) return "range";
  const kind = await kindOf(name, asksForCommits(options));
  if (options.worktree && (kind === "log" || kind === "modelled")) {
    throw new InputError("--worktree follows a range of commits, and this is none", name);
  }
  return kind;
}

/** In bytes of logs. So much work goes to the workers at once. */
export const LARGE_RUN = 4 << 20;

/** Undefined unless it is a log in a plain file. */
export async function logSize(name: string, options: GitOptions): Promise<number | undefined> {
  const stats = (await sourceKind(name, options)) === "log" ? await stat(name).catch(() => undefined) : undefined;
  return stats?.isFile() ? stats.size : undefined;
}

/** The one place that opens each kind of SOURCE. */
export async function openSource(name: string, options: GitOptions = {}, planned?: Planned): Promise<Source> {
  const commits = (series: Series): Source => ({ kind: "commits", series: [series] });
  switch (await sourceKind(name, options)) {
    case "log":
      return { kind: "passes", series: passLogSeries(await readDumps(name)) };
    case "modelled": {
      const { loadModelledSeries } = await import("../sources/modelled/index.js");
      return commits(await loadModelledSeries(name));
    }
    case "git-series": {
      const { readGitSeriesFile } = await import("../sources/git/series-file.js");
      return commits(await openCommits(await readGitSeriesFile(name), options, planned));
    }
    case "range": {
      const range = name === WORK_TREE ? "HEAD..HEAD" : name;
      return commits(await openCommits({ name, commits: { range } }, options, planned));
    }
    case "patches":
      return commits(await openCommits({ commits: { patches: name } }, options, planned));
  }
}

/** A source of which only a window is held at a time. */
export interface StreamedSource extends Pick<Source, "kind"> {
  windows: Windows;
  /** The one series, if its steps are commits. */
  commits?: Series;
  /** Once the windows are done with. */
  leftOut(): Pick<Report, "failingAtBase" | "notCompared">;
}

export async function streamSource(
  name: string,
  options: GitOptions & Selection,
  planned?: Planned,
): Promise<StreamedSource> {
  if ((await sourceKind(name, options)) === "log") {
    const ledger = new Ledger(options);
    const windows = logWindows(streamDumps(name), ledger);
    return { kind: "passes", windows, leftOut: () => ({ notCompared: ledger.notCompared() }) };
  }
  const { kind, series } = await openSource(name, options, planned);
  return { kind, windows: [series], commits: series[0], leftOut: () => ({ failingAtBase: failingAtBase(series) }) };
}

export const NO_STEPS = "there are no steps: a series needs a commit, and a log needs two dumps of one shader";

/** Results found shader by shader, in the order of the log's lines or the series' commits. */
export function inSourceOrder({ kind }: Pick<Source, "kind">, results: Result[]): Result[] {
  const position = ({ line, step }: Result): number => (kind === "passes" ? line : step?.index) ?? 0;
  return results.toSorted((a, b) => position(a) - position(b));
}
