import { FORMATS } from "../../src/core/primitives/float-format.js";

/** One evaluation on which Mesa and the machine part. Floats are decoded; other values are unsigned. */
export interface Case {
  width: number;
  resultWidth: number;
  mode: string;
  operands: number[];
  hasSignallingNan: boolean;
  ours: number[];
  theirs: number[];
}

export interface Disagreement {
  /** Its row in docs/opcodes.md. */
  title: string;
  opcodes: RegExp;
  /** As narrow as the cause allows, so that it does not excuse a mistake of ours. */
  applies(example: Case): boolean;
}

const isFlushed = (value: number, to: number, width: number): boolean =>
  to === 0 && Math.abs(value) < FORMATS[width].smallestNormal;

/** Whether Mesa's result is ours, or the next float away from zero. */
function roundsAway(ours: number, theirs: number, width: number): boolean {
  const [a, b] = [ours, theirs].map((value) => BigInt(FORMATS[width].encode(value)));
  return b - a === 1n || a === b;
}

const halvesOf = (word: number): number[] => [word & 0xffff, word >>> 16].map(FORMATS[16].decode);

export const DISAGREEMENTS: Disagreement[] = [
  {
    title: "upper half lost",
    opcodes: /^unpack_[su]norm_2x16$/,
    applies: ({ ours, theirs }) => ours[0] === theirs[0] && theirs[1] === 0,
  },
  {
    title: "signed overflow missed",
    opcodes: /^i(add|sub)_sat$/,
    applies: ({ width, ours }) => ours[0] === 2 ** (width - 1) || ours[0] === 2 ** (width - 1) - 1,
  },
  {
    title: "narrow carry missed",
    opcodes: /^uadd_(sat|carry)$/,
    applies: ({ width, operands: [a, b] }) => width < 32 && a + b >= 2 ** width,
  },
  {
    title: "accumulator read as signed",
    opcodes: /^udot_.*_sat$/,
    applies: ({ operands }) => operands[2] >= 2 ** 31,
  },
  {
    title: "product lost",
    opcodes: /^imadsh_mix16$/,
    applies: ({ operands, theirs }) => theirs[0] === operands[2],
  },
  {
    title: "packed halves not flushed",
    opcodes: /^pack_half_2x16/,
    applies: ({ mode, ours, theirs }) =>
      mode === "flush" &&
      halvesOf(theirs[0]).every(
        (half, i) => Object.is(half, halvesOf(ours[0])[i]) || isFlushed(half, halvesOf(ours[0])[i], 16),
      ),
  },
  {
    title: "underflow misrounded",
    opcodes: /^f2f16(_rtne)?$/,
    applies: ({ width, ours, theirs }) => width === 64 && Math.abs(ours[0]) + Math.abs(theirs[0]) === 2 ** -24,
  },
  { title: "counted from bit 31", opcodes: /^ufind_msb_rev$/, applies: ({ width }) => width !== 32 },
  {
    title: "1-bit arithmetic",
    opcodes: /^(ishl|ushr|uro[lr]|ur?hadd|sh[lr][gm]_ir3|udiv_aligned_4|i(add|sub)_sat)$/,
    applies: ({ width }) => width === 1,
  },
  {
    title: "64-bit fields cut short",
    opcodes: /^(bitfield_insert|[ui]bitfield_extract)$/,
    applies: ({ width, operands, ours, theirs }) =>
      width === 64 && (operands.at(-1)! + operands.at(-2)! > 32 || (ours[0] >= 2 ** 32 && theirs[0] < 2 ** 32)),
  },
  {
    title: "broken promise",
    opcodes: /^idiv$/,
    applies: ({ width, operands: [a], ours, theirs }) => a === 2 ** (width - 1) && ours[0] === a && theirs[0] === 0,
  },
  {
    title: "broken promise",
    opcodes: /^pack_uvec4_to_uint$/,
    applies: ({ operands }) => operands.some((a) => a > 255),
  },
  {
    title: "broken promise",
    opcodes: /^udot_2x16_uadd_sat$/,
    applies: ({ operands: [a, b] }) => (a & 0xffff) * (b & 0xffff) + (a >>> 16) * (b >>> 16) >= 2 ** 32,
  },
  {
    title: "just below the least integer",
    opcodes: /^f2i(\d+|mp)$/,
    applies: ({ resultWidth, operands: [a], theirs }) => a < -(2 ** (resultWidth - 1)) && theirs[0] === 0,
  },
  {
    title: "sign of an 8-bit NaN",
    opcodes: /^f2e4m3fn$/,
    applies: ({ ours, theirs }) => ours[0] === 0x7f && theirs[0] === 0xff,
  },
  { title: "select converts", opcodes: /^b32fcsel_mdg$/, applies: () => true },
  {
    title: "doubles in single precision",
    opcodes: /^(fexp2|flog2|fquantize2f16|f(sin|cos)_\w+)$/,
    applies: ({ width, theirs }) => width === 64 && Object.is(Math.fround(theirs[0]), theirs[0]),
  },
  {
    title: "doubles in single precision",
    opcodes: /^(fmod|frem)$/,
    applies: ({ width, operands: [a, b] }) => width === 64 && Math.fround(a / b) !== a / b,
  },
  {
    title: "doubles in single precision",
    opcodes: /^f2f16_r[du]$/,
    applies: ({ width, operands: [a] }) => width === 64 && Math.fround(a) !== a,
  },
  { title: "products read as bits", opcodes: /^bfdot\d+$/, applies: () => true },
  {
    title: "overflow to NaN",
    opcodes: /^f2f16/,
    applies: ({ width, ours, theirs }) => width === 64 && Math.abs(ours[0]) === Infinity && Number.isNaN(theirs[0]),
  },
  {
    title: "ldexp loses Inf, NaN and denormals",
    opcodes: /^ldexp$/,
    applies: ({ width, ours: [ours], theirs: [theirs] }) =>
      theirs === 0 &&
      (!Number.isFinite(ours) || isFlushed(ours, theirs, width) || Math.abs(ours) === FORMATS[width].largest),
  },
  {
    title: "denormal half called normal",
    opcodes: /^fisnormal$/,
    applies: ({ width, operands }) => width === 16 && isFlushed(operands[0], 0, 16),
  },
  {
    title: "signalling NaN",
    opcodes: /^(fmin|fmax|fsat|fsat_signed|fclamp_pos|f2u\d+_sat)(_mali)?$/,
    applies: ({ hasSignallingNan }) => hasSignallingNan,
  },
  {
    title: "negative zero sum",
    opcodes: /^f(add|sub)$/,
    applies: ({ width, mode, ours, theirs }) => width === 64 && mode === "rtz" && ours[0] === 0 && theirs[0] === 0,
  },
  {
    title: "rounding mode ignored",
    opcodes: /^(fadd|fsub|ffract|[iu]2f(32|64)|cube_amd)$/,
    applies: ({ mode, resultWidth, ours, theirs }) =>
      mode === "rtz" && ours.every((value, i) => roundsAway(value, theirs[i], resultWidth)),
  },
  {
    title: "rounding mode ignored",
    opcodes: /^fquantize2f16$/,
    applies: ({ mode, ours, theirs }) => mode === "rtz" && roundsAway(ours[0], theirs[0], 16),
  },
  {
    title: "rounding mode ignored",
    opcodes: /^pack_half_2x16(_split)?$/,
    applies: ({ mode, ours, theirs }) =>
      mode === "rtz" && halvesOf(ours[0]).every((half, i) => roundsAway(half, halvesOf(theirs[0])[i], 16)),
  },
  {
    title: "moves flush",
    opcodes: /^(fcsel(_g[et])?|f2f(16|32|64)|bf2f)$/,
    applies: ({ mode, width, resultWidth, ours, theirs }) =>
      mode === "flush" && width === resultWidth && isFlushed(ours[0], theirs[0], width),
  },
  {
    title: "moves flush",
    opcodes: /^cube_amd$/,
    applies: ({ mode, ours, theirs }) =>
      mode === "flush" && ours.every((value, i) => Object.is(value, theirs[i]) || isFlushed(value, theirs[i], 32)),
  },
  {
    title: "moves flush",
    opcodes: /^f2bf$/,
    applies: ({ mode, ours, theirs }) => mode === "flush" && (ours[0] & 0x7f80) === 0 && (theirs[0] & 0x7fff) === 0,
  },
];
