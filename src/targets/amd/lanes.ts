/** Moves between the lanes of a wave. */
import type { Emitter } from "../../core/emitter.js";
import { Unsupported, type Reg } from "../../core/program.js";
import { expectUniform, type Context } from "../../lower/context.js";
import { shuffle } from "../../lower/cross-lane.js";
import { lowered, type Target } from "../../lower/target.js";
import { below, like, masked, plus, times } from "../../nir/spec/alu/idioms.js";
import { inert, named } from "../../nir/spec/fates.js";
import { READS_LANES } from "../../nir/spec/intrinsics/op.js";

const ROW = 16;

function ownLane(context: Context): Reg {
  context.dispatch.crossLane = "subgroup";
  return context.e.builtin("subgroup_invocation");
}

/** `source` is given the numbers in the printed mask. */
function swizzle(form: RegExp, source: (e: Emitter, lane: Reg, numbers: number[]) => Reg): ReturnType<typeof lowered> {
  const indices = {
    ...named("swizzle_mask"),
    fetch_inactive: inert("an inactive lane's value is undefined either way"),
  };
  return lowered("value ->", READS_LANES, indices, (context, call) => {
    const numbers = form.exec(call.indices.words.swizzle_mask)?.slice(1).map(Number);
    if (!numbers) throw new Unsupported("a swizzle with this mask");
    const from = source(context.e, ownLane(context), numbers);
    return call.vector("value").map((value) => shuffle(context, value, from));
  });
}

export const LANE_INTRINSICS: NonNullable<Target["intrinsics"]> = {
  quad_swizzle_amd: swizzle(/^([0-3])([0-3])([0-3])([0-3])$/, (e, lane, choices) => {
    const packed = choices.reduce((sum, choice, i) => sum | (choice << (2 * i)), 0);
    const chosen = masked(e, e.op("ushr", e.word(packed), times(e, masked(e, lane, 3), 2)), 3);
    return e.op("ior", masked(e, lane, -4), chosen);
  }),
  // It works within each 32 lanes.
  masked_swizzle_amd: swizzle(/^\(\(id & (\d+)\) \| (\d+)\) \^ (\d+)$/, (e, lane, [and, or, xor]) =>
    e.op("ixor", e.op("ior", masked(e, lane, and | -32), e.word(or)), e.word(xor)),
  ),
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
