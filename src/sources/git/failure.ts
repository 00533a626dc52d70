import { stripVTControlCharacters } from "node:util";
import type { Cause } from "../../series/series.js";
import { digest, type Cache } from "./cache.js";

/** Why a build or a capture gave no NIR. */
export interface Failure {
  /** One sentence, the log's tail, and its path. */
  reason: string;
  cause: Cause;
}

const TAIL_LINES = 8;
const LINE_LENGTH = 200;
/** Of a longer log only the end is kept. */
const KEPT_BYTES = 16 << 20;
const COMPLAINT = /\berror\b.*:|^ERROR|Assertion .* failed|NIR validation failed/;

/** Keeps the log in the cache, and describes the failure. */
export async function failure(cache: Cache, kind: Cause["kind"], sentence: string, output: Buffer): Promise<Failure> {
  const kept = output.subarray(-KEPT_BYTES);
  const log = cache.file("logs", digest(kept), "log");
  await cache.writeBytes(log, kept);
  const tail = tailOf(stripVTControlCharacters(kept.toString()));
  return { reason: [sentence, ...tail.map((line) => `| ${line}`), `log: ${log}`].join("\n"), cause: { kind, log } };
}

/** The last lines, after the first complaint if they do not hold it: a parallel build goes on past its error. */
function tailOf(text: string): string[] {
  const lines = text.split(/\r?\n/).filter((line) => line.trim() !== "");
  const complaint = lines.slice(0, -TAIL_LINES).find((line) => COMPLAINT.test(line.slice(0, 2 * LINE_LENGTH)));
  return [...(complaint ? [complaint, "..."] : []), ...lines.slice(-TAIL_LINES)].map((line) =>
    line.length > LINE_LENGTH ? `${line.slice(0, LINE_LENGTH)}...` : line,
  );
}
