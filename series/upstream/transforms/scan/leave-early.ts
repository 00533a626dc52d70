import { defineTransform } from "nirvet";
import { emulateScans } from "./scans.js";

/**
 * Each invocation leaves the loop once its prefix is complete. In an exclusive scan, lane k has then left by the time
 * the lanes above it read it.
 *
 *   %1 = @exclusive_scan (%0)   =>   for (lane = 0; lane < self; lane++)
 *                                      if (active[lane]) result = op(result, @read_invocation (%0, lane));
 */
export const leaveEarly = defineTransform((shader) =>
  emulateScans(shader, ({ b, inPrefix, isActive, readLane, accumulate }) => {
    b.if(b.alu("inot", inPrefix()), () => b.jump("break"));
    b.if(isActive(), () => accumulate(readLane()));
  }),
);
