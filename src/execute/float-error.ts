import type { FloatFormat } from "../core/primitives/float-format.js";

/** The relative error granted to each inexact operation: four roundings, to leave room for its being rewritten. */
export const unitError = ({ precision }: FloatFormat): number =>
  precision === 11 ? 2 ** -10 : precision === 24 ? 2 ** -22 : 2 ** -51;

/** Beyond this magnitude or its inverse, reassociating a few operations may overflow or underflow. */
export const extremeMagnitude = ({ precision }: FloatFormat): number =>
  precision === 11 ? 2 ** 14 : precision === 24 ? 2 ** 70 : 2 ** 300;

export const largestShort = ({ precision }: FloatFormat): number => (precision === 11 ? 8 : 2048);

/** A number with so few digits that sums and products of such numbers are exact in any order. */
export function isShort(value: number, format: FloatFormat): boolean {
  const isHalf = format.precision === 11;
  const scaled = Math.abs(value) * (isHalf ? 4 : 1024);
  if (scaled > (isHalf ? 32 : 2 ** 21) || (scaled | 0) !== scaled) return false;
  return scaled === 0 || scaled / (scaled & -scaled) < 2048;
}
