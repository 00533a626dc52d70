import type { Reg, Stmt } from "../core/program.js";
import type { Space } from "../core/resources.js";
import { addReads } from "../core/statements.js";

const NONE = -1;

/** Finds what the effects depend on. Arithmetic goes by its result, and other statements by their number in program order. */
class Liveness {
  readonly isLive: boolean[] = [];
  readonly isRead: boolean[];
  private readonly stmts: Stmt[] = [];
  /** The innermost `if` or loop around each. */
  private readonly parents: number[] = [];
  /** By register: the statement that writes it, or for arithmetic the innermost `if` or loop around that. */
  private readonly writers: number[];
  /** By register, for arithmetic. */
  private readonly operands: (Reg[] | undefined)[];
  private readonly copies = new Map<Reg, { at: number; source: Reg }[]>();
  private readonly storesTo = new Map<Space, number[]>();
  /** Statements that matter, and have yet to be marked. */
  private readonly wanted: number[] = [];

  constructor(
    body: Stmt[],
    registers: number,
    private readonly isSharedExposed: boolean,
  ) {
    this.isRead = new Array<boolean>(registers).fill(false);
    this.writers = new Array<number>(registers).fill(NONE);
    this.operands = new Array<Reg[] | undefined>(registers).fill(undefined);
    this.number(body, NONE);
    const reads: Reg[] = [];
    while (this.wanted.length > 0 || reads.length > 0) {
      if (reads.length > 0) this.read(reads.pop()!, reads);
      else this.keep(this.wanted.pop()!, reads);
    }
  }

  private number(body: Stmt[], parent: number): void {
    for (const stmt of body) {
      if (stmt.kind === "alu") {
        this.operands[stmt.dst] = stmt.args;
        this.writers[stmt.dst] = parent;
        continue;
      }
      const at = this.stmts.push(stmt) - 1;
      this.parents.push(parent);
      this.isLive.push(false);
      switch (stmt.kind) {
        case "mark":
          break;
        case "copy":
          for (let i = 0; i < stmt.dsts.length; i++) addTo(this.copies, stmt.dsts[i], { at, source: stmt.srcs[i] });
          break;
        case "sample":
          for (const dst of stmt.dsts) this.writers[dst] = at;
          break;
        case "opaque":
          for (const dst of stmt.dsts) this.writers[dst] = at;
          if (stmt.opacity.purity === "effect") this.wanted.push(at);
          break;
        case "store":
        case "atomic":
          if (stmt.kind === "atomic") this.writers[stmt.dst] = at;
          if (this.isUnobserved(stmt.place.space)) addTo(this.storesTo, stmt.place.space, at);
          else this.wanted.push(at);
          break;
        case "if":
          this.number(stmt.then, at);
          this.number(stmt.else, at);
          break;
        case "loop":
          this.wanted.push(at);
          this.number(stmt.body, at);
          this.number(stmt.continuing, at);
          break;
        case "scope":
          this.number(stmt.body, parent);
          break;
        case "require":
        case "emit":
        case "demote":
        case "jump":
        case "barrier":
          this.wanted.push(at);
          break;
        default:
          this.writers[stmt.dst] = at;
      }
    }
  }

  private isUnobserved({ kind, perLane }: Space): boolean {
    return kind === "scratch" && (perLane || !this.isSharedExposed);
  }

  private keep(at: number, reads: Reg[]): void {
    if (at === NONE || this.isLive[at]) return;
    this.isLive[at] = true;
    this.wanted.push(this.parents[at]);
    const stmt = this.stmts[at];
    const { kind } = stmt;
    if (kind !== "copy") addReads(stmt, reads);
    if ((kind !== "load" && kind !== "atomic") || stmt.place.space.kind !== "scratch") return;
    const stores = this.storesTo.get(stmt.place.space);
    while (stores?.length) this.wanted.push(stores.pop()!);
  }

  private read(reg: Reg, reads: Reg[]): void {
    if (this.isRead[reg]) return;
    this.isRead[reg] = true;
    const operands = this.operands[reg];
    if (operands) for (let i = 0; i < operands.length; i++) reads.push(operands[i]);
    if (operands || this.writers[reg] !== NONE) return this.keep(this.writers[reg], reads);
    const copies = this.copies.get(reg);
    if (!copies) return;
    for (const { at, source } of copies) {
      this.wanted.push(at);
      reads.push(source);
    }
  }
}

function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

function keepRead(copy: Extract<Stmt, { kind: "copy" }>, isRead: boolean[]): void {
  copy.srcs = copy.srcs.filter((_, i) => isRead[copy.dsts[i]]);
  copy.dsts = copy.dsts.filter((dst) => isRead[dst]);
}

/**
 * Drops whatever no effect depends on, so that dead code neither reads inputs nor asks to be reached.
 * `isSharedExposed` says that an opaque operation may read shared memory.
 */
export function prune(body: Stmt[], registers: number, isSharedExposed: boolean): Stmt[] {
  const { isLive, isRead } = new Liveness(body, registers, isSharedExposed);
  let next = 0;
  const sweep = (list: Stmt[]): Stmt[] => {
    const kept: Stmt[] = [];
    for (const stmt of list) {
      const { kind } = stmt;
      if (kind === "alu") {
        if (isRead[stmt.dst]) kept.push(stmt);
        continue;
      }
      if (isLive[next++] || kind === "mark" || kind === "scope") kept.push(stmt);
      if (kind === "atomic") {
        stmt.resultUsed = isRead[stmt.dst];
      } else if (kind === "copy") {
        keepRead(stmt, isRead);
      } else if (kind === "if") {
        stmt.then = sweep(stmt.then);
        stmt.else = sweep(stmt.else);
      } else if (kind === "loop" || kind === "scope") {
        stmt.body = sweep(stmt.body);
        if (kind === "loop") stmt.continuing = sweep(stmt.continuing);
      }
    }
    return kept;
  };
  return sweep(body);
}
