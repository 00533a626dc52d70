import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import { digest } from "./cache.js";

/** What some shell, `xargs` or `make` reads as more than a part of a word. */
const SPECIAL = /[^\p{L}\p{N}_./+-]/gu;

const isPlain = (name: string): boolean => name.search(SPECIAL) < 0;

/**
 * A path to the file that stays one word however many shells read it. If need be it leads
 * through links under `scratch`, is the same at each call, and has the file's neighbours beside it, for `#include`.
 */
export function plainPath(file: string, scratch: string): string {
  if (isPlain(file)) return file;
  const { dir, base } = path.parse(file);
  if (isPlain(base)) return path.join(link(dir, path.join(scratch, `folder-${digest(dir)}`)), base);
  const mirror = path.join(scratch, `files-${digest(dir)}`);
  if (!existsSync(mirror)) {
    mkdirSync(mirror);
    for (const name of readdirSync(dir)) link(path.join(dir, name), path.join(mirror, name));
  }
  return link(file, path.join(mirror, `${digest(base)}-${base.replace(SPECIAL, "_").slice(-60)}`));
}

function link(target: string, name: string): string {
  if (!existsSync(name)) symlinkSync(target, name);
  return name;
}
