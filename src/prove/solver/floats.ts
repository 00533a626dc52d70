import { floatBits } from "../../core/primitives/float-format.js";
import type { Term } from "../terms/graph.js";
import { asBit, literal } from "./bit-vectors.js";

const SHAPES: Record<number, string> = { 16: "5 11", 32: "8 24", 64: "11 53" };
const ARITHMETIC = { fadd: "fp.add", fmul: "fp.mul", fdiv: "fp.div", ffma: "fp.fma" };
const ROUNDINGS = { ffloor: "RTN", fceil: "RTP", ftrunc: "RTZ", fround_even: "RNE" };
const COMPARISONS = { feq: "fp.eq", flt: "fp.lt", fge: "fp.geq" };

const toFloat = (width: number): string => `(_ to_fp ${SHAPES[width]})`;
const constant = (value: number, width: number): string =>
  `(${toFloat(width)} ${literal(floatBits(value, width), width)})`;

function fits(x: string, from: number, width: number, signed: boolean): string {
  const [lowest, limit] = signed ? [-(2 ** (width - 1)), 2 ** (width - 1)] : [0, 2 ** width];
  const whole = `(fp.roundToIntegral RTZ ${x})`;
  const bounds = `(fp.geq ${whole} ${constant(lowest, from)}) (fp.lt ${whole} ${constant(limit, from)})`;
  return `(and (not (fp.isInfinite ${x})) ${bounds})`;
}

/** A float operation in the IEEE theory, with the executor's one NaN. Undefined for those that stay uninterpreted. */
export function floatExpression({ op, width, args, name, rules }: Term, names: string[]): string | undefined {
  if (rules && Object.keys({ ...rules.denormals, ...rules.rounding }).length) return undefined;
  const from = args[0].width;
  const operands = names.map((each) => `(${toFloat(from)} ${each})`);
  const [a, b] = operands;
  const result = (x: string): string =>
    `(let ((r ${x})) (ite (fp.isNaN r) ${literal(floatBits(NaN, width), width)} (fp.to_ieee_bv r)))`;
  switch (op) {
    case "fadd":
    case "fmul":
    case "fdiv":
    case "ffma":
      return result(`(${ARITHMETIC[op]} RNE ${operands.join(" ")})`);
    case "fneg":
    case "fabs":
      return result(`(${op === "fneg" ? "fp.neg" : "fp.abs"} ${a})`);
    case "fmin":
    case "fmax": {
      // The theory leaves the order of two zeros open.
      const [low, high] = op === "fmin" ? [a, b] : [b, a];
      const takesFirst = `(or (fp.isNaN ${b}) (fp.lt ${low} ${high}) (and (fp.eq ${a} ${b}) (fp.isNegative ${low})))`;
      return result(`(ite ${takesFirst} ${a} ${b})`);
    }
    case "ffloor":
    case "fceil":
    case "ftrunc":
    case "fround_even":
      return result(`(fp.roundToIntegral ${ROUNDINGS[op]} ${a})`);
    case "feq":
    case "flt":
    case "fge":
      return asBit(`(${COMPARISONS[op]} ${a} ${b})`);
    case "f2f":
    case "f2f_rtne":
    case "f2f_rtz":
      // Without a rounding mode, a conversion to 16 bits may go either way.
      if (op === "f2f" && width === 16) return undefined;
      return result(`(${toFloat(width)} ${op === "f2f_rtz" ? "RTZ" : "RNE"} ${a})`);
    case "i2f":
      return result(`(${toFloat(width)} RNE ${names[0]})`);
    case "u2f":
      return result(`((_ to_fp_unsigned ${SHAPES[width]}) RNE ${names[0]})`);
    case "f2i":
    case "f2u": {
      const converted = `((_ fp.to_${op === "f2i" ? "sbv" : "ubv"} ${width}) RTZ ${a})`;
      return `(ite ${fits(a, from, width, op === "f2i")} ${converted} ${literal(0, width)})`;
    }
    case "f2i_fits":
    case "f2u_fits":
      return asBit(fits(a, from, Number(name), op === "f2i_fits"));
    default:
      return undefined;
  }
}
