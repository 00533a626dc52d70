import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, rm, lstat } from "node:fs/promises";
import path from "node:path";
import envPaths from "env-paths";
import { z } from "zod";
import { InputError } from "../../nir/tree/input-error.js";
import { messageOf } from "../../series/judge.js";
import { writeWhole } from "../../series/write-file.js";
import { withLock } from "./lock.js";

const FORMAT = 1;

export function digest(data: string | Uint8Array | object): string {
  const bytes = typeof data === "string" || data instanceof Uint8Array ? data : JSON.stringify(data);
  return createHash("sha256").update(bytes).digest("hex").slice(0, 32);
}

/** What a work folder was made for. */
export interface WorkLabel {
  repo: string;
  build: string;
}

const LABEL = z.object({ repo: z.string(), build: z.string() });

export interface CacheSummary {
  folder: string;
  captures: { count: number; bytes: number };
  work: ({ folder: string; bytes: number } & Partial<WorkLabel>)[];
}

/** Results by the hash of what made them, logs by the hash of their content, and a work folder for each build. */
export class Cache {
  /** Everything is under this one name, so that clearing never removes a file that is not ours. */
  readonly folder: string;

  constructor(root = envPaths("nirvet", { suffix: "" }).cache) {
    this.folder = path.resolve(root, `nirvet-format-${FORMAT}`);
  }

  file(kind: "results" | "logs" | "tools", key: string, extension: string): string {
    return path.join(this.folder, kind, key.slice(0, 2), `${key.slice(2)}.${extension}`);
  }

  workFolder(key: string): string {
    return path.join(this.folder, "work", key);
  }

  lockFile(key: string): string {
    return path.join(this.folder, "locks", key);
  }

  /** A record that is missing, damaged or not of this shape is simply made again. */
  async read<T>(file: string, shape: z.ZodType<T>): Promise<T | undefined> {
    try {
      const { format, value } = JSON.parse(await readFile(file, "utf8"));
      return format === FORMAT && shape.safeParse(value).success ? value : undefined;
    } catch {
      return undefined;
    }
  }

  write(file: string, value: unknown): Promise<void> {
    return this.writeBytes(file, JSON.stringify({ format: FORMAT, value }));
  }

  async writeBytes(file: string, bytes: string | Buffer): Promise<void> {
    try {
      await mkdir(path.dirname(file), { recursive: true });
      await writeWhole(file, bytes);
    } catch (error) {
      throw new InputError(`cannot write to the cache: ${messageOf(error)}`, file);
    }
  }

  async summary(): Promise<CacheSummary> {
    const [results, logs] = await Promise.all(["results", "logs"].map((name) => usage(path.join(this.folder, name))));
    const work = (await this.workKeys()).map(async (key) => {
      const folder = this.workFolder(key);
      const label = await this.read(path.join(folder, "label.json"), LABEL);
      return { folder, bytes: (await usage(folder)).bytes, ...label };
    });
    const captures = { count: results.files, bytes: results.bytes + logs.bytes };
    return { folder: this.folder, captures, work: await Promise.all(work) };
  }

  /** Removes nothing while a build or a capture is under way. */
  async clear({ keepBuilds = false } = {}): Promise<void> {
    const refuse = (): never => {
      throw new InputError("another nirvet is using the cache; clear it when that has finished", this.folder);
    };
    const holding = async ([key, ...others]: string[]): Promise<void> => {
      if (key !== undefined) return withLock(this.lockFile(key), refuse, () => holding(others));
      for (const name of ["results", "logs", "tools", ...(keepBuilds ? [] : ["work"])]) {
        await rm(path.join(this.folder, name), { recursive: true, force: true });
      }
    };
    await holding(await this.workKeys());
  }

  private workKeys(): Promise<string[]> {
    return readdir(path.join(this.folder, "work")).catch(() => []);
  }
}

/** Files may come and go meanwhile, as another run builds. */
async function usage(folder: string): Promise<{ files: number; bytes: number }> {
  const total = { files: 0, bytes: 0 };
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    const file = path.join(folder, entry.name);
    const part = entry.isDirectory()
      ? await usage(file)
      : { files: 1, bytes: (await lstat(file).catch(() => undefined))?.size ?? 0 };
    total.files += part.files;
    total.bytes += part.bytes;
  }
  return total;
}
