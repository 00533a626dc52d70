import type { Code, Reg, Stmt } from "../core/program.js";
import { forEachStmt, readsOf, writesOf } from "../core/statements.js";

/** Numbers the registers of two programs so that those which are computed alike from the same inputs get one number. */
export class Numbering {
  private readonly numbers = new Map<string, number>();

  /** By register. Negative for one that is the same in every run: a constant, or the handle at a constant unit. */
  of({ body, constants, widths }: Code): number[] {
    const numbered = widths.map(() => 0);
    for (const [reg, bits] of constants) numbered[reg] = -this.intern(`constant ${bits}`);
    const numbersOf = (regs: Reg[]): number[] => regs.map((reg) => numbered[reg]);
    forEachStmt(body, (stmt) => {
      if (stmt.kind === "alu" && stmt.op === "assuming") numbered[stmt.dst] = numbered[stmt.args[1]];
      else if (stmt.kind !== "copy")
        writesOf(stmt).forEach((dst, i) => {
          const operands = numbersOf(readsOf(stmt));
          const isFixed = stmt.kind === "load" && stmt.hint === "handle" && operands.every((number) => number < 0);
          numbered[dst] = (isFixed ? -1 : 1) * this.intern(`${operationOf(stmt)} ${i} ${operands}`);
        });
    });
    return numbered;
  }

  private intern(key: string): number {
    let number = this.numbers.get(key);
    if (number === undefined) this.numbers.set(key, (number = this.numbers.size + 1));
    return number;
  }
}

function operationOf(stmt: Stmt): string {
  switch (stmt.kind) {
    case "alu":
      return stmt.op;
    case "load":
    case "atomic":
      return stmt.place.space.name;
    case "opaque":
      return stmt.space.name;
    case "builtin":
      return stmt.name;
    default:
      return stmt.kind;
  }
}
