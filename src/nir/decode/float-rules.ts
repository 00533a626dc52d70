import type { Shader } from "../tree/types.js";
import { memoized } from "../tree/memo.js";

/** The latitude that one float operation has. */
export interface FloatRules {
  exact: boolean;
  preserveSignedZero: boolean;
  preserveInf: boolean;
  preserveNan: boolean;
  /** By width. Where a width has no entry, a denormal may be kept or flushed. */
  denormals: Partial<Record<number, "preserve" | "flush">>;
  rounding: Partial<Record<number, "rte" | "rtz">>;
}

export type RulesFor = (flags: string[]) => FloatRules;

const FLAG_BITS = new Map(["exact", "preserve_sz", "preserve_inf", "preserve_nan"].map((flag, i) => [flag, 1 << i]));

const rulesUnder = memoized((controls): RulesFor => {
  const denormals: FloatRules["denormals"] = {};
  const rounding: FloatRules["rounding"] = {};
  for (const [, mode, width] of controls.matchAll(/(preserve|flush|rte|rtz)_fp(\d+)/g)) {
    if (mode === "preserve" || mode === "flush") denormals[Number(width)] = mode;
    else rounding[Number(width)] = mode as "rte" | "rtz";
  }
  const made = Array.from({ length: 16 }, (_, flags) => ({
    exact: (flags & 1) !== 0,
    preserveSignedZero: (flags & 2) !== 0,
    preserveInf: (flags & 4) !== 0,
    preserveNan: (flags & 8) !== 0,
    denormals,
    rounding,
  }));
  return (flags) => made[flags.reduce((sum, flag) => sum | (FLAG_BITS.get(flag) ?? 0), 0)];
});

/** The rules that an instruction's flags give under the shader's header. Equal rules are usually one object. */
export function floatRules({ info }: Shader): RulesFor {
  return rulesUnder(info.float_controls ?? "");
}
