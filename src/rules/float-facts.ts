/** Float arithmetic is costly to solve, and most rules need only a few facts about it. */
import { floatBits } from "../core/primitives/float-format.js";
import { givesFloat, isCommutative } from "../core/primitives/signatures.js";
import type { Goal } from "../prove/goals.js";
import { isFloatOp } from "../prove/terms/float-heads.js";
import { cone, headFor, type Graph, type Op, type Term } from "../prove/terms/graph.js";

/** The solver reads these as they are. */
const LIGHT = new Set<Op>(["feq", "flt", "fge", "fneg", "fabs", "fmin", "fmax"]);

/** Builds terms without normal forms, since a decision diagram of many facts would be huge. */
class Formulas {
  constructor(readonly g: Graph) {}

  op = (op: Op, ...args: Term[]): Term => this.g.node(headFor(op, args[0].width), args);
  test = (op: Op, ...args: Term[]): Term => this.g.node(headFor(op, 1), args);
  not = (a: Term): Term => this.test("inot", a);
  all = (...terms: Term[]): Term => terms.reduce((a, b) => this.test("iand", a, b), this.g.true);
  any = (...terms: Term[]): Term => terms.reduce((a, b) => this.test("ior", a, b), this.g.false);
  when = (premise: Term, conclusion: Term): Term => this.any(this.not(premise), conclusion);
  same = (a: Term, b: Term): Term => this.test("ieq", a, b);
  number = (like: Term, value: number): Term => this.g.constant(floatBits(value, like.width), like.width);
  is = (a: Term, value: number): Term => this.same(a, this.number(a, value));
  magnitude = (a: Term): Term => this.op("iand", a, this.op("inot", this.number(a, -0)));
  negated = (a: Term): Term => this.op("ixor", a, this.number(a, -0));
  hasSign = (a: Term): Term => this.test("ilt", a, this.number(a, 0));
  isZero = (a: Term): Term => this.is(this.magnitude(a), 0);
  isInfinite = (a: Term): Term => this.is(this.magnitude(a), Infinity);
  isNan = (a: Term): Term => this.test("ult", this.number(a, Infinity), this.magnitude(a));
  isFinite = (a: Term): Term => this.test("ult", this.magnitude(a), this.number(a, Infinity));
  /** The same float, taking all NaNs for one. */
  alike = (a: Term, b: Term): Term => this.any(this.same(a, b), this.all(this.isNan(a), this.isNan(b)));
}

/** Facts about a result `r`, under IEEE's default modes. */
type Facts = (f: Formulas, r: Term, ...args: Term[]) => Term[];

const bothWays = (a: Term, b: Term, facts: (x: Term, y: Term) => Term[]): Term[] => [...facts(a, b), ...facts(b, a)];

const sum: Facts = (f, r, a, b) => [
  f.same(f.isNan(r), f.any(f.isNan(a), f.isNan(b), f.all(f.isInfinite(a), f.same(a, f.negated(b))))),
  f.same(f.is(r, -0), f.all(f.is(a, -0), f.is(b, -0))),
  f.same(f.isZero(r), f.all(f.isFinite(a), f.test("feq", a, f.negated(b)))),
  f.same(f.test("flt", r, f.number(r, 0)), f.test("flt", a, f.negated(b))),
  ...bothWays(a, b, (x, y) => [
    f.when(f.all(f.isZero(y), f.not(f.isZero(x))), f.alike(r, x)),
    f.when(f.hasSign(y), f.not(f.test("flt", x, r))),
    f.when(f.not(f.hasSign(y)), f.not(f.test("flt", r, x))),
    f.when(f.all(f.isInfinite(x), f.isFinite(y)), f.same(r, x)),
  ]),
];

