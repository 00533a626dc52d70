import type { Control, Reg, Stmt } from "../core/program.js";
import { childLists, forEachStmt, readsOf, writesOf } from "../core/statements.js";

export type Branch = Extract<Control, { kind: "if" }>;

export interface Position {
  /** In program order. */
  index: number;
  /** The number of its block. */
  block: number | undefined;
  /** The innermost `if` around it, and the arm of that. */
  branch?: Branch;
  arm?: Stmt[];
}

/** Where each statement of a program stands. */
export class Nesting {
  private readonly positions = new Map<Stmt, Position>();
  private readonly free = new Map<Stmt[], Reg[]>();

  constructor(
    body: Stmt[],
    /** The register that stands for the variable which a statement accesses, if there is one. */
    private readonly homeOf: (stmt: Stmt) => Reg | undefined = () => undefined,
  ) {
    this.number(body, undefined);
  }

  of(stmt: Stmt): Position {
    return this.positions.get(stmt)!;
  }

  /** The arms that a statement is in. */
  armsAround(stmt: Stmt): Set<Stmt[]> {
    const arms = new Set<Stmt[]>();
    for (let at = this.of(stmt); at.branch; at = this.of(at.branch)) arms.add(at.arm!);
    return arms;
  }

  /** The registers that an arm takes from outside. */
  inputsOf(arm: Stmt[]): Reg[] {
    if (!this.free.has(arm)) {
      const [read, written] = [new Set<Reg>(), new Set<Reg>()];
      forEachStmt(arm, (stmt) => {
        const home = stmt.kind === "load" ? this.homeOf(stmt) : undefined;
        for (const reg of home === undefined ? readsOf(stmt) : [home]) if (!written.has(reg)) read.add(reg);
        for (const reg of writesOf(stmt)) written.add(reg);
      });
      this.free.set(arm, [...read]);
    }
    return this.free.get(arm)!;
  }

  private number(body: Stmt[], outerBlock: number | undefined, branch?: Branch, arm?: Stmt[]): void {
    let block = outerBlock;
    for (const stmt of body) {
      if (stmt.kind === "mark") block = stmt.block;
      this.positions.set(stmt, { index: this.positions.size, block, branch, arm });
      if (stmt.kind === "alu") continue;
      for (const list of childLists(stmt))
        this.number(list, block, stmt.kind === "if" ? stmt : branch, stmt.kind === "if" ? list : arm);
    }
  }
}
