/** One function for each wrapping that wrapping.ts knows. Each library loads when a file needs it. */
import { createRequire } from "node:module";
import { Readable, pipeline } from "node:stream";
import { messageOf } from "../series/judge.js";
import { CutShort, type Chunks } from "./chunks.js";

/** Four bytes of zstd can stand for 128 KiB, and its decoder cannot be paused, so it is fed in sips. */
const ZSTD_SIP = 1024;

/** Where an xz header names its integrity check, and the one that the decoder lacks. */
const XZ_CHECK = { offset: 7, sha256: 10 };

function failure(format: string, isCut: boolean, error: unknown): unknown {
  if (error instanceof CutShort || (error as NodeJS.ErrnoException).syscall) return error;
  if (error instanceof RangeError) return error;
  if (isCut) return new CutShort(`its ${format} data is cut off`);
  return new Error(`its ${format} data is damaged (${messageOf(error)})`);
}

export async function* gzip(chunks: Chunks): Chunks {
  const { createGunzip } = await import("node:zlib");
  const gunzip = createGunzip({ chunkSize: 1 << 16 });
  let [size, sizeUnpadded] = [0, 0];
  async function* counted(): Chunks {
    for await (const chunk of chunks) {
      const last = chunk.findLastIndex((byte) => byte !== 0);
      if (last >= 0) sizeUnpadded = size + last + 1;
      size += chunk.length;
      yield chunk;
    }
  }
  try {
    // Errors reach whoever reads the stream.
    yield* pipeline(Readable.from(counted()), gunzip, () => {});
    // Node takes a zero byte after the data for padding, whatever follows it.
    if (sizeUnpadded > gunzip.bytesWritten) throw new Error("something else is appended to it");
  } catch (error) {
    throw failure("gzip", (error as NodeJS.ErrnoException).code === "Z_BUF_ERROR", error);
  }
}

export async function* xz(chunks: Chunks): Chunks {
  // Loaders disagree on what the default export of this bundle is.
  const { XzReadableStream } = createRequire(import.meta.url)("xz-decompress") as typeof import("xz-decompress");
  const iterator = chunks[Symbol.asyncIterator]();
  let ended = false;
  let check: number | undefined;
  const source = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const { done, value } = await iterator.next();
        ended = done === true;
        if (!ended) check ??= value[XZ_CHECK.offset];
        if (ended) controller.close();
        else controller.enqueue(value);
      },
    },
    { highWaterMark: 0 },
  );
  try {
    yield* new XzReadableStream(source) as unknown as Chunks;
  } catch (error) {
    if (check === XZ_CHECK.sha256)
      throw new Error("nirvet does not read xz with a SHA-256 check; unpack it with xz -d", { cause: error });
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

export async function* transcoded(chunks: Chunks, encoding: string): Chunks {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}
