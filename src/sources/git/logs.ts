import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import type { Series } from "../../series/series.js";
import { followDumps, lastDumps, type LoggedShader } from "../../nir/logs/follow.js";
import { splitLog, type Dump } from "../../nir/logs/log.js";
import { readDumps } from "../files.js";
import { passLogSeries } from "../pass-log.js";
import { digest, type Cache } from "./cache.js";
import { FINGERPRINTS, INDEX } from "./records.js";

/** Digests of a shader's dumps, without their numbering. */
export interface Fingerprint {
  all: string;
  last: string;
}

/** Captured logs, by content. Most commits leave most logs as they were, and those are stored and read once. */
export class Logs {
  private readonly known = new Map<string, Promise<LoggedShader[] | undefined>>();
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
    const shaders = lastDumps(dumps);
    await this.cache.write(this.cache.file("logs", key, "json"), shaders);
    this.known.set(key, Promise.resolve(shaders));
    return key;
  }

  /** One for each shader. */
  async fingerprints(key: string): Promise<Fingerprint[]> {
    const prints =
      this.prints.get(key) ??
      (await this.cache.read(this.cache.file("logs", key, "passes.json"), FINGERPRINTS)) ??
      fingerprintsOf(await readDumps(this.logFile(key)).catch(() => []));
    this.prints.set(key, prints);
    return prints;
  }

  /** Each shader with its last dump, unless the cache lacks the log or has it damaged. */
  async shaders(key: string): Promise<LoggedShader[] | undefined> {
    if (!this.known.has(key)) this.known.set(key, this.recall(key));
    const shaders = await this.known.get(key);
    // Another run may yet store it.
    if (!shaders) this.known.delete(key);
    return shaders;
  }

  private async recall(key: string): Promise<LoggedShader[] | undefined> {
    const shaders = await this.cache.read<LoggedShader[]>(this.cache.file("logs", key, "json"), INDEX);
    if (!shaders) return undefined;
    const stored = await readFile(this.logFile(key))
      .then(promisify(gunzip))
      .catch(() => "");
    if (digest(stored) !== key) return undefined;
    // The cache may have been moved, as CI does.
    for (const { last } of shaders) last.file = this.logFile(key);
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
