import { InputError } from "../../../nir/tree/input-error.js";
import { messageOf } from "../../../series/judge.js";
import { gitClient } from "../../git-client.js";
import { changesIn, type Patch } from "./patch.js";

/** The commits of a range, oldest first. Merges are left out, as in a series sent for review. */
export async function patchesOfRange(repo: string, range: string): Promise<Patch[]> {
  if (range.startsWith("-")) throw new InputError(`"${range}" is not a range of commits`);
  try {
    const git = gitClient(repo);
    const walk = /\.\.|\^!/.test(range) ? ["--reverse", "--topo-order"] : ["--no-walk"];
    const hashes = (await git.raw(["rev-list", "--no-merges", ...walk, range, "--"])).split("\n").filter(Boolean);
    const patches: Patch[] = [];
    for (const commit of hashes) {
      const [author, subject, message] = (await git.raw(["log", "-1", "--format=%aN <%aE>%x00%s%x00%b", commit])).split(
        "\0",
      );
      // Plumbing, so that the user's diff settings have no say.
      const diff = await git.raw(["diff-tree", "--patch", "--root", "--no-commit-id", commit]);
      patches.push({ subject, author, commit, message, files: changesIn(diff.split("\n")) });
    }
    return patches;
  } catch (error) {
    throw new InputError(`cannot read ${range}: ${messageOf(error).trim().split("\n")[0]}`, repo);
  }
}
