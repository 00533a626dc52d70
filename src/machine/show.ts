import type { Value } from "./execute/lane.js";
import { isUndefined } from "./primitives/doubt.js";
import { FORMATS } from "./primitives/float-format.js";
import type { Hint } from "./program.js";
import { ownerName } from "./observables.js";
import { idOf, type Cell, type World } from "./world.js";

export interface NamedInput {
  /** As the shader names it, such as `uniform tint.y`. */
  name: string;
  /** The machine's own address for it. */
  cell: string;
  /** Hex. */
  bits: string;
  /** The same bits as a float, an integer or a boolean. */
  value: string;
}

export const hex = (bits: number | bigint, width = 32): string => `0x${bits.toString(16).padStart(width / 4, "0")}`;

/** The shortest decimal that reads back as the same float. */
export function showFloat(value: number, width: number): string {
  if (Object.is(value, -0)) return "-0.0";
  if (!Number.isFinite(value)) return String(value);
  let digits = 1;
  while (digits < 17 && FORMATS[width].round(Number(value.toPrecision(digits))) !== value) digits++;
  const text = String(Number(value.toPrecision(digits)));
  return /[.e]/.test(text) ? text : `${text}.0`;
}

/** A word whose type is not known reads as a float if it is a likely one. */
function guessHint(bits: number): Hint {
  const magnitude = Math.abs(FORMATS[32].decode(bits));
  return (magnitude > 1e-12 && magnitude < 1e12) || magnitude === Infinity || bits === 0x7fc00000 ? "float" : "int";
}

function reading(bits: number, hint: Hint): string {
  if (hint === "float") return showFloat(FORMATS[32].decode(bits), 32);
  if (hint === "half")
    return [bits & 0xffff, bits >>> 16].map((half) => showFloat(FORMATS[16].decode(half), 16)).join(", ");
  return hint === "bool" ? String(bits !== 0) : String(bits | 0);
}

export function showValue({ bits, doubt }: Value): string {
  if (isUndefined(doubt)) return "undefined";
  const word = Number(bits);
  return `${hex(word)} (${reading(word, doubt > 0 && doubt < Infinity ? "float" : guessHint(word))})`;
}

/** A 64-bit value is two cells, and each shows the whole of it. */
function readingOf(cell: Cell, byId: Map<string, Cell>): string {
  if (cell.hint !== "double" && cell.hint !== "long") return reading(cell.bits, cell.hint);
  const [low, high] = [cell.address & ~4, cell.address | 4].map((address) => byId.get(idOf({ ...cell, address })));
  if (!low || !high) return reading(cell.bits, "int");
  const whole = (BigInt(high.bits) << 32n) | BigInt(low.bits);
  return `half of ${cell.hint === "double" ? showFloat(FORMATS[64].decode(whole), 64) : BigInt.asIntN(64, whole)}`;
}

export function namedInputs({ cells }: World, stage: string): NamedInput[] {
  const byId = new Map(cells.map((cell) => [idOf(cell), cell]));
  const several = new Set(cells.flatMap(({ element }) => element ?? [])).size > 1;
  return cells.map((cell) => ({
    name:
      cell.space.describe(cell.keys, cell.address) +
      ownerName(stage, { element: cell.element ?? 0, sampleId: 0 }, several && cell.element !== undefined),
    cell: idOf(cell),
    bits: hex(cell.bits),
    value: readingOf(cell, byId),
  }));
}
