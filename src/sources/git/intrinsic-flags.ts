import type { SimpleGit } from "simple-git";
import type { IntrinsicFlags } from "../../nir/spec/intrinsics/flags.js";
import { flagsFrom, INTRINSICS, type Notice } from "../intrinsic-flags.js";
import type { Commit } from "./repository.js";

/** Each commit's own flags. Few commits touch the script, and each version of it is run once. */
export class CommitFlags {
  private readonly byBlob = new Map<string, Promise<IntrinsicFlags | undefined>>();

  constructor(
    private readonly git: SimpleGit,
    private readonly notice: Notice,
  ) {}

  async of({ hash, knownAs, subject }: Commit): Promise<IntrinsicFlags | undefined> {
    const listed = await this.git.raw(["ls-tree", "--full-tree", hash, "--", INTRINSICS]);
    const blob = /^\d+ blob (\w+)/.exec(listed)?.[1];
    if (blob === undefined) return undefined;
    if (!this.byBlob.has(blob)) {
      const name = `${INTRINSICS} of ${knownAs?.slice(0, 12) ?? `"${subject}"`}`;
      const read = (): Promise<string> => this.git.raw(["cat-file", "blob", blob]);
      this.byBlob.set(blob, flagsFrom(name, read, this.notice));
    }
    return this.byBlob.get(blob);
  }
}
