import { entryOf } from "../series/compare.js";
import type { Counterparts } from "../series/pairs.js";
import { shaderIds } from "../series/replay.js";
import type { Compiled, Failed, FailingFile, Series } from "../series/series.js";
import type { Plan } from "../sources/git/plan.js";
import { notice } from "./checkout.js";
import { settingsOver, type GitOptions } from "./git-options.js";
import { progressOn } from "./progress.js";

/** How many revisions a command will ask for, of a series with so many steps. */
export type Planned = (steps: number) => number;

/** Opens real commits. The command line's settings win over the plan's. */
export async function openCommits(
  plan: Partial<Plan> & Pick<Plan, "commits">,
  options: GitOptions,
  planned: Planned = (steps) => steps + 1,
): Promise<Series> {
  const { openGitSeries } = await import("../sources/git/index.js");
  const settings = settingsOver(plan.settings, options);
  return openGitSeries(
    { ...plan, settings, measures: options.measures },
    options.quiet ? undefined : progressOn(process.stderr, planned),
    notice,
  );
}

/** Each shader at two commits, for `check`. */
export async function pairCommits(
  before: string,
  after: string,
  options: GitOptions,
): Promise<{ pairs: Counterparts[]; failingAtBase?: FailingFile[] }> {
  const series = await openCommits({ commits: { before, after } }, options, () => 2);
  const { steps } = series;
  const [older, newer] = [await series.revision(0), await series.revision(steps.length)];
  const pairs = shaderIds([older, newer], [])
    .filter((id) => !newer.mended?.has(id))
    .map((id) => ({ id, before: entryOf(older, id), after: entryOf(newer, id), steps }));
  return { pairs, failingAtBase: failingAtBase([series]) };
}

/** Absent from a report, unless there are some. */
export function failingAtBase(series: Series[]): FailingFile[] | undefined {
  const files = series.flatMap((one) => one.failingAtBase?.() ?? []);
  return files.length > 0 ? files : undefined;
}

/** Each shader at one commit, for `run`. */
export async function shadersAt(commit: string, options: GitOptions): Promise<[string, Compiled | Failed][]> {
  const series = await openCommits(
    { commits: { before: commit, after: commit }, showsEveryFailure: true },
    options,
    () => 1,
  );
  const revision = await series.revision(0);
  return shaderIds([revision], []).map((id) => [id, entryOf(revision, id)!]);
}
