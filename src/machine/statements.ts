import type { Reg, Stmt } from "./program.js";

export function childLists(stmt: Stmt): Stmt[][] {
  if (stmt.kind === "if") return [stmt.then, stmt.else];
  if (stmt.kind === "loop") return [stmt.body, stmt.continuing];
  return stmt.kind === "scope" ? [stmt.body] : [];
}

/** Visits statements in program order, each with the statement that holds it. */
export function forEachStmt(body: Stmt[], visit: (stmt: Stmt, parent?: Stmt) => void, parent?: Stmt): void {
  for (const stmt of body) {
    visit(stmt, parent);
    if (stmt.kind !== "alu") for (const list of childLists(stmt)) forEachStmt(list, visit, stmt);
  }
}

export function writesOf(stmt: Stmt): Reg[] {
  if ("dst" in stmt) return [stmt.dst];
  return "dsts" in stmt ? stmt.dsts : [];
}

export function readsOf(stmt: Stmt): Reg[] {
  switch (stmt.kind) {
    case "alu":
      return stmt.args;
    case "copy":
      return stmt.srcs;
    case "load":
      return [stmt.place.address, ...stmt.place.keys];
    case "store":
      return [stmt.value, stmt.place.address, ...stmt.place.keys];
    case "atomic":
      return [stmt.data, stmt.compare ?? stmt.data, stmt.place.address, ...stmt.place.keys];
    case "sample":
      return Object.values(stmt.operands).flat();
    case "shuffle":
      return [stmt.value, stmt.lane];
    case "ballot":
    case "scan":
      return [stmt.value];
    case "require":
    case "if":
      return [stmt.condition];
    default:
      return [];
  }
}

/** Whether a loop's body holds a jump out of it. */
export function canLeave(body: Stmt[], inLoop = false, inCall = false): boolean {
  return body.some((stmt) => {
    if (stmt.kind === "jump") {
      if (stmt.type === "break") return !inLoop && !inCall;
      return stmt.type === "return" ? !inCall : stmt.type !== "continue";
    }
    return childLists(stmt).some((list) =>
      canLeave(list, inLoop || stmt.kind === "loop", inCall || stmt.kind === "scope"),
    );
  });
}
