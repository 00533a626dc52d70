import { execFile } from "node:child_process";
import { cp, mkdir } from "node:fs/promises";
import { existsSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { InputError } from "../../nir/tree/input-error.js";
import { ambientEnvironment, gitMessage, type Commit, type Repository } from "./repository.js";
import type { Workspace } from "./workspace.js";

/** With these on, git writes beside the index that it is given, or starts a daemon. */
const READ_ONLY = ["--no-optional-locks", "-c", "core.splitIndex=false", "-c", "core.fsmonitor=false"];

/** With the user's own settings, which say what is ignored and how line ends are stored. */
async function usersGit({ folder }: Repository, args: string[], env: NodeJS.ProcessEnv = {}): Promise<string> {
  const options = { cwd: folder, env: { ...ambientEnvironment(), ...env }, maxBuffer: 256 << 20 };
  try {
    return (await promisify(execFile)("git", [...READ_ONLY, ...args], options)).stdout;
  } catch (error) {
    const cause = gitMessage((error as { stderr?: string }).stderr || error);
    throw new InputError(`cannot read the uncommitted changes: ${cause}`, folder);
  }
}

/** The files that differ from HEAD, staged or not. */
export async function uncommittedFiles(repository: Repository, { untracked = true } = {}): Promise<string[]> {
  const options = ["--porcelain", "-z", "--no-renames", "--ignore-submodules", `-u${untracked ? "all" : "no"}`];
  const entries = (await usersGit(repository, ["status", ...options])).split("\0");
  return entries.filter(Boolean).map((entry) => entry.slice(3));
}

/** The work tree as a commit on `head`, in the workspace's objects. The caller holds the workspace. */
export async function commitWorkTree(workspace: Workspace, head: Commit): Promise<Commit> {
  const { repository, scratch } = workspace;
  const [index, objects] = ["index", "objects"].map((name) => path.join(scratch, name));
  const usersIndex = (
    await usersGit(repository, ["rev-parse", "--path-format=absolute", "--git-path", "index"])
  ).trim();
  // Git reads a file again if it is as new as the index, so the copy must not look newer.
  if (existsSync(usersIndex)) await cp(usersIndex, index, { preserveTimestamps: true });
  await mkdir(objects);
  // The user's objects are out of sight, since git touches one that it would otherwise have written.
  const env = { GIT_INDEX_FILE: index, GIT_OBJECT_DIRECTORY: objects };
  await usersGit(repository, ["add", "--all"], env);
  const tree = (await usersGit(repository, ["write-tree", "--missing-ok"], env)).trim();
  await cp(objects, path.join(workspace.tree, ".git/objects"), { recursive: true, force: false });

  const subject = "uncommitted changes";
  const hash = await workspace.git.raw(["commit-tree", "-p", head.hash, "-m", subject, tree]);
  return { hash: hash.trim(), tree, subject };
}
