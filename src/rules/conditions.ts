/** What the conditions of `nir_search_helpers.h` say about values. */
import { below, floatLike, fold, isNegative, isNonZero, isZero, like, masked, not } from "../nir/spec/alu/idioms.js";
import type { Scalar, Scalars } from "../nir/spec/alu/op.js";
import type { BaseType } from "../nir/tree/types.js";

export interface Use {
  /** How the instruction reads the variable. */
  type: BaseType;
  /** Whether it is written with `#`. */
  isConstant: boolean;
  /** In 26.1 a range is always a float's, and takes in NaN unless its name says otherwise. */
  hasFloatClasses: boolean;
}

type Test = (s: Scalars, a: Scalar, use: Use) => Scalar;
export type VectorTest = (s: Scalars, components: Scalar[], use: Use) => Scalar;

const yes = (s: Scalars): Scalar => s.int(1, 1);
const no = (s: Scalars): Scalar => s.int(0, 1);
const both = (s: Scalars, ...tests: Scalar[]): Scalar => fold(s, "iand", tests);
const is = (s: Scalars, a: Scalar, value: number | bigint): Scalar => s.op("ieq", a, like(s, a, value));
export const isBoolean = (s: Scalars, a: Scalar): Scalar => s.op("ior", isZero(s, a), is(s, a, -1));
const isInteger = ({ type }: Use): boolean => type === "int" || type === "uint";
const isNumber = (s: Scalars, a: Scalar): Scalar => s.op("feq", a, a);
const isFinite = (s: Scalars, a: Scalar): Scalar => s.op("flt", s.op("fabs", a), floatLike(s, a, Infinity));
const withoutLowestBit = (s: Scalars, a: Scalar): Scalar => s.op("iand", a, s.op("iadd", a, like(s, a, -1)));
const isPowerOfTwo = (s: Scalars, a: Scalar): Scalar => both(s, isNonZero(s, a), isZero(s, withoutLowestBit(s, a)));
const isLowMask = (s: Scalars, a: Scalar): Scalar => isZero(s, s.op("iand", a, s.op("iadd", a, like(s, a, 1))));
const readsFloat = (s: Scalars, a: Scalar, use: Use): boolean =>
  s.bitsOf(a) >= 16 && (use.hasFloatClasses || use.type === "float");

type Order = (s: Scalars, a: Scalar, bound: number, use: Use) => Scalar;

function less(s: Scalars, a: Scalar, b: Scalar, use: Use): Scalar {
  return s.op(readsFloat(s, a, use) ? "flt" : use.type === "uint" ? "ult" : "ilt", a, b);
}

const number: Order = (s, a, value, use) => (readsFloat(s, a, use) ? floatLike(s, a, value) : like(s, a, value));
const under: Order = (s, a, bound, use) => less(s, a, number(s, a, bound, use), use);
const over: Order = (s, a, bound, use) => less(s, number(s, a, bound, use), a, use);
const isAnyNumber: Test = (s, a, use) => (readsFloat(s, a, use) ? isNumber(s, a) : yes(s));
const isNotZero: Test = (s, a, use) => s.op("ior", under(s, a, 0, use), over(s, a, 0, use));
const isAnyFinite: Test = (s, a, use) => (readsFloat(s, a, use) ? isFinite(s, a) : yes(s));
const isNotNegative: Test = (s, a, use) => not(s, under(s, a, 0, use));
const isNotPositive: Test = (s, a, use) => not(s, over(s, a, 0, use));

/** Of values that are numbers. */
const RANGES: Record<string, Test> = {
  lt_zero: (s, a, use) => under(s, a, 0, use),
  gt_zero: (s, a, use) => over(s, a, 0, use),
  le_zero: isNotPositive,
  not_positive: isNotPositive,
  ge_zero: isNotNegative,
  not_negative: isNotNegative,
  ne_zero: isNotZero,
  not_zero: isNotZero,
  le_pos_one: (s, a, use) => not(s, over(s, a, 1, use)),
  ge_pos_one: (s, a, use) => not(s, under(s, a, 1, use)),
  zero_to_one: (s, a, use) => both(s, isNotNegative(s, a, use), not(s, over(s, a, 1, use))),
  gt_0_and_lt_1: (s, a, use) => both(s, over(s, a, 0, use), under(s, a, 1, use)),
};

/** Before float classes, these two took only constants, and no NaN. */
const ONCE_FOR_CONSTANTS = ["zero_to_one", "gt_0_and_lt_1"];

function rangeTests(): Record<string, Test> {
  const tests: Record<string, Test> = {};
  for (const [name, inRange] of Object.entries(RANGES)) {
    const strictly: Test = (s, a, use) => both(s, isAnyNumber(s, a, use), inRange(s, a, use));
    tests[`is_a_number_${name}`] = strictly;
    tests[`is_${name}`] = (s, a, use) =>
      !use.hasFloatClasses && ONCE_FOR_CONSTANTS.includes(name)
        ? strictly(s, a, use)
        : s.op("ior", not(s, isAnyNumber(s, a, use)), inRange(s, a, use));
  }
  return tests;
}

function half(which: "lower" | "upper", isSet: boolean): Test {
  return (s, a) => {
    const count = BigInt(s.bitsOf(a) >> 1);
    const mask = ((1n << count) - 1n) << (which === "upper" ? count : 0n);
    return is(s, masked(s, a, mask), isSet ? mask : 0);
  };
}

function fitsSixteenBits(scale: number): Test {
  return (s, a) => {
    const scaled = s.op("imul", s.convert("i2i", a, 64), s.int(scale, 64));
    return below(s, s.op("iadd", scaled, s.int(0x8000, 64)), 0x18000);
  };
}

