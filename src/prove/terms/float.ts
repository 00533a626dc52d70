import { floatBits } from "../../core/primitives/float-format.js";
import { FLOAT_RULES } from "../../core/primitives/float.js";
import type { FloatRules } from "../../core/program.js";
import { byId, headFor, isConstant, type Graph, type Head, type Op, type Term } from "./graph.js";
import { apply } from "./simplify.js";

/** Float operations are uninterpreted, but for identities that hold in IEEE arithmetic on every input. */

const FLOAT_OPS = new Set([...Object.keys(FLOAT_RULES), "f2i", "f2u", "f2i_fits", "f2u_fits", "i2f", "u2f"]);
export const isFloatOp = (op: Op): boolean => FLOAT_OPS.has(op);

const COMMUTATIVE = new Set<Op>(["fadd", "fmul", "ffma", "fmin", "fmax", "feq"]);
const ROUNDINGS = new Set<Op>(["ffloor", "fceil", "ftrunc", "fround_even"]);
const FLAGS = ["exact", "preserveSignedZero", "preserveInf", "preserveNan"] as const;

const names = new WeakMap<FloatRules, string>();

function modesOf({ denormals, rounding }: FloatRules): string[] {
  return [denormals, rounding].flatMap((modes) => Object.entries(modes).map(([width, mode]) => `${mode}${width}`));
}

/** Operations under different rules are different functions. A sign operation is the same under all. */
export function floatHead(op: Op, width: number, rules: FloatRules): Head {
  if (op === "fneg" || op === "fabs") return headFor(op, width);
  let name = names.get(rules);
  if (name === undefined) names.set(rules, (name = [...FLAGS.filter((f) => rules[f]), ...modesOf(rules)].join(" ")));
  return headFor(op, width, name, rules);
}

/** Whether `strict` allows nothing that `lax` does not. */
export function isAsStrict(strict: FloatRules, lax: FloatRules): boolean {
  return FLAGS.every((flag) => strict[flag] || !lax[flag]) && modesOf(strict).join() === modesOf(lax).join();
}

const is = (term: Term, value: number): boolean => isConstant(term) && term.value === floatBits(value, term.width);
const flushes = ({ rules }: Head, width: number): boolean => rules?.denormals[width] === "flush";
const sign = (g: Graph, op: "fneg" | "fabs", a: Term): Term => apply(g, headFor(op, a.width), [a]);

/** `x`, if the term is `x` but for a NaN's payload. */
export function passedThrough(term: Term): Term | undefined {
  return term.op === "fmul" && term.name === "" && is(term.args[1], 1) ? term.args[0] : undefined;
}

/** `a` after an operation that leaves every number alone. Bits that are not a float result may still change. */
function passThrough(g: Graph, a: Term): Term {
  const isResult =
    a.op !== "feither" && a.op !== "frexp_exp" && a.width > 1 && !/^f2[iu]/.test(a.op) && isFloatOp(a.op);
  return isResult ? a : g.node({ op: "fmul", width: a.width }, [a, g.constant(floatBits(1, a.width), a.width)]);
}

const constantsLast = (a: Term, b: Term): number => Number(isConstant(a)) - Number(isConstant(b)) || byId(a, b);

function withoutSign(g: Graph, term: Term): Term {
  if (term.op === "fneg") return term.args[0];
  const { value, width } = term;
  if (typeof value === "bigint") return g.constant(BigInt.asUintN(63, value), width);
  return value === undefined || value >>> (width - 1) === 0 ? term : g.constant(value ^ (1 << (width - 1)), width);
}

/** Moves the signs of a product's factors to its result. */
function product(g: Graph, head: Head, factors: Term[]): Term {
  const x = withoutSign(g, factors[0]);
  const y = withoutSign(g, factors[1]);
  const negative = (x !== factors[0]) !== (y !== factors[1]);
  const a = constantsLast(x, y) > 0 ? y : x;
  const b = a === x ? y : x;
  const magnitude = is(b, 1) && !flushes(head, a.width) ? passThrough(g, a) : g.node(head, [a, b]);
  return negative ? sign(g, "fneg", magnitude) : magnitude;
}

export function simplifyFloat(g: Graph, head: Head, operands: readonly Term[]): Term {
  const { op } = head;
  if (op === "i2f" || op === "u2f") return g.node(head, operands);
  const args = operands.map((arg, i) => (op === "ldexp" && i ? arg : (passedThrough(arg) ?? arg)));
  if (COMMUTATIVE.has(op) && constantsLast(args[0], args[1]) > 0) [args[0], args[1]] = [args[1], args[0]];
  const a = args[0];
  if (op === "fmul") return product(g, head, args);
  if (op === "fneg" && a.op === "fneg") return passThrough(g, a.args[0]);
  if (op === "fabs" && (a.op === "fneg" || a.op === "fabs")) return sign(g, "fabs", a.args[0]);
  if (op === "fadd" && is(args[1], -0) && !flushes(head, a.width)) return passThrough(g, a);
  if (ROUNDINGS.has(op) && ROUNDINGS.has(a.op)) return a;
  if (a.op === "ftrunc" && /^f2[iu]/.test(op)) return g.node(head, a.args);
  return g.node(head, args);
}
