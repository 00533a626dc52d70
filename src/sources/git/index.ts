import { InputError } from "../../nir/tree/input-error.js";
import type { Series, Step } from "../../series/series.js";
import type { Notice } from "../intrinsic-flags.js";
import { assumptionsOf } from "../modelled/compiler.js";
import type { Transform } from "../modelled/transform.js";
import { applyPatches } from "./apply.js";
import { Builder } from "./builder.js";
import { Cache } from "./cache.js";
import { CommitFlags } from "./intrinsic-flags.js";
import { readMailbox, type Mailbox } from "./mailbox.js";
import { detectMigrations, migrationOf } from "./migrations.js";
import type { Plan } from "./plan.js";
import { presetOf } from "./presets.js";
import { recipeFor } from "./recipe.js";
import { Repository, type Commit, type History } from "./repository.js";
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
  const mailbox = "patches" in commits ? await readMailbox(commits.patches) : undefined;
  const repository = await Repository.open(settings.repo ?? ".");
  let history = await knownHistory(repository, plan, mailbox);
  if (presetOf(settings) && !settings.build && !(await repository.has(history[0], "src/compiler/nir/meson.build"))) {
    throw new InputError("this is not Mesa: give --repo, or --build, --capture and --corpus", repository.folder);
  }

  const recipe = await recipeFor(settings);
  const cache = new Cache(settings.cache);
  const workspace = new Workspace(repository, recipe, cache);
  if (mailbox) {
    const onBusy = (): void => progress({ phase: "waiting" });
    history = await workspace.use(onBusy, () => applyPatches(workspace, history[0], mailbox.patches));
  }
  const git = mailbox ? workspace.git : repository.git;
  const migrations = await detectMigrations(git, history);
  const flags = new CommitFlags(git, notice);
  const builder = new Builder(recipe, workspace, cache, settings);
  const revisions = new Revisions(recipe.corpus, builder.logs, plan.options && assumptionsOf(plan.options));

  return {
    name: plan.name ?? Object.values(commits).join(".."),
    steps: stepsOf(plan, history, migrations),
    snapshotFolder: plan.snapshotFolder,
    async revision(index) {
      const commit = history[index];
      const revision = { index, of: history.length - 1, hash: commit.knownAs, subject: commit.subject };
      const built = await builder.captures(commit, (activity) => progress({ ...activity, revision }));
      return revisions.of(built, await flags.of(commit));
    },
  };
}

/** The commits that are in the repository already: for patches, only their base. */
async function knownHistory(repository: Repository, { commits, settings }: Plan, mailbox?: Mailbox): Promise<History> {
  if ("patches" in commits) return [await baseOf(repository, settings.base, mailbox!)];
  if (settings.base !== undefined) throw new InputError("--base is for patches; a range names its own base");
  return "range" in commits ? repository.history(commits.range) : repository.between(commits.before, commits.after);
}

function baseOf(repository: Repository, given: string | undefined, { base }: Mailbox): Promise<Commit> {
  if (given !== undefined || base === undefined) return repository.commit(given ?? "HEAD");
  return repository.commit(base).catch(() => {
    throw new InputError(`the patches' base-commit ${base} is not here: fetch it, or give --base`, repository.folder);
  });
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
