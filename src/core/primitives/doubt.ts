import type { Bits } from "../program.js";
import { FORMATS } from "./float-format.js";

/**
 * Beside its bits, every value carries one number that says how far another correct compilation may stray from them:
 *
 * - `FIRM`: not at all.
 * - `TINY`: it came from float arithmetic that was exact, but a zero's sign and a NaN's payload are free.
 * - a positive number: it is a float, good to within that absolute error.
 * - a negative number: it is one half of a double, whose doubt is the negation.
 * - `LOOSE`: NIR's float rules let it be anything.
 * - `UNDEFINED`: it has no defined value.
 */
export type Doubt = number;

export const FIRM: Doubt = 0;
export const TINY: Doubt = Number.MIN_VALUE;
export const LOOSE: Doubt = Infinity;
export const UNDEFINED: Doubt = NaN;

export const isUndefined = (doubt: Doubt): boolean => doubt !== doubt;

/** The doubt of a value whose bits are read as such: `FIRM`, `LOOSE` or `UNDEFINED`. Sums of these combine rightly. */
export function doubtOfBits(doubt: Doubt, bits: Bits, width: number): Doubt {
  if (doubt === FIRM || isUndefined(doubt)) return doubt;
  return doubt === TINY && FORMATS[width]?.decode(bits) ? FIRM : LOOSE;
}

/** The error bound of a value that is read as a float. */
export function doubtOfFloat(doubt: Doubt): Doubt {
  if (doubt === TINY) return FIRM;
  return doubt < 0 ? LOOSE : doubt;
}
