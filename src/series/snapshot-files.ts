import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, rm, rmdir } from "node:fs/promises";
import path from "node:path";
import { InputError } from "../nir/tree/input-error.js";
import { messageOf } from "./judge.js";
import type { Step } from "./series.js";
import { writeWhole } from "./write-file.js";

const FORMAT = 1;
const HEADER = /^\ufeff?\/\/ nirvet snapshot, format (\d+)\r?\n/;
const LONGEST_NAME = 100;

/** The line of a snapshot at which its NIR starts. */
export const FIRST_LINE = 2;

/** A file name for each revision. They come from subjects, which outlast a rebase or an inserted commit. */
export function revisionFileNames(steps: Step[]): string[] {
  const seen = new Map<string, number>();
  const names = steps.map(({ name }) => {
    const words = name.toLowerCase().match(/[a-z0-9][a-z0-9_]*/g) ?? ["step"];
    const slug = words.join("-").slice(0, LONGEST_NAME);
    const count = (seen.get(slug) ?? 0) + 1;
    seen.set(slug, count);
    return count === 1 ? `${slug}.nir` : `${slug}.${count}.nir`;
  });
  return ["_base.nir", ...names];
}

/** A shader's folder, relative to the snapshot folder. Whatever the id, it stays inside, and two ids never share one. */
export function shaderFolder(id: string): string {
  return path.join(...id.split("/").map(safeSegment));
}

function safeSegment(segment: string): string {
  const percent = (text: string): string => Buffer.from(text).toString("hex").replace(/../g, "%$&");
  const safe = segment.replace(/^\.|\.(?=nir$)|[^\w.+-]/gu, percent) || "%";
  if (safe.length <= LONGEST_NAME) return safe;
  return `${safe.slice(0, LONGEST_NAME)}~${createHash("sha256").update(segment).digest("hex").slice(0, 12)}`;
}

/** The `.nir` files under a folder, which need not exist. */
export async function listSnapshots(folder: string): Promise<string[]> {
  try {
    const names = await readdir(folder, { recursive: true });
    return names.filter((name) => name.endsWith(".nir")).map((name) => path.join(folder, name));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return [];
    throw new InputError(`cannot list snapshots: ${messageOf(error)}`, folder);
  }
}

/** The recorded NIR, or undefined if the file is not a snapshot. */
export async function readSnapshot(file: string): Promise<string | undefined> {
  const text = await readFile(file, "utf8").catch((error) => {
    throw new InputError(`cannot read the snapshot: ${messageOf(error)}`, file);
  });
  const header = HEADER.exec(text);
  if (!header) return undefined;
  if (Number(header[1]) !== FORMAT) {
    throw new InputError(`this snapshot has format ${header[1]}, and this nirvet reads format ${FORMAT}`, file, 1);
  }
  return text.slice(header[0].length).replaceAll("\r\n", "\n");
}

export async function writeSnapshot(file: string, nir: string): Promise<void> {
  try {
    await mkdir(path.dirname(file), { recursive: true });
    await writeWhole(file, `// nirvet snapshot, format ${FORMAT}\n${nir}`);
  } catch (error) {
    throw new InputError(
      `cannot write the snapshot: ${messageOf(error)}. Others may be updated already, and none was removed; run --update again`,
      file,
    );
  }
}

/** Removes the file, and the folders under `root` that this leaves empty. */
export async function removeSnapshot(file: string, root: string): Promise<void> {
  await rm(file);
  for (let folder = path.dirname(file); path.relative(root, folder) !== ""; folder = path.dirname(folder)) {
    if ((await readdir(folder)).length > 0) return;
    await rmdir(folder);
  }
}
