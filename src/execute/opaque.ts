import { FIRM, isUndefined } from "../core/primitives/doubt.js";
import { joinWords, wrapBits } from "../core/primitives/integer.js";
import type { Bits, OpaqueCall } from "../core/program.js";
import { mix } from "../core/random.js";
import { assign } from "./cross-lane.js";
import type { LaneStep, Running } from "./running.js";

export function mixBits(hash: number, bits: Bits): number {
  return typeof bits === "number" ? mix(hash, bits) : mix(mix(hash, Number(bits >> 32n)), Number(bits & 0xffffffffn));
}

/** The world supplies the results, as a function of the operands and, unless it is reorderable, of the effects so far. */
export function opaqueStep(call: OpaqueCall, widths: number[], run: Running): LaneStep {
  const { dsts, args, space, opacity, hints = [] } = call;
  return (lane) => {
    const operands = args.map((arg) => ({ bits: lane.bits[arg], doubt: lane.doubts[arg], width: widths[arg] }));
    run.journal?.push({ kind: "call", lane, call, operands });
    const hash = operands.reduce((sofar, { bits, doubt }) => mixBits(sofar, isUndefined(doubt) ? 0 : bits), 0);
    const keys = [hash >>> 0, opacity.purity === "reorderable" ? 0 : lane.effects];
    if (opacity.purity === "effect") lane.effects++;
    dsts.forEach((dst, i) => {
      const width = widths[dst];
      const word = (address: number): number =>
        run.opaqueFill ?? run.memory.world.read(space, keys, address, lane.element, hints[i] ?? "bits").bits;
      const bits = width === 64 ? joinWords(word(8 * i), word(8 * i + 4)) : wrapBits(word(4 * i), width);
      assign(lane, dst, { bits, doubt: FIRM, origin: undefined });
    });
  };
}
