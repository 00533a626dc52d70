import { simpleGit, type SimpleGit, type SimpleGitOptions } from "simple-git";

/** simple-git takes a git that died without a word for one that succeeded, so half a checkout would pass as whole. */
const errors: SimpleGitOptions["errors"] = (error, { exitCode }) =>
  error ?? (exitCode === null ? new Error("git was killed, as by a limit on memory or on a file's size") : undefined);

export function gitClient(baseDir: string, options: Partial<SimpleGitOptions> = {}): SimpleGit {
  return simpleGit({ ...options, baseDir, errors });
}
