import { existsSync } from "node:fs";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { Series } from "../../series/series.js";
import { followDumps, lastDumps, type LoggedShader } from "../../nir/logs/follow.js";
import { splitLog, type Dump } from "../../nir/logs/log.js";
import { readDumps } from "../files.js";
import { passLogSeries } from "../pass-log.js";
import { digest, type Cache } from "./cache.js";

/** Digests of a shader's dumps, without their numbering. */
export interface Fingerprint {
  all: string;
  last: string;
}

/** Captured logs, by content. Most commits leave most logs as they were, and those are stored and read once. */
export class Logs {
  private readonly known = new Map<string, LoggedShader[]>();
  private readonly prints = new Map<string, Fingerprint[]>();

  constructor(private readonly cache: Cache) {}

  /** Returns the log's key. */
  async add(output: Buffer): Promise<string> {
    const key = digest(output);
    if (await this.shaders(key)) return key;
    const file = this.logFile(key);
    await this.cache.writeBytes(file, await promisify(gzip)(output, { level: 1 }));
    const dumps = splitLog(output.toString(), file);
    await this.cache.write(this.cache.file("logs", key, "passes.json"), fingerprintsOf(dumps));
    await this.cache.write(this.cache.file("logs", key, "json"), lastDumps(dumps));
    return key;
  }

  /** One for each shader. */
  async fingerprints(key: string): Promise<Fingerprint[]> {
    const prints =
      this.prints.get(key) ??
      (await this.cache.read<Fingerprint[]>(this.cache.file("logs", key, "passes.json"))) ??
      fingerprintsOf(await readDumps(this.logFile(key)).catch(() => []));
    this.prints.set(key, prints);
    return prints;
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

function fingerprintsOf(dumps: Dump[]): Fingerprint[] {
  const prints = new Map<LoggedShader, Fingerprint>();
  for (const { shader, dump } of followDumps(dumps)) {
    const numbers = new Map<string, number>();
    const renumbered = (name: string): string => `%${numbers.get(name) ?? numbers.set(name, numbers.size).size - 1}`;
    const last = digest(dump.text.replace(/(?:%|\bssa_)\d+/g, renumbered));
    const earlier = prints.get(shader);
    if (last !== earlier?.last) prints.set(shader, { all: digest([earlier?.all, last]), last });
  }
  const all = [...prints];
  const runnable = all.filter(([shader]) => !shader.library);
  return (runnable.length > 0 ? runnable : all).map(([, print]) => print);
}
