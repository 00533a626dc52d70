import { isSeq, stringify } from "yaml";
import { InputError } from "../../../nir/tree/input-error.js";
import { messageOf } from "../../../series/judge.js";
import { writeWhole } from "../../../series/write-file.js";
import type { CommitSpec } from "../schema.js";
import { readSeriesFile } from "../series-file.js";
import type { Patch } from "./patch.js";
import { renamesIn } from "./renames.js";

/** A series entry for a patch. Only a patch that is nothing but a rename comes out modelled. */
export function entryFor({ subject, author, commit, message, files }: Patch): CommitSpec {
  const mergeRequest = /^[ \t]*Part-of:.*\/merge_requests\/(\d+)/m.exec(message)?.[1];
  const fixes = [...message.matchAll(/^[ \t]*Fixes: +(.*\S)/gm)].map(([, trailer]) => trailer);
  const entry = {
    subject,
    author,
    commit,
    merge_request: mergeRequest === undefined ? undefined : Number(mergeRequest),
    fixes: fixes.length > 0 ? fixes : undefined,
    files: files.map(({ path }) => path),
  };
  const renaming = renamesIn(files);
  if (!renaming) return { ...entry, unmodelled: "imported, and not modelled yet" };
  if (renaming.isAll) return { ...entry, rename: renaming.names, declares: "preserves" };
  return {
    ...entry,
    rename: renaming.names,
    unmodelled: "imported; it does more than the rename, which is all that is modelled",
  };
}

/** As items of `commits`, ready to paste. */
export function formatEntries(entries: CommitSpec[]): string {
  return entries.map((entry) => stringify([entry], { lineWidth: 0 }).replace(/^(?=.)/gm, "  ")).join("\n");
}

/** Appends to a series those entries that it lacks, keeping its comments, and returns them. */
export async function appendEntries(series: string, entries: CommitSpec[]): Promise<CommitSpec[]> {
  const { file, document, spec } = await readSeriesFile(series);
  const fresh = entries.filter((entry) => !spec.commits.some((known) => isSameCommit(known, entry)));
  if (fresh.length === 0) return fresh;
  const commits = document.get("commits");
  if (!isSeq(commits)) throw new InputError("commits must be a plain list for import to add to it", file);
  commits.flow = false;
  for (const entry of fresh)
    commits.add(Object.assign(document.createNode(entry), { spaceBefore: commits.items.length > 0 }));
  await writeWhole(file, document.toString({ lineWidth: 0, flowCollectionPadding: false })).catch((error) => {
    throw new InputError(`cannot write the series: ${messageOf(error)}`, file);
  });
  return fresh;
}

function isSameCommit(a: CommitSpec, b: CommitSpec): boolean {
  if (!a.commit || !b.commit) return a.subject === b.subject;
  return a.commit.startsWith(b.commit) || b.commit.startsWith(a.commit);
}
