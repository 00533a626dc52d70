import type { Primitive } from "../../nir/spec/alu/op.js";
import type { FloatRules } from "../../core/program.js";
import { otherFormsOf } from "../reals/identities.js";
import { isArithmetic } from "../reals/real-value.js";
import { RealResults } from "../reals/results.js";
import { floatHead, flushes, isAsStrict, isFloatOp, mayRegroup } from "../terms/float-heads.js";
import { canonicalized } from "../terms/float.js";
import { headFor, type Graph, type Head, type Term } from "../terms/graph.js";
import { equal } from "../terms/integer.js";
import { all, and, or } from "../terms/logic.js";
import { apply } from "../terms/simplify.js";
import { definite, either, partial, type Value } from "./value.js";

export type Side = "before" | "after";

/**
 * What *after* does with the latitude of float operations. It is evaluated first, and *before* then takes the same
 * choices where its own rules allow them. That only narrows *before*, so it cannot make a wrong change look right.
 */
export class FloatChoices {
  readonly results = new Set<Term>();
  /** Whether *before* has taken a choice that rounds differently. */
  hasRegrouped = false;
  private byValue?: RealResults;
  private readonly rules = new Map<string, Set<FloatRules>>();

  note(op: Primitive, operands: Term[], { name }: Head, rules: FloatRules): void {
    if (!name && this.rules.size === 0) return;
    const key = keyOf(op, operands);
    if (name || this.rules.has(key)) this.rules.set(key, (this.rules.get(key) ?? new Set()).add(rules));
  }

  regrouped(g: Graph, term: Term): Term | undefined {
    for (const form of [term, ...otherFormsOf(g, term)]) {
      const mayMatch = isArithmetic(form) && mayRegroup(form);
      const choice = this.results.has(form)
        ? form
        : mayMatch && (this.byValue ??= new RealResults(g, this.results)).regroupingOf(form);
      if (!choice) continue;
      this.hasRegrouped ||= choice !== term;
      return choice;
    }
    return undefined;
  }

  stricter(op: Primitive, operands: Term[], own: FloatRules): FloatRules | undefined {
    const taken = this.rules.size > 0 ? this.rules.get(keyOf(op, operands)) : undefined;
    return taken && [...taken].find((rules) => isAsStrict(rules, own));
  }
}

/** It only finds rules worth trying, so it may ignore the order of operands. */
const keyOf = (op: Primitive, operands: Term[]): string =>
  `${op} ${operands.reduce((sum, operand) => sum + operand.id ** 2, 0)}`;

/** Given an operand that may be anything, these may give anything. */
const STAYS_ARBITRARY = new Set<Primitive>([
  "iadd", "isub", "ixor", "inot", "low32", "high32", "defined_if", "assuming",
  "fadd", "fmul", "ffma", "fdiv", "fneg", "f2f", "feither", "f2i", "f2u", "ieq", "ilt", "ult", "feq", "flt", "fge",
]); // prettier-ignore

const bitsOf = ({ bits }: Value): Term => bits;

/** The primitives, on values that may be undefined. The rules for that are the executor's. */
export class Arithmetic {
  private readonly isDefinite = ({ defined }: Value): boolean => defined === this.g.true;

  constructor(
    private readonly g: Graph,
    private readonly side: Side,
    private readonly choices: FloatChoices,
  ) {}

  apply(op: Primitive, sources: Value[], width: number, rules: FloatRules): Value {
    const { g } = this;
    const isDefinite = sources.every(this.isDefinite);
    const args = this.side === "before" && width > 1 && !isDefinite ? this.undefinedAsZero(op, sources) : sources;
    const a = args[0];
    const b = args[Math.min(1, args.length - 1)];
    if (op === "select") return this.select(a, b, args[2]);
    // The executor lets *after* assume what it likes. A proof shows that each assumption holds where it matters.
    if (op === "assuming" || op === "defined_if") return partial(g, b.bits, all(g, [a.defined, a.bits, b.defined]));

    const operands = args.map(bitsOf);
    let defined = g.true;
    if (!isDefinite) for (const arg of args) defined = and(g, defined, arg.defined);
    if (defined !== g.true && (op === "iand" || op === "imul" || op === "ior")) {
      const absorbing = g.constant(op === "ior" ? -1 : 0, width);
      for (const arg of a.defined === b.defined ? [] : args)
        defined = or(g, defined, and(g, arg.defined, equal(g, arg.bits, absorbing)));
    }
    if (op === "f2i" || op === "f2u")
      defined = and(g, defined, apply(g, { op: `${op}_fits`, width: 1, name: String(width) }, operands));
    const bits = isFloatOp(op) ? this.float(op, operands, width, rules) : apply(g, headFor(op, width), operands);
    return partial(g, bits, defined);
  }

  /**
   * Takes an undefined operand of *before* to be zero, unless the result could then be anything. A clamp of an undefined
   * value still lies in its range, and a value packed beside one keeps its bits, so such a result is not undefined.
   */
  private undefinedAsZero(op: Primitive, args: Value[]): Value[] {
    const { g } = this;
    const isUndefined = (arg: Value, i: number): boolean => arg.defined === g.false && (op !== "select" || i === 0);
    if (!args.some(isUndefined) || STAYS_ARBITRARY.has(op) || (op === "pack64" && args.every(isUndefined))) return args;
    return args.map((arg, i) => (isUndefined(arg, i) ? definite(g, arg.bits) : arg));
  }

  private select(condition: Value, a: Value, b: Value): Value {
    const { g } = this;
    const chosen = either(g, condition.bits, a, b);
    if (this.side === "after" && chosen.bits.op === "cases") this.choices.results.add(chosen.bits);
    if (condition.defined === g.true) return chosen;
    const alike = all(g, [a.defined, b.defined, equal(g, a.bits, b.bits)]);
    return partial(g, chosen.bits, or(g, and(g, condition.defined, chosen.defined), alike));
  }

  private float(op: Primitive, operands: Term[], width: number, own: FloatRules): Term {
    const { g, choices } = this;
    if (this.side === "after") {
      const head = floatHead(op, width, own);
      choices.note(op, operands, head, own);
      const result = apply(g, head, operands);
      choices.results.add(result);
      return result;
    }

    const plain = apply(g, floatHead(op, width, own), operands);
    if (choices.results.has(plain)) return plain;
    const rules = choices.stricter(op, operands, own);
    const stricter = rules && apply(g, floatHead(op, width, rules), operands);
    if (stricter && choices.results.has(stricter)) return stricter;
    if (flushes(floatHead(op, width, own), width)) return plain;
    const regrouped = (): Term | undefined =>
      mayRegroup(floatHead(op, width, own)) ? choices.regrouped(g, plain) : undefined;
    if (op === "feither") return operands.find((each) => choices.results.has(each)) ?? regrouped() ?? operands[0];
    // Without flushing, the operand itself is one of the results that `x * 1` may have.
    return canonicalized(plain) ?? regrouped() ?? stricter ?? plain;
  }
}
