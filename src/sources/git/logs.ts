import { existsSync } from "node:fs";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { Series } from "../../series/series.js";
import { lastDumps, type LoggedShader } from "../../nir/logs/follow.js";
import { splitLog } from "../../nir/logs/log.js";
import { readDumps } from "../files.js";
import { passLogSeries } from "../pass-log.js";
import { digest, type Cache } from "./cache.js";

/** Captured logs, by content. Most commits leave most logs as they were, and those are stored and read once. */
export class Logs {
  private readonly known = new Map<string, LoggedShader[]>();

  constructor(private readonly cache: Cache) {}

  /** Returns the log's key. */
  async add(output: Buffer): Promise<string> {
    const key = digest(output);
    if (await this.shaders(key)) return key;
    const file = this.logFile(key);
    await this.cache.writeBytes(file, await promisify(gzip)(output, { level: 1 }));
    await this.cache.write(this.cache.file("logs", key, "json"), lastDumps(splitLog(output.toString(), file)));
    return key;
  }

  /** Each shader with its last dump, unless the log is not in the cache. */
  async shaders(key: string): Promise<LoggedShader[] | undefined> {
    if (!existsSync(this.logFile(key))) return undefined;
    const shaders =
      this.known.get(key) ?? (await this.cache.read<LoggedShader[]>(this.cache.file("logs", key, "json")));
    // The cache may have been moved, as CI does.
    for (const { last } of shaders ?? []) last.file = this.logFile(key);
    if (shaders) this.known.set(key, shaders);
    return shaders;
  }

  async passes(key: string): Promise<Series[]> {
    return passLogSeries(await readDumps(this.logFile(key)).catch(() => []));
  }

  logFile(key: string): string {
    return this.cache.file("logs", key, "log.gz");
  }
}
