/** Recognises sums and bit fields among terms. */
import type { Term } from "./terms.js";

export const constantOf = (term: Term | undefined): number | undefined =>
  term?.value === undefined ? undefined : Number(BigInt.asUintN(32, term.value));

/** A constant plus multiples of terms. Nothing in it is taken to wrap. */
export interface Sum {
  constant: number;
  parts: [term: Term, factor: number][];
}

export function added(a: Sum, b: Sum, factor = 1): Sum {
  const parts = b.parts.map(([term, own]): [Term, number] => [term, own * factor]);
  return { constant: a.constant + b.constant * factor, parts: [...a.parts, ...parts] };
}

export const ZERO: Sum = { constant: 0, parts: [] };

const DEEPEST_SUM = 10;

export function sumOf(term: Term, depth = DEEPEST_SUM): Sum {
  if (term.value !== undefined) return { constant: Number(BigInt.asIntN(term.def.bits, term.value)), parts: [] };
  const whole: Sum = { constant: 0, parts: [[term, 1]] };
  const operand = (i: number): Sum => sumOf(term.args[i], depth - 1);
  switch (depth > 0 && term.op) {
    case "iadd":
    case "isub":
      return added(operand(0), operand(1), term.op === "iadd" ? 1 : -1);
    case "u2u64":
    case "i2i64":
      return operand(0);
    case "ishl": {
      const count = constantOf(term.args[1]);
      return count === undefined ? whole : added(ZERO, operand(0), 2 ** (count % term.def.bits));
    }
    case "imul":
    case "amul": {
      const [a, b] = [operand(0), operand(1)];
      if (a.parts.length > 0 && b.parts.length > 0) return whole;
      return a.parts.length > 0 ? added(ZERO, a, b.constant) : added(ZERO, b, a.constant);
    }
    default:
      return whole;
  }
}

/** Consecutive bits of `word`, zero-extended. */
export interface Field {
  word: Term;
  first: number;
  bits: number;
}

/** The number of bits in a mask that has all its ones at the bottom. */
export function widthOfMask(mask: number | undefined): number | undefined {
  const bits = Math.log2((mask ?? NaN) + 1);
  return Number.isInteger(bits) ? bits : undefined;
}

/** A term that is no field of another is all of itself. */
export function fieldOf(term: Term): Field {
  const whole = { word: term, first: 0, bits: term.def.bits };
  const part = (first: number | undefined, bits: number | undefined): Field => {
    if (first === undefined || !bits) return whole;
    const outer = fieldOf(term.args[0]);
    if (first >= outer.bits) return whole;
    return { word: outer.word, first: outer.first + first, bits: Math.min(bits, outer.bits - first) };
  };
  const [, second, third] = term.args.map(constantOf);
  switch (term.op) {
    case "ubfe":
      return part(second, third && third % 32);
    case "ubitfield_extract":
      return part(second, third);
    case "ushr":
      return part(second, term.def.bits);
    case "iand":
      return term.def.bits > 32 ? whole : part(0, widthOfMask(second));
    case "extract_u8":
      return part(second && 8 * second, 8);
    case "extract_u16":
      return part(second && 16 * second, 16);
    case "unpack_32_2x16":
      return part(16 * term.component, 16);
    case "u2u8":
    case "u2u16":
    case "u2u32":
    case "u2u64":
      return part(0, term.def.bits);
    default:
      return whole;
  }
}
