/** Identities of the real numbers beyond those of polynomials. Each gives the other forms that an operation may take. */
import { casesOf, choose, type Case } from "../terms/cases.js";
import { floatHead, isUnrestricted } from "../terms/float-heads.js";
import type { Graph, Op, Term } from "../terms/graph.js";
import { apply } from "../terms/simplify.js";
import { ordinaryValue } from "./real-value.js";

type Identity = (g: Graph, term: Term) => Term[];

const lax = (g: Graph, op: Op, ...args: Term[]): Term => apply(g, floatHead(op, args[0].width), args);

const MOST_FACTORS = 8;

function repeatedProduct(g: Graph, x: Term, exponent: Term): Term[] {
  const count = ordinaryValue(exponent) ?? 0;
  if (!Number.isInteger(count) || count < 2 || count > MOST_FACTORS) return [];
  return [
    Array<Term>(count)
      .fill(x)
      .reduce((product) => lax(g, "fmul", product, x)),
  ];
}

// pow(x, y) = exp2(log2(x) * y), and pow(x, 3) = x * x * x
const power: Identity = (g, term) => {
  const [x, y] = term.args;
  if (!isUnrestricted(term)) return [];
  return [lax(g, "fexp2", lax(g, "fmul", lax(g, "flog2", x), y)), ...repeatedProduct(g, x, y)];
};

// exp2(log2(x) * 3) = x * x * x
const exponential: Identity = (g, term) => {
  const [product] = term.args;
  const [logarithm, count] = product.args;
  const isPower = product.op === "fmul" && logarithm.op === "flog2";
  return isPower && [term, product, logarithm].every(isUnrestricted)
    ? repeatedProduct(g, logarithm.args[0], count)
    : [];
};

// x * (c ? 1 : 0) = c ? x : 0
const productWithBoolean: Identity = (g, term) => {
  const isBit = ([, value]: Case): boolean => ordinaryValue(value) === 0 || ordinaryValue(value) === 1;
  const at = term.args.findIndex((arg) => arg.op === "cases" && casesOf(g, arg).every(isBit));
  if (at < 0 || !isUnrestricted(term)) return [];
  const x = term.args[1 - at];
  const choosing = (kept: (one: Term) => Term): Term =>
    choose(
      g,
      casesOf(g, term.args[at]).map(([guard, bit]) => [guard, ordinaryValue(bit) ? kept(bit) : bit]),
      term.width,
    );
  return [choosing(() => x), choosing((one) => lax(g, "fmul", x, one))];
};

// a + b < 0 is a < -b, and likewise for the other comparisons
const comparisonOfSum: Identity = (g, term) => {
  const at = term.args.findIndex((arg) => arg.op === "fadd" && isUnrestricted(arg));
  if (at < 0 || ordinaryValue(term.args[1 - at]) !== 0 || term.rules?.noTransform) return [];
  const [a, b] = term.args[at].args;
  const negated = (x: Term): Term => (x.op === "fneg" ? x.args[0] : lax(g, "fneg", x));
  const compare = (kept: Term, moved: Term): Term =>
    apply(g, floatHead(term.op, 1, term.rules), at === 0 ? [kept, negated(moved)] : [negated(moved), kept]);
  return [compare(a, b), compare(b, a)];
};

const IDENTITIES: Partial<Record<Op, Identity>> = {
  fpow: power,
  fexp2: exponential,
  fmul: productWithBoolean,
  flt: comparisonOfSum,
  fge: comparisonOfSum,
  feq: comparisonOfSum,
};

export const otherFormsOf: Identity = (g, term) => IDENTITIES[term.op]?.(g, term) ?? [];
