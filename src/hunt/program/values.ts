import { SCALARS, type Scalar } from "./types.js";

/** A scalar, or the parts of anything else. A boolean is 0 or 1, and a float is a count of `1 / ONE`. */
export type Value = bigint | Value[];

export const ONE = 256n;

/** Floats stay so far inside binary32 that no order of evaluation, fused or not, rounds them. */
const FLOAT_LIMIT = 1024n * ONE;

/** On this input, GLSL does not fix what the program does. */
export class Unspecified extends Error {}

export function specified(condition: boolean, otherwise: string): void {
  if (!condition) throw new Unspecified(otherwise);
}

export const flatten = (value: Value): bigint[] => (typeof value === "bigint" ? [value] : value.flatMap(flatten));

export const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);

/** Brings the exact result of an operation into its type. */
export function fit(value: bigint, scalar: Scalar): bigint {
  const { family, bits } = SCALARS[scalar];
  if (family !== "float") return family === "signed" ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value);
  specified(magnitude(value) <= FLOAT_LIMIT, "a float may be rounded");
  return value;
}

export function floatProduct(a: bigint, b: bigint): bigint {
  specified((a * b) % ONE === 0n, "a float may be rounded");
  return fit((a * b) / ONE, "float");
}

export function convert(value: bigint, from: Scalar, to: Scalar): bigint {
  if (from === to) return value;
  if (to === "bool") return BigInt(value !== 0n);
  if (from !== "float") return fit(to === "float" ? value * ONE : value, to);
  const whole = value / ONE;
  const isInRange = fit(whole, to) === whole && (value >= 0n || SCALARS[to].family === "signed");
  specified(isInRange, "a float is converted to an integer that cannot hold it");
  return whole;
}
