import { proveEndless } from "../execute/endless.js";
import { guessedCall } from "../execute/journal.js";
import type { Execution, Machine } from "../execute/machine.js";
import type { Difference, Hang } from "./compare.js";

const LANES_TRIED = 2;

/** Why the latest run of `machine` did not finish, where `before` did. */
export function diagnoseHang(machine: Machine, before: Execution, after: Execution): { hang: Hang; cost: number } {
  let cost = 0;
  // Before's own end must not rest on a broken precondition, or on a result that was made up.
  if (before.findings.strayed || guessedCall(before.journal)) return { hang: "outlasting", cost };
  for (const lane of after.looping.filter(({ helper }) => !helper).slice(0, LANES_TRIED)) {
    const proof = proveEndless(machine, lane);
    cost += proof.cost;
    if (proof.isEndless) return { hang: "endless", cost };
  }
  return { hang: "outlasting", cost };
}

export function describeHang(hang: Hang): Difference {
  return {
    observable: "the run",
    before: "ends",
    after: hang === "endless" ? "never ends" : "outlasts the budget",
    hang,
  };
}
