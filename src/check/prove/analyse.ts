import type { Pair } from "../../machine/lower/index.js";
import type { Program } from "../../machine/program.js";
import { encode, type Encoding } from "./encode.js";
import type { Trace } from "./symbolic/trace.js";

export interface Analysis {
  /** Whether *after* refines *before* on every input. */
  proved: boolean;
  /** The numbers of the `Program.blocks` that no input reaches. */
  unreachable: { before: Set<number>; after: Set<number> };
  /** Absent if the programs could not be evaluated. */
  encoding?: Encoding;
}

function unreachable({ blocks }: Program, trace: Trace | undefined): Set<number> {
  return new Set(trace ? [...blocks.keys()].filter((block) => !trace.blocks.has(block)) : []);
}

/** Tries to prove a pair by normalising it. It needs no solver, and its work is bounded. */
export function analyse(pair: Pair): Analysis {
  let encoding = encode(pair, "unroll");
  // Unrolling may have spent the budget, or have succeeded on one side only.
  if (!encoding || encoding.traces.before.loops.length !== encoding.traces.after.loops.length) {
    const rolled = encode(pair, "sum");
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
