import { range } from "../nir/spec/alu/idioms.js";
import type { Effort } from "./decide.js";
import type { RuleResult } from "./result.js";
import type { RuleFile } from "./rule.js";
import checkShare, { type Share } from "./worker.js";

export interface RuleOptions extends Partial<Effort> {
  jobs?: number;
}

/** Neighbouring rules often ask the solver the same question, so they stay together. */
const BLOCK = 16;
/** Fewer rules than this are done before a worker and its solver have started. */
const MANY = 4 * BLOCK;
/** Each share carries the whole file, so there are only enough of them to even out the work. */
const SHARES_PER_JOB = 8;

/** Checks the rules at `indices`, and gives their results in that order. */
export async function checkRules(
  file: RuleFile,
  { jobs = 1, seed = 0, solver = true }: RuleOptions = {},
  indices = range(file.rules.length),
): Promise<RuleResult[]> {
  const effort = { seed, solver };
  if (jobs === 1 || indices.length < MANY) return checkShare({ file, indices, effort });

  const count = Math.min(jobs * SHARES_PER_JOB, Math.ceil(indices.length / BLOCK));
  const shareOf = (position: number): number => Math.floor(position / BLOCK) % count;
  const shares = range(count).map((n): Share => ({
    file,
    effort,
    indices: indices.filter((_, i) => shareOf(i) === n),
  }));
  const { Tinypool } = await import("tinypool");
  const threads = Math.min(jobs, count);
  const filename = new URL("./worker.js", import.meta.url).href;
  const pool = new Tinypool({ filename, minThreads: threads, maxThreads: threads });
  try {
    const results: RuleResult[][] = await Promise.all(shares.map((share) => pool.run(share)));
    return indices.map((_, i) => results[shareOf(i)].shift()!);
  } finally {
    await pool.destroy();
  }
}
