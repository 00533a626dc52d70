import { floatBits, FORMATS } from "../core/primitives/float-format.js";
import type { Dispatch } from "../core/program.js";
import { CHOICES } from "../execute/launch.js";
import type { Cell } from "../execute/sites.js";
import { bitsOf, type Input } from "./inputs.js";

/** The candidates that come before the present value, each once. */
function ahead<T>(candidates: T[], present: T): T[] {
  const list = [...new Set(candidates)];
  return list.includes(present) ? list.slice(0, list.indexOf(present)) : list;
}

function integers(bits: bigint, width: number): bigint[] {
  const value = BigInt.asIntN(width, bits);
  const [sign, magnitude] = value < 0n ? [-1n, -value] : [1n, value];
  const length = BigInt(magnitude.toString(2).length);
  const powers = [3n, 4n, 5n, 6n, 7n, 8n, 15n, 16n, 24n, 31n, 32n].filter((n) => n < length).map((n) => sign << n);
  const leading = [1n, 4n, 8n, 16n]
    .filter((n) => n < length)
    .map((n) => sign * ((magnitude >> (length - n)) << (length - n)));
  const small = [0n, 1n, 2n, 3n, 4n, -1n, 5n, 6n, 7n, -2n];
  return [...small, ...powers, ...leading].map((each) => BigInt.asUintN(width, each));
}

function floats(bits: bigint, width: number): bigint[] {
  const value = FORMATS[width].decode(width === 64 ? bits : Number(bits));
  const rounded = Number.isFinite(value)
    ? [1, 2, 4, 16, 256].map((parts) => Math.round(value * parts) / parts + 0)
    : [];
  const power = Math.sign(value) * 2 ** Math.round(Math.log2(Math.abs(value)));
  return [0, 1, 2, -1, 0.5, 4, -2, 0.25, power, ...rounded].map((each) => BigInt(floatBits(each, width)));
}

/** Values of the input's own type that are easier to read than the one it has, the easiest first. */
export function simplerValues(input: Input): bigint[] {
  const [{ hint }] = input;
  const [bits, width] = [BigInt(bitsOf(input)), 32 * input.length];
  switch (hint) {
    case "float":
    case "double":
      return ahead(floats(bits, width), bits);
    case "half":
      return ahead([0n, 0x3c00n, 0x3c000000n, 0x3c003c00n, bits & 0xffffn, bits & 0xffff0000n], bits);
    case "int":
    case "long":
    case "bits":
    case "map":
      return ahead(integers(bits, width), bits);
    case "pixel":
    case "quarter":
      return [0n, 1n, 2n, 3n].filter((each) => each < bits);
    default:
      return [];
  }
}

/** Two values that an input may have besides its plainest, to see whether it matters. */
export function otherValues(input: Input): [bigint, bigint] {
  const [{ hint }] = input;
  if (hint === "float" || hint === "double")
    return [BigInt(floatBits(0.8125, 32 * input.length)), BigInt(floatBits(-2.375, 32 * input.length))];
  const values: Partial<Record<Cell["hint"], [bigint, bigint]>> = {
    half: [0x3a803a80n, 0xc0c0c0c0n],
    bool: [0xffffffffn, 0xffffffffn],
    extent: [32n, 100n],
    levels: [2n, 4n],
    size: [2048n, 4096n],
    pixel: [1n, 10n],
    quarter: [1n, 2n],
  };
  return values[hint] ?? [1n, BigInt.asUintN(32 * input.length, -6n)];
}

export const bitsIn = (mask: number): number[] => [...Array(32).keys()].filter((bit) => (mask >>> bit) & 1);

/** The smaller launches that a choice allows, the smallest first. None, for a choice that is not known here. */
export function simplerChoices({ space: { name }, bits }: Cell, dispatch: Dispatch): number[] {
  const smaller = (values: number[]): number[] => values.filter((value) => value < bits);
  if (name === CHOICES.subgroupSize) return smaller(dispatch.subgroupSizes);
  if (name === CHOICES.sampleCount) return smaller([1, 2, 4]);
  if (name === CHOICES.invocation) return smaller([0, 1, 2, 3]);
  if (name === CHOICES.invocations) return smaller([1, 2]);
  if (name !== CHOICES.activeLanes && !name.startsWith(CHOICES.coverage(0).slice(0, -1))) return [];
  const set = bitsIn(bits).map((bit) => 2 ** bit);
  const fewer = set.length > 1 ? [...set.slice(0, 8), 3, ...set.toReversed().map((bit) => bits - bit)] : [];
  const lower = set.length === 1 ? [2, 4, 8, 16].filter((bit) => bit < bits) : [];
  return ahead([1, ...lower, ...fewer], bits);
}
