import type { Bits } from "../program.js";

export type Rounding = "rte" | "rtz";

export interface FloatFormat {
  /** Significant bits, the hidden one included. */
  precision: number;
  /** The exponent of the smallest normal number. */
  minExponent: number;
  smallestNormal: number;
  largest: number;
  decode(bits: Bits): number;
  /** The value must be one the format holds exactly. */
  encode(value: number): Bits;
  /** To nearest even. */
  round(value: number): number;
}

const scratch = new ArrayBuffer(8);
const asF32 = new Float32Array(scratch);
const asF64 = new Float64Array(scratch);
const asU32 = new Uint32Array(scratch);
const asU64 = new BigUint64Array(scratch);

export const isNegative = (value: number): boolean => value < 0 || Object.is(value, -0);

export const isDenormal = (value: number, format: FloatFormat): boolean =>
  value !== 0 && Math.abs(value) < format.smallestNormal;

export function roundHalfEven(value: number): number {
  const nearest = Math.round(value);
  const result = nearest - value === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
  return result === 0 && isNegative(value) ? -0 : result;
}

/** The `e` for which 2^e <= |value| < 2^(e+1). The value must be finite and not zero. */
export function exponentOf(value: number): number {
  asF64[0] = value;
  const biased = (asU32[1] >>> 20) & 0x7ff;
  return biased === 0 ? exponentOf(value * 2 ** 64) - 64 : biased - 1023;
}

/** Multiplies by 2^exponent in steps, since that factor alone may overflow. */
export function scale(value: number, exponent: number): number {
  const bounded = Math.max(-2200, Math.min(2200, exponent));
  const third = Math.trunc(bounded / 3);
  return value * 2 ** third * 2 ** third * 2 ** (bounded - 2 * third);
}

const HALF: FloatFormat = {
  precision: 11,
  minExponent: -14,
  smallestNormal: 2 ** -14,
  largest: 65504,
  decode(bits) {
    const [exponent, fraction] = [((bits as number) >> 10) & 31, (bits as number) & 1023];
    const special = fraction ? NaN : Infinity;
    const magnitude = exponent === 31 ? special : (exponent ? fraction + 1024 : fraction * 2) * 2 ** (exponent - 25);
    return (bits as number) & 0x8000 ? -magnitude : magnitude;
  },
  encode(value) {
    if (Number.isNaN(value)) return 0x7e00;
    const [sign, magnitude] = [isNegative(value) ? 0x8000 : 0, Math.abs(value)];
    if (magnitude === Infinity) return sign | 0x7c00;
    if (magnitude < 2 ** -14) return sign | (magnitude * 2 ** 24);
    const exponent = exponentOf(magnitude);
    return sign | ((exponent + 15) << 10) | (magnitude * 2 ** (10 - exponent) - 1024);
  },
  round: (value) => roundTo(HALF, value, "rte"),
};

const SINGLE: FloatFormat = {
  precision: 24,
  minExponent: -126,
  smallestNormal: 2 ** -126,
  largest: 2 ** 128 - 2 ** 104,
  decode(bits) {
    asU32[0] = bits as number;
    return asF32[0];
  },
  encode(value) {
    if (Number.isNaN(value)) return 0x7fc00000;
    asF32[0] = value;
    return asU32[0];
  },
  round: Math.fround,
};

const DOUBLE: FloatFormat = {
  precision: 53,
  minExponent: -1022,
  smallestNormal: 2 ** -1022,
  largest: Number.MAX_VALUE,
  decode(bits) {
    asU64[0] = bits as bigint;
    return asF64[0];
  },
  encode(value) {
    if (Number.isNaN(value)) return 0x7ff8000000000000n;
    asF64[0] = value;
    return asU64[0];
  },
  round: (value) => value,
};

export const FORMATS: Readonly<Record<number, FloatFormat>> = { 16: HALF, 32: SINGLE, 64: DOUBLE };

export function floatBits(value: number, width: number): Bits {
  return FORMATS[width].encode(FORMATS[width].round(value));
}

function limited(format: FloatFormat, value: number, rounding: Rounding): number {
  if (Math.abs(value) <= format.largest) return value;
  return Math.sign(value) * (rounding === "rtz" ? format.largest : Infinity);
}

export function roundTo(format: FloatFormat, value: number, rounding: Rounding): number {
  if (format === DOUBLE || value === 0 || !Number.isFinite(value)) return value;
  const unit = 2 ** (Math.max(exponentOf(value), format.minExponent) - format.precision + 1);
  return limited(format, (rounding === "rtz" ? Math.trunc : roundHalfEven)(value / unit) * unit, rounding);
}

/** Rounds the exact number `mantissa * 2^exponent`, once. */
export function roundExact(format: FloatFormat, mantissa: bigint, exponent: number, rounding: Rounding): number {
  let magnitude = mantissa < 0n ? -mantissa : mantissa;
  const top = magnitude.toString(2).length - 1 + exponent;
  const dropped = Math.max(0, Math.max(top, format.minExponent) - format.precision + 1 - exponent);
  if (dropped > 0) {
    const [rest, half] = [BigInt.asUintN(dropped, magnitude), 1n << BigInt(dropped - 1)];
    magnitude >>= BigInt(dropped);
    if (rounding === "rte" && (rest > half || (rest === half && magnitude & 1n))) magnitude++;
  }
  return limited(format, scale(Number(magnitude), exponent + dropped) * (mantissa < 0n ? -1 : 1), rounding);
}

export function decompose(value: number): [mantissa: bigint, exponent: number] {
  if (value === 0) return [0n, 0];
  const exponent = exponentOf(value) - 52;
  return [BigInt(scale(value, -exponent)), exponent];
}

/** `a * b + c` with a single rounding. */
export function fusedMultiplyAdd(format: FloatFormat, a: number, b: number, c: number, rounding: Rounding): number {
  if (!Number.isFinite(a) || !Number.isFinite(b) || a === 0 || b === 0) return a * b + c;
  if (!Number.isFinite(c)) return c;
  if (format !== DOUBLE) {
    // The product is exact in a double, so when the sum is too there is only the last rounding.
    const product = a * b;
    const sum = product + c;
    if (sum - product === c && sum - c === product)
      return format === SINGLE && rounding === "rte" ? Math.fround(sum) : roundTo(format, sum, rounding);
    asF64[0] = sum;
    const farFromTie = (asU32[0] & 0xfffffff) !== 0 && Math.abs(sum) >= format.smallestNormal;
    if (format === SINGLE && rounding === "rte" && farFromTie) return Math.fround(sum);
  }
  const [[ma, ea], [mb, eb], [mc, ec]] = [decompose(a), decompose(b), decompose(c)];
  const exponent = Math.min(ea + eb, ec);
  const sum = ((ma * mb) << BigInt(ea + eb - exponent)) + (mc << BigInt(ec - exponent));
  return sum === 0n ? 0 : roundExact(format, sum, exponent, rounding);
}
