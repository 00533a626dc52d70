import { createReadStream, readdirSync, readFileSync, statSync, type Stats } from "node:fs";
import path from "node:path";
import { pipeline, type Readable } from "node:stream";
import { InputError } from "../ir/input-error.js";
import { messageOf } from "../series/judge.js";
import type { Counterparts } from "../series/pairs.js";
import type { Compiled, Failed } from "../series/series.js";
import { lastDumps } from "../text/follow.js";
import { LogSplitter, type Dump } from "../text/log.js";

import { pairShaders, programsOf } from "../text/pair.js";
import { parseShader } from "../text/parse.js";

const STDIN = "-";
/** Below this size, setting up a stream costs more than it saves. */
const STREAM_FROM_BYTES = 1 << 24;

const SYSTEM_ERRORS: Record<string, string> = {
  ENOENT: "no such file or folder",
  ENOTDIR: "no such file or folder",
  EACCES: "permission denied",
  EISDIR: "this is a folder, and a file is needed",
};

function unreadable(error: unknown, file: string): InputError {
  const known = SYSTEM_ERRORS[(error as NodeJS.ErrnoException).code ?? ""];
  return new InputError(known ?? `cannot read it: ${messageOf(error)}`, file);
}

function stat(file: string): Stats {
  try {
    return statSync(file);
  } catch (error) {
    throw unreadable(error, file);
  }
}

export function isFolder(file: string): boolean {
  return file !== STDIN && stat(file).isDirectory();
}

async function* chunksOf(file: string): AsyncGenerator<Uint8Array> {
  try {
    if (file === STDIN) yield* process.stdin;
    else if (file.endsWith(".gz")) yield* await gunzipped(createReadStream(file));
    else if (statSync(file).size < STREAM_FROM_BYTES) yield readFileSync(file);
    else yield* createReadStream(file, { highWaterMark: 1 << 20 });
  } catch (error) {
    throw unreadable(error, file);
  }
}

async function gunzipped(stream: Readable): Promise<Readable> {
  const { createGunzip } = await import("node:zlib");
  // Errors reach whoever reads the stream.
  return pipeline(stream, createGunzip(), () => {});
}

async function dumpsIn(file: string): Promise<Dump[]> {
  const splitter = new LogSplitter(file === STDIN ? "(standard input)" : file);
  const decoder = new TextDecoder();
  const found: Dump[][] = [];
  for await (const chunk of chunksOf(file)) found.push(splitter.push(decoder.decode(chunk, { stream: true })));
  return [...found.flat(), ...splitter.end()];
}

/** The dumps in a file, or in standard input for `-`. A file without any is bad input. */
export async function readDumps(file: string): Promise<Dump[]> {
  const dumps = await dumpsIn(file);
  if (dumps.length > 0) return dumps;
  throw new InputError(
    'no NIR found: a dump starts with "shader: MESA_SHADER_". ' +
      "A Mesa built with assertions prints dumps under NIR_DEBUG=print.",
    file,
  );
}

function compiledFrom({ stage, text, file = "", line }: Dump): Compiled {
  const origin = { file, line };
  return { kind: "compiled", stage, text, origin, shader: () => parseShader(text, origin) };
}

/** A dump as a revision holds it. */
export function entryFor(dump: Dump): Compiled | Failed {
  const { stage, damage, file = "", line } = dump;
  const origin = { file, line };
  if (!damage) return compiledFrom(dump);
  const how = damage === "torn" ? "is torn: other output was printed into it" : "is cut off";
  return { kind: "failed", stage, origin, reason: `the dump at ${file}:${line} ${how}` };
}

/** Pairs each shader's last dump in two files, or in the files of two folders that have the same path. */
export async function pairInputs(before: string, after: string): Promise<Counterparts[]> {
  if (before === STDIN && after === STDIN) throw new InputError("only one side can be standard input");
  const folders = [before, after].filter(isFolder);
  if (folders.length === 1) throw new InputError("this is a folder, so the other side must be one too", folders[0]);
  if (folders.length === 2) return pairFolders(before, after);

  const sides = [await readDumps(before), await readDumps(after)] as const;
  // A file that is one dump was written by hand or cut from a log. If it is malformed, there is nothing to go on with.
  for (const [dump, ...others] of sides) {
    if (others.length === 0) parseShader(dump.text, dump);
  }
  return pairDumps(...sides);
}

function pairDumps(older: Dump[], newer: Dump[]): Counterparts[] {
  const pairs = pairShaders(lastDumps(older), lastDumps(newer));
  const programs = programsOf(pairs);

  return pairs.map((pair) => ({
    id: pair.id,
    before: pair.before && entryFor(pair.before.last),
    after: pair.after && entryFor(pair.after.last),
    program: programs.get(pair)?.map(([before, after]) => [compiledFrom(before), compiledFrom(after)]),
  }));
}

async function pairFolders(before: string, after: string): Promise<Counterparts[]> {
  const [older, newer] = [new Set(filesUnder(before)), new Set(filesUnder(after))];
  const found: Counterparts[][] = [];
  for (const name of [...new Set([...older, ...newer])].sort()) {
    const pairs = pairDumps(
      older.has(name) ? await dumpsIn(path.join(before, name)) : [],
      newer.has(name) ? await dumpsIn(path.join(after, name)) : [],
    );
    found.push(pairs.map((pair) => ({ ...pair, id: pairs.length === 1 ? name : `${name}/${pair.id}` })));
  }
  const pairs = found.flat();
  if (pairs.length === 0) throw new InputError(`no NIR found in the files under ${before} or ${after}`);
  return pairs;
}

/** Paths relative to `root`, without hidden files. Links are followed to files only, so a loop of them is harmless. */
function filesUnder(root: string, folder = ""): string[] {
  const absolute = path.join(root, folder);
  try {
    return readdirSync(absolute, { withFileTypes: true }).flatMap((entry) => {
      const name = path.posix.join(folder, entry.name);
      if (entry.name.startsWith(".")) return [];
      if (entry.isDirectory()) return filesUnder(root, name);
      return entry.isFile() || stat(path.join(root, name)).isFile() ? name : [];
    });
  } catch (error) {
    throw error instanceof InputError ? error : unreadable(error, absolute);
  }
}
