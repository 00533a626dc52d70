import { expect, test } from "vitest";
import { CHAINED, FIRM, LOOSE, TINY, UNDEFINED } from "../../src/core/primitives/doubt.js";
import { floatBits } from "../../src/core/primitives/float-format.js";
import { Random } from "../../src/core/random.js";
import { arithmeticStep } from "../../src/execute/arithmetic.js";
import { Findings, newRegisters } from "../../src/execute/lane.js";
import { NO_FLOAT_FLAGS } from "../../src/nir/decode/float-rules.js";

const VALUES = [0, -0, 1, -1, 0.5, 3, 0.1, -1 / 3, 2047, 4097, 1e-20, -1e-21, 1e20, 3e38, 1e-40, Infinity, NaN];
const DOUBTS = [FIRM, FIRM, FIRM, FIRM, CHAINED, CHAINED, TINY, 1e-7, 0.75, -1e-9, LOOSE, UNDEFINED];

test.each(Object.entries({ fadd: 2, fmul: 2, ffma: 3, fneg: 1, fabs: 1, fmin: 2, fmax: 2 }))(
  "%s gives the same whether or not its run logs events",
  (op, arity) => {
    const random = new Random(1);
    const widths = [32, 32, 32, 32];
    const wrong = [];
    for (let round = 0; round < 3000; round++) {
      const args = Array.from({ length: arity }, () => random.below(3));
      const operands = [0, 1, 2].map(() => [floatBits(random.pick(VALUES), 32), random.pick(DOUBTS)]);
      const [short, long] = [false, true].map((logsFloats) => {
        const [findings, lane] = [new Findings(logsFloats), newRegisters(widths, new Map())];
        operands.forEach(([bits, doubt], reg) => ([lane.bits[reg], lane.doubts[reg]] = [bits, doubt]));
        arithmeticStep({ op, dst: 3, args, rules: NO_FLOAT_FLAGS }, widths, { findings })(lane);
        const { relied, lacked, contested, readsDenormal } = findings.precision;
        return [lane.bits[3], lane.doubts[3], relied, lacked, contested, readsDenormal].join();
      });
      if (short !== long) wrong.push({ args, operands, short, long });
    }
    expect(wrong).toEqual([]);
  },
);
