import { SIGNATURES } from "../core/primitives/signatures.js";
import type { Code, Reg, Stmt } from "../core/program.js";
import { forEachStmt, readsOf } from "../core/statements.js";

/** The operands of a lookup that are floats. A filter does not tell the two zeros apart. */
const FILTERED = new Set(["coord", "layer", "comparator", "ddx", "ddy", "lod", "bias", "min_lod"]);

/** The operands of a statement in which the sign of a zero matters, given those of its results in which it does. */
function neededBy(stmt: Stmt, needed: Set<Reg>): readonly Reg[] {
  switch (stmt.kind) {
    case "alu": {
      const { operands, result } = SIGNATURES[stmt.op];
      const isCompared = result === "bool" || result === "integer";
      // A quotient's sign, unlike a sum's or a product's, follows a zero's even where the result is not zero.
      const divides = stmt.op === "fdiv" || stmt.op === "frsq" || stmt.op === "fpow";
      const keepsSign = stmt.rules.preserveSignedZero && !isCompared && (divides || needed.has(stmt.dst));
      const isMoved = stmt.op === "select" || stmt.op === "assuming" || stmt.op === "defined_if";
      return stmt.args.filter((_, i) =>
        operands[i] === "float" ? keepsSign : operands[i] !== "any" || !isMoved || needed.has(stmt.dst),
      );
    }
    case "copy":
      return stmt.srcs.filter((_, i) => needed.has(stmt.dsts[i]));
    case "shuffle":
      return readsOf(stmt).filter((reg) => reg !== stmt.value || needed.has(stmt.dst));
    case "store":
      return stmt.annotations?.ignoresZeroSign ? [stmt.place.address, ...stmt.place.keys] : readsOf(stmt);
    case "sample":
      return Object.entries(stmt.operands).flatMap(([role, regs]) =>
        stmt.op !== "fetch" && FILTERED.has(role) ? [] : regs,
      );
    default:
      return readsOf(stmt);
  }
}

/** The registers in which the sign of a zero must be kept, by the float rules of all that reads them. */
export function showingZeroSign({ body }: Code): Set<Reg> {
  const statements: Stmt[] = [];
  forEachStmt(body, (stmt) => statements.push(stmt));
  statements.reverse();
  const needed = new Set<Reg>();
  for (let size = -1; size < needed.size;) {
    size = needed.size;
    for (const stmt of statements) for (const reg of neededBy(stmt, needed)) needed.add(reg);
  }
  return needed;
}
