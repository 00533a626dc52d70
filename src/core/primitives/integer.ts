import type { IntegerPrimitive } from "../../nir/spec/alu/op.js";
import type { Bits } from "../program.js";

export type IntegerFunction = (a: Bits, b: Bits) => Bits;

/** Up to 32 bits, on numbers. `wrap` cuts to the result's width; `signed` reads an operand as signed. */
type Narrow = (
  wrap: (x: number) => number,
  signed: (x: number) => number,
  width: number,
) => (a: number, b: number) => number;

function highProduct(a: number, b: number, width: number): number {
  return width < 32 ? Math.floor((a * b) / 2 ** width) : Number((BigInt(a) * BigInt(b)) >> 32n);
}

function countBits(a: number): number {
  let count = 0;
  for (let rest = a; rest !== 0; rest &= rest - 1) count++;
  return count;
}

function reverseBits(a: number, width: number): number {
  let reversed = 0;
  for (let i = 0; i < width; i++) reversed = (reversed << 1) | ((a >>> i) & 1);
  return reversed >>> 0;
}

const NARROW: Record<IntegerPrimitive, Narrow> = {
  iadd: (wrap) => (a, b) => wrap(a + b),
  isub: (wrap) => (a, b) => wrap(a - b),
  imul: (wrap) => (a, b) => wrap(Math.imul(a, b)),
  umul_high: (wrap, _, width) => (a, b) => wrap(highProduct(a, b, width)),
  imul_high: (wrap, signed, width) => (a, b) => wrap(highProduct(signed(a), signed(b), width)),
  udiv: (wrap) => (a, b) => (b ? wrap(a / b) : 0),
  umod: (wrap) => (a, b) => (b ? wrap(a % b) : 0),
  idiv: (wrap, signed) => (a, b) => (b ? wrap(signed(a) / signed(b)) : 0),
  irem: (wrap, signed) => (a, b) => (b ? wrap(signed(a) % signed(b)) : 0),
  iand: () => (a, b) => (a & b) >>> 0,
  ior: () => (a, b) => (a | b) >>> 0,
  ixor: () => (a, b) => (a ^ b) >>> 0,
  inot: (wrap) => (a) => wrap(~a),
  ishl: (wrap, _, width) => (a, b) => wrap(a << (b & (width - 1))),
  ishr: (wrap, signed, width) => (a, b) => wrap(signed(a) >> (b & (width - 1))),
  ushr: (_, __, width) => (a, b) => a >>> (b & (width - 1)),
  ieq: () => (a, b) => (a === b ? 1 : 0),
  ilt: (_, signed) => (a, b) => (signed(a) < signed(b) ? 1 : 0),
  ult: () => (a, b) => (a < b ? 1 : 0),
  bit_count: () => countBits,
  bit_reverse: (_, __, width) => (a) => reverseBits(a, width),
  ufind_msb: (wrap) => (a) => wrap(31 - Math.clz32(a)),
  find_lsb: (wrap) => (a) => wrap(31 - Math.clz32(a & -a)),
  u2u: (wrap) => wrap,
  i2imp: (wrap) => wrap,
  i2i: (wrap, signed) => (a) => wrap(signed(a)),
};

const msb = (a: bigint): bigint => (a ? BigInt(a.toString(2).length - 1) : -1n);
const halves = (a: bigint): number[] => [Number(a & 0xffffffffn), Number(a >> 32n)];

/** When an operand or the result has 64 bits. `sa` and `sb` are the signed readings; the caller wraps the result. */
const WIDE: Record<IntegerPrimitive, (a: bigint, b: bigint, sa: bigint, sb: bigint) => bigint | number | boolean> = {
  iadd: (a, b) => a + b,
  isub: (a, b) => a - b,
  imul: (a, b) => a * b,
  umul_high: (a, b) => (a * b) >> 64n,
  imul_high: (_, __, sa, sb) => (sa * sb) >> 64n,
  udiv: (a, b) => b && a / b,
  umod: (a, b) => b && a % b,
  idiv: (_, __, sa, sb) => sb && sa / sb,
  irem: (_, __, sa, sb) => sb && sa % sb,
  iand: (a, b) => a & b,
  ior: (a, b) => a | b,
  ixor: (a, b) => a ^ b,
  inot: (a) => ~a,
  ishl: (a, b) => a << (b & 63n),
  ishr: (_, b, sa) => sa >> (b & 63n),
  ushr: (a, b) => a >> (b & 63n),
  ieq: (a, b) => a === b,
  ilt: (_, __, sa, sb) => sa < sb,
  ult: (a, b) => a < b,
  bit_count: (a) => countBits(halves(a)[0]) + countBits(halves(a)[1]),
  bit_reverse: (a) => (BigInt(reverseBits(halves(a)[0], 32)) << 32n) | BigInt(reverseBits(halves(a)[1], 32)),
  ufind_msb: msb,
  find_lsb: (a) => msb(a & -a),
  u2u: (a) => a,
  i2imp: (a) => a,
  i2i: (_, __, sa) => sa,
};

const INTEGER_PRIMITIVES = new Set(Object.keys(NARROW));

export function isIntegerPrimitive(name: string): name is IntegerPrimitive {
  return INTEGER_PRIMITIVES.has(name);
}

export function wrapBits(value: number | bigint, width: number): Bits {
  if (width === 64) return BigInt.asUintN(64, BigInt(value));
  if (typeof value === "bigint") return Number(BigInt.asUintN(width, value));
  return (value & (-1 >>> (32 - width))) >>> 0;
}

const words = new Uint32Array(2);
const joined = new BigUint64Array(words.buffer);

export function joinWords(low: Bits, high: Bits): bigint {
  words[0] = low as number;
  words[1] = high as number;
  return joined[0];
}

export function wordOf(bits: Bits, index: 0 | 1): number {
  joined[0] = bits as bigint;
  return words[index];
}

function build(name: IntegerPrimitive, width: number, resultWidth: number): IntegerFunction {
  if (width === 64 || resultWidth === 64) {
    const wide = WIDE[name];
    return (a, b) => {
      const [x, y] = [BigInt(a), BigInt(b)];
      return wrapBits(BigInt(wide(x, y, BigInt.asIntN(width, x), BigInt.asIntN(width, y))), resultWidth);
    };
  }
  const [mask, spare] = [-1 >>> (32 - resultWidth), 32 - width];
  return NARROW[name](
    (x) => (x & mask) >>> 0,
    (x) => (x << spare) >> spare,
    width,
  ) as IntegerFunction;
}

const built = new Map<IntegerPrimitive, IntegerFunction[]>();

/** `width` is the first operand's. A unary function ignores its second argument. */
export function integerFunction(name: IntegerPrimitive, width: number, resultWidth: number): IntegerFunction {
  let byWidth = built.get(name);
  if (!byWidth) built.set(name, (byWidth = []));
  return (byWidth[Math.clz32(width) * 8 + Math.clz32(resultWidth) - 225] ??= build(name, width, resultWidth));
}
