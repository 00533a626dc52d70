import { node, type Expression } from "./expression.js";

/** Gives an expression that NIR's rules allow in place of this one, if it applies. */
type Rewrite = (e: Expression) => Expression | false;

/** `add`, `mul` and the like, in the expression's own type. */
const arithmetic = ({ type }: Expression, name: string, ...args: Expression[]): Expression =>
  node(type, type[0] + name, ...args);
const is = (e: Expression, name: string): boolean => e.op === e.type[0] + name;
const float = (op: string, ...args: Expression[]): Expression => node("float", op, ...args);

const ASSOCIATIVE = /^([if]add|[if]mul|[ifu]min|[ifu]max|iand|ior|ixor)$/;
const OPPOSITES: Record<string, string> = { ilt: "ige", uge: "ult", ieq: "ine", feq: "fneu", flt: "fge", fge: "flt" };

export const REWRITES: Record<string, Rewrite> = {
  commute: ({ type, op, args: [a, b] }) => (ASSOCIATIVE.test(op) || /^[if]eq$/.test(op)) && node(type, op, b, a),
  reassociate: ({ type, op, args: [a, c] }) =>
    ASSOCIATIVE.test(op) && a.op === op && node(type, op, a.args[0], node(type, op, a.args[1], c)),
  distribute(e) {
    const [a, sum] = e.args;
    return (
      is(e, "mul") && is(sum, "add") && arithmetic(e, "add", ...sum.args.map((term) => arithmetic(e, "mul", a, term)))
    );
  },
  fuse: ({ op, args: [a, c] }) => op === "fadd" && a.op === "fmul" && float("ffma", ...a.args, c),
  split: ({ op, args: [a, b, c] }) => op === "ffma" && float("fadd", float("fmul", a, b), c),
  addNegation: (e) => is(e, "sub") && arithmetic(e, "add", e.args[0], arithmetic(e, "neg", e.args[1])),
  multiplyByReciprocal: ({ op, args: [a, b] }) => op === "fdiv" && float("fmul", a, float("frcp", b)),
  lowerLerp: ({ op, args: [a, b, t] }) => op === "flrp" && float("ffma", t, float("fsub", b, a), a),
  lowerSaturate: ({ op, args: [a] }) => op === "fsat" && float("fmin", float("fmax", a, float("#0.0")), float("#1.0")),
  lowerFract: ({ op, args: [a] }) => op === "ffract" && float("fsub", a, float("ffloor", a)),
  lowerRoot: ({ op, args: [a] }) => op === "fsqrt" && float("frcp", float("frsq", a)),
  dropIdentity: ({ op, args: [a, b] }) => b && /^(fadd#0.0|fmul#1.0|iadd#0|imul#1)$/.test(op + b.op) && a,
  multiplyByZero: ({ op, args: [, b] }) => b && /^(fmul#0.0|imul#0)$/.test(op + b.op) && b,
  negateComparison: ({ type, op, args }) => op in OPPOSITES && node(type, "inot", node(type, OPPOSITES[op], ...args)),
  flatten: ({ type, op, args }) => op === "branch" && node(type, "bcsel", ...args),
  invert: ({ type, op, args: [c, a, b] }) =>
    /^(branch|bcsel)$/.test(op) && node(type, op, node("bool", "inot", c), b, a),
  sinkIntoBranch({ type, op, args: [choice, other] }) {
    if (!ASSOCIATIVE.test(op) || choice.op !== "branch") return false;
    const [condition, ...arms] = choice.args;
    return node(type, "branch", condition, ...arms.map((arm) => node(type, op, arm, other)));
  },
  unroll: ({ type, op, args }) => op === "loop" && node(type, "unrolled", ...args),
  scalarise(e) {
    const [a, b, c, d] = e.args;
    if (e.op === "dot") return float("ffma", b, d, float("fmul", a, c));
    return e.op.startsWith("lanes:") && arithmetic(e, "sub", arithmetic(e, "mul", a, c), arithmetic(e, "mul", b, d));
  },
  spill: (e) => node(e.type, "spill", e),
};

/** Every expression that one use of the rewrite can give. */
function variants(e: Expression, rewrite: Rewrite): Expression[] {
  const here = rewrite(e);
  const inside = e.args.flatMap((arg, i) =>
    variants(arg, rewrite).map((changed) => ({ ...e, args: e.args.with(i, changed) })),
  );
  return here ? [here, ...inside] : inside;
}

/** Applies one of the rewrites that apply, at one of its places. Rare ones are as likely as common ones. */
export function rewritten(e: Expression, [which, where]: [number, number]): Expression {
  const choices = Object.values(REWRITES)
    .map((rewrite) => variants(e, rewrite))
    .filter(({ length }) => length > 0);
  const places = choices[which % choices.length];
  return places[where % places.length];
}
