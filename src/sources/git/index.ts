import { InputError } from "../../nir/tree/input-error.js";
import type { Series, Step } from "../../series/series.js";
import type { Notice } from "../intrinsic-flags.js";
import { assumptionsOf } from "../modelled/compiler.js";
import type { Transform } from "../modelled/transform.js";
import { Builder } from "./builder.js";
import { Cache } from "./cache.js";
import { commitsOf } from "./commits.js";
import { CommitFlags } from "./intrinsic-flags.js";
import { detectMigrations, migrationOf } from "./migrations.js";
import type { Plan } from "./plan.js";
import { presetOf } from "./presets.js";
import { recipeFor } from "./recipe.js";
import { Repository, type History } from "./repository.js";
import { Revisions } from "./revision.js";
import type { Progress } from "./settings.js";
import { Workspace } from "./workspace.js";

/** Real commits as a series. A revision is built and captured when it is first asked for. */
export async function openGitSeries(
  plan: Plan,
  progress: Progress = () => {},
  notice: Notice = () => {},
): Promise<Series> {
  const { commits, settings } = plan;
  const repository = await Repository.open(settings.repo ?? ".");
  const { known, complete } = await commitsOf(repository, plan, notice);
  if (presetOf(settings) && !settings.build && !(await repository.has(known[0], "src/compiler/nir/meson.build"))) {
    throw new InputError("this is not Mesa: give --repo, or --build, --capture and --corpus", repository.folder);
  }

  const recipe = await recipeFor(settings);
  const cache = new Cache(settings.cache);
  const workspace = new Workspace(repository, recipe, cache);
  const onBusy = (): void => progress({ phase: "waiting" });
  const history = complete ? await workspace.use(onBusy, () => complete(workspace)) : known;
  const git = complete ? workspace.git : repository.git;
  const migrations = await detectMigrations(git, history);
  const flags = new CommitFlags(git, notice);
  const builder = new Builder(recipe, workspace, cache, settings);
  const revisions = new Revisions(
    recipe.corpus,
    builder.logs,
    !plan.showsEveryFailure,
    plan.options && assumptionsOf(plan.options),
  );

  return {
    name: plan.name ?? Object.values(commits).join(".."),
    steps: stepsOf(plan, history, migrations),
    snapshotFolder: plan.snapshotFolder,
    failingAtBase: () => revisions.failingAtBase(),
    async revision(index) {
      const commit = history[index];
      const revision = { index, of: history.length - 1, hash: commit.knownAs, subject: commit.subject };
      const built = await builder.captures(commit, (activity) => progress({ ...activity, revision }));
      return revisions.of(built, await flags.of(commit));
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
