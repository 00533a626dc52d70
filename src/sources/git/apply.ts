import { mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { InputError } from "../../nir/tree/input-error.js";
import { messageOf } from "../../series/judge.js";
import type { MailedPatch } from "./mailbox.js";
import { gitMessage, listCommits, privateGit, type Commit, type History } from "./repository.js";
import type { Workspace } from "./workspace.js";

/**
 * Makes commits of patches, in the workspace's objects. `git am` runs in an empty work tree of its own, where it checks
 * out only the files that it patches, so that the build sees no file change. The caller holds the workspace.
 */
export async function applyPatches(workspace: Workspace, base: Commit, patches: MailedPatch[]): Promise<History> {
  const folder = path.join(workspace.scratch, "apply");
  await mkdir(folder);
  await privateGit(folder).raw(["init", "--quiet", `--object-format=${workspace.repository.objectFormat}`]);
  const git = privateGit(folder, { GIT_OBJECT_DIRECTORY: path.join(workspace.tree, ".git/objects") });
  await git.raw(["update-ref", "HEAD", base.hash]);
  await git.raw(["read-tree", "HEAD"]);

  const history: History = [base];
  const mail = path.join(workspace.scratch, "mail");
  for (const patch of patches) {
    await writeFile(mail, patch.message);
    // Where the headers have no CR, one in the diff belongs to the file.
    const cr = /^[^\n]*\r\n/.test(patch.message.toString("latin1", 0, 1000)) ? "--no-keep-cr" : "--keep-cr";
    const strip = lacksPrefixes(patch.message.toString("latin1")) ? "-p0" : "-p1";
    try {
      if (patch.isEmpty)
        await git.raw(["commit", "--quiet", "--allow-empty", "--author=nirvet <nirvet@localhost>", "--message=empty"]);
      else await git.raw(["am", "--quiet", "--patch-format=mbox", cr, strip, "--whitespace=nowarn", mail]);
    } catch (error) {
      const diff = await readFile(path.join(folder, ".git/rebase-apply/patch"), "utf8").catch(() => "");
      const onto = history.length > 1 ? "after the patches before it, " : "";
      const problem = `"${patch.title}" does not apply ${onto}on ${base.hash.slice(0, 12)} (see --base)`;
      throw new InputError(`${problem}: ${whyNot(error, diff)}`, patch.file, patch.line);
    }
    const [commit] = await listCommits(git, ["-1", "--no-walk"], "HEAD");
    history.push({ ...commit, subject: patch.title, knownAs: patch.commit });
  }
  return history;
}

/** As git writes a diff under `diff.noprefix`. */
function lacksPrefixes(message: string): boolean {
  return /^diff --git (.+) \1$/m.test(message) && !/^diff --git "?a\/.* "?b\//m.test(message);
}

/** Git gives the file and the line at which the hunk was to start. */
function whyNot(error: unknown, diff: string): string {
  const [, file, line] = /^error: patch failed: (.*):(\d+)$/m.exec(messageOf(error)) ?? [];
  if (file === undefined) return /^(?:error|fatal): (.*)/m.exec(messageOf(error))?.[1] ?? gitMessage(error);
  const section = diff.split(/^(?=--- )/m).find((part) => part.split(/[\t\r\n]/, 1)[0].endsWith(`/${file}`));
  const hunks = (section ?? "").split(/^(?=@@ )/m).slice(1);
  const index = hunks.findIndex((hunk) => /^@@ -(\d+)/.exec(hunk)?.[1] === line);
  if (index < 0) return `the hunk at line ${line} of ${file} does not match`;
  const shown = hunks[index].split(/^(?:diff --git |-- $)/m)[0].trimEnd();
  return `hunk ${index + 1} of ${file} does not match\n${shown.split("\n").slice(0, 20).join("\n")}`;
}
