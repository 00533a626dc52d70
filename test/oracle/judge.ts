import type { Value } from "../../src/execute/lane.js";
import { doubtOfFloat, isUndefined, LOOSE, TINY } from "../../src/core/primitives/doubt.js";
import { FORMATS } from "../../src/core/primitives/float-format.js";
import { wrapBits } from "../../src/core/primitives/integer.js";
import type { FloatRules } from "../../src/core/program.js";
import { everyWidth, STRICT } from "../machine/evaluate.js";

/** In the order of MODES in driver.c. */
export const MODES: { name: string; rules: FloatRules }[] = [
  { name: "rte", rules: STRICT },
  { name: "rtz", rules: { ...STRICT, rounding: everyWidth("rtz" as const) } },
  { name: "flush", rules: { ...STRICT, denormals: everyWidth("flush" as const) } },
];

/** From the best to the worst. */
export const FINDINGS = ["equal", "within bound", "left free", "undefined", "Mesa crashed", "different"] as const;
export type Finding = (typeof FINDINGS)[number];

export const asFloat = (bits: bigint | number, width: number): number => FORMATS[width].decode(wrapBits(bits, width));

export function isSignallingNan(bits: bigint, width: number): boolean {
  const quietBit = 1n << BigInt(FORMATS[width].precision - 2);
  return Number.isNaN(asFloat(bits, width)) && (bits & quietBit) === 0n;
}

function judgeComponent({ bits, doubt }: Value, theirs: bigint | undefined, floatWidth?: number): Finding {
  if (isUndefined(doubt)) return "undefined";
  if (theirs === undefined) return "Mesa crashed";
  if (BigInt(bits) === theirs) return "equal";
  if (floatWidth) {
    const [a, b] = [asFloat(bits, floatWidth), asFloat(theirs, floatWidth)];
    // NIR pins no NaN's bits.
    if (Number.isNaN(a) && Number.isNaN(b)) return "equal";
    if (doubt === TINY && a === b) return "within bound";
    if (doubt > TINY && doubt < LOOSE && Math.abs(a - b) <= doubt) return "within bound";
  }
  return doubtOfFloat(doubt) === LOOSE ? "left free" : "different";
}

/** The worst finding among the components of one result. */
export function judge(ours: Value[], theirs: bigint[] | undefined, floatWidth?: number): Finding {
  return FINDINGS[
    Math.max(...ours.map((value, i) => FINDINGS.indexOf(judgeComponent(value, theirs?.[i], floatWidth))))
  ];
}
