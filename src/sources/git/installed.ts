import { createHash, randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { realpath } from "node:fs/promises";
import path from "node:path";
import { glob } from "tinyglobby";
import { digest } from "./cache.js";

/** A digest of everything that a build installed. Builds with equal ones compile every shader alike. */
export async function installedDigest(prefix: string): Promise<string> {
  // A library has several names.
  const contents = new Map<string, string>();
  const files: [name: string, content: string][] = [];
  for (const name of (await glob("**", { cwd: prefix, dot: true })).sort()) {
    const file = await realpath(path.join(prefix, name));
    if (!contents.has(file)) contents.set(file, await contentDigest(file));
    files.push([name, contents.get(file)!]);
  }
  return files.length > 0 ? digest(files) : randomUUID();
}

async function contentDigest(file: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(file, { highWaterMark: 1 << 20 })) hash.update(chunk);
  return hash.digest("hex");
}
