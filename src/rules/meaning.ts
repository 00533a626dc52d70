/** The value of a pattern at given sizes. */
import { Unsupported } from "../core/program.js";
import { staysInRange } from "../lower/alu.js";
import { floatLike, like, range } from "../nir/spec/alu/idioms.js";
import { aluOp } from "../nir/spec/alu/index.js";
import type { Operand, Scalar } from "../nir/spec/alu/op.js";
import type { Term } from "../prove/terms/graph.js";
import { isBoolean, valueTest } from "./conditions.js";
import { isUnsizedConversion, signatureOf, type Operation, type Pattern, type Tree, type Variable } from "./rule.js";
import type { TermScalars } from "./scalars.js";
import type { Sizes } from "./sizes.js";

/** One component of a variable. */
export interface Input {
  variable: string;
  component: number;
  term: Term;
  /** How the search reads it. */
  types: Set<Operand["type"] | "moved">;
}

/** The marks that hold for an operation of the search. */
export type Marks = (operation: Operation) => string[];

/** The sign of a zero operand of these decides more than the sign of a zero result. */
const DIVIDES = new Set(["fdiv", "frcp", "frsq", "fpow"]);
const INDEXES_A_PART = /^(extract|insert)_[iu]\d+$/;
export const MOVES = /^(bcsel|mov|vec\d+)$/;
const WRAPS = ["iadd", "isub", "imul", "ishl"] as const;

export class Meaning {
  readonly inputs = new Map<string, Input>();
  /** What the variables' conditions say. */
  readonly premises = new Set<Term>();

  constructor(
    private readonly s: TermScalars,
    private readonly tree: Tree,
    private readonly sizes: Sizes,
  ) {}

  /** The first `count` components. `marks` is absent for the replacement, whose conditions mean nothing. */
  of(pattern: Pattern, count: number, marks?: Marks, type: Operand["type"] = "uint"): Scalar[] {
    const { s } = this;
    const bits = this.sizes.get(pattern)!;
    switch (pattern.kind) {
      case "constant":
        return range(count).fill(pattern.type === "float" ? s.float(pattern.value, bits) : s.int(pattern.value, bits));
      case "variable":
        return marks ? this.matched(pattern, count, type) : this.read(pattern, pattern.swizzle, count);
      case "operation": {
        const result = this.operation(pattern, count, marks);
        if (pattern.component !== undefined) return range(count).fill(result[pattern.component]);
        if (result.length < count) throw new Unsupported(`${pattern.opcode} as a vector of ${count}`);
        return result.slice(0, count);
      }
    }
  }

  private input(variable: Variable, component: number): Input {
    const name = `${variable.name}.${component}`;
    if (!this.inputs.has(name)) {
      const term = this.s.g.unknown(name, this.sizes.get(variable)!);
      this.inputs.set(name, { variable: variable.name, component, term, types: new Set() });
    }
    return this.inputs.get(name)!;
  }

  private read(variable: Variable, swizzle: number[] | undefined, count: number): Scalar[] {
    return range(count).map((i) => this.s.of(this.input(variable, swizzle ? (swizzle[i] ?? 0) : i).term));
  }

  private matched(variable: Variable, count: number, type: Operand["type"]): Scalar[] {
    const components = this.read(variable, undefined, count);
    for (const i of range(count)) this.input(variable, i).types.add(type);
    const use = { type, isConstant: variable.isConstant, hasFloatClasses: this.tree.hasControlsPerInstruction };
    for (const test of variable.conditions.map(valueTest))
      if (test) this.premises.add(this.s.valueOf(test(this.s, components, use)).bits);
    const isUndef = variable.conditions.includes("is_undef");
    return isUndef ? components.map((a) => this.s.either(a, like(this.s, a, 0))) : components;
  }

  private operation(operation: Operation, wanted: number, marks?: Marks): Scalar[] {
    const { s } = this;
    const bits = this.sizes.get(operation)!;
    const opcode = operation.opcode + (isUnsizedConversion(operation.opcode) ? bits : "");
    const op = aluOp(opcode);
    const { srcs, dest } = signatureOf(this.tree, operation.opcode)!;
    if (op?.srcs.length !== srcs.length) throw new Unsupported(opcode);
    const count = dest.components || Math.max(wanted, (operation.component ?? 0) + 1);
    const own = marks?.(operation) ?? [];
    const operands = operation.args.map((arg, i) => {
      if (op.srcs[i].bits && op.srcs[i].bits !== this.sizes.get(arg)) throw new Unsupported(`${opcode} at this size`);
      const components = this.of(arg, srcs[i].components || count, marks, srcs[i].type);
      if (marks && srcs[i].type === "bool")
        for (const a of components) this.premises.add(s.valueOf(isBoolean(s, a)).bits);
      return srcs[i].type === "float" ? components.map((a) => this.relaxed(a, own, DIVIDES.has(opcode))) : components;
    });
    if (INDEXES_A_PART.test(opcode))
      s.assumptions.push(...op.define(s, operands, count, bits).map((a) => s.valueOf(a).defined));
    if (MOVES.test(opcode))
      for (const arg of operation.args) if (arg.kind === "variable") this.input(arg, 0).types.add("moved");
    const wrapping = WRAPS.find((name) => name === opcode);
    return op.define(s, operands, count, bits).map((value, i) => {
      if (marks && opcode === "fsign") return this.relaxed(this.eitherSignIfNan(operands[0][i], value), own, true);
      if (dest.type === "float") return this.relaxed(value, own, true);
      const signs = [true, false].filter((signed) => own.includes(signed ? "no_signed_wrap" : "no_unsigned_wrap"));
      const fits = wrapping
        ? signs.map((it) => staysInRange(s, wrapping, it, operands[0][i], operands[1][i], value))
        : [];
      return fits.reduce((inner, condition) => s.op("defined_if", condition, inner), value);
    });
  }

  /** The sign of a NaN may be any of -1, -0, 0 and 1, but no NaN. */
  private eitherSignIfNan(a: Scalar, sign: Scalar): Scalar {
    const { s } = this;
    return s.either(sign, s.op("select", s.op("feq", a, a), sign, s.op("fneg", sign)));
  }

  /** A float that an instruction with these marks reads or gives. */
  private relaxed(a: Scalar, marks: string[], hasFreeZero: boolean): Scalar {
    const { s } = this;
    let value = a;
    if (marks.includes("nsz") && hasFreeZero)
      value = s.either(a, s.op("select", s.op("feq", a, floatLike(s, a, 0)), s.op("fneg", a), a));
    if (marks.includes("nnan")) value = s.op("defined_if", s.op("feq", a, a), value);
    if (marks.includes("ninf"))
      value = s.op("defined_if", s.op("inot", s.op("feq", s.op("fabs", a), floatLike(s, a, Infinity))), value);
    return value;
  }
}
