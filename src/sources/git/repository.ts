import { existsSync } from "node:fs";
import path from "node:path";
import type { SimpleGit } from "simple-git";
import { InputError } from "../../nir/tree/input-error.js";
import { messageOf } from "../../series/judge.js";
import { gitClient } from "../git-client.js";

export interface Commit {
  hash: string;
  tree: string;
  subject: string;
  /** The hash by which the user knows it. A mailed patch may have none. */
  knownAs?: string;
}

/** A base and the commits on top of it, oldest first. */
export type History = [base: Commit, ...commits: Commit[]];

/** The user's repository. Nothing here writes to it. */
export class Repository {
  private constructor(
    readonly git: SimpleGit,
    readonly folder: string,
    /** The `.git` that all its work trees share. */
    readonly commonFolder: string,
    readonly objectFormat: string,
  ) {}

  static async open(folder: string): Promise<Repository> {
    if (!existsSync(folder)) throw new InputError("no such folder", folder);
    try {
      const git = gitClient(folder);
      const answer = await git.raw(["rev-parse", "--path-format=absolute", "--git-common-dir", "--show-object-format"]);
      const [common, format] = answer.trim().split("\n");
      return new Repository(git, path.resolve(folder), common, format);
    } catch (error) {
      throw new InputError(`${gitMessage(error)}; --repo names the repository`, path.resolve(folder));
    }
  }

  async commit(revision: string): Promise<Commit> {
    const [commit] = await this.list(revision, ["-1", "--no-walk"], `${revision}^{commit}`);
    return commit;
  }

  /** The commits of a range along first parents, on the commit that the first of them was made on. */
  async history(range: string, { mayBeEmpty = false } = {}): Promise<History> {
    if (range.includes("...")) throw new InputError(`"${range}" has two tips: a range is written BASE..TIP`);
    const commits = await this.commitsOf(/\.\.|\^[!-]/.test(range) ? range : `${range}^!`);
    if (commits.length === 0 && mayBeEmpty) return [await this.commit(range.split("..")[1] || "HEAD")];
    if (commits.length === 0) throw new InputError(`the range ${range} holds no commit`, this.folder);
    const [, parent] = await this.list(range, ["-2", "--first-parent"], commits[0].hash);
    if (!parent && commits.length === 1) throw new InputError(`${range} has no parent to compare with`, this.folder);
    return parent ? [parent, ...commits] : (commits as History);
  }

  /** From any commit to any other. What lies between them matters only for its migrations. */
  async between(before: string, after: string): Promise<History> {
    const [base, tip] = [await this.commit(before), await this.commit(after)];
    const commits = await this.commitsOf(`${base.hash}..${tip.hash}`);
    return [base, ...(commits.length > 0 ? commits : [tip])];
  }

  /** Where `git bisect` is: the commit to judge, and its nearest ancestor that is known to be good. */
  async bisection(): Promise<{ good: string; current: string }> {
    const answer = async (...args: string[]): Promise<string> => (await this.git.raw(args).catch(() => "")).trim();
    const term = await answer("bisect", "terms", "--term-good");
    const goods = term && (await answer("for-each-ref", "--format=%(objectname)", `refs/bisect/${term}-*`));
    if (!goods) throw new InputError("git bisect knows no good commit: run `git bisect start BAD GOOD`", this.folder);
    const { hash } = await this.commit("BISECT_HEAD").catch(() => this.commit("HEAD"));
    return { good: await answer("merge-base", hash, ...goods.split("\n")), current: hash };
  }

  async has(commit: Commit, file: string): Promise<boolean> {
    return (await this.git.raw(["ls-tree", "--full-tree", commit.hash, "--", file])) !== "";
  }

  read(commit: Commit, file: string): Promise<string> {
    return readAt(this.git, commit, file);
  }

  filesChanged(from: Commit, to: Commit): Promise<string[]> {
    return filesChanged(this.git, from, to);
  }

  private commitsOf(range: string): Promise<Commit[]> {
    return this.list(range, ["--first-parent", "--reverse"], range);
  }

  private async list(asGiven: string, options: string[], revision: string): Promise<Commit[]> {
    if (asGiven.startsWith("-")) throw new InputError(`"${asGiven}" is not a revision`);
    try {
      return (await listCommits(this.git, options, revision)).map((commit) => ({ ...commit, knownAs: commit.hash }));
    } catch (error) {
      throw new InputError(`git cannot resolve "${asGiven}": ${gitMessage(error)}`, this.folder);
    }
  }
}

/** `git rebase --exec` and hooks set these, and git would then ignore the folder that it runs in. */
const POINTS_AT_REPOSITORY = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|NAMESPACE)$/;

export function ambientEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !POINTS_AT_REPOSITORY.test(name)));
}

/** Empty if the commit has no such file. */
export function readAt(git: SimpleGit, commit: Commit, file: string): Promise<string> {
  return git.raw(["cat-file", "blob", `${commit.hash}:${file}`]).catch(() => "");
}

export async function filesChanged(git: SimpleGit, from: Commit, to: Commit): Promise<string[]> {
  const names = await git.raw(["diff-tree", "-r", "-z", "--name-only", "--no-renames", from.hash, to.hash]);
  return names.split("\0").filter(Boolean);
}

/** Plumbing, so that the user's settings for `git log` have no say. */
export async function listCommits(git: SimpleGit, options: string[], revision: string): Promise<Commit[]> {
  const text = await git.raw(["rev-list", "--encoding=UTF-8", "--format=%x00%H %T %s", ...options, revision, "--"]);
  return Array.from(text.matchAll(/^\0(\w+) (\w+) ([^\n]*)/gm), ([, hash, tree, subject]) => ({ hash, tree, subject }));
}

/** Git for a repository of our own: none of the user's hooks, filters or line-end settings, and no housekeeping. */
export function privateGit(folder: string, more: Record<string, string> = {}): SimpleGit {
  const env = {
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_AUTHOR_NAME: "nirvet",
    GIT_AUTHOR_EMAIL: "nirvet@localhost",
    GIT_COMMITTER_NAME: "nirvet",
    GIT_COMMITTER_EMAIL: "nirvet@localhost",
    // If our .git is damaged, git must fail, and not find a repository that the cache happens to be inside.
    GIT_CEILING_DIRECTORIES: path.dirname(folder),
    ...more,
  };
  const config = ["gc.auto=0"];
  return gitClient(folder, { config, allowEnvironment: Object.keys(env) }).env({
    ...env,
    PATH: process.env.PATH,
    LC_ALL: "C",
  });
}

export function gitMessage(error: unknown): string {
  return messageOf(error)
    .trim()
    .split("\n")[0]
    .replace(/^(?:fatal|error): /, "");
}