function unsignedBelow(limit: number): Test {
  return (s, a) => (limit < 2 ** s.bitsOf(a) ? below(s, a, limit) : yes(s));
}

/** Each must hold of every component. */
const TESTS: Record<string, Test> = {
  ...rangeTests(),
  is_a_number: isAnyNumber,
  is_finite: isAnyFinite,
  is_finite_not_zero: (s, a, use) => both(s, isAnyFinite(s, a, use), isNotZero(s, a, use)),
  is_integral: (s, a, use) => (readsFloat(s, a, use) ? not(s, s.op("flt", s.op("ffloor", a), a)) : yes(s)),
  is_nan: (s, a) => not(s, isNumber(s, a)),
  is_negative_zero: (s, a) => s.op("ieq", a, floatLike(s, a, -0)),
  is_not_const_zero(s, a, { isConstant, type }) {
    if (!isConstant) return yes(s);
    return type === "float" ? not(s, s.op("feq", a, floatLike(s, a, 0))) : isNonZero(s, a);
  },

  is_pos_power_of_two(s, a, use) {
    if (!isInteger(use)) return no(s);
    return both(s, isPowerOfTwo(s, a), use.type === "int" ? not(s, isNegative(s, a)) : yes(s));
  },
  is_neg_power_of_two(s, a, { type }) {
    const negated = s.op("isub", like(s, a, 0), a);
    return type === "int" ? both(s, isPowerOfTwo(s, negated), not(s, isNegative(s, negated))) : no(s);
  },
  is_bitcount2: (s, a) => isPowerOfTwo(s, withoutLowestBit(s, a)),
  is_odd: (s, a, use) => (isInteger(use) ? isNonZero(s, masked(s, a, 1)) : no(s)),
  ...Object.fromEntries(
    [2, 4, 8, 16, 32, 64].map((n): [string, Test] => [
      `is_unsigned_multiple_of_${n}`,
      (s, a) => isZero(s, masked(s, a, n - 1)),
    ]),
  ),
  is_ult_32: unsignedBelow(32),
  is_ult_0xfffc07fc: unsignedBelow(0xfffc07fc),
  is_first_5_bits_uge_2: (s, a) => isNonZero(s, masked(s, a, 30)),
  is_5lsb_not_zero: (s, a) => isNonZero(s, masked(s, a, 31)),
  is_not_uint_zero: isNonZero,
  is_not_uint_max: (s, a) => not(s, is(s, a, -1)),
  is_16_bits: fitsSixteenBits(1),
  is_2x_16_bits: fitsSixteenBits(2),
  is_neg2x_16_bits: fitsSixteenBits(-2),
  is_upper_half_zero: half("upper", false),
  is_lower_half_zero: half("lower", false),
  is_upper_half_negative_one: half("upper", true),
  is_lower_half_negative_one: half("lower", true),
  is_const_bitmask: (s, a) => both(s, isLowMask(s, a), not(s, is(s, a, -1))),
  is_const_bfm(s, a) {
    const filledBelow = s.op("ior", a, s.op("iadd", a, like(s, a, -1)));
    return both(s, isNonZero(s, a), isLowMask(s, filledBelow), not(s, is(s, a, -1)));
  },
  "@bool": isBoolean,
};

const VECTOR_TESTS: Record<string, VectorTest> = {
  is_any_comp_nan: (s, components) => not(s, both(s, ...components.map((a) => isNumber(s, a)))),
  ...Object.fromEntries(
    [..."xyzw"].map((letter, i): [string, VectorTest] => [
      `${letter}_is_zero`,
      (s, components) => s.op("feq", components[i], floatLike(s, components[i], 0)),
    ]),
  ),
};

/** Undefined for a condition that says nothing of values, or is not known. */
export function valueTest(name: string): VectorTest | undefined {
  if (Object.hasOwn(VECTOR_TESTS, name)) return VECTOR_TESTS[name];
  if (!Object.hasOwn(TESTS, name)) return undefined;
  return (s, components, use) => both(s, ...components.map((a) => TESTS[name](s, a, use)));
}

/** They ask where a value comes from or where it goes, and leave the value itself free. */
const STRUCTURAL = new Set([
  "@int", "@uint", "@float", "many-comm-expr", "is_not_const", "is_fmul", "is_not_fmul", "is_not_const_and_not_fsign",
  "is_created_as_float", "can_add_output_modifier", "cannot_add_output_modifier", "has_multiple_uses",
  "is_used_once", "is_not_used_once", "is_used_by_if", "is_not_used_by_if", "is_only_used_by_if",
  "is_used_by_non_fsat", "is_used_by_non_ldc_nv", "is_only_used_by_fadd", "is_not_only_used_by_fadd",
  "is_only_used_by_iadd", "is_only_used_by_iand", "is_only_used_by_ior",
]); // prettier-ignore

/** What the users of a result leave unseen. */
export interface Blindness {
  nanBits?: true;
  zeroSign?: true;
  above?: number;
  components?: number[];
}

export const BLINDNESS: ReadonlyMap<string, Blindness> = new Map<string, Blindness>([
  ["is_only_used_as_float", { nanBits: true }],
  ["is_only_used_by_fadd", { nanBits: true }],
  ["is_only_used_as_float_nsz", { nanBits: true, zeroSign: true }],
  ["only_lower_8_bits_used", { above: 8 }],
  ["only_lower_16_bits_used", { above: 16 }],
  ["xz_components_unused", { components: [0, 2] }],
]);

/** `meaning.ts` and `verdict.ts` read these. */
const MARKS = ["nsz", "nnan", "ninf", "contract", "no_signed_wrap", "no_unsigned_wrap", "is_undef"];

export const isKnownCondition = (name: string): boolean =>
  STRUCTURAL.has(name) || BLINDNESS.has(name) || MARKS.includes(name) || valueTest(name) !== undefined;
