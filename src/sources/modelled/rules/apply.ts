import { aluOp } from "../../../nir/spec/alu/index.js";
import type { Builder } from "../../../nir/edit/builder.js";
import { removeDeadCode, rewrite } from "../../../nir/edit/rewrite.js";
import { instrsOf } from "../../../nir/tree/traverse.js";
import type { Alu, AluSrc, BaseType, Def, Shader } from "../../../nir/tree/types.js";
import type { Options } from "../transform.js";
import { findMatch, FLOAT_FLAGS, literalBits, type Match } from "./match.js";
import type { Pattern, Rule } from "./parse.js";

const MAX_ROUNDS = 64;
const MAX_GROWTH = 200;

/** Applies the first rule that fits each instruction, until none does. */
export function applyRules(shader: Shader, rules: Rule[], options: Options): void {
  const active = rules.filter((rule) => rule.condition?.holds(options) ?? true);
  const limit = MAX_GROWTH * instrsOf(shader).length;
  for (let round = 0; applyOnce(shader, active); round++) {
    if (round === MAX_ROUNDS || instrsOf(shader).length > limit) {
      throw new Error("the rules never settle: some replacement keeps matching a search");
    }
    removeDeadCode(shader);
  }
}

function applyOnce(shader: Shader, rules: Rule[]): boolean {
  return rewrite(shader, (instr, b) => {
    if (instr.kind !== "alu") return undefined;
    for (const { search, replace } of rules) {
      const match = findMatch(search, instr, b);
      if (match) return new Replacement(match, b).of(replace, instr);
    }
    return undefined;
  });
}

class Replacement {
  constructor(
    private readonly match: Match,
    private readonly b: Builder,
  ) {}

  of(pattern: Pattern, { op, def }: Alu): Def {
    const built = this.build(pattern, aluOp(op)!.dest.type, def.bits);
    const [value, given] = "swizzle" in built ? [this.b.value(built.value), built.swizzle] : [built, undefined];
    const swizzle = given ?? Array.from({ length: value.components }, (_, i) => i);
    const widened = swizzle.length === 1 ? new Array<number>(def.components).fill(swizzle[0]) : swizzle;
    const isWhole = widened.length === value.components && widened.every((component, i) => component === i);
    return isWhole ? value : this.b.alu("mov", { value: value.id, swizzle: widened });
  }

  /** `type` and `bits` are what the place that takes the result expects. */
  private build(pattern: Pattern, type: BaseType, bits: number): Def | AluSrc {
    if (pattern.kind === "placeholder") return this.match.bindings.get(pattern.name)!;
    if (pattern.kind === "literal") {
      const value = literalBits(pattern, type, bits);
      if (value === undefined) throw new Error(`${pattern.value} cannot be a ${bits}-bit float`);
      return this.b.int(value, bits);
    }
    const { srcs, dest } = aluOp(pattern.op)!;
    const width = this.operandWidth(pattern) ?? (dest.bits ? 32 : (pattern.bits ?? bits));
    const operands = pattern.operands.map((operand, i) => this.build(operand, srcs[i].type, srcs[i].bits || width));
    const result = this.b.alu(pattern.op, ...operands);

    const flags = new Set([...(pattern.exact ? ["exact"] : []), ...this.match.instrs.flatMap((instr) => instr.flags)]);
    (this.b.producer(result.id) as Alu).flags = FLOAT_FLAGS.filter((flag) => flags.has(flag));
    return result;
  }

  /** The width that an operation's unsized operands share, if any of them has one of its own. */
  private operandWidth({ op, operands }: Extract<Pattern, { kind: "operation" }>): number | undefined {
    const { srcs } = aluOp(op)!;
    return operands.map((operand, i) => (srcs[i].bits ? undefined : this.widthOf(operand))).find(Boolean);
  }

  private widthOf(pattern: Pattern): number | undefined {
    if (pattern.kind === "literal") return undefined;
    if (pattern.kind === "placeholder") return this.b.value(this.match.bindings.get(pattern.name)!.value).bits;
    return aluOp(pattern.op)!.dest.bits || (this.operandWidth(pattern) ?? pattern.bits);
  }
}
