import { allOnes, bigValue, isConstant, type Graph, type Term } from "./graph.js";

/** A sum of multiples of terms, and a constant, modulo the width. */
export interface Linear {
  factors: Map<Term, bigint>;
  constant: bigint;
}

/** Longer sums are not flattened, so that a chain of additions takes linear time. */
const MAX_SUMMANDS = 32;

function isShiftedBack({ op, args, width }: Term, factor: bigint): boolean {
  if (op !== "ushr" || factor & 1n || !isConstant(args[1])) return false;
  return Math.min(trailingZeros(factor, width), lowZeros(args[0])) >= Number(args[1].value);
}

/** `x` and `m`, if the term is `x & m` for a constant `m`. */
export function masked({ op, args }: Term): [Term, bigint] | undefined {
  return op === "iand" && args.length === 2 && isConstant(args[1]) ? [args[0], bigValue(args[1])] : undefined;
}

function isMaskedInVain(term: Term, factor: bigint): boolean {
  const { width } = term;
  const field = factor & 1n ? undefined : masked(term);
  return field !== undefined && trailingZeros(factor, width) + trailingZeros(~field[1], width) >= width;
}

export function linearOf(parts: [term: Term, factor: bigint][], width: number): Linear {
  const sum: Linear = { factors: new Map(), constant: 0n };
  const add = (term: Term, factor: bigint): void => {
    if (isConstant(term)) {
      sum.constant = BigInt.asUintN(width, sum.constant + factor * bigValue(term));
    } else if (term.op === "iadd" && term.args.length <= MAX_SUMMANDS) {
      for (const arg of term.args) add(arg, factor);
    } else if (term.op === "imul" && isConstant(term.args[1])) {
      add(term.args[0], factor * bigValue(term.args[1]));
    } else if (isShiftedBack(term, factor)) {
      // (x >>> k) * 2^k = x, if the lowest k bits of x are zero
      add(term.args[0], factor >> bigValue(term.args[1]));
    } else if (isMaskedInVain(term, factor)) {
      // (x & m) * 2^k = x * 2^k, if m clears only bits that the product drops
      add(term.args[0], factor);
    } else {
      const total = BigInt.asUintN(width, (sum.factors.get(term) ?? 0n) + factor);
      if (total) sum.factors.set(term, total);
      else sum.factors.delete(term);
    }
  };
  for (const [term, factor] of parts) add(term, factor);
  return sum;
}

export function termOf(g: Graph, { factors, constant }: Linear, width: number): Term {
  const summands = [...factors]
    .sort(([a], [b]) => a.id - b.id)
    .map(([term, factor]) => (factor === 1n ? term : g.node({ op: "imul", width }, [term, g.constant(factor, width)])));
  if (constant || summands.length === 0) summands.push(g.constant(constant, width));
  return summands.length === 1 ? summands[0] : g.node({ op: "iadd", width }, summands);
}

const MAX_DEPTH = 6;

export function trailingZeros(value: bigint, width: number): number {
  return value ? (value & -value).toString(2).length - 1 : width;
}

const outcomes = (term: Term): Term[] => term.args.filter((_, i) => i % 2 === 1);

/** How many of the lowest bits are surely zero. */
export function lowZeros(term: Term, depth = 0): number {
  if (isConstant(term)) return trailingZeros(bigValue(term), term.width);
  if (depth > MAX_DEPTH) return 0;
  const of = (terms: readonly Term[]): number[] => terms.map((each) => lowZeros(each, depth + terms.length / 2));
  switch (term.op) {
    case "iadd":
    case "ior":
    case "ixor":
      return Math.min(...of(term.args));
    case "cases":
      return Math.min(...of(outcomes(term)));
    case "iand":
      return Math.max(...of(term.args));
    case "imul":
      return Math.min(term.width, of(term.args).reduce((a, b) => a + b)); // prettier-ignore
    default:
      return 0;
  }
}

/** A number that the term, read as unsigned, never exceeds. */
export function upperBound(term: Term, depth = 0): bigint {
  if (isConstant(term)) return bigValue(term);
  const top = allOnes(term.width);
  if (depth > MAX_DEPTH) return top;
  const of = (terms: readonly Term[]): bigint[] => terms.map((each) => upperBound(each, depth + terms.length / 2));
  const capped = (bound: bigint): bigint => (bound < top ? bound : top);
  const [a, b] = term.args;
  switch (term.op) {
    case "iadd":
      return capped(of(term.args).reduce((x, y) => x + y));
    case "imul":
      return capped(of(term.args).reduce((x, y) => x * y));
    case "iand":
      return of(term.args).reduce((x, y) => (x < y ? x : y));
    case "cases":
      return of(outcomes(term)).reduce((x, y) => (x > y ? x : y));
    case "u2u":
      return capped(of([a])[0]);
    case "ushr":
      return of([a])[0] >> (isConstant(b) ? bigValue(b) % BigInt(term.width) : 0n);
    case "umod":
      return bigValue(b) > 0n ? bigValue(b) - 1n : top;
    default:
      return top;
  }
}
