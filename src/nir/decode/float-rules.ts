import type { Shader } from "../tree/types.js";
import { memoized } from "../tree/memo.js";

/** The latitude that one float operation has. An `exact` one has `noContract`, `noReassoc` and `noTransform`. */
export interface FloatRules {
  /** Its result may not be made more precise, as by fusing a product into a sum. */
  noContract: boolean;
  noReassoc: boolean;
  /** Other identities of the real numbers may not be used. Each of the two above implies it. */
  noTransform: boolean;
  /** It is part of an opcode that Mesa lowers in several ways, so the three above do not pin its bits. */
  approximate: boolean;
  preserveSignedZero: boolean;
  preserveInf: boolean;
  preserveNan: boolean;
  /** By width. Where a width has no entry, a denormal may be kept or flushed. */
  denormals: Partial<Record<number, "preserve" | "flush">>;
  rounding: Partial<Record<number, "rte" | "rtz">>;
}

/** Takes an instruction's flags, and `approximate` besides if its opcode is `neverExact`. */
export type RulesFor = (flags: string[]) => FloatRules;

const [CONTRACT, REASSOC, TRANSFORM, APPROXIMATE, SIGNED_ZERO, INF, NAN] = [1, 2, 4, 8, 16, 32, 64];

/** `nir_print` shows only the first restriction of an inexact instruction; either of the first two implies the third. */
const FLAG_BITS = new Map([
  ["exact", CONTRACT | REASSOC | TRANSFORM],
  ["no_contract", CONTRACT | TRANSFORM],
  ["no_reassoc", REASSOC | TRANSFORM],
  ["no_transform", TRANSFORM],
  ["approximate", APPROXIMATE],
  ["preserve_sz", SIGNED_ZERO],
  ["preserve_inf", INF],
  ["preserve_nan", NAN],
]);

const rulesUnder = memoized((controls): RulesFor => {
  const denormals: FloatRules["denormals"] = {};
  const rounding: FloatRules["rounding"] = {};
  for (const [, mode, width] of controls.matchAll(/(preserve|flush|rte|rtz)_fp(\d+)/g)) {
    if (mode === "preserve" || mode === "flush") denormals[Number(width)] = mode;
    else rounding[Number(width)] = mode as "rte" | "rtz";
  }
  const made: FloatRules[] = [];
  return (flags) => {
    let stated = 0;
    for (const flag of flags) stated |= FLAG_BITS.get(flag) ?? 0;
    const bits = stated & TRANSFORM ? stated : stated & ~APPROXIMATE;
    return (made[bits] ??= {
      noContract: (bits & CONTRACT) !== 0,
      noReassoc: (bits & REASSOC) !== 0,
      noTransform: (bits & TRANSFORM) !== 0,
      approximate: (bits & APPROXIMATE) !== 0,
      preserveSignedZero: (bits & SIGNED_ZERO) !== 0,
      preserveInf: (bits & INF) !== 0,
      preserveNan: (bits & NAN) !== 0,
      denormals,
      rounding,
    });
  };
});

/** The rules of an instruction without flags, in a shader without float controls. */
export const NO_FLOAT_FLAGS: FloatRules = rulesUnder("")([]);

/** The rules that an instruction's flags give under the shader's header. Equal rules are usually one object. */
export function floatRules({ info }: Shader): RulesFor {
  return rulesUnder(info.float_controls ?? "");
}
