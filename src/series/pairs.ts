import pMap, { pMapSkip } from "p-map";
import { directly } from "./around.js";
import { compare, type Entry } from "./compare.js";
import { judgeFor, type Judge, type Pair } from "./judge.js";
import type { ReplayOptions } from "./replay.js";
import { statusOf, type Result } from "./result.js";
import { selectsShader } from "./selection.js";
import type { Step } from "./series.js";

/** One shader on two sides. */
export interface Counterparts {
  id: string;
  before: Entry;
  after: Entry;
  /** The commits between them, if any, for their migrations. */
  steps?: Step[];
  /** All the stages of the program that it was linked in. */
  program?: Pair["program"];
}

const PAIRS_AT_ONCE = 256;

/** A result for each selected pair, in order. */
export function checkPairs(pairs: Counterparts[], options: ReplayOptions = {}): Promise<Result[]> {
  const judge = judgeFor(options);
  const selected = pairs.filter(({ id, before, after }) => selectsShader(options, id, (after ?? before)?.stage));
  const checkPair = async ({ id, before, after, program, steps = [] }: Counterparts): Promise<Result> => {
    const inProgram: Judge = (pair) => judge("program" in pair ? { ...pair, program: pair.program ?? program } : pair);
    // Copies, so that the parsed shaders do not live as long as the list of pairs.
    const finding = await compare(inProgram, id, before && { ...before }, after && { ...after }, steps);
    const { stage = "unknown", origin } = after ?? before ?? {};
    return { shader: id, stage, ...origin, ...finding, status: statusOf(finding.verdict) };
  };
  const around = options.around ?? directly;
  return pMap(selected, (pair) => around({ steps: [], ...pair }, () => checkPair(pair)) ?? pMapSkip, {
    concurrency: PAIRS_AT_ONCE,
  });
}
