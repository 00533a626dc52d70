import { defineTransform } from "nirvet";
import { emulateScans, WORD } from "./scans.js";

/**
 * Every invocation stays for the whole subgroup, and reads before it branches.
 *
 *   %1 = @exclusive_scan (%0)   =>   for (lane = 0; lane < subgroup size; lane++) {
 *                                      other = @read_invocation (%0, lane);
 *                                      if (lane < self && active[lane]) result = op(result, other);
 *                                    }
 */
export const readInStep = defineTransform((shader) =>
  emulateScans(shader, ({ b, lane, inPrefix, isActive, readLane, accumulate }) => {
    b.if(b.alu("uge", lane, b.read("load_subgroup_size", WORD)), () => b.jump("break"));
    const other = readLane();
    b.if(b.alu("iand", inPrefix(), isActive()), () => accumulate(other));
  }),
);
