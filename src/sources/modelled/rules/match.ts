import { aluOp } from "../../../nir/spec/alu/index.js";
import { floatBits, type Builder } from "../../../nir/edit/builder.js";
import type { Alu, AluSrc, BaseType } from "../../../nir/tree/types.js";
import type { Literal, Operation, Pattern } from "./parse.js";

export interface Match {
  bindings: ReadonlyMap<string, AluSrc>;
  /** The instructions that the search covered. */
  instrs: Alu[];
  /** Whether any part of the search was marked `~`. */
  inexact: boolean;
}

/** The flags that block a `~` rule, and that a replacement inherits. */
export const FLOAT_FLAGS = ["exact", "preserve_sz", "preserve_inf", "preserve_nan"];

/** Opcodes whose first two operands may swap. */
const COMMUTATIVE =
  /^(?:[fi](?:add|mul)|ffma|fmulz|[fiu](?:min|max)|i(?:and|or|xor)|[fi]eq|fneu|ine|[iu](?:mul_high|add_sat|r?hadd)|uadd_carry|fdot\d+)$/;

/** The first way in which a search fits an instruction. */
export function findMatch(search: Operation, instr: Alu, b: Builder): Match | undefined {
  const whole = Array.from({ length: instr.def.components }, (_, i) => i);
  const nothing: Match = { bindings: new Map(), instrs: [], inexact: false };
  return matchOperation(search, instr, whole, nothing, b).find(
    (match) => !match.inexact || !match.instrs.some(({ flags }) => flags.some((flag) => FLOAT_FLAGS.includes(flag))),
  );
}

/** A literal's bits as an operand of the given type. As in Mesa, `1.0` is a float wherever it stands. */
export function literalBits({ value }: Literal, type: BaseType, bits: number): bigint | undefined {
  if (typeof value === "bigint" && type !== "float") return BigInt.asUintN(bits, value);
  return bits < 16 ? undefined : floatBits(Number(value), bits);
}

function matchOperation(pattern: Operation, instr: Alu, swizzle: number[], match: Match, b: Builder): Match[] {
  if (instr.op !== pattern.op || (pattern.bits && pattern.bits !== instr.def.bits)) return [];
  const { srcs, dest } = aluOp(pattern.op)!;
  // A swizzle can be pushed through an operation only if that works component by component.
  const isWhole = swizzle.length === dest.components && swizzle.every((component, i) => component === i);
  if (dest.components && !isWhole) return [];

  const operands = instr.srcs.map((src, i) =>
    srcs[i].components ? src : { value: src.value, swizzle: swizzle.map((component) => src.swizzle[component]) },
  );
  const orders = COMMUTATIVE.test(instr.op) ? [operands, [operands[1], operands[0], ...operands.slice(2)]] : [operands];
  const start = { ...match, instrs: [...match.instrs, instr], inexact: match.inexact || pattern.inexact };
  return orders.flatMap((order) =>
    order.reduce(
      (matches, src, i) => matches.flatMap((it) => matchOperand(pattern.operands[i], src, srcs[i].type, it, b)),
      [start],
    ),
  );
}

function matchOperand(pattern: Pattern, src: AluSrc, type: BaseType, match: Match, b: Builder): Match[] {
  const { bits } = b.value(src.value);
  const constants = src.swizzle.map((component) => b.constantOf(src.value, component));
  switch (pattern.kind) {
    case "operation": {
      const producer = b.producer(src.value);
      return producer.kind === "alu" ? matchOperation(pattern, producer, src.swizzle, match, b) : [];
    }
    case "literal": {
      const wanted = literalBits(pattern, type, bits);
      return wanted !== undefined && constants.every((value) => value === wanted) ? [match] : [];
    }
    case "placeholder": {
      if ((pattern.bits && pattern.bits !== bits) || (pattern.constant && constants.includes(undefined))) return [];
      const bound = match.bindings.get(pattern.name);
      if (!bound) return [{ ...match, bindings: new Map(match.bindings).set(pattern.name, src) }];
      return bound.value === src.value && String(bound.swizzle) === String(src.swizzle) ? [match] : [];
    }
  }
}
