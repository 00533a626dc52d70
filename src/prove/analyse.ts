import type { Pair, Code } from "../core/program.js";
import { loopDepths } from "../core/statements.js";
import { encode, hasDeepNest, launchedAlike, type Encoding, type Setting } from "./encode.js";
import { isSameCode } from "./same-code.js";
import type { Trace } from "./symbolic/trace.js";

export interface Analysis {
  /** Whether *after* refines *before* on every input. */
  proved: boolean;
  /** Whether that is so of a regrouping of *before*'s float arithmetic. */
  isRegrouped: boolean;
  /** The numbers of the `Code.blocks` that no input reaches. */
  unreachable: { before: Set<number>; after: Set<number> };
  /** Absent if the programs could not be evaluated. */
  encoding?: Encoding;
  /** Whether it took so long that evaluating variants of the programs is not worth trying. */
  wasCostly: boolean;
}

/** `work` is in steps of the graph. */
const COSTLY = { work: 250_000, registers: 800 };

/** Each loop is evaluated again for every guess about its variables, and the solver seldom gets through one. */
export const isLargeWithLoops = ({ widths, body }: Code): boolean =>
  widths.length > COSTLY.registers && loopDepths(body).length > 0;

function unreachable({ blocks }: Code, trace: Trace | undefined): Set<number> {
  const left = new Set(trace ? blocks.keys() : []);
  for (const [block] of trace?.blocks ?? []) left.delete(block);
  return left;
}

/** The encoding that proves the pair, or else the one that tells the most. */
function bestEncoding(pair: Pair<Code>, setting?: Setting): Encoding | undefined {
  // Unrolling a deep nest would only spend the budget.
  if (hasDeepNest(pair)) return encode(pair, "sum", setting);
  const [older, newer] = [loopDepths(pair.before.body), loopDepths(pair.after.body)];
  // Most steps leave the loops as they are, and one arbitrary iteration then costs far less than all of them.
  const sumsFirst = older.length > 0 && older.length === newer.length;
  const early = sumsFirst ? encode(pair, "sum", setting) : undefined;
  if (early?.open?.length === 0) return early;
  const unrolled = encode(pair, "unroll", setting);
  if (unrolled && unrolled.traces.before.loops.length === unrolled.traces.after.loops.length) return unrolled;
  // Unrolling spent the budget, or succeeded on one side only.
  const summed = sumsFirst ? early : encode(pair, "sum", setting);
  return !unrolled || summed?.open ? summed : unrolled;
}

/** A proof that takes one sweep, for the many steps that leave the scalar code as it was. */
export function isPlainlyRefined(pair: Pair<Code>): boolean {
  return launchedAlike(pair) && isSameCode(pair.before, pair.after);
}

/** Tries to prove a pair by normalising it. It needs no solver, and its work is bounded. */
export function analyse(pair: Pair<Code>, setting?: Setting): Analysis {
  const start = setting?.graph.work ?? 0;
  const encoding = bestEncoding(pair, setting);
  return {
    proved: encoding?.open?.length === 0,
    isRegrouped: encoding?.traces.isRegrouped ?? false,
    unreachable: {
      before: unreachable(pair.before, encoding?.traces.before),
      after: unreachable(pair.after, encoding?.traces.after),
    },
    encoding,
    wasCostly: !encoding || encoding.graph.work - start > COSTLY.work || isLargeWithLoops(pair.before),
  };
}
