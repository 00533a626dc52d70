import { readdir, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { InputError } from "../../../nir/tree/input-error.js";
import { readText } from "../../bytes.js";
import { latestSeries, numberingOf, type Posted } from "../../versions.js";
import type { CommitSpec } from "../schema.js";
import { entryFor } from "./entries.js";
import type { Patch } from "./patch.js";
import { patchesOfRange } from "./read-git.js";
import { patchesIn } from "./read-text.js";

export { appendEntries, formatEntries } from "./entries.js";

export interface Imported {
  entries: CommitSpec[];
  /** One for each source that holds no patch. The others are read all the same. */
  problems: string[];
}

/** Sources are files and folders, or with `repo` commits and ranges. */
export async function readEntries(sources: string[], repo?: string): Promise<Imported> {
  const imported: Imported = { entries: [], problems: [] };
  for (const source of sources) {
    if (repo !== undefined) {
      const patches = await patchesOfRange(repo, source);
      if (patches.length === 0) imported.problems.push(`${source}: the range holds no commit`);
      for (const patch of patches)
        imported.entries.push(entryFor({ ...patch, subject: patch.subject || basename(source) }));
      continue;
    }
    const found: (Patch & Posted)[] = [];
    for (const file of await filesAt(source)) {
      const patches = (await patchesIn(await readText(file), file)).filter((patch) => patch.files.length > 0);
      if (patches.length === 0) imported.problems.push(`${file}: this text holds no patch: there is no diff in it`);
      for (const patch of patches) {
        found.push({ ...patch, ...numberingOf(patch.tags ?? ""), title: patch.subject || basename(file), file });
      }
    }
    for (const patch of current(found, source)) imported.entries.push(entryFor({ ...patch, subject: patch.title }));
  }
  return imported;
}

/** Of several versions of a series, those that replay would apply. Patches that are no one series are all kept. */
function current<Found extends Posted>(found: Found[], source: string): Found[] {
  if (found.every(({ version }) => version === found[0].version)) return found;
  try {
    return latestSeries(found, source);
  } catch (error) {
    if (error instanceof InputError) return found;
    throw error;
  }
}

async function filesAt(source: string): Promise<string[]> {
  const stats = await stat(source).catch(() => undefined);
  if (!stats && /\w\.\.+\w/.test(source)) throw new InputError("no such file; a range of commits needs --repo", source);
  if (!stats?.isDirectory()) return [source];
  const names = (await readdir(source)).filter((name) => /^(?!0000-cover).*\.(patch|diff|mbox|eml|txt)$/.test(name));
  if (names.length === 0) throw new InputError("the folder has no .patch, .diff, .mbox, .eml or .txt file", source);
  return names.sort().map((name) => join(source, name));
}
