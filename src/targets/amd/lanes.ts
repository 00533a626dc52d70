/** Moves between the lanes of a wave. */
import type { Reg } from "../../core/program.js";
import { expectUniform, type Context } from "../../lower/context.js";
import { shuffle } from "../../lower/cross-lane.js";
import { lowered, type Target } from "../../lower/target.js";
import { below, like, masked, plus, times } from "../../nir/spec/alu/idioms.js";
import { READS_LANES } from "../../nir/spec/intrinsics/op.js";

const ROW = 16;

function ownLane(context: Context): Reg {
  context.dispatch.crossLane = "subgroup";
  return context.e.builtin("subgroup_invocation");
}

export const LANE_INTRINSICS: NonNullable<Target["intrinsics"]> = {
  // Each lane of a row has four bits in the two selectors, which name the lane of that row that it reads.
  lane_permute_16_amd: lowered("value low high ->", READS_LANES, "", (context, call) => {
    const { e } = context;
    const lane = ownLane(context);
    const [low, high] = ["low", "high"].map((role) => expectUniform(context, call.scalar(role), "a lane selector"));
    const selectors = e.op("select", below(e, masked(e, lane, ROW - 1), 8), low, high);
    const chosen = masked(e, e.op("ushr", selectors, times(e, masked(e, lane, 7), 4)), ROW - 1);
    return [shuffle(context, call.scalar("value"), e.op("ior", masked(e, lane, -ROW), chosen))];
  }),
  dpp16_shift_amd: lowered("value ->", READS_LANES, "base", (context, call) => {
    const { e } = context;
    const lane = ownLane(context);
    const isInRow = below(e, plus(e, masked(e, lane, ROW - 1), call.number("base")), ROW);
    const from = e.op("select", isInRow, plus(e, lane, call.number("base")), lane);
    return call
      .vector("value")
      .map((value) => e.op("select", isInRow, shuffle(context, value, from), like(e, value, 0)));
  }),
  write_invocation_amd: lowered("value written lane ->", READS_LANES, "", (context, call) => {
    const { e } = context;
    const isChosen = e.op("ieq", ownLane(context), expectUniform(context, call.scalar("lane"), "the lane to write"));
    const written = call.vector("written").map((value) => expectUniform(context, value, "the value to write"));
    return call.vector("value").map((value, i) => e.op("select", isChosen, written[i], value));
  }),
};
