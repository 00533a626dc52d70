import type { Reg } from "../core/program.js";
import type { AluInstr, NoWrap } from "../nir/decode/form.js";
import { isNegative, isZero, not, shift } from "../nir/spec/alu/idioms.js";
import type { Scalars } from "../nir/spec/alu/op.js";
import { claimed, type Context } from "./context.js";

export function lowerAlu(context: Context, { source, op, rules, noWrap }: AluInstr, operands: Reg[][]): Reg[] {
  const { e } = context;
  const plain = e.rules;
  e.rules = rules;
  const result = op.define(e, operands, source.def.components, source.def.bits);
  e.rules = plain;
  return noWrap ? unlessWrapped(context, noWrap, operands, result) : result;
}

function unlessWrapped(context: Context, noWrap: NoWrap, operands: Reg[][], result: Reg[]): Reg[] {
  const { e } = context;
  return result.map((value, i) => {
    const guarded = (inner: Reg, isSigned: boolean): Reg => {
      const fits = staysInRange(e, noWrap.op, isSigned, operands[0][i], operands[1][i], value);
      return e.op("defined_if", claimed(context, "absence of overflow", fits), inner);
    };
    const signed = noWrap.signed ? guarded(value, true) : value;
    return noWrap.unsigned ? guarded(signed, false) : signed;
  });
}

/** Whether `result` is the exact value of `a op b`. */
export function staysInRange(e: Scalars, op: NoWrap["op"], isSigned: boolean, a: Reg, b: Reg, result: Reg): Reg {
  if (op === "ishl") return e.op("ieq", a, e.op(isSigned ? "ishr" : "ushr", result, e.convert("u2u", b, 32)));
  if (e.bitsOf(result) <= 32) {
    const widen = (narrow: Reg): Reg => e.convert(isSigned ? "i2i" : "u2u", narrow, 64);
    return e.op("ieq", widen(result), e.op(op, widen(a), widen(b)));
  }
  const differsInSign = (x: Reg, y: Reg): Reg => isNegative(e, e.op("ixor", x, y));
  switch (op) {
    case "iadd":
      return not(
        e,
        isSigned ? e.op("iand", differsInSign(a, result), differsInSign(b, result)) : e.op("ult", result, a),
      );
    case "isub":
      return not(e, isSigned ? e.op("iand", differsInSign(a, b), differsInSign(a, result)) : e.op("ult", a, b));
    case "imul":
      return isSigned
        ? e.op("ieq", e.op("imul_high", a, b), shift(e, "ishr", result, 63))
        : isZero(e, e.op("umul_high", a, b));
  }
}
