import type { Pair } from "../core/program.js";
import { loopDepths } from "../core/statements.js";
import type { Analysis } from "../prove/analyse.js";
import { unobservable } from "../prove/unobservable.js";
import { enteredOnlyInVain, feedsBothAlike, type BlockRef } from "../prove/vacuous.js";
import type { Advice } from "../search/coverage.js";

const SIDES = ["before", "after"] as const;

function dismissBlocks(
  pair: Pair,
  { encoding, wasCostly }: Analysis,
  unreached: Set<number>[],
  enteredInVain: Set<number>,
): void {
  const dismiss = ({ side, block }: BlockRef): boolean => unreached[SIDES.indexOf(side)].delete(block);
  const left = (): BlockRef[] => SIDES.flatMap((side, i) => [...unreached[i]].map((block) => ({ side, block })));
  if (encoding) for (const ref of left()) if (feedsBothAlike(pair, encoding, ref)) dismiss(ref);
  const wasRun = ({ side, block }: BlockRef): boolean => side === "after" && enteredInVain.has(block);
  const hasLoops = SIDES.some((side) => loopDepths(pair[side].body).length > 0);
  if (!wasCostly && left().some((ref) => hasLoops || wasRun(ref)))
    enteredOnlyInVain(pair, left(), wasRun).forEach(dismiss);
}

/** What the prover can tell a tester of the changes that need no test. */
export function adviceOf(pair: Pair, analysis: Analysis): Advice {
  return {
    normalForms: (side, reg) => analysis.encoding?.traces[side].values[reg]?.bits.id,
    dismissBlocks: (...blocks) => dismissBlocks(pair, analysis, ...blocks),
    unobservable: (code, yields) => (analysis.wasCostly ? [] : unobservable(code, yields)),
    isConstant: (side, reg) => analysis.encoding?.traces[SIDES[side]].values[reg]?.bits.value !== undefined,
  };
}
