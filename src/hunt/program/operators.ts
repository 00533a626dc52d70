/** GLSL's operators and built-in functions: how each is typed, written and computed. */
import type { Feature } from "./features.js";
import { ALL_SCALARS, isInteger, SCALARS, type Scalar } from "./types.js";
import { flatten, floatProduct, magnitude, ONE, specified, type Value } from "./values.js";

/** What an operand must be for the operation to be defined, or exact. */
export type Guard = "shift" | "divisor" | "positive" | "natural" | "nibble" | "texel" | "factor";

/** `scalar` is what T stands for. The caller wraps the result to its type. */
type Evaluate = (operands: Value[], scalar: Scalar) => Value;

export interface Operator {
  /** `$0` is the first operand. A second text is for vectors. */
  text: string | [scalars: string, vectors: string];
  /**
   * Such as `T I:shift -> T`. T is a scalar or vector of one of `over`, and V the same but never a scalar. B and I are
   * as many booleans and ints, and t is one component. Any other word is a type's name. A guard follows a colon.
   */
  signature: string;
  over: Scalar[];
  evaluate: Evaluate;
  feature?: Feature;
}

const INTEGERS = ALL_SCALARS.filter(isInteger);
const NUMBERS: Scalar[] = [...INTEGERS, "float"];
const SIGNED = NUMBERS.filter((scalar) => SCALARS[scalar].family !== "unsigned");
const WORDS: Scalar[] = ["int", "uint"];

/** piglit's `rgbw` texture has this size, and a colour in each quadrant. */
export const TEXTURE_SIZE = 8;
const QUADRANTS = ["1001", "0101", "0011", "1111"].map((colour) => [...colour].map(BigInt));

/** Component by component. A scalar operand goes with every component. */
function each(compute: (operands: bigint[], scalar: Scalar) => bigint | boolean): Evaluate {
  return (operands, scalar) => {
    const at = (i: number): bigint =>
      BigInt(compute(operands.map((it) => (typeof it === "bigint" ? it : it[i]) as bigint), scalar)); // prettier-ignore
    return operands.find((operand) => typeof operand !== "bigint")?.map((_, i) => at(i)) ?? at(0);
  };
}

const min = (a: bigint, b: bigint): bigint => (a < b ? a : b);
const max = (a: bigint, b: bigint): bigint => (a > b ? a : b);
const fract = (a: bigint): bigint => a & (ONE - 1n);
const digits = (a: bigint): string => BigInt.asUintN(32, a).toString(2).padStart(32, "0");
const highestBit = (a: bigint): bigint => BigInt(31 - Math.clz32(Number(BigInt.asUintN(32, a))));
const allEqual = ([a, b]: Value[]): boolean => flatten(a).join() === flatten(b).join();

function shiftCount(count: bigint, scalar: Scalar): bigint {
  specified(count >= 0n && count < SCALARS[scalar].bits, "a shift count is out of range");
  return count;
}

function quotient([a, b]: bigint[], scalar: Scalar): bigint {
  specified(b !== 0n && (b !== -1n || a !== -1n << BigInt(SCALARS[scalar].bits - 1)), "a division has no result");
  return a / b;
}

function remainder([a, b]: bigint[]): bigint {
  specified(a >= 0n && b > 0n, "a remainder has a negative or zero operand");
  return a % b;
}

function clamp([a, low, high]: bigint[]): bigint {
  specified(low <= high, "a clamp's bounds are crossed");
  return min(max(a, low), high);
}

function fieldMask(offset: bigint, bits: bigint): bigint {
  specified(offset >= 0n && bits >= 0n && offset + bits <= 32n, "a bit field is out of range");
  return ((1n << bits) - 1n) << offset;
}

function extract([a, offset, bits]: bigint[], scalar: Scalar): bigint {
  const field = (a & fieldMask(offset, bits)) >> offset;
  return scalar === "int" ? BigInt.asIntN(Number(bits), field) : field;
}

