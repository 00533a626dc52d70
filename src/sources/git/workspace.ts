import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { copyFile, mkdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import type { SimpleGit } from "simple-git";
import { InputError } from "../../nir/tree/input-error.js";
import { messageOf } from "../../series/judge.js";
import { digest, type Cache, type WorkLabel } from "./cache.js";
import { runCommand, type Run } from "./command.js";
import { withLock } from "./lock.js";
import { KEY } from "./records.js";
import { ambientEnvironment, gitMessage, privateGit, type Repository } from "./repository.js";

export interface Build {
  /** The preset, or else the build command. */
  name: string;
  /** Builds that are equal in this share a work tree and a build folder. */
  key: string;
  /** It is a preset's own, and not a command of the user's. */
  isMeson: boolean;
  /** Its compiler runs through nirvet-cover. */
  isWrapped: boolean;
  /** The command for the commit that is checked out in `tree`. */
  script(tree: string): Promise<string>;
}

/**
 * Where commits are built: a work tree, a build folder and a prefix, kept from run to run. The work tree has a
 * repository of its own, which borrows the user's objects; `git worktree add` would write to the user's.
 */
export class Workspace {
  readonly folder: string;
  readonly tree: string;
  readonly build: string;
  readonly prefix: string;
  /** Emptied whenever the workspace is taken. */
  readonly scratch: string;
  private readonly key: string;

  constructor(
    readonly repository: Repository,
    private readonly builtBy: Build,
    private readonly cache: Cache,
  ) {
    this.key = digest([repository.commonFolder, builtBy.key]).slice(0, 12);
    const folder = cache.workFolder(this.key);
    try {
      mkdirSync(folder, { recursive: true });
    } catch (error) {
      throw new InputError(`cannot write to the cache: ${messageOf(error)}`, cache.folder);
    }
    this.folder = realpathSync(folder);
    [this.tree, this.prefix, this.scratch] = ["tree", "prefix", "scratch"].map((name) => path.join(this.folder, name));
    // Directly in the tree, as developers have it, so that the compiler sees the same paths and ccache the same files.
    this.build = builtBy.isMeson ? path.join(this.tree, "nirvet-build") : path.join(this.folder, "build");
  }

  get git(): SimpleGit {
    return privateGit(this.tree);
  }

  /** Has the workspace to itself for the length of `work`, having mended what a killed run may have left. */
  use<T>(onBusy: () => void, work: (lock: number) => Promise<T>): Promise<T> {
    return withLock(this.cache.lockFile(this.key), onBusy, async (lock) => {
      await rm(this.scratch, { recursive: true, force: true });
      await mkdir(this.scratch, { recursive: true });
      await this.prepare();
      return work(lock);
    });
  }

  /** Runs commands in the work tree, each for at most `seconds`. */
  runner(lock: number, seconds: number): Run {
    const { tree, build, prefix } = this;
    const env = { ...ambientEnvironment(), PWD: tree, NIRVET_BUILD: build, NIRVET_PREFIX: prefix };
    return (command) => runCommand({ ...command, env: { ...env, ...command.env }, cwd: tree, seconds, lock });
  }

  /** Only files that differ are written, and untracked ones stay, so that the build is incremental. */
  async checkOut(hash: string): Promise<void> {
    const { git } = this;
    // Fails on a missing file before any is written, which would leave this tree to be finished at each checkout.
    await git.raw(["rev-list", "--objects", "--quiet", `${hash}^{tree}`]);
    const unfinished = path.join(this.folder, "checking-out.json");
    // Files that an interrupted checkout created are not in the index, and would stay for good.
    const interrupted = await this.cache.read(unfinished, KEY);
    if (interrupted) await git.raw(["reset", "--quiet", "--hard", interrupted]).catch(() => {});
    await this.cache.write(unfinished, hash);
    await git.raw(["reset", "--quiet", "--hard", hash]);
    await rm(unfinished);
  }

  private async prepare(): Promise<void> {
    const { commonFolder, objectFormat, folder } = this.repository;
    const own = (name: string): string => path.join(this.tree, ".git", name);
    const label = path.join(this.folder, "label.json");
    if (!existsSync(label) || !existsSync(own("HEAD"))) {
      await rm(this.tree, { recursive: true, force: true });
      await mkdir(this.tree);
      await this.git.raw(["init", "--quiet", `--object-format=${objectFormat}`]).catch((error) => {
        throw new InputError(`cannot make the work tree: ${gitMessage(error)}`, this.tree);
      });
      await writeFile(own("objects/info/alternates"), `${path.join(commonFolder, "objects")}\n`);
      await this.cache.write(label, { repo: folder, build: this.builtBy.name } satisfies WorkLabel);
    }
    // CI often keeps the cache inside the checkout, where it is no uncommitted change.
    await writeFile(path.join(this.cache.folder, ".gitignore"), "*\n");
    for (const name of ["index.lock", "HEAD.lock", "ORIG_HEAD.lock", "shallow"]) await rm(own(name), { force: true });
    // HEAD starts unborn: its last commit may have been rebased away and pruned since.
    await writeFile(own("HEAD"), "ref: refs/heads/nirvet\n");
    for (const name of ["refs/heads/nirvet", "refs/heads/nirvet.lock"]) await rm(own(name), { force: true });
    const shallow = path.join(commonFolder, "shallow");
    if (existsSync(shallow)) await copyFile(shallow, own("shallow"));
  }
}
