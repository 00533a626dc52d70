/** Opcodes' definitions, evaluated to the prover's terms. */
import { floatBits, FORMATS } from "../core/primitives/float-format.js";
import { givesFloat, isFloatPrimitive, SIGNATURES } from "../core/primitives/signatures.js";
import { Unsupported } from "../core/program.js";
import { NO_FLOAT_FLAGS, type FloatRules } from "../nir/decode/float-rules.js";
import { below } from "../nir/spec/alu/idioms.js";
import type { Primitive, Scalar, Scalars } from "../nir/spec/alu/op.js";
import { select } from "../prove/terms/cases.js";
import { floatHead } from "../prove/terms/float-heads.js";
import { headFor, type Graph, type Term } from "../prove/terms/graph.js";
import { equal } from "../prove/terms/integer.js";
import { all, and, ite, not, or } from "../prove/terms/logic.js";
import { apply } from "../prove/terms/simplify.js";

export interface Value {
  bits: Term;
  defined: Term;
}

/** Decides between two results that an operation may give. Equal operations ask with equal keys. */
export type Choose = (key: string) => boolean;

export const FIRST: Choose = () => false;

/** Only what differs from IEEE's defaults, since the solver interprets no operation that has a mode. */
function departures({ denormals, rounding }: FloatRules): FloatRules {
  const only = <Mode>(modes: Partial<Record<number, Mode>>, kept: Mode): Partial<Record<number, Mode>> =>
    Object.fromEntries(Object.entries(modes).filter(([, mode]) => mode === kept));
  return { ...NO_FLOAT_FLAGS, denormals: only(denormals, "flush"), rounding: only(rounding, "rtz") };
}

export class TermScalars implements Scalars {
  choose = FIRST;
  /** Whether a conversion to 16 bits rounds toward zero, where neither its opcode nor the mode says. */
  truncatesHalves: Term;
  /** Whether only a value that is a mediump integer both signed and unsigned may be narrowed to one. */
  keepsToMediump = false;
  /** Conditions without which an operation has no value here, although Mesa may fold it to one. */
  readonly assumptions: Term[] = [];
  /** The operands that were read as floats. */
  readonly floats = new Set<Term>();
  private readonly values: Value[] = [];
  private readonly beforeNarrowing = new Map<Term, Term>();
  private readonly rules: FloatRules;

  constructor(
    readonly g: Graph,
    private readonly mode: FloatRules,
  ) {
    this.rules = departures(mode);
    this.truncatesHalves = g.false;
  }

  valueOf(scalar: Scalar): Value {
    return this.values[scalar];
  }

  of(bits: Term, defined = this.g.true): Scalar {
    return this.values.push({ bits, defined }) - 1;
  }

  bitsOf(scalar: Scalar): number {
    return this.values[scalar].bits.width;
  }

  int(value: number | bigint, bits: number): Scalar {
    return this.of(this.g.constant(BigInt(value), bits));
  }

  float(value: number, bits: number): Scalar {
    if (!FORMATS[bits]) throw new Unsupported(`${bits}-bit floats`);
    return this.int(floatBits(value, bits), bits);
  }

  op(name: Primitive, ...args: Scalar[]): Scalar {
    const { g } = this;
    const [a, b, c] = args.map((arg) => this.values[arg]);
    switch (name) {
      case "select":
        return this.of(select(g, a.bits, b.bits, c.bits), and(g, a.defined, ite(g, a.bits, b.defined, c.defined)));
      case "defined_if":
      case "assuming":
        if (name === "assuming") this.assumptions.push(a.bits);
        return this.of(b.bits, all(g, [a.defined, a.bits, b.defined]));
      case "feither":
        return this.either(args[0], args[1]);
      default:
        return this.apply(name, args, SIGNATURES[name].resultWidth ?? a.bits.width);
    }
  }

  convert(name: Primitive, value: Scalar, bits: number): Scalar {
    const isResize = name === "u2u" || name === "i2i";
    if (this.bitsOf(value) === bits && (isResize || /^f2f/.test(name))) return value;
    if (name === "f2fmp" || (name === "f2f" && bits === 16)) return this.toHalf(value);
    if (name === "i2imp") return this.toMediump(value);
    const result = this.apply(name, [value], bits);
    const { bits: narrow, defined } = this.values[value];
    const original = isResize && bits === 32 ? this.beforeNarrowing.get(narrow) : undefined;
    return original ? this.either(result, this.of(original, defined)) : result;
  }

  either(usual: Scalar, other: Scalar): Scalar {
    const [a, b] = [this.values[usual].bits, this.values[other].bits];
    return a !== b && this.choose(`${a.id} ${b.id}`) ? other : usual;
  }

  private toMediump(value: Scalar): Scalar {
    const narrow = this.apply("u2u", [value], 16);
    const result = this.keepsToMediump ? this.op("defined_if", below(this, value, 0x8000), narrow) : narrow;
    this.beforeNarrowing.set(this.values[result].bits, this.values[value].bits);
    return result;
  }

  private toHalf(value: Scalar): Scalar {
    const [nearest, truncated] = [this.apply("f2f_rtne", [value], 16), this.apply("f2f_rtz", [value], 16)];
    const stated = this.mode.rounding[16];
    if (stated) return stated === "rtz" ? truncated : nearest;
    const rounded = (truncates: Term): Scalar => this.op("select", this.of(truncates), truncated, nearest);
    return this.either(rounded(this.truncatesHalves), rounded(not(this.g, this.truncatesHalves)));
  }

  private apply(op: Primitive, args: Scalar[], width: number): Scalar {
    const { g } = this;
    const values = args.map((arg) => this.values[arg]);
    const operands = values.map(({ bits }) => bits);
    const conditions = values.map(({ defined }) => defined);
    if (!isFloatPrimitive(op)) {
      const defined = this.absorbing(op, values).reduce((a, b) => or(g, a, b), all(g, conditions));
      return this.of(apply(g, headFor(op, width), operands), defined);
    }
    const floats = operands.filter((_, i) => SIGNATURES[op].operands[i] === "float");
    for (const size of [...floats.map((operand) => operand.width), ...(givesFloat(op) ? [width] : [])])
      if (!FORMATS[size]) throw new Unsupported(`${size}-bit floats`);
    for (const operand of floats) this.floats.add(operand);
    if (op === "f2i" || op === "f2u") conditions.push(apply(g, headFor(`${op}_fits`, 1, String(width)), operands));
    return this.of(apply(g, floatHead(op, width, this.rules), operands), all(g, conditions));
  }

  /** The conditions under which one operand decides the result, whatever the other is. */
  private absorbing(op: Primitive, values: Value[]): Term[] {
    const { g } = this;
    if ((op !== "iand" && op !== "ior" && op !== "imul") || values[0].defined === values[1].defined) return [];
    return values.map(({ bits, defined }) =>
      and(g, defined, equal(g, bits, g.constant(op === "ior" ? -1 : 0, bits.width))),
    );
  }
}
