/** One function for each wrapping that bytes.ts knows. Each library loads when a file needs it. */
import { createRequire } from "node:module";
import { Readable, pipeline } from "node:stream";
import { messageOf } from "../series/judge.js";
import { CutShort, type Chunks } from "./chunks.js";

/** Four bytes of zstd can stand for 128 KiB, and its decoder cannot be paused, so it is fed in sips. */
const ZSTD_SIP = 1024;

function failure(format: string, isCut: boolean, error: unknown): unknown {
  if (error instanceof CutShort || (error as NodeJS.ErrnoException).syscall) return error;
  if (isCut) return new CutShort(`its ${format} data is cut off`);
  return new Error(`its ${format} data is damaged (${messageOf(error)})`);
}

export async function* gzip(chunks: Chunks): Chunks {
  const { createGunzip } = await import("node:zlib");
  try {
    // Errors reach whoever reads the stream.
    yield* pipeline(Readable.from(chunks), createGunzip({ chunkSize: 1 << 16 }), () => {});
  } catch (error) {
    throw failure("gzip", (error as NodeJS.ErrnoException).code === "Z_BUF_ERROR", error);
  }
}

export async function* xz(chunks: Chunks): Chunks {
  // Loaders disagree on what the default export of this bundle is.
  const { XzReadableStream } = createRequire(import.meta.url)("xz-decompress") as typeof import("xz-decompress");
  const iterator = chunks[Symbol.asyncIterator]();
  let ended = false;
  const source = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const { done, value } = await iterator.next();
        ended = done === true;
        if (ended) controller.close();
        else controller.enqueue(value);
      },
    },
    { highWaterMark: 0 },
  );
  try {
    yield* new XzReadableStream(source) as unknown as Chunks;
  } catch (error) {
    throw failure("xz", ended, error);
  }
}

export async function* zstd(chunks: Chunks): Chunks {
  const { Decompress, ZstdErrorCode } = await import("fzstd");
  const blocks: Uint8Array[] = [];
  const decoder = new Decompress((block) => blocks.push(block));
  try {
    for await (const chunk of chunks) {
      for (let at = 0; at < chunk.length; at += ZSTD_SIP) {
        decoder.push(chunk.subarray(at, at + ZSTD_SIP));
        yield* blocks.splice(0);
      }
    }
    decoder.push(new Uint8Array(), true);
  } catch (error) {
    throw failure("zstd", (error as { code?: unknown }).code === ZstdErrorCode.UnexpectedEOF, error);
  }
}

async function* transcoded(chunks: Chunks, encoding: string): Chunks {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}

export const utf16le = (chunks: Chunks): Chunks => transcoded(chunks, "utf-16le");
export const utf16be = (chunks: Chunks): Chunks => transcoded(chunks, "utf-16be");
