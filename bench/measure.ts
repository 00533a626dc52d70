import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";

export interface Cost {
  wall: number;
  /** User and system seconds, workers and the solver included. */
  cpu: number;
  /** Megabytes resident at the peak: the sum over the process and its workers. */
  memory: number;
}

export interface Run {
  command: string[];
  /** Any other exit status spoils the measurement. */
  statuses?: number[];
  input?: Iterable<string>;
}

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const SAMPLE_EVERY_MS = 100;

/** A verdict of any kind is work done; bad input is not. */
export function nirvet(...args: string[]): Run {
  return { command: [process.execPath, MAIN, ...args, "--json"], statuses: [0, 1, 125] };
}

const TICKS_PER_SECOND = 100;

/**
 * Kilobytes resident in a process and its descendants, whose CPU seconds so far go into `cpus`. GNU time gives only the
 * peak of the largest, and misses the CPU of a process that nobody waits for, such as the solver's.
 */
function sample(pid: string, cpus: Map<string, number>): number {
  try {
    const own = Number(/^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]);
    const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").replace(/.*\) /, "").split(" ").slice(11);
    cpus.set(pid, (Number(user) + Number(system)) / TICKS_PER_SECOND);
    const children: string[] = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
    return children.reduce((sum, child) => sum + sample(child, cpus), own);
  } catch {
    // It has just ended.
    return 0;
  }
}

export async function measure({ command, statuses = [0], input }: Run, scratch: string): Promise<Cost> {
  const report = path.join(scratch, "time");
  const start = performance.now();
  const child = spawn("time", ["--quiet", "-f", "%U %S %M", "-o", report, ...command], {
    stdio: [input ? "pipe" : "ignore", "pipe", "pipe"],
  });
  let errors = "";
  child.stdout!.resume();
  child.stderr!.on("data", (text) => (errors += text));
  let peak = 0;
  const cpus = new Map<string, number>();
  const sampler = setInterval(() => (peak = Math.max(peak, sample(String(child.pid), cpus))), SAMPLE_EVERY_MS);
  // If the reader dies, its status says so.
  if (input) pipeline(Readable.from(input), child.stdin!).catch(() => {});
  const [status] = await once(child, "close").finally(() => clearInterval(sampler));
  const wall = (performance.now() - start) / 1000;
  if (!statuses.includes(status) || errors.includes("internal error")) {
    throw new Error(`${command.slice(0, 4).join(" ")} ... exited ${status}: ${errors.slice(0, 500)}`);
  }
  const [user, system, largest] = readFileSync(report, "utf8").trim().split(" ").map(Number);
  const sampled = [...cpus.values()].reduce((a, b) => a + b, 0);
  return { wall, cpu: Math.max(user + system, sampled), memory: (Math.max(peak, largest) * 1024) / 1e6 };
}

/** Runs them in turn, so that a busy spell hits all alike, and gives each one's run of median wall time. */
export async function medians(runs: Run[], times: number, scratch: string): Promise<Cost[]> {
  const costs: Cost[][] = runs.map(() => []);
  for (let round = 0; round < times; round++) {
    for (const [i, run] of runs.entries()) costs[i].push(await measure(run, scratch));
  }
  return costs.map((list) => list.sort((a, b) => a.wall - b.wall)[list.length >> 1]);
}
