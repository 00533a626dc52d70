import type { Pair } from "../core/program.js";
import { loopDepths } from "../core/statements.js";
import type { Analysis } from "../prove/analyse.js";
import { unobservable } from "../prove/unobservable.js";
import { enteredOnlyInVain, feedsBothAlike, type BlockRef } from "../prove/vacuous.js";
import type { Advice } from "../search/coverage.js";

const SIDES = ["before", "after"] as const;

function blockDismisser(pair: Pair, { encoding, wasCostly }: Analysis): Advice["dismissBlocks"] {
  // A test with conditions forced asks about the same blocks again.
  const asked = new Set<string>();
  return (unreached, enteredInVain) => {
    const dismiss = ({ side, block }: BlockRef): boolean => unreached[SIDES.indexOf(side)].delete(block);
    const left = (): BlockRef[] => SIDES.flatMap((side, i) => [...unreached[i]].map((block) => ({ side, block })));
    if (encoding) for (const ref of left()) if (feedsBothAlike(pair, encoding, ref)) dismiss(ref);
    const wasRun = ({ side, block }: BlockRef): boolean => side === "after" && enteredInVain.has(block);
    const hasLoops = SIDES.some((side) => loopDepths(pair[side].body).length > 0);
    const question = (ref: BlockRef): string => `${ref.side} ${ref.block} ${wasRun(ref)}`;
    if (wasCostly || !left().some((ref) => (hasLoops || wasRun(ref)) && !asked.has(question(ref)))) return;
    for (const ref of left()) asked.add(question(ref));
    enteredOnlyInVain(pair, left(), wasRun).forEach(dismiss);
  };
}

/** What the prover can tell a tester of the changes that need no test. */
export function adviceOf(pair: Pair, analysis: Analysis): Advice {
  return {
    normalForms: (side, reg) => analysis.encoding?.traces[side].values[reg]?.bits.id,
    dismissBlocks: blockDismisser(pair, analysis),
    unobservable: (code, yields) => (analysis.wasCostly ? [] : unobservable(code, yields)),
    isConstant: (side, reg) => analysis.encoding?.traces[SIDES[side]].values[reg]?.bits.value !== undefined,
  };
}
