import { chmod, realpath, stat, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";

/** Other libraries take a short write for a whole one, and so rename a file that a full disk cut off. */
const atomic = createRequire(import.meta.url)("fast-write-atomic") as {
  promise(file: string, content: Buffer): Promise<void>;
};

/** Leaves the old content or the new, never a part. A link, a mode, and a device such as /dev/stdout stay as they are. */
export async function writeWhole(file: string, content: string | Buffer): Promise<void> {
  const old = await stat(file).catch(() => undefined);
  if (old && !old.isFile()) return writeFile(file, content);
  await atomic.promise(old ? await realpath(file) : file, typeof content === "string" ? Buffer.from(content) : content);
  if (old) await chmod(file, old.mode);
}
