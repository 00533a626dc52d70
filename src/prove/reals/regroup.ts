/**
 * Float sums, products and quotients that are not exact may be fused, reassociated, distributed and folded. One
 * expression is a **regrouping** of another if both are the same polynomial, and it adds up no larger magnitudes on the
 * way: `x` is one of `(x + y) - y`, but not the reverse.
 */
import { FORMATS, type FloatFormat } from "../../core/primitives/float-format.js";
import { hasModes, mayRegroup, preservesAsMuch } from "../terms/float-heads.js";
import type { Graph, Term } from "../terms/graph.js";
import { atom, constant, octaves, plus, substitute, times, type Monomial, type Polynomial } from "./polynomial.js";
import { isArithmetic, ordinaryValue, realValue, type Field } from "./real-value.js";

const MOST = { expansions: 40, monomials: 96 };

/** Folding only some of the constants of a sum can leave two that partly undo each other. */
const SPARE_OCTAVES = 4;

/** Scaling by new constants that undo each other may overflow or underflow in between. */
function staysInRange(newer: Monomial | undefined, older: Monomial | undefined): boolean {
  return !newer || newer.swing <= Math.max(older?.swing ?? 0, octaves(newer.weight)) + SPARE_OCTAVES;
}

/** A coefficient may have been folded, and so rounded, but not to zero or to infinity. */
function isCovered(newer: Monomial | undefined, older: Monomial | undefined, format: FloatFormat): boolean {
  const [exact, given] = [older?.coefficient ?? 0, newer?.coefficient ?? 0];
  const rounded = format.round(exact);
  const isFolded = given === rounded && Math.abs(given) >= format.smallestNormal;
  const allowance = (older?.weight ?? 0) * (1 + 2 ** (1 - format.precision));
  const isSame = Number.isFinite(rounded) && (given === exact || isFolded);
  return isSame && (newer?.weight ?? 0) <= allowance && staysInRange(newer, older);
}

/** Atoms are numbered by their term's id, and reciprocals below zero. */
class Polynomials implements Field<Polynomial> {
  readonly terms = new Map<number, Term>();
  readonly constant = constant;
  readonly plus = plus;
  readonly times = times;

  of(term: Term): Polynomial {
    const value = ordinaryValue(term);
    this.terms.set(term.id, term);
    return value === undefined ? atom(term.id) : constant(value);
  }

  reciprocalOf(term: Term): Polynomial {
    const value = ordinaryValue(term);
    return value ? constant(1 / value) : atom(-1 - term.id);
  }
}

/** One expression, written out down to some of its terms. */
class Expansion {
  readonly expanded = new Set<Term>();
  /** Without distributing, cancelling or multiplying by zero, infinities and NaNs come out the same in any order. */
  keepsSpecials = true;

  constructor(public polynomial: Polynomial) {}

  has({ id }: Term): boolean {
    return [...this.polynomial.values()].some(({ atoms }) => atoms.includes(id));
  }

  /** False if it grows too large. */
  expand(term: Term, value: Polynomial): boolean {
    if (!this.has(term)) return true;
    const result = substitute(this.polynomial, term.id, value, MOST.monomials);
    if (!result) return false;
    const isFactor = [...this.polynomial.values()].some(({ atoms }) => atoms.length > 1 && atoms.includes(term.id));
    const cancels = [...result.values()].some(({ coefficient, weight }) => Math.abs(coefficient) !== weight);
    const hasZero = term.args.some((arg) => ordinaryValue(arg) === 0);
    if ((isFactor && value.size > 1) || cancels || hasZero || term.op === "feither") this.keepsSpecials = false;
    this.expanded.add(term);
    this.polynomial = result;
    return true;
  }
}

/** Whether each infinity and NaN that the older operations preserve comes out of the newer ones too. */
function keepsPreserved(result: Term, older: Expansion, newer: Expansion): boolean {
  // A negation inside only hands such a value on, and the flags of the operation that takes it decide.
  const preserving = [...older.expanded].filter(
    (term) => (term.rules?.preserveInf || term.rules?.preserveNan) && (term.op !== "fneg" || term === result),
  );
  if (preserving.length === 0) return true;
  const added = [...newer.expanded].filter((term) => !older.expanded.has(term));
  const isAsCareful = added.every((term) => preserving.every((other) => preservesAsMuch(term, other)));
  return older.keepsSpecials && newer.keepsSpecials && isAsCareful;
}

const isOneValue = new WeakMap<Term, boolean>();

/** Whether every result that the term may have is its `realValue`, but for rounding to nearest. */
function hasRealValue(g: Graph, term: Term): boolean {
  if (hasModes(term)) return false;
  if (term.op !== "feither") return true;
  if (!isOneValue.has(term)) isOneValue.set(term, isRegrouping(g, term.args[1], term.args[0], 1));
  return isOneValue.get(term)!;
}

/** Whether `after`, or its negation if `sign` is -1, is a value that the flags of `before` and its operands allow. */
export function isRegrouping(g: Graph, after: Term, before: Term, sign: 1 | -1): boolean {
  const field = new Polynomials();
  const [older, newer] = [new Expansion(field.of(before)), new Expansion(times(constant(sign), field.of(after)))];
  const mayExpand = (term: Term): boolean =>
    (mayRegroup(term) || !older.has(term)) && (!newer.has(term) || hasRealValue(g, term));

  for (let round = 0; round < MOST.expansions; round++) {
    const [was, is] = [older.polynomial, newer.polynomial];
    g.spend(was.size + is.size);
    const open = [...was, ...is].filter(([key]) => !isCovered(is.get(key), was.get(key), FORMATS[before.width]));
    if (open.length === 0) return keepsPreserved(before, older, newer);
    // Operands have lower ids, so the last term is part of no other. One that both sides have can usually stay whole.
    const terms = [...new Set(open.flatMap(([, { atoms }]) => atoms))]
      .sort((a, b) => b - a)
      .flatMap((id) => field.terms.get(id) ?? [])
      .filter((term) => isArithmetic(term) && mayExpand(term));
    const last = terms.find((term) => older.has(term) !== newer.has(term)) ?? terms[0];
    if (!last) return false;
    const value = realValue(g, field, last);
    if (!older.expand(last, value) || !newer.expand(last, value)) return false;
  }
  return false;
}
