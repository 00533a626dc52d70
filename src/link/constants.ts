/** Recovers the bits of the initializers that Mesa prints as rounded decimals. */
import { FORMATS, isNegative } from "../core/primitives/float-format.js";
import { DECIMAL_SLACK, decimalIn, decimalKey, scalarsOf } from "../lower/memory/initializers.js";
import type { Survey } from "../lower/survey.js";
import { withoutArrays } from "../nir/tree/glsl-type.js";
import type { DecodedVariable } from "../nir/decode/variable.js";
import type { Sides } from "./slots.js";

/** The distinct constants of a width by their bits, but for those that read as denormals, which are integers. */
function floatConstants(sides: Survey[], width: number): Map<bigint, number> {
  const { decode, smallestNormal } = FORMATS[width];
  const floats = new Map<bigint, number>();
  for (const { def, values } of sides.flatMap(({ constants }) => constants)) {
    for (const bits of def.bits === width ? values : []) {
      const value = decode(width === 64 ? bits : Number(bits));
      if (value === 0 || !(Math.abs(value) < smallestNormal)) floats.set(bits, value);
    }
  }
  return floats;
}

function printsAs(text: string, printed: number, [bits, value]: [bigint, number], width: number): boolean {
  if (Number.isNaN(printed)) return Number.isNaN(value) && text.startsWith("-") === (bits >> BigInt(width - 1) === 1n);
  return Math.abs(value - printed) <= DECIMAL_SLACK * (1 + 2e-7) && isNegative(value) === isNegative(printed);
}

/** A struct's members may be floats of any width. */
function floatWidthsIn({ type }: DecodedVariable): number[] {
  const element = withoutArrays(type);
  if (element.kind === "numeric") return element.base === "float" ? [element.bits] : [];
  return [16, 32, 64];
}

export function bindDecimals({ own, other }: Sides): Map<string, bigint> {
  const decimals = new Map<string, bigint>();
  const constants = new Map<number, [bigint, number][]>();
  for (const variable of own.initialized) {
    for (const width of floatWidthsIn(variable)) {
      if (!constants.has(width)) constants.set(width, [...floatConstants([own, other], width)]);
      for (const text of new Set(scalarsOf(variable.initializer!))) {
        const printed = decimalIn(text);
        if (printed === undefined) continue;
        const fitting = constants.get(width)!.filter((constant) => printsAs(text, printed, constant, width));
        if (fitting.length === 1) decimals.set(decimalKey(width, text), fitting[0][0]);
      }
    }
  }
  return decimals;
}

/** Whether it has an initializer for a vector of 64-bit integers, of which Mesa prints one component. */
export function hasPartialInitializer({ initialized }: Survey): boolean {
  return initialized.some(({ type, initializer }) => {
    const element = withoutArrays(type);
    const isWide = element.kind === "numeric" && element.base !== "float" && element.bits === 64 && element.rows > 1;
    return isWide && initializer !== "null";
  });
}
