import type { Shader } from "../../ir/types.js";
import type { FloatRules } from "../program.js";

export type RulesFor = (flags: string[]) => FloatRules;

const MAX_REMEMBERED = 256;
const byControls = new Map<string, RulesFor>();

function rulesUnder(controls: string): RulesFor {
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
}

const FLAG_BITS = new Map(["exact", "preserve_sz", "preserve_inf", "preserve_nan"].map((flag, i) => [flag, 1 << i]));

/** The rules that an instruction's flags give under the shader's header. Equal rules are usually one object. */
export function floatRules({ info }: Shader): RulesFor {
  const controls = info.float_controls ?? "";
  let rulesFor = byControls.get(controls);
  if (!rulesFor) {
    if (byControls.size >= MAX_REMEMBERED) byControls.clear();
    byControls.set(controls, (rulesFor = rulesUnder(controls)));
  }
  return rulesFor;
}
