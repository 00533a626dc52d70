import { SIGNATURES } from "../core/primitives/signatures.js";
import type { Code, Reg, Stmt } from "../core/program.js";
import { forEachStmt, readsOf, writesOf } from "../core/statements.js";
import type { Primitive } from "../nir/spec/alu/op.js";

/** The operands of a lookup that are floats. A filter does not tell the two zeros apart. */
const FILTERED = new Set(["coord", "layer", "comparator", "ddx", "ddy", "lod", "bias", "min_lod"]);

const isMove = (op: Primitive): boolean => op === "select" || op === "assuming" || op === "defined_if";

/** The operands of a statement in which the sign of a zero matters, given those of its results in which it does. */
function neededBy(stmt: Stmt, needed: Set<Reg>): readonly Reg[] {
  switch (stmt.kind) {
    case "alu": {
      const { operands, result } = SIGNATURES[stmt.op];
      const isCompared = result === "bool" || result === "integer";
      // A quotient's sign, unlike a sum's or a product's, follows a zero's even where the result is not zero.
      const divides = stmt.op === "fdiv" || stmt.op === "frsq" || stmt.op === "fpow";
      const keepsSign = stmt.rules.preserveSignedZero && !isCompared && (divides || needed.has(stmt.dst));
      return stmt.args.filter((_, i) =>
        operands[i] === "float" ? keepsSign : operands[i] !== "any" || !isMove(stmt.op) || needed.has(stmt.dst),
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

/** The operands that a result takes its zero's sign from, or undefined if the statement pins that sign itself. */
function signSources(stmt: Stmt, dst: Reg): readonly Reg[] | undefined {
  if (stmt.kind === "load") return stmt.annotations?.promises.includes("no_signed_zero") ? [] : undefined;
  if (stmt.kind === "copy") return [stmt.srcs[stmt.dsts.indexOf(dst)]];
  if (stmt.kind !== "alu") return undefined;
  if (isMove(stmt.op)) return stmt.args.slice(1);
  const { operands, result } = SIGNATURES[stmt.op];
  return result === "float" && operands.includes("float") && !stmt.rules.preserveSignedZero ? [] : undefined;
}

/** The registers that may hold a zero whose sign the float rules have not already left open. */
export function withPinnedZero({ body, constants }: Code): Set<Reg> {
  const pinned = new Set([...constants].flatMap(([reg, bits]) => ((Number(bits) & 0x7fffffff) === 0 ? reg : [])));
  const pins = (stmt: Stmt, dst: Reg): boolean => signSources(stmt, dst)?.some((reg) => pinned.has(reg)) ?? true;
  for (let size = -1; size < pinned.size;) {
    size = pinned.size;
    forEachStmt(body, (stmt) => writesOf(stmt).forEach((dst) => pins(stmt, dst) && pinned.add(dst)));
  }
  return pinned;
}
