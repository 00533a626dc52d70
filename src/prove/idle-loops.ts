import type { Code, Reg, Stmt } from "../core/program.js";
import type { Space } from "../core/resources.js";
import { forEachStmt, readsOf, rewritten, writesOf } from "../core/statements.js";
import { traced } from "./encode.js";
import type { Iteration } from "./symbolic/trace.js";
import { cone, type Graph, type Term } from "./terms/graph.js";
import { offset } from "./terms/integer.js";
import { forcedAtoms } from "./terms/logic.js";

/** Whether a loop goes round only while a counter that rises or falls by one is short of a fixed limit. */
function isCounted(g: Graph, { repeat, carried }: Iteration): boolean {
  const varying = new Set(carried.map(({ symbol }) => symbol.name));
  const isFixed = (limit: Term): boolean => cone([limit]).every(({ name }) => !varying.has(name));
  const tests = [...forcedAtoms(g, repeat.path)].filter(([{ op }]) => op === "ilt" || op === "ult");
  return tests.some(([{ args }, holds]) =>
    carried.some(({ symbol, next }) => {
      const at = args.findIndex((arg) => arg === symbol || arg === next);
      return holds === g.true && at >= 0 && isFixed(args[1 - at]) && next === offset(g, symbol, at === 0 ? 1 : -1);
    }),
  );
}

/** Whether nothing outside a loop can tell that it ran. */
function isIdle(loop: Stmt, body: Stmt[]): boolean {
  const inside = new Set<Stmt>();
  const written = new Set<Reg | Space>();
  let isPure = true;
  forEachStmt([loop], (stmt) => {
    inside.add(stmt);
    for (const reg of writesOf(stmt)) written.add(reg);
    if (stmt.kind === "store") written.add(stmt.place.space);
    if (stmt.kind === "store" || stmt.kind === "load") {
      const { kind, perLane } = stmt.place.space;
      isPure &&= kind === "input" || (kind === "scratch" && perLane);
    } else if (stmt.kind === "jump") isPure &&= stmt.type === "break" || stmt.type === "continue";
    else isPure &&= ["alu", "copy", "mark", "if", "loop"].includes(stmt.kind);
  });
  forEachStmt(body, (stmt) => {
    const reads = [...readsOf(stmt), ...("place" in stmt && stmt.kind !== "store" ? [stmt.place.space] : [])];
    isPure &&= inside.has(stmt) || !reads.some((each) => written.has(each));
  });
  return isPure;
}

/** The program without the loops that only count, if it has any and all its loops provably end. */
export function withoutIdleLoops<Program extends Code>(program: Program): Program | undefined {
  const idle = new Set<Stmt>();
  forEachStmt(program.body, (stmt) => stmt.kind === "loop" && isIdle(stmt, program.body) && idle.add(stmt));
  const ends = (): boolean | undefined =>
    traced({ before: program, after: program }, "unroll", (g, { after }) => after.loops.every((loop) => isCounted(g, loop)));
  if (idle.size === 0 || !ends()) return undefined;
  return { ...program, body: rewritten(program.body, (stmt, original) => (idle.has(original) ? [] : [stmt])) };
}
