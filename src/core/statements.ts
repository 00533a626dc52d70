import { recently } from "../nir/tree/recent.js";
import type { Barrier, Code, OpaqueCall, Place, Reg, Stmt } from "./program.js";

const NO_LISTS: readonly Stmt[][] = [];

export function childLists(stmt: Stmt): readonly Stmt[][] {
  if (stmt.kind === "if") return [stmt.then, stmt.else];
  if (stmt.kind === "loop") return [stmt.body, stmt.continuing];
  return stmt.kind === "scope" ? [stmt.body] : NO_LISTS;
}

/** Visits statements in program order, each with the statement that holds it. */
export function forEachStmt(body: Stmt[], visit: (stmt: Stmt, parent?: Stmt) => void, parent?: Stmt): void {
  for (const stmt of body) {
    visit(stmt, parent);
    if (stmt.kind !== "alu") for (const list of childLists(stmt)) forEachStmt(list, visit, stmt);
  }
}

/** In program order, the statements other than plain arithmetic. Most analyses need no others. */
export const actionsOf = recently(({ body }: Pick<Code, "body">): readonly Stmt[] => addActions(body, []));

function addActions(body: Stmt[], actions: Stmt[]): Stmt[] {
  for (const stmt of body) {
    if (stmt.kind === "alu" && !stmt.annotations) continue;
    actions.push(stmt);
    for (const list of childLists(stmt)) addActions(list, actions);
  }
  return actions;
}

/** A copy of `body` with each statement replaced by what `rewrite` gives for it, the inner ones first. */
export function rewritten(body: Stmt[], rewrite: (stmt: Stmt, original: Stmt) => Stmt[]): Stmt[] {
  return body.flatMap((stmt) => {
    const [first, second] = childLists(stmt).map((list) => rewritten(list, rewrite));
    if (stmt.kind === "if") return rewrite({ ...stmt, then: first, else: second }, stmt);
    if (stmt.kind === "loop") return rewrite({ ...stmt, body: first, continuing: second }, stmt);
    return rewrite(stmt.kind === "scope" ? { ...stmt, body: first } : stmt, stmt);
  });
}

export function writesOf(stmt: Stmt): Reg[] {
  if ("dst" in stmt) return [stmt.dst];
  return "dsts" in stmt ? stmt.dsts : [];
}

export function readsOf(stmt: Stmt): Reg[] {
  return stmt.kind === "alu" ? stmt.args : addReads(stmt, []);
}

/** Appends the registers that a statement reads to `reads`, and returns that. */
export function addReads(stmt: Stmt, reads: Reg[]): Reg[] {
  switch (stmt.kind) {
    case "alu":
    case "opaque":
      return addAll(stmt.args, reads);
    case "copy":
      return addAll(stmt.srcs, reads);
    case "load":
      return addPlace(stmt.place, reads);
    case "store":
      reads.push(stmt.value);
      return addPlace(stmt.place, reads);
    case "atomic":
      reads.push(stmt.data, stmt.compare ?? stmt.data);
      return addPlace(stmt.place, reads);
    case "sample":
      for (const regs of Object.values(stmt.operands)) addAll(regs, reads);
      return reads;
    case "shuffle":
      return addAll([stmt.value, stmt.lane], reads);
    case "ballot":
    case "scan":
      return addAll([stmt.value], reads);
    case "require":
    case "if":
      return addAll([stmt.condition], reads);
    default:
      return reads;
  }
}

function addAll(regs: Reg[], reads: Reg[]): Reg[] {
  for (let i = 0; i < regs.length; i++) reads.push(regs[i]);
  return reads;
}

function addPlace({ address, keys }: Place, reads: Reg[]): Reg[] {
  reads.push(address);
  return addAll(keys, reads);
}

/** Whether a loop's body holds a jump out of it. */
export function canLeave(body: Stmt[], inLoop = false, inCall = false): boolean {
  return body.some((stmt) => {
    if (stmt.kind === "jump") {
      if (stmt.type === "break") return !inLoop && !inCall;
      return stmt.type === "return" ? !inCall : stmt.type !== "continue";
    }
    if (stmt.kind !== "if" && stmt.kind !== "loop" && stmt.kind !== "scope") return false;
    return childLists(stmt).some((list) =>
      canLeave(list, inLoop || stmt.kind === "loop", inCall || stmt.kind === "scope"),
    );
  });
}

/** For each loop, how many it is in. */
export function loopDepths(body: Stmt[], depth = 0, depths: number[] = []): number[] {
  for (const stmt of body) {
    const { kind } = stmt;
    if (kind === "loop") depths.push(depth);
    if (kind === "if" || kind === "loop" || kind === "scope")
      for (const list of childLists(stmt)) loopDepths(list, kind === "loop" ? depth + 1 : depth, depths);
  }
  return depths;
}

/** Equal for barriers that order the same things. */
export function keyOfBarrier({ executionScope, memoryScope, semantics, modes }: Barrier): string {
  return `barrier ${executionScope} ${memoryScope} ${semantics} ${modes.toSorted()}`;
}

export const signatureOfCall = ({ space: { id, name } }: OpaqueCall): string =>
  id.kind === "opaque" ? id.signature : name;

/** One value that a statement hands on. `part` picks a destination of a copy, or an arm of a select. */
export interface Yield {
  stmt: Stmt;
  part?: number;
}

export function writesMemory({ body }: { body: Stmt[] }): boolean {
  let writes = false;
  forEachStmt(body, (stmt) => {
    writes ||= (stmt.kind === "store" || stmt.kind === "atomic") && stmt.place.space.kind === "memory";
  });
  return writes;
}