function roundEven([a]: bigint[]): bigint {
  const below = a - fract(a);
  return fract(a) > ONE / 2n || (fract(a) === ONE / 2n && (below & ONE) !== 0n) ? below + ONE : below;
}

function texel([position]: Value[]): Value {
  const [x, y] = flatten(position).map(Number);
  specified(Math.min(x, y) >= 0 && Math.max(x, y) < TEXTURE_SIZE, "a texel is outside its texture");
  return QUADRANTS[Number(x >= TEXTURE_SIZE / 2) + 2 * Number(y >= TEXTURE_SIZE / 2)];
}

const row = (text: Operator["text"], signature: string, over: Scalar[], evaluate: Evaluate): Operator => ({
  text,
  signature,
  over,
  evaluate,
});

const comparison = (symbol: string, name: string, holds: (a: bigint, b: bigint) => boolean): Operator =>
  row([`($0 ${symbol} $1)`, `${name}($0, $1)`], "T T -> B", NUMBERS, each(([a, b]) => holds(a, b))); // prettier-ignore

function needing<Name extends string>(feature: Feature, rows: Record<Name, Operator>): Record<Name, Operator> {
  const entries = Object.entries<Operator>(rows).map(([name, it]) => [name, { ...it, feature }]);
  return Object.fromEntries(entries);
}

const same: Evaluate = ([a]) => a;

/** Conditions that always hold. Each takes a different optimisation to see, so code under one changes shape late. */
// prettier-ignore
export const TAUTOLOGIES = {
  maskedIsSmall: row("(($0 & 3) < 4)", "int -> bool", ["int"], () => 1n),
  minIsBelow: row("(min($0, 5) <= 5)", "int -> bool", ["int"], () => 1n),
  sumCancels: row("((($0 + 7) - $0) == 7)", "int -> bool", ["int"], () => 1n),
  bitsCancel: row("(($0 ^ $0) == 0)", "int -> bool", ["int"], () => 1n),
  eitherSign: row("(($0 < 0) != ($0 >= 0))", "int -> bool", ["int"], () => 1n),
};

