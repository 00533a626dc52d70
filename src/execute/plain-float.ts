/** A short cut through `float-arithmetic.ts` for what most float operations are: 32 bits, no flag, ordinary values. */
import { CHAINED, doubtOfFloat, FIRM, LOOSE, TINY } from "../core/primitives/doubt.js";
import { FORMATS, fusedMultiplyAdd } from "../core/primitives/float-format.js";
import { extremeMagnitude, isShort, unitError } from "./float-error.js";
import { originOf, type Environment } from "./lane.js";
import { EXACTNESS, GUARANTEE, guaranteesOf, ROUNDING } from "./precision-log.js";
import type { Arithmetic, Step } from "./step.js";

const { abs, fround, max, min } = Math;
const SINGLE = FORMATS[32];
const [HUGE, MINUTE, UNIT] = [extremeMagnitude(SINGLE), 1 / extremeMagnitude(SINGLE), unitError(SINGLE)];
const OPS = new Set(["fadd", "fmul", "ffma", "fneg", "fabs", "fmin", "fmax"]);

const words = new Uint32Array(4);
const floats = new Float32Array(words.buffer);

const isOrdinary = (value: number): boolean => (abs(value) < HUGE && abs(value) > MINUTE) || value === 0;

export function isPlainFloat({ op, dst, rules }: Arithmetic, widths: number[]): boolean {
  return OPS.has(op) && widths[dst] === 32 && guaranteesOf(rules, rules.rounding[32], 32 in rules.denormals) === 0;
}

/** It leaves other values, and runs that log their events, to the step that `compile` makes. */
export function plainFloatStep({ op, dst, args }: Arithmetic, around: Environment, compile: () => Step): Step {
  const [first, second = first, third = first] = args;
  const rounds = op === "fadd" || op === "fmul" || op === "ffma";
  let general: Step | undefined;
  return (lane) => {
    const { bits, doubts } = lane;
    const { precision } = around.findings;
    words[0] = bits[first] as number;
    words[1] = bits[second] as number;
    words[2] = bits[third] as number;
    const a = floats[0], b = floats[1], c = floats[2]; // prettier-ignore
    const da = doubtOfFloat(doubts[first]), db = doubtOfFloat(doubts[second]), dc = doubtOfFloat(doubts[third]); // prettier-ignore

    let result, spread, magnitude = 0; // prettier-ignore
    if (op === "fadd") {
      result = fround(a + b);
      spread = da + db;
      magnitude = abs(a) + abs(b);
    } else if (op === "fmul") {
      result = fround(a * b);
      spread = abs(a) * db + abs(b) * da + da * db;
      magnitude = abs(result);
    } else if (op === "ffma") {
      result = isOrdinary(a * b) ? fround(fusedMultiplyAdd(SINGLE, a, b, c, "rte")) : NaN;
      spread = abs(a) * db + abs(b) * da + da * db + dc;
      magnitude = abs(fround(a * b)) + abs(c);
    } else if (op === "fneg" || op === "fabs") {
      result = op === "fneg" ? -a : abs(a);
      spread = da;
    } else {
      result = op === "fmin" ? min(a, b) : max(a, b);
      spread = abs(a - b) > da + db ? (result === a ? da : db) : max(da, db);
    }
    if (precision.keepsEvents || !(isOrdinary(a) && isOrdinary(b) && isOrdinary(c) && isOrdinary(result)))
      return (general ??= compile())(lane);

    floats[3] = result;
    bits[dst] = words[3];
    if (op === "fneg") {
      const from = lane.origins[first];
      lane.origins[dst] = from && originOf(from.cell, from.high, !from.negated, from.widened);
    }
    const slack = da + db + dc;
    if (!(slack < LOOSE)) return void (doubts[dst] = slack);
    const isExact =
      magnitude === 0 ||
      (slack === 0 && isShort(a, SINGLE) && isShort(b, SINGLE) && isShort(c, SINGLE) && isShort(result, SINGLE));
    if (!isExact) precision.lacked |= EXACTNESS | ROUNDING;
    const error = spread + (isExact ? 0 : magnitude * UNIT);
    if (error > 0) return void (doubts[dst] = error);
    if (result === 0) precision.lacked |= GUARANTEE.signedZero;
    doubts[dst] = result === 0 ? TINY : rounds || doubts[first] === CHAINED ? CHAINED : FIRM;
  };
}
