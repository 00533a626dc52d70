import type { Bits } from "../program.js";
import { FORMATS } from "./float-format.js";

/**
 * Beside its bits, every value carries one number that says how far another correct compilation may stray from them:
 *
 * - `FIRM`: not at all.
 * - `CHAINED`: only in a NaN's payload. It came from float arithmetic that may be rewritten together with its users.
 * - `TINY`: only in a zero's sign or a NaN's payload.
 * - a larger number: it is a float, good to within that absolute error.
 * - a negative number: it is one half of a double, whose doubt is the negation.
 * - `LOOSE`: NIR's float rules let it be anything.
 * - `UNDEFINED`: it has no defined value.
 */
export type Doubt = number;

export const FIRM: Doubt = 0;
export const CHAINED: Doubt = Number.MIN_VALUE;
export const TINY: Doubt = 2 * Number.MIN_VALUE;
export const LOOSE: Doubt = Infinity;
export const UNDEFINED: Doubt = NaN;

export const isUndefined = (doubt: Doubt): boolean => doubt !== doubt;

/** The doubt of a value whose bits are read as such: `FIRM`, `LOOSE` or `UNDEFINED`. Sums of these combine rightly. */
export function doubtOfBits(doubt: Doubt, bits: Bits, width: number): Doubt {
  if (doubt === FIRM || isUndefined(doubt)) return doubt;
  if (doubt !== CHAINED && doubt !== TINY) return LOOSE;
  const value = FORMATS[width]?.decode(bits);
  return value || (value === 0 && doubt === CHAINED) ? FIRM : LOOSE;
}

/** The error bound of a value that is read as a float. */
export function doubtOfFloat(doubt: Doubt): Doubt {
  if (doubt === CHAINED || doubt === TINY) return FIRM;
  return doubt < 0 ? LOOSE : doubt;
}
