import type Tinypool from "tinypool";
import type { CheckOptions } from "../check/outcome.js";
import { pack } from "./batch.js";
import { findingFor, judgeFor, type Judge, type JudgeOptions, type Pair } from "./judge.js";
import type { Finding } from "./result.js";
import { WORKER_FLAGS } from "./tuning.js";

export interface PoolOptions extends Omit<JudgeOptions, "judge"> {
  jobs: number;
  /** Milliseconds of checking in this process before workers are worth their start-up. */
  patience?: number;
}

export interface Pool {
  judge: Judge;
  /** How many pairs went to workers. */
  delegated(): number;
  close(): Promise<void>;
}

interface Request {
  pair: Pair;
  answer(finding: Finding): void;
}

/** Neighbouring pairs share a dump, so they travel together and it is parsed once. */
const BATCH = 48;

/** Checks in this process while the work is small, and in `jobs` workers once it has proved large. */
export function openPool({ jobs, patience = 1000, ...options }: PoolOptions): Pool {
  const local = judgeFor(options);
  if (jobs === 1 || options.check) return { judge: local, delegated: () => 0, close: async () => {} };

  const checkOptions: CheckOptions = { seed: options.seed, solver: options.solver };
  const queue: Request[] = [];
  let workers: Promise<Tinypool> | undefined;
  let [lanes, spent, delegated] = [0, 0, 0];

  async function delegate(pairs: Pair[]): Promise<Finding[]> {
    try {
      const batch = pack(pairs, checkOptions);
      return await (await workers!).run(batch);
    } catch (error) {
      if (pairs.length === 1) return [findingFor(error)];
      // Alone, the pair that brought a worker down costs only its own result.
      const findings: Finding[] = [];
      for (const pair of pairs) findings.push(...(await delegate([pair])));
      return findings;
    }
  }

  async function drain(): Promise<void> {
    while (queue.length > 0) {
      if (spent >= patience) workers ??= startWorkers(jobs);
      if (workers) {
        addLane();
        const requests = queue.splice(0, Math.min(BATCH, Math.ceil(queue.length / jobs)));
        delegated += requests.length;
        const findings = await delegate(requests.map((request) => request.pair));
        requests.forEach((request, i) => request.answer(findings[i]));
      } else {
        const { pair, answer } = queue.shift()!;
        const start = performance.now();
        answer(await local(pair));
        spent += performance.now() - start;
      }
    }
    lanes--;
  }

  function addLane(): void {
    // Two lanes a worker, so that its next batch is waiting when it finishes one.
    if (lanes >= (workers ? 2 * jobs : 1)) return;
    lanes++;
    setImmediate(drain);
  }

  return {
    judge: (pair) =>
      new Promise((answer) => {
        queue.push({ pair: { ...pair, intrinsics: pair.intrinsics ?? options.intrinsics }, answer });
        addLane();
      }),
    delegated: () => delegated,
    close: async () => (await workers)?.destroy(),
  };
}

/** Processes rather than threads: one that runs out of memory then takes nothing else with it. */
async function startWorkers(jobs: number): Promise<Tinypool> {
  const { Tinypool } = await import("tinypool");
  // This process has done its last check, and its solver holds as much memory as a worker.
  (await import("../prove/solver/z3.js")).z3.stop();
  const filename = new URL("./worker.js", import.meta.url).href;
  const env = process.env as Record<string, string>;
  const execArgv = [...process.execArgv, ...WORKER_FLAGS];
  return new Tinypool({ env, execArgv, filename, runtime: "child_process", minThreads: jobs, maxThreads: jobs });
}
