import type { Value } from "./lane.js";
import { isUndefined } from "../core/primitives/doubt.js";
import { FORMATS } from "../core/primitives/float-format.js";
import type { Bits } from "../core/program.js";

export interface NamedInput {
  /** As the shader names it, such as `uniform tint.y`. */
  name: string;
  /** The machine's own address for it, or for its lower word. */
  cell: string;
  /** Hex: 8 digits, or 16 for a 64-bit value. */
  bits: string;
  /** The same bits as a float, an integer or a boolean. */
  value: string;
}

/** How to read bits. Where it is not known, they read as a float if they make a likely one. */
export type Kind = "float" | "int" | "uint" | "bool";

export const hex = (bits: number | bigint, width = 32): string =>
  `0x${bits.toString(16).padStart(Math.ceil(width / 4), "0")}`;

/** The shortest decimal that reads back as the same float. */
export function showFloat(value: number, width: number): string {
  if (Object.is(value, -0)) return "-0.0";
  if (!Number.isFinite(value)) return String(value);
  if (Number.isInteger(value) && Math.abs(value) < 1e15) return `${value}.0`;
  let digits = 1;
  while (digits < 17 && FORMATS[width].round(Number(value.toPrecision(digits))) !== value) digits++;
  const text = String(Number(value.toPrecision(digits)));
  return /[.e]/.test(text) ? text : `${text}.0`;
}

function guessKind(bits: Bits, width: number): Kind {
  if (width < 32) return "int";
  const magnitude = Math.abs(FORMATS[width].decode(bits));
  return (magnitude > 1e-12 && magnitude < 1e12) || magnitude === Infinity || bits === 0x7fc00000 ? "float" : "int";
}

/** Zero could be anything, so among likely floats it is one. */
export function sharedKind(values: Value[], width = 32): Kind | undefined {
  const telling = values.filter(({ bits, doubt }) => bits && !isUndefined(doubt));
  return telling.length > 0 && telling.every(({ bits }) => guessKind(bits, width) === "float") ? "float" : undefined;
}

export function reading(bits: Bits, width: number, kind = guessKind(bits, width)): string {
  if (kind === "float" && FORMATS[width]) return showFloat(FORMATS[width].decode(bits), width);
  if (kind === "bool") return String(Boolean(bits));
  return String(kind === "uint" ? bits : BigInt.asIntN(width, BigInt(bits)));
}

export function showValue({ bits, doubt }: Value, width = 32, kind?: Kind): string {
  if (isUndefined(doubt)) return "undefined";
  if (width === 1) return String(Boolean(bits));
  const isComputedFloat = doubt > 0 && doubt < Infinity;
  return `${hex(bits, width)} (${reading(bits, width, isComputedFloat ? "float" : kind)})`;
}
