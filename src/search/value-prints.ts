import { isUndefined } from "../core/primitives/doubt.js";
import type { Program, Reg } from "../core/program.js";
import { mix } from "../core/random.js";
import { writesOf } from "../core/statements.js";
import type { Instrument } from "../execute/machine.js";
import { mixBits } from "../execute/opaque.js";

/** For each register, a digest of all the values that it takes in a series of runs. */
export class ValuePrints {
  /** Tells the runs apart. */
  run = 0;
  private readonly digests: Int32Array;

  constructor({ widths }: Program) {
    this.digests = new Int32Array(widths.length);
  }

  /** Undefined if it was never written. */
  of(reg: Reg): number | undefined {
    return this.digests[reg] || undefined;
  }

  readonly instrument: Instrument = (stmt, step) => {
    const { digests } = this;
    const written = writesOf(stmt);
    return (lane) => {
      step(lane);
      for (const reg of written) {
        const context = mix(digests[reg], this.run * 4096 + lane.element);
        digests[reg] = isUndefined(lane.doubts[reg]) ? context : mixBits(context, lane.bits[reg]);
      }
    };
  };
}
