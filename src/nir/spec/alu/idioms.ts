import type { Primitive, Scalar, Scalars } from "./op.js";

/** An integer constant as wide as `model`. */
export const like = (s: Scalars, model: Scalar, value: number | bigint): Scalar => s.int(value, s.bitsOf(model));
export const floatLike = (s: Scalars, model: Scalar, value: number): Scalar => s.float(value, s.bitsOf(model));

export const not = (s: Scalars, a: Scalar): Scalar => s.op("inot", a);
export const isZero = (s: Scalars, a: Scalar): Scalar => s.op("ieq", a, like(s, a, 0));
export const isNegative = (s: Scalars, a: Scalar): Scalar => s.op("ilt", a, like(s, a, 0));
export const isNonZero = (s: Scalars, a: Scalar): Scalar => (s.bitsOf(a) === 1 ? a : not(s, isZero(s, a)));
export const below = (s: Scalars, a: Scalar, limit: number): Scalar => s.op("ult", a, like(s, a, limit));
export const masked = (s: Scalars, a: Scalar, mask: number | bigint): Scalar => s.op("iand", a, like(s, a, mask));
export const plus = (s: Scalars, a: Scalar, value: number): Scalar => s.op("iadd", a, like(s, a, value));
export const times = (s: Scalars, a: Scalar, value: number): Scalar => s.op("imul", a, like(s, a, value));
export const fsub = (s: Scalars, a: Scalar, b: Scalar): Scalar => s.op("fadd", a, s.op("fneg", b));

export function shift(s: Scalars, name: "ishl" | "ishr" | "ushr", a: Scalar, count: number): Scalar {
  return count === 0 ? a : s.op(name, a, s.int(count, 32));
}

export function fold(s: Scalars, name: Primitive, values: Scalar[]): Scalar {
  return values.reduce((a, b) => s.op(name, a, b));
}

export function least(s: Scalars, less: "ilt" | "ult", a: Scalar, b: Scalar): Scalar {
  return s.op("select", s.op(less, a, b), a, b);
}

export function greatest(s: Scalars, less: "ilt" | "ult", a: Scalar, b: Scalar): Scalar {
  return s.op("select", s.op(less, a, b), b, a);
}

export function fclamp(s: Scalars, a: Scalar, low: number, high: number): Scalar {
  return s.op("fmin", s.op("fmax", a, floatLike(s, a, low)), floatLike(s, a, high));
}

/** A condition as a boolean of `bits` bits: all ones for true. */
export function widenBool(s: Scalars, condition: Scalar, bits: number): Scalar {
  return bits === 1 ? condition : s.op("select", condition, s.int(-1, bits), s.int(0, bits));
}

/** A wide boolean as a condition. Passes rely on its being 0 or all ones. */
export function narrowBool(s: Scalars, a: Scalar): Scalar {
  if (s.bitsOf(a) === 1) return a;
  const zero = isZero(s, a);
  return s.op("assuming", s.op("ior", zero, s.op("ieq", a, like(s, a, -1))), not(s, zero));
}

/** The `index`th `width`-bit field of `a`, extended to `bits`. */
export function field(
  s: Scalars,
  a: Scalar,
  index: number,
  width: number,
  extend: "u2u" | "i2i",
  bits: number,
): Scalar {
  return s.convert(extend, s.convert("u2u", shift(s, "ushr", a, index * width), width), bits);
}

/** Joins equal parts into one value, the first part lowest. */
export function concatenate(s: Scalars, parts: Scalar[]): Scalar {
  const width = s.bitsOf(parts[0]);
  const bits = width * parts.length;
  const whole = fold(
    s,
    "ior",
    parts.map((part, i) => shift(s, "ishl", s.convert("u2u", part, bits), i * width)),
  );
  s.parts?.set(whole, parts);
  return whole;
}

export function range(count: number): number[] {
  if (count >= 0 && count <= 4) return [0, 1, 2, 3].slice(0, count);
  const numbers: number[] = [];
  for (let i = 0; i < count; i++) numbers.push(i);
  return numbers;
}
