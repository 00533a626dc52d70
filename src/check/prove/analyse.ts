import type { Pair } from "../../machine/lower/index.js";
import type { Code, Stmt } from "../../machine/program.js";
import { childLists } from "../../machine/statements.js";
import { encode, launchedAlike, type Encoding } from "./encode.js";
import { isSameCode } from "./same-code.js";
import type { Trace } from "./symbolic/trace.js";

export interface Analysis {
  /** Whether *after* refines *before* on every input. */
  proved: boolean;
  /** The numbers of the `Code.blocks` that no input reaches. */
  unreachable: { before: Set<number>; after: Set<number> };
  /** Absent if the programs could not be evaluated. */
  encoding?: Encoding;
}

function unreachable({ blocks }: Code, trace: Trace | undefined): Set<number> {
  const left = new Set(trace ? blocks.keys() : []);
  for (const [block] of trace?.blocks ?? []) left.delete(block);
  return left;
}

function loopsIn(body: Stmt[]): number {
  let count = 0;
  for (const stmt of body) {
    const { kind } = stmt;
    if (kind === "loop") count++;
    if (kind === "if" || kind === "loop" || kind === "scope")
      for (const list of childLists(stmt)) count += loopsIn(list);
  }
  return count;
}

/** A proof that takes one sweep, for the many steps that leave the scalar code as it was. */
export function isPlainlyRefined(pair: Pair<Code>): boolean {
  return launchedAlike(pair) && isSameCode(pair.before, pair.after);
}

/** Tries to prove a pair by normalising it. It needs no solver, and its work is bounded. */
export function analyse(pair: Pair<Code>): Analysis {
  // Most steps leave the loops as they are, and one arbitrary iteration then costs far less than all of them.
  const loops = loopsIn(pair.before.body);
  let rolled = loops > 0 && loops === loopsIn(pair.after.body) ? encode(pair, "sum") : null;
  let encoding = rolled?.open?.length === 0 ? rolled : encode(pair, "unroll");
  // Unrolling may have spent the budget, or have succeeded on one side only.
  if (!encoding || encoding.traces.before.loops.length !== encoding.traces.after.loops.length) {
    if (rolled === null) rolled = encode(pair, "sum");
    if (!encoding || rolled?.open) encoding = rolled;
  }
  return {
    proved: encoding?.open?.length === 0,
    unreachable: {
      before: unreachable(pair.before, encoding?.traces.before),
      after: unreachable(pair.after, encoding?.traces.after),
    },
    encoding,
  };
}
