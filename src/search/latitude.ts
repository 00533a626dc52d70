import { joinWords } from "../core/primitives/integer.js";
import type { Value } from "../execute/lane.js";
import { CHAINED, LOOSE, TINY } from "../core/primitives/doubt.js";
import { FORMATS } from "../core/primitives/float-format.js";

/** `slight` and `gross` are both allowed by the float rules. `gross` is too large to be mistaken for rounding. */
export type Gap = "slight" | "gross" | "wrong";

const SLIGHT = 2 ** -8;

/** Whether two words could hold the same 16-bit floats, but for rounding or a zero's sign. Halves carry no bound. */
function areHalvesAdjacent(a: number, b: number): boolean {
  const isAdjacent = (x: number, y: number): boolean =>
    x === y || ((x | y) & 0x7fff) === 0 || (Math.abs(x - y) === 1 && (x & 0x7fff) >= 0x400);
  return isAdjacent(a & 0xffff, b & 0xffff) && isAdjacent(a >>> 16, b >>> 16);
}

/** Judges two unequal words. A half of a double comes with the other half of each side, low word first. */
export function judgeGap(before: Value, after: Value, doubles?: [before: Value[], after: Value[]]): Gap {
  const width = before.doubt < 0 ? 64 : 32;
  if (before.doubt === 0) return "wrong";
  if (width === 64 && !doubles) return "gross";
  const [x, y] =
    doubles && width === 64
      ? doubles.map(([low, high]) => FORMATS[64].decode(joinWords(low.bits, high.bits)))
      : [before, after].map(({ bits }) => FORMATS[32].decode(bits));
  if (Number.isNaN(x) && Number.isNaN(y)) return "slight";
  if (x === y) return Math.abs(before.doubt) === CHAINED ? "wrong" : "slight";
  if (before.doubt === LOOSE && areHalvesAdjacent(before.bits as number, after.bits as number)) return "slight";

  // Each side is within its own bound of the exact real result, so they are within the sum of each other.
  const ownBound = Math.abs(after.doubt) < LOOSE && Math.abs(after.doubt) > TINY ? Math.abs(after.doubt) : 0;
  // No rule lets a double be computed as a float, however honest the bound on doing so.
  const afterBound =
    width === 64
      ? Math.min(ownBound, 2 ** 14 * Math.max(-before.doubt, 2 ** -50 * Math.max(Math.abs(x), 1)))
      : ownBound;
  const distance = Math.abs(x - y);
  // A legal regrouping can lose so much that after has no bound at all, on inputs where before has one.
  if (after.doubt === LOOSE && before.doubt > TINY && Number.isFinite(y)) return "gross";
  if (before.doubt !== LOOSE && !(distance <= Math.abs(before.doubt) + afterBound)) return "wrong";
  const looksLikeFloats = before.doubt !== LOOSE || Math.max(Math.abs(x), Math.abs(y)) >= FORMATS[32].smallestNormal;
  return looksLikeFloats && distance <= SLIGHT * Math.max(Math.abs(x), before.doubt === LOOSE ? 0 : 2 ** -4)
    ? "slight"
    : "gross";
}
