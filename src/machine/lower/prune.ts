import type { Reg, Space, Stmt } from "../program.js";
import { childLists, forEachStmt, readsOf, writesOf } from "../statements.js";

/** Whether a statement matters even if nothing reads its result. */
function isRoot(stmt: Stmt): boolean {
  switch (stmt.kind) {
    case "store":
    case "atomic":
      return stmt.place.space.kind !== "scratch";
    case "require":
    case "emit":
    case "demote":
    case "loop":
    case "jump":
    case "barrier":
      return true;
    default:
      return false;
  }
}

/** Drops whatever no effect depends on, so that dead code neither reads inputs nor asks to be reached. */
export function prune(body: Stmt[], registers: number): Stmt[] {
  const writers = new Array<Stmt[] | undefined>(registers);
  const storesTo = new Map<Space, Stmt[]>();
  const parents = new Map<Stmt, Stmt>();
  const live = new Set<Stmt>();
  const isRead = new Uint8Array(registers);
  const pending: Reg[] = [];

  const keep = (stmt: Stmt | undefined): void => {
    for (; stmt && !live.has(stmt); stmt = parents.get(stmt)) {
      live.add(stmt);
      if (stmt.kind !== "copy") for (const reg of readsOf(stmt)) pending.push(reg);
      if (stmt.kind !== "load" && stmt.kind !== "atomic") continue;
      const stores = storesTo.get(stmt.place.space);
      storesTo.delete(stmt.place.space);
      stores?.forEach(keep);
    }
  };

  const roots: Stmt[] = [];
  forEachStmt(body, (stmt, parent) => {
    if (parent && parent.kind !== "scope") parents.set(stmt, parent);
    else if (parent && parents.has(parent)) parents.set(stmt, parents.get(parent) as Stmt);
    for (const reg of writesOf(stmt)) (writers[reg] ??= []).push(stmt);
    if (isRoot(stmt)) roots.push(stmt);
    else if (stmt.kind === "store" || stmt.kind === "atomic") {
      if (!storesTo.has(stmt.place.space)) storesTo.set(stmt.place.space, []);
      storesTo.get(stmt.place.space)?.push(stmt);
    }
  });
  roots.forEach(keep);
  for (let reg = pending.pop(); reg !== undefined; reg = pending.pop()) {
    if (isRead[reg]) continue;
    isRead[reg] = 1;
    for (const writer of writers[reg] ?? []) {
      keep(writer);
      if (writer.kind === "copy") pending.push(writer.srcs[writer.dsts.indexOf(reg)]);
    }
  }

  const sweep = (list: Stmt[]): Stmt[] =>
    list.filter((stmt) => {
      if (stmt.kind !== "mark" && stmt.kind !== "scope" && !live.has(stmt)) return false;
      if (stmt.kind === "atomic") stmt.resultUsed = isRead[stmt.dst] === 1;
      if (stmt.kind === "copy") {
        stmt.srcs = stmt.srcs.filter((_, i) => isRead[stmt.dsts[i]]);
        stmt.dsts = stmt.dsts.filter((dst) => isRead[dst]);
      }
      for (const inner of childLists(stmt)) {
        const kept = sweep(inner);
        inner.length = 0;
        for (const each of kept) inner.push(each);
      }
      return true;
    });
  return sweep(body);
}
