/** Shows that a block which no test has entered cannot hide a difference. */
import type { Code, Pair, Stmt } from "../core/program.js";
import { childLists } from "../core/statements.js";
import { traced, type Encoding } from "./encode.js";
import type { Side } from "./symbolic/arithmetic.js";

import type { Trace } from "./symbolic/trace.js";
import { cone, type Graph, type Term } from "./terms/graph.js";
import { all, or } from "./terms/logic.js";

/** In steps of the graph. */
const SPLITTING = 10_000;

export interface BlockRef {
  side: Side;
  block: number;
}

/** Where a run leaves anything defined behind. */
function definesAnything(g: Graph, { storage, end, effects, dropped }: Trace): Term {
  const outputs = [...storage.areas.values()].flatMap((area) => {
    if (area.space.kind !== "output") return [];
    const addresses = storage.hasComputedStores(end.contents, area) ? undefined : [...area.cells.keys()];
    if (!addresses) return [g.true];
    return addresses.map((address) => storage.loadCell(end.contents, area, g.constant(address, 32)).defined);
  });
  return [dropped, ...outputs, ...effects.map(({ state }) => state.path)].reduce((a, b) => or(g, a, b));
}

/**
 * The blocks that are entered only where *before* has undefined behaviour, as is the rest of a loop that was unrolled
 * to the end of its array. Those that `wasRun` may also be entered where *before* merely defines no result.
 */
export function enteredOnlyInVain(
  pair: Pair<Code>,
  blocks: BlockRef[],
  wasRun: (ref: BlockRef) => boolean,
): BlockRef[] {
  const found = traced(pair, "peel", (g, traces, splitter) => {
    const { before } = traces;
    const premise = all(g, [...before.requirements, before.end.path]);
    const defined = definesAnything(g, before);
    if (all(g, [premise, defined]) === g.false) return [];
    return blocks.filter((ref) =>
      traces[ref.side].blocks.every(([block, path]) => {
        if (block !== ref.block) return true;
        // The premise speaks of the last trip of each of before's loops, and the block may be entered on another.
        const given = all(g, ref.side === "after" ? [path, premise, wasRun(ref) ? defined : g.true] : [path]);
        return splitter.proves({ given, left: g.true, right: g.false }, SPLITTING);
      }),
    );
  });
  return found ?? [];
}

/** A block's own statements, unless it is in a loop. */
function statementsOf(body: Stmt[], block: number): Stmt[] | undefined {
  const start = body.findIndex((stmt) => stmt.kind === "mark" && stmt.block === block);
  const inner = body.flatMap((stmt) => (stmt.kind === "loop" ? [] : childLists(stmt)));
  if (start < 0) return inner.map((list) => statementsOf(list, block)).find(Boolean);
  const end = body.findIndex((stmt, i) => i > start && stmt.kind === "mark");
  return body.slice(start + 1, end < 0 ? undefined : end);
}

/** Whether a block only hands values to phis, and each open goal has those phis on both of its sides or on neither. */
export function feedsBothAlike(pair: Pair<Code>, { traces, open }: Encoding, { side, block }: BlockRef): boolean {
  const stmts = statementsOf(pair[side].body, block);
  if (!open || !stmts?.every(({ kind }) => kind === "copy" || kind === "alu")) return false;
  const others = new Set(traces[side === "before" ? "after" : "before"].values.map((value) => value?.bits));
  const phis = stmts
    .flatMap((stmt) => (stmt.kind === "copy" ? stmt.dsts : []))
    .map((reg) => traces[side].values[reg]?.bits);
  if (phis.length === 0 || !phis.every((term) => term && others.has(term))) return false;
  return open.every(({ left, right }) => {
    const [older, newer] = [left, right].map((term) => new Set<Term | undefined>(cone([term])));
    return phis.every((term) => older.has(term) === newer.has(term));
  });
}
