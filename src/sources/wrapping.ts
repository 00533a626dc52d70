/** What a file's first bytes say that it is packed or encoded in. */
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { fileTypeFromBuffer } from "file-type";
import { HiddenNir, type Chunks } from "./chunks.js";
import { gzip, transcoded, xz, zstd } from "./unpack.js";

type Unwrap = (chunks: Chunks) => Chunks;

const UNPACKERS: Partial<Record<string, Unwrap>> = { gz: gzip, "tar.gz": gzip, xz, zst: zstd };
const ARCHIVE = /zip|compress|tar$|lz|rar|archive|cpio/;
/** pzstd starts with a skippable frame, which file-type does not know. */
const PZSTD = "P*M\x18";

/** Refuses an archive that it has no unpacker for. */
export async function unwrapperFor(head: Buffer, file: string): Promise<Unwrap | undefined> {
  const encoding = getBOMEncoding(head);
  if (encoding) return encoding === "utf-8" ? undefined : (chunks) => transcoded(chunks, encoding);
  if (head.toString("latin1", 0, PZSTD.length) === PZSTD) return zstd;
  const type = await fileTypeFromBuffer(head).catch(() => undefined);
  if (!type || UNPACKERS[type.ext] || !ARCHIVE.test(type.mime)) return type && UNPACKERS[type.ext];
  throw new HiddenNir(
    `no NIR found: this is an archive (.${type.ext}) that nirvet cannot open. Unpack it first.`,
    file,
  );
}
