import { floatBits, FORMATS } from "../core/primitives/float-format.js";
import { wrapBits } from "../core/primitives/integer.js";
import { isFloatPrimitive, takesFloats } from "../core/primitives/signatures.js";
import type { Bits, FloatRules, Hint, Program } from "../core/program.js";
import type { Random } from "../core/random.js";
import { forEachStmt, readsOf } from "../core/statements.js";

/**
 * One world draws all its values in one style, since most shaders need many inputs to be reasonable at once: every
 * index in bounds, every float finite, or all arithmetic exact.
 */
export const STYLES = [
  "small",
  "unit",
  "medium",
  "constants",
  "tiny",
  "mixed",
  "edges",
  "wide",
  "wild",
  "mixed",
] as const;
export type Style = (typeof STYLES)[number];

const MIXED: Style[] = ["small", "small", "unit", "medium", "constants", "tiny", "edges", "wide"];

/** The constants of the shaders under test. */
export interface Pool {
  integers: bigint[];
  floats: number[];
  /** The values that a preserve flag or a denormal mode is about, where the shaders differ in how much they use it. */
  specials?: Special[];
  /** While a layout is learned, what pointers point to must not overlap. Otherwise they often alias. */
  separatesPointers?: boolean;
}

type Special = "nan" | "inf" | "zero" | "denormal";

const IS_GUARANTEED: Record<Special, (rules: FloatRules) => boolean> = {
  nan: (rules) => rules.preserveNan,
  inf: (rules) => rules.preserveInf,
  zero: (rules) => rules.preserveSignedZero,
  denormal: (rules) => Object.keys(rules.denormals).length > 0,
};

function specialsAtStake(programs: Program[]): Special[] {
  const ruleLists = programs.map(({ body }) => {
    const list: FloatRules[] = [];
    forEachStmt(body, (stmt) => stmt.kind === "alu" && isFloatPrimitive(stmt.op) && list.push(stmt.rules));
    return list;
  });
  return (Object.keys(IS_GUARANTEED) as Special[]).filter(
    (special) => new Set(ruleLists.map((list) => list.filter(IS_GUARANTEED[special]).length)).size > 1,
  );
}

export function poolOf(programs: Program[]): Pool {
  const [integers, floats] = [new Set<bigint>([0n]), new Set<number>([1])];
  for (const { body, constants, widths } of programs) {
    forEachStmt(body, (stmt) => {
      if (stmt.kind !== "alu" && stmt.kind !== "copy" && stmt.kind !== "store") return;
      for (const reg of stmt.kind === "store" ? [stmt.value] : readsOf(stmt)) {
        const bits = constants.get(reg);
        if (bits === undefined) continue;
        const value = FORMATS[widths[reg]]?.decode(bits);
        if (Math.abs(value) > 2 ** -24 && Math.abs(value) < 2 ** 24) floats.add(value);
        if (stmt.kind !== "alu" || !takesFloats(stmt.op)) integers.add(BigInt.asIntN(widths[reg], BigInt(bits)));
      }
    });
  }
  return { integers: [...integers], floats: [...floats], specials: specialsAtStake(programs) };
}

const EDGES = [7n, 8n, 15n, 16n, 24n, 31n, 31n, 32n].flatMap((n) => [1n << n, (1n << n) - 1n, -(1n << n)]);
const INTEGER_EDGES = [0n, 1n, -1n, -1n, 2n, -2n, 31n, 32n, 33n, 63n, 64n, 2n ** 53n + 1n, ...EDGES];

function extremes(width: number): bigint[] {
  const least = -(1n << BigInt(width - 1));
  return [least, least, least + 1n, ~least, -1n];
}

function integer(random: Random, style: Style, pool: Pool, width: number): bigint | number {
  switch (style) {
    case "tiny":
      return random.below(2);
    case "small":
      return random.below(4);
    case "unit":
      return random.below(9);
    case "constants":
      return random.oneIn(3) ? random.below(7) - 2 : random.pick(pool.integers) + BigInt(random.pick([0, 0, 1, -1]));
    case "edges":
    case "wild":
      if (random.oneIn(3)) return random.below(12);
      return random.pick(random.oneIn(2) ? extremes(width) : INTEGER_EDGES);
    case "wide":
      return (
        BigInt.asIntN(width, (BigInt(random.word()) << 32n) | BigInt(random.word())) >>
        BigInt(random.oneIn(2) ? 0 : random.below(width))
      );
    default:
      return random.below(49) - 12;
  }
}

