/** Lists folders. Glob libraries pass over what they cannot read, and a run would then pass without it. */
import { existsSync, readdirSync, realpathSync, type Stats } from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import { InputError } from "../nir/tree/input-error.js";
import { stat, unreadable } from "./bytes.js";

/** Paths relative to `root`, without hidden files. Links are followed, except back to a folder on the way there. */
export function filesUnder(root: string, enters: (folder: string) => boolean = () => true): string[] {
  return filesIn(root, "", [], enters);
}

function filesIn(root: string, folder: string, above: string[], enters: (folder: string) => boolean): string[] {
  const absolute = path.join(root, folder);
  try {
    const real = realpathSync.native(absolute);
    if (above.includes(real)) return [];
    return readdirSync(absolute, { withFileTypes: true }).flatMap((entry) => {
      const name = folder ? `${folder}/${entry.name}` : entry.name;
      if (entry.name.startsWith(".")) return [];
      const target = entry.isFile() || entry.isDirectory() ? entry : targetOf(path.join(root, name));
      if (!target.isDirectory()) return name;
      return enters(name) ? filesIn(root, name, [...above, real], enters) : [];
    });
  } catch (error) {
    throw unreadable(error, absolute);
  }
}

function targetOf(file: string): Stats {
  if (!existsSync(file)) throw new InputError("this link leads to nothing that can be read", file);
  const target = stat(file);
  if (!target.isFile() && !target.isDirectory()) throw new InputError("this is neither a file nor a folder", file);
  return target;
}

/** The names that match a pattern, and none of those that start with `!`, in order. */
export function matching(names: string[], patterns: string[]): string[] {
  const ignore = patterns.filter((pattern) => pattern.startsWith("!")).map((pattern) => pattern.slice(1));
  const wanted = patterns.filter((pattern) => !pattern.startsWith("!"));
  // Without the flag, a star stops at a line break in a name.
  const matches = picomatch(wanted, { ignore, flags: "s" });
  return names.filter((name) => matches(name)).sort();
}
