import type { Pair } from "../core/program.js";
import { analyse, type Analysis } from "../prove/analyse.js";
import { reach, solve } from "../prove/solver/index.js";
import { withProbes } from "../prove/unobservable.js";
import type { Tester } from "../search/tester.js";

const SIDES = ["before", "after"] as const;
const ROUNDS = 3;

async function reachBlocks(pair: Pair, analysis: Analysis, tester: Tester): Promise<void> {
  for (const [i, side] of SIDES.entries()) {
    for (const block of tester.unreached[i]) {
      if (!tester.agrees) return;
      const way = await reach(pair, analysis, side, block);
      if (way === "unreachable") tester.unreached[i].delete(block);
      else if (way) tester.tryPins(way);
      // The budget that one block has used up is that of all.
      if (tester.unreached[i].has(block)) return;
    }
  }
}

/** A program differs from itself with some yields made arbitrary on just those inputs that show one of them. */
async function showYields(pair: Pair, tester: Tester): Promise<void> {
  for (const [i, watch] of tester.coverage.watches.entries()) {
    for (let round = 0, count = Infinity; round < ROUNDS && tester.agrees; round++) {
      const { missing } = watch;
      if (missing.length === 0 || missing.length >= count) break;
      count = missing.length;
      const probed = { before: pair[SIDES[i]], after: withProbes(pair[SIDES[i]], missing) };
      const solution = await solve(probed, analyse(probed));
      if (solution.kind === "proved") watch.dismissAmongHidden(() => missing);
      if (solution.kind === "candidates") for (const pins of solution.pins) tester.tryPins(pins);
    }
  }
}

/** Has the solver find inputs for the changes that testing missed, or show that there are none. */
export async function reachChanges(pair: Pair, analysis: Analysis, tester: Tester): Promise<void> {
  await reachBlocks(pair, analysis, tester);
  tester.dismissYields();
  if (!analysis.wasCostly) await showYields(pair, tester);
}
