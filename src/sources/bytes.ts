/** A file's or a pipe's content as UTF-8, whatever it is packed in. Its first bytes decide, never its name. */
import { closeSync, createReadStream, openSync, readFileSync, readSync, statSync, type Stats } from "node:fs";
import { InputError } from "../nir/tree/input-error.js";
import { messageOf } from "../series/judge.js";
import { inMiB } from "../nir/syntax/limits.js";
import { CutShort, type Chunks } from "./chunks.js";

export const STDIN = "-";
/** Below this size, setting up a stream costs more than it saves. */
const STREAM_FROM = 1 << 20;
const CHUNK = 1 << 16;
/** For files that are read whole: series, mail, single dumps. */
const MAX_WHOLE = 64 << 20;
const MAX_WRAPPINGS = 3;

/** In bytes: enough for any signature. */
const SIGNATURE = 16;

const SYSTEM_ERRORS: Record<string, string> = {
  ENOENT: "no such file or folder",
  ENOTDIR: "no such file or folder",
  EACCES: "permission denied",
  EISDIR: "this is a folder, and a file is needed",
};

export const nameOf = (file: string): string => (file === STDIN ? "(standard input)" : file);

export function unreadable(error: unknown, file: string): InputError {
  if (error instanceof InputError) return error;
  const known = SYSTEM_ERRORS[(error as NodeJS.ErrnoException).code ?? ""];
  return new InputError(known ?? `cannot read it: ${messageOf(error)}`, nameOf(file));
}

export function stat(file: string): Stats {
  try {
    return statSync(file);
  } catch (error) {
    throw unreadable(error, file);
  }
}

/** Such a file needs no closer look, and the libraries for one take longer to load than a small check takes. */
function startsAsText(head: Buffer): boolean {
  return /^[\t\n\r -~]*$/.test(head.toString("latin1", 0, SIGNATURE));
}

/** Reads many small regular files through one buffer, with half the system calls of `readFileSync`. */
export class SmallFileReader {
  private readonly buffer = Buffer.allocUnsafe(STREAM_FROM);

  /** The file's bytes, which last until the next call; nothing if it is large or needs unpacking. */
  read(file: string): Buffer | undefined {
    let length = 0;
    try {
      const descriptor = openSync(file, "r");
      try {
        for (let got; (got = readSync(descriptor, this.buffer, length, STREAM_FROM - length, null)) > 0;) length += got;
      } finally {
        closeSync(descriptor);
      }
    } catch (error) {
      throw unreadable(error, file);
    }
    const bytes = this.buffer.subarray(0, length);
    return length < STREAM_FROM && startsAsText(bytes) ? bytes : undefined;
  }
}

/** What has been read of a stream to see what it holds, and the rest of it. */
const peeked = new WeakMap<object, Promise<{ head: Buffer; rest: AsyncIterator<Uint8Array> }>>();

/** At least `length` bytes, if there are that many. They are still read by whoever reads standard input. */
export async function startOfStandardInput(length: number): Promise<Buffer> {
  const peek = async (): Promise<{ head: Buffer; rest: AsyncIterator<Uint8Array> }> => {
    const rest = process.stdin[Symbol.asyncIterator]();
    return { head: await firstBytes(rest, length), rest };
  };
  if (!peeked.has(process.stdin)) peeked.set(process.stdin, peek());
  return (await peeked.get(process.stdin)!).head;
}

async function* standardInput(): Chunks {
  const start = await peeked.get(process.stdin);
  peeked.delete(process.stdin);
  if (start) yield start.head;
  yield* start ? { [Symbol.asyncIterator]: () => start.rest } : process.stdin;
}

async function firstBytes(iterator: AsyncIterator<Uint8Array>, length: number): Promise<Buffer> {
  let head = Buffer.alloc(0);
  for (let next; head.length < length && !(next = await iterator.next()).done;) {
    head = Buffer.concat([head, next.value]);
  }
  return head;
}

/** Throws `CutShort` or an InputError. */
export async function* chunksOf(file: string): Chunks {
  try {
    const stats = file === STDIN ? undefined : statSync(file);
    const whole = stats?.isFile() && stats.size < STREAM_FROM ? readFileSync(file) : undefined;
    if (whole && startsAsText(whole)) yield whole;
    else yield* unwrapped(file === STDIN ? standardInput() : createReadStream(file, { highWaterMark: CHUNK }), file);
  } catch (error) {
    throw error instanceof CutShort ? error : unreadable(error, file);
  }
}

async function* unwrapped(chunks: Chunks, file: string, depth = 0): Chunks {
  const iterator = chunks[Symbol.asyncIterator]();
  try {
    const head = await firstBytes(iterator, SIGNATURE);
    const all = (async function* (): Chunks {
      yield head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    })();
    const mayBeWrapped = depth < MAX_WRAPPINGS && !startsAsText(head);
    const unwrap = mayBeWrapped && (await (await import("./wrapping.js")).unwrapperFor(head, nameOf(file)));
    yield* unwrap ? unwrapped(unwrap(all), file, depth + 1) : all;
  } finally {
    await iterator.return?.();
  }
}

/** A whole file, unpacked. */
export async function readBytes(file: string, limit = MAX_WHOLE): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of chunksOf(file)) {
      if ((size += chunk.length) > limit) throw new Error(`it is larger than the limit of ${inMiB(limit)}`);
      chunks.push(chunk);
    }
  } catch (error) {
    throw unreadable(error, file);
  }
  return Buffer.concat(chunks);
}

export async function readText(file: string, limit?: number): Promise<string> {
  return new TextDecoder().decode(await readBytes(file, limit));
}