// prettier-ignore
const ROWS = {
  add: row("($0 + $1)", "T T -> T", NUMBERS, each(([a, b]) => a + b)),
  subtract: row("($0 - $1)", "T T -> T", NUMBERS, each(([a, b]) => a - b)),
  negate: row("(-$0)", "T -> T", NUMBERS, each(([a]) => -a)),
  min: row("min($0, $1)", "T T -> T", NUMBERS, each(([a, b]) => min(a, b))),
  max: row("max($0, $1)", "T T -> T", NUMBERS, each(([a, b]) => max(a, b))),
  abs: row("abs($0)", "T -> T", SIGNED, each(([a]) => magnitude(a))),
  sign: row("sign($0)", "T -> T", SIGNED, each(([a], scalar) => clamp([a, -1n, 1n]) * (scalar === "float" ? ONE : 1n))),
  select: row("($0 ? $1 : $2)", "bool T T -> T", ALL_SCALARS, ([condition, a, b]) => (condition ? a : b)),

  multiply: row("($0 * $1)", "T T -> T", INTEGERS, each(([a, b]) => a * b)),
  divide: row("($0 / $1)", "T T:divisor -> T", INTEGERS, each(quotient)),
  remainder: row("($0 % $1)", "T:natural T:positive -> T", INTEGERS, each(remainder)),
  and: row("($0 & $1)", "T T -> T", INTEGERS, each(([a, b]) => a & b)),
  or: row("($0 | $1)", "T T -> T", INTEGERS, each(([a, b]) => a | b)),
  xor: row("($0 ^ $1)", "T T -> T", INTEGERS, each(([a, b]) => a ^ b)),
  complement: row("(~$0)", "T -> T", INTEGERS, each(([a]) => ~a)),
  shiftLeft: row("($0 << $1)", "T I:shift -> T", INTEGERS, each(([a, b], scalar) => a << shiftCount(b, scalar))),
  shiftRight: row("($0 >> $1)", "T I:shift -> T", INTEGERS, each(([a, b], scalar) => a >> shiftCount(b, scalar))),

  scale: row("($0 * $1)", "T T:factor -> T", ["float"], each(([a, b]) => floatProduct(a, b))),
  floor: row("floor($0)", "T -> T", ["float"], each(([a]) => a - fract(a))),
  ceil: row("ceil($0)", "T -> T", ["float"], each(([a]) => a + fract(-a))),
  trunc: row("trunc($0)", "T -> T", ["float"], each(([a]) => a - (a % ONE))),
  roundEven: row("roundEven($0)", "T -> T", ["float"], each(roundEven)),
  fract: row("fract($0)", "T -> T", ["float"], each(([a]) => fract(a))),
  modulo: row("mod($0, 8.0)", "T -> T", ["float"], each(([a]) => a & (8n * ONE - 1n))),
  saturate: row("clamp($0, 0.0, 1.0)", "T -> T", ["float"], each(([a]) => clamp([a, 0n, ONE]))),
  step: row("step($0, $1)", "T T -> T", ["float"], each(([edge, a]) => (a < edge ? 0n : ONE))),
  mix: row("mix($0, $1, $2)", "T T T:factor -> T", ["float"], each(([a, b, t]) => floatProduct(a, ONE - t) + floatProduct(b, t))),
  dot: row("dot($0, $1)", "V V:factor -> t", ["float"], ([a, b]) => flatten(a).reduce((sum, it, i) => sum + floatProduct(it, flatten(b)[i]), 0n)),

  less: comparison("<", "lessThan", (a, b) => a < b),
  lessOrEqual: comparison("<=", "lessThanEqual", (a, b) => a <= b),
  greater: comparison(">", "greaterThan", (a, b) => a > b),
  greaterOrEqual: comparison(">=", "greaterThanEqual", (a, b) => a >= b),
  equal: comparison("==", "equal", (a, b) => a === b),
  notEqual: comparison("!=", "notEqual", (a, b) => a !== b),
  allEqual: row("($0 == $1)", "V V -> bool", ALL_SCALARS, (operands) => BigInt(allEqual(operands))),
  anyUnequal: row("($0 != $1)", "V V -> bool", ALL_SCALARS, (operands) => BigInt(!allEqual(operands))),
  any: row("any($0)", "V -> bool", ["bool"], ([a]) => BigInt(flatten(a).includes(1n))),
  all: row("all($0)", "V -> bool", ["bool"], ([a]) => BigInt(!flatten(a).includes(0n))),
  not: row(["(!$0)", "not($0)"], "T -> T", ["bool"], each(([a]) => !a)),
  both: row("($0 && $1)", "bool bool -> bool", ["bool"], each(([a, b]) => a & b)),
  either: row("($0 || $1)", "bool bool -> bool", ["bool"], each(([a, b]) => a | b)),
  justOne: row("($0 ^^ $1)", "bool bool -> bool", ["bool"], each(([a, b]) => a ^ b)),
  ...TAUTOLOGIES,

  ...needing("bitfields", {
    bitCount: row("bitCount($0)", "T -> I", WORDS, each(([a]) => BigInt(digits(a).replaceAll("0", "").length))),
    findLSB: row("findLSB($0)", "T -> I", WORDS, each(([a]) => highestBit(a & -a))),
    findMSB: row("findMSB($0)", "T -> I", WORDS, each(([a]) => highestBit(a < 0n ? ~a : a))),
    reverse: row("bitfieldReverse($0)", "T -> T", WORDS, each(([a]) => BigInt(`0b${[...digits(a)].reverse().join("")}`))),
    extract: row("bitfieldExtract($0, $1, $2)", "T int:nibble int:nibble -> T", WORDS, each(extract)),
    insert: row("bitfieldInsert($0, $1, $2, $3)", "T T int:nibble int:nibble -> T", WORDS, each(([a, b, offset, bits]) => a ^ ((a ^ (b << (offset & 63n))) & fieldMask(offset, bits)))),
    fma: row("fma($0, $1, $2)", "T T:factor T -> T", ["float"], each(([a, b, c]) => floatProduct(a, b) + c)),
    unpackBytes: row("uvec4(unpackUnorm4x8($0) * 255.0 + 0.5)", "uint -> uvec4", ["uint"], ([a]) => [0n, 8n, 16n, 24n].map((at) => ((a as bigint) >> at) & 255n)),
    repackHalves: row("packUnorm2x16(unpackUnorm2x16($0))", "uint -> uint", ["uint"], same),
  }),
  ...needing("int64", {
    join: row("packUint2x32($0)", "uvec2 -> uint64_t", ["uint64_t"], ([a]) => flatten(a)[0] | (flatten(a)[1] << 32n)),
    split: row("unpackUint2x32($0)", "uint64_t -> uvec2", ["uint64_t"], ([a]) => [a, (a as bigint) >> 32n]),
  }),
  ...needing("textures", {
    fetch: row("ivec4(texelFetch(tex, $0, 0))", "ivec2:texel -> ivec4", ["int"], texel),
    sample: row(`ivec4(textureLod(tex, (vec2($0) + 0.5) / ${TEXTURE_SIZE}.0, 0.0))`, "ivec2:texel -> ivec4", ["int"], texel),
    project: row(`ivec4(textureProjLod(tex, vec3(vec2($0) + 0.5, ${TEXTURE_SIZE}.0), 0.0))`, "ivec2:texel -> ivec4", ["int"], texel),
    size: row("textureSize(tex, 0)", "-> ivec2", ["int"], () => [BigInt(TEXTURE_SIZE), BigInt(TEXTURE_SIZE)]),
  }),

  // These results hold in a subgroup of one invocation.
  ...needing("votes", {
    voteAny: row("anyInvocationARB($0)", "bool -> bool", ["bool"], same),
    voteAll: row("allInvocationsARB($0)", "bool -> bool", ["bool"], same),
    voteEqual: row("allInvocationsEqualARB($0)", "bool -> bool", ["bool"], () => 1n),
  }),
  ...needing("subgroups", {
    elect: row("subgroupElect()", "-> bool", ["bool"], () => 1n),
    ballot: row("subgroupBallotBitCount(subgroupBallot($0))", "bool -> uint", ["uint"], same),
    first: row("subgroupBroadcastFirst($0)", "T -> T", WORDS, same),
    shuffle: row("subgroupShuffle($0, gl_SubgroupInvocationID)", "T -> T", WORDS, same),
    sum: row("subgroupAdd($0)", "T -> T", WORDS, same),
    least: row("subgroupMin($0)", "T -> T", WORDS, same),
    parity: row("subgroupInclusiveXor($0)", "T -> T", WORDS, same),
    sumBefore: row("subgroupExclusiveAdd($0)", "T -> T", WORDS, each(() => 0n)),
  }),
};

export type OperatorName = keyof typeof ROWS;
export const OPERATORS: Record<OperatorName, Operator> = ROWS;

/** What each atomic function leaves in memory. */
export const ATOMICS = {
  atomicAdd: (old, [a]) => old + a,
  atomicMin: (old, [a]) => min(old, a),
  atomicMax: (old, [a]) => max(old, a),
  atomicAnd: (old, [a]) => old & a,
  atomicOr: (old, [a]) => old | a,
  atomicXor: (old, [a]) => old ^ a,
  atomicExchange: (_, [a]) => a,
  atomicCompSwap: (old, [expected, a]) => (old === expected ? a : old),
} satisfies Record<string, (old: bigint, operands: bigint[]) => bigint>;

export type AtomicName = keyof typeof ATOMICS;
