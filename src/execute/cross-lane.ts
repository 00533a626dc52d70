import { FLOAT_UPDATES } from "../nir/decode/indices.js";
import { doubtOfBits, FIRM, TINY, UNDEFINED } from "../core/primitives/doubt.js";
import type { CrossLane, Reg } from "../core/program.js";
import { combine, formula, identityOf } from "./formula.js";
import type { Lane, Environment, Value } from "./lane.js";

export const valueOf = (lane: Lane, reg: Reg): Value => ({
  bits: lane.bits[reg],
  doubt: lane.doubts[reg],
  origin: lane.origins[reg],
});

export function assign(lane: Lane, reg: Reg, value: Value): void {
  lane.bits[reg] = value.bits;
  lane.doubts[reg] = value.doubt;
  lane.origins[reg] = value.origin;
}

/** The active lanes come in subgroup order. */
export function crossLaneStep(stmt: CrossLane, widths: number[], around: Environment): (active: Lane[]) => void {
  const { dst, value } = stmt;
  const width = widths[value];
  switch (stmt.kind) {
    case "shuffle":
      return (active) => {
        for (const lane of active) {
          const source = active.find((other) => other.subgroupInvocation === lane.bits[stmt.lane]);
          assign(lane, dst, source ? valueOf(source, value) : { bits: around.garbage(width), doubt: UNDEFINED });
          if (lane.doubts[stmt.lane] !== FIRM)
            lane.doubts[dst] += doubtOfBits(lane.doubts[stmt.lane], lane.bits[stmt.lane], 32);
        }
      };
    case "ballot":
      return (active) => {
        const mask = { bits: 0n, doubt: FIRM };
        for (const lane of active) {
          if (lane.bits[value]) mask.bits |= 1n << BigInt(lane.subgroupInvocation);
          mask.doubt += lane.doubts[value];
        }
        for (const lane of active) assign(lane, dst, mask);
      };
    case "scan": {
      const step = formula([width, width], (s, [a, b]) => [combine(s, stmt.op, a, b, b)], around);
      // A float scan may start from its identity or from its first lane, which shows in the sign of a zero.
      const least = FLOAT_UPDATES.has(stmt.op) ? TINY : FIRM;
      const identity = { bits: identityOf(stmt.op, width), doubt: least };
      const clusterOf = (lane: Lane): number => (stmt.cluster ? Math.floor(lane.subgroupInvocation / stmt.cluster) : 0);
      return (active) => {
        const totals = new Map<number, Value>();
        for (const lane of active) {
          const sofar = totals.get(clusterOf(lane));
          const total = sofar ? step(sofar, valueOf(lane, value))[0] : valueOf(lane, value);
          if (total.doubt === FIRM) total.doubt = least;
          totals.set(clusterOf(lane), total);
          assign(lane, dst, stmt.span === "exclusive" ? (sofar ?? identity) : total);
        }
        if (stmt.span === "reduce")
          for (const lane of active) assign(lane, dst, totals.get(clusterOf(lane)) ?? identity);
      };
    }
  }
}
