import { existsSync } from "node:fs";
import path from "node:path";
import { InputError } from "../nir/tree/input-error.js";
import type { Counterparts } from "../series/pairs.js";
import type { Compiled, Failed, NotCompared, Series } from "../series/series.js";
import { withSharedHeaders } from "../nir/logs/borrow-header.js";
import { LastDumps, lastDumps, type LoggedShader } from "../nir/logs/follow.js";
import { splitLog, type Dump } from "../nir/logs/log.js";
import { pairShaders } from "../nir/logs/pair.js";
import { programsOf } from "../nir/logs/pipelines.js";
import { parseShader } from "../nir/syntax/parse.js";
import { SmallFileReader, stat, STDIN } from "./bytes.js";
import { HiddenNir } from "./chunks.js";
import { NoNir, readDumps, refuse, streamDumps } from "./dumps.js";
import { compiledFrom, entryFor } from "./entries.js";
import { passesIn, passLogSeries } from "./pass-log.js";
import { filesUnder } from "./walk.js";

export { entryFor, readDumps };

export function isFolder(file: string): boolean {
  return file !== STDIN && stat(file).isDirectory();
}

/** Each shader of a file with its last dump. A file without any is bad input. */
export async function readShaders(file: string): Promise<LoggedShader[]> {
  return (await readLog(file)).shaders;
}

async function readLog(file: string): Promise<{ shaders: LoggedShader[]; dumps: number }> {
  const last = new LastDumps();
  let count = 0;
  for await (const dumps of streamDumps(file)) {
    last.add(dumps);
    count += dumps.length;
  }
  return { shaders: last.shaders(), dumps: count };
}

export interface Paired {
  pairs: Counterparts[];
  /** The files of two folders that hold no NIR. */
  notCompared?: NotCompared[];
}

/** Pairs each shader's last dump in two files, or in the files of two folders that have the same path. */
export async function pairInputs(before: string, after: string): Promise<Paired> {
  if (before === STDIN && after === STDIN) throw new InputError("only one side can be standard input");
  const folders = [before, after].filter(isFolder);
  if (folders.length === 1) throw new InputError("this is a folder, so the other side must be one too", folders[0]);
  if (folders.length === 2) return pairFolders(before, after);

  const sides = [await readLog(before), await readLog(after)];
  const shaders = withSharedHeaders(sides[0].shaders, sides[1].shaders);
  // A file that is one dump was written by hand or cut from a log. If it is malformed, there is nothing to go on with.
  sides.forEach(({ dumps }, side) => {
    const { last } = shaders[side][0];
    if (dumps === 1 && last.damage !== "oversized" && last.damage !== "rejected") parseShader(last.text, last);
  });
  return { pairs: counterparts(...shaders) };
}

/** Only the few shaders that need their passes have a log read again, and a pipe cannot be. */
function lastEntry({ id, last }: LoggedShader, isSeparable?: boolean): Compiled | Failed {
  const { file } = last;
  const wholeLog = async (): Promise<Series[]> =>
    file !== undefined && existsSync(file) && stat(file).isFile()
      ? passLogSeries(await readDumps(file), { repeatsSharedSteps: true })
      : [];
  const entry = entryFor(last);
  return entry.kind === "compiled" ? { ...entry, isSeparable, mustParse: true, ...passesIn(wholeLog, id) } : entry;
}

const isStandIn = ({ damage }: Dump): boolean => damage === "headless" || damage === "unreadable";

function counterparts(older: LoggedShader[], newer: LoggedShader[]): Counterparts[] {
  const pairs = pairShaders(older, newer);
  const programs = programsOf(pairs);

  return pairs.map((pair) => {
    // A dump without its start has no counterpart, and must not pass for a shader that is gone.
    const after = pair.after ?? (pair.before && isStandIn(pair.before.last) ? pair.before : undefined);
    const program = programs.get(pair);
    return {
      id: pair.id,
      before: pair.before && lastEntry(pair.before),
      after: after && lastEntry(after, program?.isSeparable),
      program: program?.stages.map(([before, after]) => [compiledFrom(before), compiledFrom(after)]),
    };
  });
}

async function pairFolders(before: string, after: string): Promise<Paired> {
  const [older, newer] = [before, after].map((folder) => {
    const [root, names, reader] = [path.join(folder, "/"), new Set(filesUnder(folder)), new SmallFileReader()];
    return {
      names,
      open: (name: string) => (names.has(name) ? { file: root + name, bytes: reader.read(root + name) } : undefined),
    };
  });
  const found: Counterparts[] = [];
  const notCompared: NotCompared[] = [];
  for (const name of [...new Set([...older.names, ...newer.names])].sort()) {
    const [old, now] = [older.open(name), newer.open(name)];
    const pairs = unchanged(old, now) ?? (await pairMembers(old, now));
    for (const member of pairs.length === 0 ? [old, now] : []) {
      if (member) notCompared.push({ file: member.file, reason: "no NIR found" });
    }
    for (const pair of pairs) found.push(Object.assign(pair, { id: pairs.length === 1 ? name : `${name}/${pair.id}` }));
  }
  if (found.length === 0) throw new InputError(`no NIR found in the files under ${before} or ${after}`);
  return { pairs: found, ...(notCompared.length > 0 && { notCompared }) };
}

interface Member {
  file: string;
  /** Absent if it must be streamed. */
  bytes?: Buffer;
}

/** Most files of two folders hold one dump and are equal, so that case takes the shortest way. */
function unchanged(before?: Member, after?: Member): Counterparts[] | undefined {
  if (!before?.bytes || !after?.bytes?.equals(before.bytes)) return undefined;
  const [dump, ...others] = splitLog(after.bytes.toString(), after.file);
  if (!dump || dump.damage || others.length > 0) return undefined;
  return [{ id: "", before: compiledFrom(dump, before.file), after: compiledFrom(dump) }];
}

async function pairMembers(before?: Member, after?: Member): Promise<Counterparts[]> {
  try {
    return counterparts(...withSharedHeaders(await shadersIn(before), await shadersIn(after)));
  } catch (error) {
    if (!(error instanceof HiddenNir)) throw error;
    return [{ id: "", before: undefined, after: { kind: "failed", reason: error.message } }];
  }
}

async function shadersIn(member?: Member): Promise<LoggedShader[]> {
  if (!member) return [];
  const { file, bytes } = member;
  const found = bytes && lastDumps(splitLog(bytes.toString(), file));
  if (found?.length) return found;
  return (bytes ? refuse(bytes, file) : readShaders(file)).catch((error) =>
    error instanceof NoNir ? [] : Promise.reject(error),
  );
}
