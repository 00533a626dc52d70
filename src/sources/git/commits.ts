import { InputError } from "../../nir/tree/input-error.js";
import type { Notice } from "../intrinsic-flags.js";
import { changesIn } from "../modelled/import/patch.js";
import { applyPatches } from "./apply.js";
import { readMailbox, type Mailbox } from "./mailbox.js";
import type { Plan } from "./plan.js";
import type { Commit, History, Repository } from "./repository.js";
import { commitWorkTree, uncommittedFiles } from "./uncommitted.js";
import type { Workspace } from "./workspace.js";

/** What a plan asks for, before there is a workspace. */
export interface Commits {
  /** Those that are in the user's repository: for patches, only their base. */
  known: History;
  /** The files that differ between the ends. */
  touched(): Promise<string[]>;
  /** Makes the others, if there are any, and returns them all. The caller holds the workspace. */
  complete?(workspace: Workspace): Promise<History>;
}

export async function commitsOf(repository: Repository, { commits, settings }: Plan, notice: Notice): Promise<Commits> {
  if ("patches" in commits) {
    if (settings.worktree) throw new InputError("--worktree follows a range, and these are patches");
    return mailed(repository, await readMailbox(commits.patches), settings.base);
  }
  if (settings.base !== undefined) throw new InputError("--base is for patches; a range names its own base");
  if (!("range" in commits)) return committed(repository, await repository.between(commits.before, commits.after));
  if (settings.worktree) return withWorkTree(repository, commits.range, notice);
  const known = await repository.history(commits.range);
  await warnIfDirty(repository, known.at(-1)!, notice);
  return committed(repository, known);
}

function committed(repository: Repository, known: History): Commits {
  return { known, touched: () => repository.filesChanged(known[0], known.at(-1)!) };
}

async function mailed(repository: Repository, mailbox: Mailbox, given: string | undefined): Promise<Commits> {
  const base = await baseOf(repository, given, mailbox);
  const files = mailbox.patches.flatMap(({ message }) => changesIn(message.toString().split(/\r?\n/)));
  return {
    known: [base],
    touched: async () => [...new Set(files.map(({ path }) => path))],
    complete: (workspace) => applyPatches(workspace, base, mailbox.patches),
  };
}

function baseOf(repository: Repository, given: string | undefined, { base }: Mailbox): Promise<Commit> {
  if (given !== undefined || base === undefined) return repository.commit(given ?? "HEAD");
  return repository.commit(base).catch(() => {
    throw new InputError(`the patches' base-commit ${base} is not here: fetch it, or give --base`, repository.folder);
  });
}

async function withWorkTree(repository: Repository, range: string, notice: Notice): Promise<Commits> {
  const known = await repository.history(range, { mayBeEmpty: true });
  const head = await repository.commit("HEAD");
  if (known.at(-1)!.hash !== head.hash) {
    throw new InputError(`--worktree needs a range that ends at HEAD, and ${range} does not`, repository.folder);
  }
  const files = await uncommittedFiles(repository);
  const own = committed(repository, known);
  if (files.length === 0) {
    if (known.length === 1) throw new InputError("there are no uncommitted changes to check", repository.folder);
    notice("there are no uncommitted changes, so only the commits are checked");
    return own;
  }
  return {
    known,
    touched: async () => [...new Set([...(await own.touched()), ...files])],
    async complete(workspace) {
      const last = await commitWorkTree(workspace, head);
      if (last.tree !== head.tree) return [...known, last];
      const staged = "the work tree undoes what is staged; `git diff --cached | nirvet replay -` checks that";
      if (known.length === 1) throw new InputError(`there is nothing to check: ${staged}`, repository.folder);
      notice(`only the commits are checked: ${staged}`);
      return known;
    },
  };
}

async function warnIfDirty(repository: Repository, tip: Commit, notice: Notice): Promise<void> {
  // A bare repository has no work tree, and a new branch no HEAD.
  const head = await repository.commit("HEAD").catch(() => undefined);
  if (head?.hash !== tip.hash) return;
  const [first, ...others] = await uncommittedFiles(repository, { untracked: false }).catch(() => []);
  if (first === undefined) return;
  const more = others.length > 0 ? ` and ${others.length} more` : "";
  notice(`uncommitted changes to ${first}${more} are not checked; --worktree makes them the last step`);
}
