import { StringDecoder } from "node:string_decoder";
import { InputError } from "../nir/tree/input-error.js";
import { LogSplitter, type Dump } from "../nir/logs/log.js";
import { chunksOf, nameOf, STDIN } from "./bytes.js";
import { CutShort, HiddenNir } from "./chunks.js";

/** Enough to tell what a file is. */
const HEAD = 8192;
const EMPTY_DIFF = "If you piped git diff: it omits staged changes and new files, which replay --worktree takes.";

/** A file without NIR. In a folder it is skipped; named alone it is bad input. */
export class NoNir extends InputError {}

/** Throws what a file without dumps deserves. */
export async function refuse(start: Buffer, file: string): Promise<never> {
  const { mayHideNir, whyNoNir } = await import("./not-nir.js");
  const head = start.subarray(0, HEAD);
  const hint = file === STDIN && head.length === 0 ? ` ${EMPTY_DIFF}` : "";
  throw new ((await mayHideNir(head)) ? HiddenNir : NoNir)(whyNoNir(head) + hint, nameOf(file));
}

/** The dumps in a file, or in standard input for `-`, a few at a time. */
export async function* streamDumps(file: string): AsyncGenerator<Dump[]> {
  const splitter = new LogSplitter(nameOf(file));
  const decoder = new StringDecoder();
  let head = Buffer.alloc(0);
  let found = 0;
  let last: Dump[] = [];
  try {
    for await (const chunk of chunksOf(file)) {
      if (head.length < HEAD) head = Buffer.concat([head, chunk.subarray(0, HEAD)]);
      const dumps = splitter.push(decoder.write(chunk));
      found += dumps.length;
      yield dumps;
    }
    last = splitter.end();
  } catch (error) {
    if (error instanceof CutShort) {
      last = splitter.end({ isCut: true });
      if (found + last.length === 0) throw new InputError(`${error.message}, before any NIR`, nameOf(file));
      // A binary may well break the limit on a line's length, and is better named for what it is.
    } else if (found > 0 || !head.includes(0)) throw error;
  }
  if (found + last.length === 0) await refuse(head, file);
  yield last;
}

/** All of a file's dumps at once. */
export async function readDumps(file: string): Promise<Dump[]> {
  const found: Dump[][] = [];
  for await (const dumps of streamDumps(file)) found.push(dumps);
  return found.flat();
}
