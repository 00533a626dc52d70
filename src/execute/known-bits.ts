import { FIRM, type Doubt } from "../core/primitives/doubt.js";
import type { Primitive } from "../nir/spec/alu/op.js";

/** A set of values: those that have `bits` wherever `mask` has a one. The other `bits` are zero. */
export interface Known {
  bits: bigint;
  mask: bigint;
  /** Only a single value has any. */
  doubt: Doubt;
}

export const ANYTHING: Known = { bits: 0n, mask: 0n, doubt: FIRM };

const ones = (width: number): bigint => (1n << BigInt(width)) - 1n;
const partly = (bits: bigint, mask: bigint): Known => ({ bits: bits & mask, mask, doubt: FIRM });
const firmly = (value: Known): Known => (value.doubt === FIRM ? value : ANYTHING);

export const exactly = (bits: bigint, width: number, doubt = FIRM): Known => ({ bits, mask: ones(width), doubt });
export const isExact = ({ mask }: Known, width: number): boolean => mask === ones(width);
export const areSame = (a: Known, b: Known): boolean => a.bits === b.bits && a.mask === b.mask && a.doubt === b.doubt;

/** Undefined if it may be either. */
export const truthOf = ({ bits, mask, doubt }: Known): boolean | undefined =>
  mask === 0n || doubt !== FIRM ? undefined : bits !== 0n;

export function either(a: Known, b: Known): Known {
  if (areSame(a, b)) return a;
  return a.doubt === FIRM && b.doubt === FIRM ? partly(a.bits, a.mask & b.mask & ~(a.bits ^ b.bits)) : ANYTHING;
}

/** The mask up to its lowest zero. No carry comes into those bits from an unknown one. */
const lowRun = (mask: bigint): bigint => mask & ~(mask + 1n);

function isBelow(a: Known, b: Known, width: number): Known {
  const most = ({ bits, mask }: Known): bigint => bits | (ones(width) & ~mask);
  if (most(a) < b.bits) return exactly(1n, 1);
  return a.bits >= most(b) ? exactly(0n, 1) : ANYTHING;
}

/** What is known of a primitive's result when not all of its operands are. `width` is that of the first. */
export function applyToKnown(op: Primitive, operands: Known[], width: number): Known {
  if (op === "select") {
    const truth = truthOf(operands[0]);
    return truth === undefined ? either(operands[1], operands[2]) : operands[truth ? 1 : 2];
  }
  const [a, b = a] = operands.map(firmly);
  const both = a.mask & b.mask;
  const count = b.bits % BigInt(width);
  const unsigned = ({ bits, mask }: Known): Known => partly(bits ^ (1n << BigInt(width - 1)), mask);
  switch (op) {
    case "iadd":
      return partly(a.bits + b.bits, lowRun(both));
    case "isub":
      return partly(a.bits - b.bits, lowRun(both));
    case "imul":
      return partly(a.bits * b.bits, lowRun(both));
    case "iand":
      return partly(a.bits & b.bits, both | (a.mask & ~a.bits) | (b.mask & ~b.bits));
    case "ior":
      return partly(a.bits | b.bits, both | a.bits | b.bits);
    case "ixor":
      return partly(a.bits ^ b.bits, both);
    case "inot":
      return partly(~a.bits, a.mask);
    case "ishl":
      return isExact(b, 32) ? partly(a.bits << count, ~(~a.mask << count) & ones(width)) : ANYTHING;
    case "ushr":
      return isExact(b, 32) ? partly(a.bits >> count, ones(width) & ~((ones(width) & ~a.mask) >> count)) : ANYTHING;
    case "ieq":
      return (a.bits ^ b.bits) & both ? exactly(0n, 1) : ANYTHING;
    case "ult":
      return isBelow(a, b, width);
    case "ilt":
      return isBelow(unsigned(a), unsigned(b), width);
    default:
      return ANYTHING;
  }
}
