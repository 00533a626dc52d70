import type { Const } from "../tree/types.js";

const view = new DataView(new ArrayBuffer(8));

function floatOf(pattern: bigint, bits: number): number {
  view.setBigUint64(0, pattern);
  if (bits === 64) return view.getFloat64(0);
  if (bits === 32) return view.getFloat32(4);
  const half = Number(pattern);
  const exponent = (half >> 10) & 31;
  const fraction = (half & 1023) / 1024;
  const finite = exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15);
  return (half & 0x8000 ? -1 : 1) * (exponent < 31 ? finite : fraction ? NaN : Infinity);
}

/** As C's `%f` writes it, or `%e` from a million up. */
function decimal(pattern: bigint, bits: number): string {
  const size = Math.abs(floatOf(pattern, bits));
  const sign = pattern >> BigInt(bits - 1) ? "-" : "";
  if (!Number.isFinite(size)) return sign + (Number.isNaN(size) ? "nan" : "inf");
  return sign + (size < 1e6 ? size.toFixed(6) : size.toExponential(6).replace(/\+(\d)$/, "+0$1"));
}

const hasFloatReading = (bits: number): boolean => bits === 16 || bits === 32 || bits === 64;

/** A constant where it is used: one reading, for people only. */
export function printInlineConstant({ def: { bits }, values }: Const, isFloat: boolean): string {
  const print = (value: bigint): string => {
    if (bits === 1) return `${value !== 0n}`;
    return isFloat && hasFloatReading(bits) ? decimal(value, bits) : `0x${value.toString(16)}`;
  };
  return `(${values.map(print).join(", ")})`;
}

/** A constant where it is defined: its bits, then the readings that its uses call for. */
export function printConstant(constant: Const, use: { float: boolean; integer: boolean }): string {
  const { def, values } = constant;
  if (def.bits === 1) return printInlineConstant(constant, false);
  const signed = values.map((value) => BigInt.asIntN(def.bits, value));
  const readings = [values.map((value) => `0x${value.toString(16).padStart(def.bits / 4, "0")}`)];
  if (hasFloatReading(def.bits) && (use.float || !use.integer)) readings.push(values.map((v) => decimal(v, def.bits)));
  if (use.integer || !use.float) {
    if (signed.some((value) => value < 0n))
      readings.push(signed.map((value) => (value < 0n ? `${value}` : `+${value}`)));
    if (values.some((value) => value >= 10n)) readings.push(values.map(String));
  }
  return `(${readings.map((reading) => reading.join(", ")).join(values.length > 1 ? ") = (" : " = ")})`;
}
