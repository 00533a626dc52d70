import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";

export interface Cost {
  wall: number;
  /** User and system seconds, workers included. */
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

/** Kilobytes resident in a process and its descendants. GNU time gives only the peak of the largest. */
function resident(pid: string | number): number {
  try {
    const own = Number(/^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]);
    const children: string[] = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
    return children.reduce((sum, child) => sum + resident(child), own);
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
  const sampler = setInterval(() => (peak = Math.max(peak, resident(child.pid!))), SAMPLE_EVERY_MS);
  // If the reader dies, its status says so.
  if (input) pipeline(Readable.from(input), child.stdin!).catch(() => {});
  const [status] = await once(child, "close").finally(() => clearInterval(sampler));
  const wall = (performance.now() - start) / 1000;
  if (!statuses.includes(status) || errors.includes("internal error")) {
    throw new Error(`${command.slice(0, 4).join(" ")} ... exited ${status}: ${errors.slice(0, 500)}`);
  }
  const [user, system, largest] = readFileSync(report, "utf8").trim().split(" ").map(Number);
  return { wall, cpu: user + system, memory: (Math.max(peak, largest) * 1024) / 1e6 };
}

/** Runs them in turn, so that a busy spell hits all alike, and gives each one's run of median wall time. */
export async function medians(runs: Run[], times: number, scratch: string): Promise<Cost[]> {
  const costs: Cost[][] = runs.map(() => []);
  for (let round = 0; round < times; round++) {
    for (const [i, run] of runs.entries()) costs[i].push(await measure(run, scratch));
  }
  return costs.map((list) => list.sort((a, b) => a.wall - b.wall)[list.length >> 1]);
}
