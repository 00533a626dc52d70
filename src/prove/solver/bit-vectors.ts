import { range } from "../../nir/spec/alu/idioms.js";
import type { Term } from "../terms/graph.js";

/** Every term is a bit-vector, a boolean too. */
export const sort = (width: number): string => `(_ BitVec ${width})`;
export const literal = (value: number | bigint, width: number): string =>
  `(_ bv${BigInt.asUintN(width, BigInt(value))} ${width})`;
export const holds = (bit: string): string => `(= ${bit} #b1)`;
export const asBit = (formula: string): string => `(ite ${formula} #b1 #b0)`;

const bits = (x: string, high: number, low: number): string => `((_ extract ${high} ${low}) ${x})`;

function resized(x: string, from: number, to: number, extension = "zero"): string {
  return to <= from ? bits(x, to - 1, 0) : `((_ ${extension}_extend ${to - from}) ${x})`;
}

const PLAIN: Partial<Record<Term["op"], string>> = {
  iadd: "bvadd", isub: "bvsub", imul: "bvmul", iand: "bvand", ior: "bvor", ixor: "bvxor", inot: "bvnot",
}; // prettier-ignore
const DIVISIONS = { udiv: "bvudiv", umod: "bvurem", idiv: "bvsdiv", irem: "bvsrem" };
const SHIFTS = { ishl: "bvshl", ishr: "bvashr", ushr: "bvlshr" };
const COMPARISONS = { ieq: "=", ilt: "bvslt", ult: "bvult" };

/** A choice or an integer operation in SMT-LIB, given the names of its operands. */
export function bitVectorExpression({ op, width, args }: Term, names: string[]): string | undefined {
  const [a, b, c] = names;
  const from = args[0].width;
  const bit = (i: number): string => bits(a, i, i);
  const lastSet = (order: number[]): string =>
    order.reduce((rest, i) => `(ite ${holds(bit(i))} ${literal(i, width)} ${rest})`, literal(-1, width));
  switch (op) {
    case "branch":
    case "select":
      return `(ite ${holds(a)} ${b} ${c})`;
    case "cases":
      return range(names.length / 2 - 1).reduceRight(
        (rest, i) => `(ite ${holds(names[2 * i])} ${names[2 * i + 1]} ${rest})`,
        names[names.length - 1],
      );
    case "udiv":
    case "umod":
    case "idiv":
    case "irem":
      return `(ite (= ${b} ${literal(0, width)}) ${b} (${DIVISIONS[op]} ${a} ${b}))`;
    case "ishl":
    case "ishr":
    case "ushr":
      return `(${SHIFTS[op]} ${a} (bvand ${resized(b, args[1].width, width)} ${literal(width - 1, width)}))`;
    case "ieq":
    case "ilt":
    case "ult":
      return asBit(`(${COMPARISONS[op]} ${a} ${b})`);
    case "umul_high":
    case "imul_high": {
      const factors = names.map((name) => resized(name, width, 2 * width, op === "imul_high" ? "sign" : "zero"));
      return bits(`(bvmul ${factors.join(" ")})`, 2 * width - 1, width);
    }
    case "bit_count":
      return range(from).reduce((sum, i) => `(bvadd ${sum} ${resized(bit(i), 1, width)})`, literal(0, width));
    case "bit_reverse":
      return range(from)
        .map(bit)
        .reduce((high, low) => `(concat ${high} ${low})`);
    case "ufind_msb":
      return lastSet(range(from));
    case "find_lsb":
      return lastSet(range(from).reverse());
    case "u2u":
    case "i2imp":
    case "low32":
      return resized(a, from, width);
    case "i2i":
      return resized(a, from, width, "sign");
    case "high32":
      return bits(a, 63, 32);
    case "pack64":
      return `(concat ${b} ${a})`;
    default:
      return PLAIN[op] && `(${PLAIN[op]} ${names.join(" ")})`;
  }
}
