import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import path from "node:path";
import { readText, startOfStandardInput, STDIN } from "./bytes.js";
import { unpasted } from "./pasted.js";

export type SourceKind = "modelled" | "git-series" | "range" | "patches" | "log";

/** Two dots that are not a path's `../`, or git's `^!`. */
const RANGE = /[^./]\.{2,3}(?![./])|^\.\.[^./]|\^!$/;
const PATCH_FILE = /\.(?:patch|diff|mbox|mbx|eml)(?:\.(?:gz|xz|zst))?$/i;
const MAIL_START = /^(?:From \S+ .*\d{4}\r?\n|(?:From|Subject|Return-Path|Received|Delivered-To): |diff --git )/;
/** In bytes: enough for that. */
const START = 256;

/** What a SOURCE is. One that cannot be read goes to the reader that its name suggests, which reports it. */
export async function kindOf(name: string, commitsExpected: boolean): Promise<SourceKind> {
  if (name === STDIN) {
    const start = await startOfStandardInput(START).catch(() => Buffer.alloc(0));
    return isMailStart(start.toString("latin1", 0, START)) ? "patches" : "log";
  }
  const isYaml = /\.ya?ml$/i.test(name);
  if (!existsSync(name)) {
    if (isYaml) return "modelled";
    if (PATCH_FILE.test(name)) return "patches";
    return RANGE.test(name) || commitsExpected ? "range" : "log";
  }
  const stats = statSync(name);
  if (stats.isDirectory()) {
    const yaml = path.join(name, "series.yaml");
    return !existsSync(yaml) && holdsPatches(name) ? "patches" : kindOfYaml(yaml);
  }
  if (isYaml) return kindOfYaml(name);
  return PATCH_FILE.test(name) || (stats.isFile() && isMailStart(startOf(name))) ? "patches" : "log";
}

function isMailStart(start: string): boolean {
  return MAIL_START.test(unpasted(start));
}

async function kindOfYaml(file: string): Promise<SourceKind> {
  const { parseYaml } = await import("./modelled/yaml.js");
  const isGit = await readText(file)
    .then((text) => parseYaml(text, file).has("git"))
    .catch(() => false);
  return isGit ? "git-series" : "modelled";
}

function holdsPatches(folder: string): boolean {
  try {
    return readdirSync(folder).some((name) => PATCH_FILE.test(name) || name === "cur" || name === "new");
  } catch {
    return false;
  }
}

function startOf(file: string): string {
  return orEmpty(() => {
    const [descriptor, bytes] = [openSync(file, "r"), Buffer.alloc(START)];
    const length = readSync(descriptor, bytes);
    closeSync(descriptor);
    return bytes.toString("latin1", 0, length);
  });
}

function orEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return "";
  }
}