const product: Facts = (f, r, a, b) => [
  f.same(f.isNan(r), f.any(...bothWays(a, b, (x, y) => [f.isNan(x), f.all(f.isZero(x), f.isInfinite(y))]))),
  f.any(f.isNan(r), f.same(f.hasSign(r), f.test("ixor", f.hasSign(a), f.hasSign(b)))),
  ...bothWays(a, b, (x, y) => [
    f.when(f.all(f.isZero(x), f.isFinite(y)), f.isZero(r)),
    f.when(f.isInfinite(x), f.not(f.isFinite(r))),
    f.when(f.is(f.magnitude(x), 1), f.alike(f.magnitude(r), f.magnitude(y))),
  ]),
];

const fused: Facts = (f, r, a, b, c) => {
  const rounded = f.op("fmul", a, b);
  const isExact = (x: Term): Term => f.any(f.isZero(x), f.is(f.magnitude(x), 1), f.not(f.isFinite(x)));
  return [
    f.when(f.any(isExact(a), isExact(b)), f.same(r, f.op("fadd", rounded, c))),
    f.when(f.is(c, -0), f.same(r, rounded)),
    f.when(f.is(c, 0), f.any(f.same(r, rounded), f.all(f.isZero(r), f.isZero(rounded)))),
    f.when(f.isNan(c), f.isNan(r)),
  ];
};

const keepsNan: Facts = (f, r, ...args) => args.map((a) => f.when(f.isNan(a), f.isNan(r)));

const FACTS: Partial<Record<Op, Facts>> = {
  fadd: sum,
  fmul: product,
  ffma: fused,
  fdiv: keepsNan,
  fsqrt: keepsNan,
  frsq: keepsNan,
};

/** Equal operands give equal results. */
function congruence(f: Formulas, x: Term, y: Term): Term[] {
  if (x.op !== y.op || x.name !== y.name || x.width !== y.width || x.args[0].width !== y.args[0].width) return [];
  const [first, second, ...rest] = y.args;
  const orders = isCommutative(x.op) ? [y.args, [second, first, ...rest]] : [y.args];
  const isFloat = (i: number): boolean => !/^[iu]2f$/.test(x.op) && !(x.op === "ldexp" && i === 1);
  // A product's sign is a fact of its own, which leaves its magnitude.
  if (x.op === "fmul" && x.name === "") {
    const matches = (a: Term, b: Term): Term => f.alike(f.magnitude(a), f.magnitude(b));
    return orders.map((args) => f.when(f.all(...args.map((arg, i) => matches(arg, x.args[i]))), matches(x, y)));
  }
  if (x.op === "ffma") orders.push(...orders.map(([a, b, c]) => [f.negated(a), f.negated(b), c]));
  return orders.map((args) =>
    f.when(f.all(...args.map((arg, i) => (isFloat(i) ? f.alike : f.same)(arg, x.args[i]))), f.same(x, y)),
  );
}

export function factsAbout(g: Graph, term: Term): Term[] {
  const f = new Formulas(g);
  const usualNan = givesFloat(term.op) ? [f.when(f.isNan(term), f.is(term, NaN))] : [];
  return [...usualNan, ...((term.name === "" && FACTS[term.op]?.(f, term, ...term.args)) || [])];
}

/** The goal with its costly float results left arbitrary but for facts about them. Undefined if it has none. */
export function abstractFloats(g: Graph, goal: Goal): { goal: Goal; cut: Set<Term> } | undefined {
  const f = new Formulas(g);
  const isCostly = (term: Term): boolean => isFloatOp(term.op) && !LIGHT.has(term.op);
  const cut = new Set(cone([goal.given, goal.left, goal.right]).filter(isCostly));
  if (cut.size === 0) return undefined;
  const facts: Term[] = [];
  const earlier: Term[] = [];
  // A fact may bring in another costly term, which the loop then reaches too.
  for (const term of cut) {
    const own = factsAbout(g, term);
    facts.push(...own, ...earlier.flatMap((other) => congruence(f, term, other)));
    earlier.push(term);
    for (const part of cone(own).filter(isCostly)) cut.add(part);
  }
  return { goal: { ...goal, given: f.all(goal.given, ...facts) }, cut };
}
