import type { Series, Step } from "../../series/series.js";
import type { Notice } from "../intrinsic-flags.js";
import { assumptionsOf } from "../modelled/compiler.js";
import type { Transform } from "../modelled/transform.js";
import { Builder, type Built } from "./builder.js";
import { changedCode, type ChangedCode } from "./changed-code.js";
import { checkRulesOfCommit } from "./changed-rules.js";
import { exerciseOf } from "./exercise.js";
import { CommitFlags } from "./intrinsic-flags.js";
import { detectMigrations, migrationOf } from "./migrations.js";
import { openWorkspace } from "./open.js";
import type { Plan } from "./plan.js";
import type { History } from "./repository.js";
import { Revisions } from "./revision.js";
import type { Progress } from "./settings.js";

/** Real commits as a series. A revision is built and captured when it is first asked for. */
export async function openGitSeries(
  plan: Plan,
  progress: Progress = () => {},
  notice: Notice = () => {},
): Promise<Series> {
  const { commits } = plan;
  const { settings, recipe, cache, workspace, history, git } = await openWorkspace(plan, progress, notice);
  const migrations = await detectMigrations(git, history);
  const flags = new CommitFlags(git, notice);
  const builder = new Builder(recipe, workspace, cache, settings, notice);
  if (plan.measures && settings.lastDumps && !builder.sparesLogs) {
    notice("--last-dumps has no effect with --capture, or with a preset that has no `last_dumps`");
  }
  const revisions = new Revisions(
    recipe.runner.corpus,
    builder.logs,
    !plan.showsEveryFailure,
    plan.options && assumptionsOf(plan.options),
  );

  const visited = new Map<number, { built: Built; change?: ChangedCode[] }>();
  const changeAt = (index: number): Promise<ChangedCode[]> => changedCode(git, history[index - 1], history[index]);

  return {
    name: plan.name ?? Object.values(commits).join(".."),
    steps: stepsOf(plan, history, migrations),
    snapshotFolder: plan.snapshotFolder,
    failingAtBase: () => revisions.failingAtBase(),
    async revision(index) {
      const commit = history[index];
      const revision = { index, of: history.length - 1, hash: commit.knownAs, subject: commit.subject };
      const change = plan.measures && visited.has(index - 1) ? await changeAt(index) : undefined;
      const built = await builder.captures(commit, (activity) => progress({ ...activity, revision }), change);
      visited.set(index, { built, change });
      return revisions.of(built, await flags.of(commit));
    },
    checkRules: (index, options) => checkRulesOfCommit(git, history[index - 1], history[index], options),
    async exercise(index) {
      const [parent, { built, change = await changeAt(index) }] = [visited.get(index - 1)!, visited.get(index)!];
      const files = ("captures" in built && built.coverage) || change.map(({ file }) => ({ file }));
      return exerciseOf(parent.built, built, files, builder);
    },
  };
}

function stepsOf({ notes = [], options = {} }: Plan, [, ...commits]: History, detected: Transform[][]): Step[] {
  for (const { subject, error } of notes) {
    const count = commits.filter((commit) => commit.subject === subject).length;
    if (count !== 1)
      throw error(`${count === 0 ? "no commit of the series has" : "several commits have"} this subject`);
  }
  return commits.map(({ subject, knownAs }, index) => {
    const note = notes.find((it) => it.subject === subject);
    const migrate = migrationOf(note?.migration ?? detected[index], options);
    return { name: subject, commit: knownAs, declares: note?.declares, migrate };
  });
}