const TINY_FLOATS = [0, 0, 1, 1, 0.5, -1, 2];
const FLOAT_STEPS = [0, 0, 0, 1, -1, 1 / 16, -1 / 16];

function float(random: Random, style: Style, pool: Pool, width: number): number {
  const { largest, smallestNormal } = FORMATS[width];
  const sign = random.oneIn(2) ? -1 : 1;
  if (style === "edges" && pool.specials?.length && random.oneIn(2))
    return sign * { nan: NaN, inf: Infinity, zero: 0, denormal: smallestNormal / 4 }[random.pick(pool.specials)];
  switch (style) {
    case "tiny":
      return random.pick(TINY_FLOATS);
    case "small":
    case "edges":
      return (random.below(33) - 12) / 4;
    case "unit":
      return (1 + 63 * random.fraction()) / 64;
    case "constants":
      return random.pick(pool.floats) + random.pick(FLOAT_STEPS);
    case "wide":
      return sign * (1 + random.fraction()) * 2 ** (random.below(width === 16 ? 8 : 17) - 5);
    case "wild":
      return sign * random.pick([0, 0, 1, 1.5, 3, Infinity, NaN, largest, smallestNormal, smallestNormal / 4, 2 ** 31]);
    default:
      return sign * (1 / 16 + 4 * random.fraction());
  }
}

/** The range that a kind of state must stay in for a run to be worth making. */
export const STATE_LIMITS: Partial<Record<Hint, [least: number, most: number]>> = {
  extent: [1, 4096],
  levels: [0, 12],
  pixel: [0, 4096],
  quarter: [0, 3],
  size: [0, 2 ** 24],
  handle: [0, -1],
  pointer: [0, -1],
};

/** Small halves, bytes and nibbles. */
const SMALL_FIELDS = [0x00030003, 0x00030003, 0x03030303, 0x03030303, 0x33333333];

/** A word of several small numbers. Most must be in range at once, so most bits are clear. */
function fields(random: Random, style: Style, pool: Pool): Bits {
  if (style === "wild") return random.word();
  if (random.oneIn(6)) return wrapBits(integer(random, style, pool, 32), 32);
  // A field that holds a size less one is often all ones, and only then does adding the one carry far.
  if (random.oneIn(4)) return random.oneIn(2) ? 0xffffffff : (random.word() | random.word() | random.word()) >>> 0;
  return (random.word() & (random.oneIn(4) ? random.word() & random.word() : random.pick(SMALL_FIELDS))) >>> 0;
}

/** A value for a cell: 64 bits for `double` and `long`, otherwise 32. */
export function drawValue(random: Random, hint: Hint, worldStyle: Style, pool: Pool): Bits {
  const style = worldStyle === "mixed" ? random.pick(MIXED) : worldStyle;
  switch (hint) {
    case "float":
    case "double": {
      const width = hint === "float" ? 32 : 64;
      return floatBits(float(random, style, pool, width), width);
    }
    case "half": {
      const [low, high] = [0, 1].map(() => Number(floatBits(float(random, style, pool, 16), 16)));
      return low + high * 0x10000;
    }
    case "int":
    case "long": {
      const width = hint === "int" ? 32 : 64;
      return wrapBits(integer(random, style, pool, width), width);
    }
    case "pointer":
      return random.below(style === "tiny" ? 1 : 4) * 16;
    case "fields":
      return fields(random, style, pool);
    case "bool":
      return random.oneIn(2) ? 0xffffffff : 0;
    case "extent":
      return random.pick(style === "tiny" || style === "unit" ? [2, 4, 5, 8, 16] : [8, 16, 32, 64, 100, 1024]);
    case "levels":
      return 1 + random.below(4);
    case "pixel":
      return style === "constants"
        ? Number(BigInt.asUintN(10, BigInt(Math.trunc(random.pick(pool.floats) / 2))))
        : random.below({ wide: 1024, edges: 128, medium: 16, tiny: 1 }[style as string] ?? 4);
    case "quarter":
      return random.below(4);
    case "size":
      return 16 * (1 + random.below(512));
    case "map":
      return random.oneIn(3) ? 0 : random.word();
    case "bits":
    case "handle":
      return random.word();
  }
}
