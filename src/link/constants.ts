/** Decides which initializers are values, and recovers the bits of those that Mesa prints as rounded decimals. */
import { isDeepStrictEqual } from "node:util";
import { FORMATS, isNegative } from "../core/primitives/float-format.js";
import { DECIMAL_SLACK, decimalIn, decimalKey, scalarsOf } from "../lower/memory/initializers.js";
import { looseUniforms } from "../lower/memory/uniforms.js";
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

/** The text does not say that a uniform is hidden from the application, but Mesa names those that it makes so. */
const isHidden = ({ baseName }: DecodedVariable): boolean => /^constarray_[0-9a-f]+_\d+$/.test(baseName);

/**
 * The uniforms whose initializers are their values. Where both shaders have the same one it stays a uniform, which
 * costs less and proves more.
 */
export function constantUniforms({ own, other, older }: Sides): DecodedVariable[] {
  // Some drivers delete the declarations once the default block is read by offset.
  if (other.numbered.has("uniform") && looseUniforms(other).length === 0) return [];
  return looseUniforms(own).filter((variable) => {
    if (variable.initializer === undefined || variable.type.kind !== "array") return false;
    const twin = other.namesake(variable);
    if (twin && twin.initializer === undefined) return false;
    if (isHidden(variable))
      return !isDeepStrictEqual([variable.type, variable.initializer], [twin?.type, twin?.initializer]);
    return own !== older && !other.shader.variables.some(({ baseName }) => baseName === variable.baseName);
  });
}

/** What is taken for granted of the new uniforms that Mesa has not named as its own. */
export function unsetUniforms(newer: Sides): string[] {
  return constantUniforms(newer)
    .filter((variable) => !isHidden(variable))
    .map(({ baseName }) => `nothing sets the new uniform ${baseName}`);
}

export function bindDecimals(sides: Sides): Map<string, bigint> {
  const { own, other } = sides;
  const decimals = new Map<string, bigint>();
  const constants = new Map<number, [bigint, number][]>();
  for (const variable of [...own.initialized, ...constantUniforms(sides)]) {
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
