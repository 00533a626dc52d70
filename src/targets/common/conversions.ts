import { Unsupported, type Reg } from "../../core/program.js";
import type { Context } from "../../lower/context.js";
import { lowered } from "../../lower/target.js";
import { greatest, least } from "../../nir/spec/alu/idioms.js";
import type { Primitive } from "../../nir/spec/alu/op.js";
import { lookUp, modelled, named } from "../../nir/spec/fates.js";
import { PURE } from "../../nir/spec/intrinsics/op.js";

type Base = "float" | "int" | "uint";

function baseOf(type: string | undefined): Base {
  const base = /^(float|u?int)\d*$/.exec(type ?? "")?.[1];
  if (!base) throw new Unsupported(`a conversion of ${type}`);
  return base as Base;
}

function limitsOf(base: Base, bits: number): [least: bigint, most: bigint] {
  const size = 1n << BigInt(bits);
  return base === "int" ? [-size / 2n, size / 2n - 1n] : [0n, size - 1n];
}

function clamped({ e }: Context, value: Reg, from: Base, to: Base, bits: number): Reg {
  const width = e.bitsOf(value);
  const [[lowest, highest], [low, high]] = [limitsOf(from, width), limitsOf(to, bits)];
  const order = from === "int" ? "ilt" : "ult";
  const raised = low > lowest ? greatest(e, order, value, e.int(low, width)) : value;
  return high < highest ? least(e, order, raised, e.int(high, width)) : raised;
}

const TO_WHOLE: Record<string, Primitive> = { rtne: "fround_even", ru: "fceil", rd: "ffloor" };
const TO_NARROWER: Record<string, Primitive> = { undef: "f2f", rtne: "f2f_rtne", rtz: "f2f_rtz" };

/** A double holds both bounds exactly, since they are powers of two. NaN becomes 0. */
function saturated({ e }: Context, value: Reg, to: Base, bits: number): Reg {
  const [low, high] = limitsOf(to, bits);
  const wide = e.convert("f2f", value, 64);
  const isLow = e.op("fge", e.float(Number(low), 64), wide);
  const isHigh = e.op("fge", wide, e.float(Number(high + 1n), 64));
  const inside = e.op(
    "select",
    e.op("feq", wide, wide),
    e.convert(to === "int" ? "f2i" : "f2u", wide, bits),
    e.int(0, bits),
  );
  return e.op("select", isLow, e.int(low, bits), e.op("select", isHigh, e.int(high, bits), inside));
}

/** OpenCL's conversions, with a rounding mode and saturation. */
export const CONVERT_ALU_TYPES = lowered(
  "value ->",
  PURE,
  { ...named("src_type dest_type rounding_mode"), ...modelled("saturate fp_math_ctrl") },
  (context, call) => {
    const { e } = context;
    const { src_type, dest_type, rounding_mode: mode = "undef" } = call.indices.words;
    const [from, to, { bits }] = [baseOf(src_type), baseOf(dest_type), call.def];
    const saturates = call.number("saturate") !== 0;
    // Saturation says what becomes of infinities and NaNs, whatever the shader's other operations may assume.
    if (saturates) e.rules = { ...e.rules, preserveInf: true, preserveNan: true };
    return call.vector("value").map((value) => {
      if (from !== "float" && to !== "float")
        return e.convert(
          from === "int" ? "i2i" : "u2u",
          saturates ? clamped(context, value, from, to, bits) : value,
          bits,
        );
      const rounding = lookUp(to === "float" ? TO_NARROWER : TO_WHOLE, mode);
      if (to !== "float" && (rounding || mode === "undef" || mode === "rtz")) {
        const whole = rounding ? e.op(rounding, value) : value;
        return saturates ? saturated(context, whole, to, bits) : e.convert(to === "int" ? "f2i" : "f2u", whole, bits);
      }
      if (saturates || !rounding || (from !== "float" && mode === "rtz"))
        throw new Unsupported(`a conversion to ${dest_type} that ${saturates ? "saturates" : `rounds as ${mode}`}`);
      if (from !== "float") return e.convert(from === "int" ? "i2f" : "u2f", value, bits);
      return e.convert(bits < e.bitsOf(value) ? rounding : "f2f", value, bits);
    });
  },
);
