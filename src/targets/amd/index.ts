import { expectUniform } from "../../lower/context.js";
import { maskOf } from "../../lower/cross-lane.js";
import { driverState } from "../../lower/driver-state.js";
import { laneMask } from "../../lower/lane-masks.js";
import { lowered, type LowerIntrinsic, type Target } from "../../lower/target.js";
import { below, masked, shift } from "../../nir/spec/alu/idioms.js";
import { PURE, row } from "../../nir/spec/intrinsics/op.js";
import { restoreDirection } from "./cube.js";
import { UPGRADED_DEPTH } from "./depth-clamp.js";
import { DESCRIPTOR_INTRINSICS, DESCRIPTOR_TEXTURE_OPS } from "./descriptors.js";
import { FMASK, FMASK_INTRINSICS, FMASK_TEXTURE_OPS } from "./fmask.js";
import { LANE_INTRINSICS } from "./lanes.js";
import { prepareLocalIds } from "./local-ids.js";
import { MEMORY_INTRINSICS } from "./memory.js";
import { preparePatches } from "./patches.js";
import { PLACER } from "./placer.js";
import { OUTPUT_INTRINSICS, OUTPUTS } from "./outputs/index.js";
import { prepareWaves } from "./outputs/waves.js";
import { UNMODELLED } from "./unmodelled.js";

/** The text does not say what an argument holds, only how large it can be. */
function argument(perLane: boolean): LowerIntrinsic {
  return (context, call) => {
    const { e } = context;
    const bound = call.number("arg_upper_bound_u32_amd") >>> 0;
    const isBounded = bound > 0 && bound < 2 ** 32 - 1;
    const values = driverState(context, call, ["base"], perLane, isBounded ? "pixel" : undefined);
    return isBounded ? values.map((value) => e.op("assuming", below(e, value, bound + 1), value)) : values;
  };
}

const ARGUMENT = "base arg_upper_bound_u32_amd";

export const AMD: Target = {
  name: "amd",
  choosesLayouts: true,
  sampleLayout: FMASK,
  conventions: [UPGRADED_DEPTH],
  placer: PLACER,
  outputs: OUTPUTS,
  prepareTests(context, footprint) {
    prepareWaves(context, footprint);
    preparePatches(context, footprint);
    prepareLocalIds(context, footprint);
  },
  restoreCoordinates: restoreDirection,
  accessFlags: {
    "cp-ge-coherent-amd": "guarantee",
    "smem-amd": "uniform address",
    "fmask-lowered-amd": "names fragment",
  },
  textureOps: {
    ...FMASK_TEXTURE_OPS,
    ...DESCRIPTOR_TEXTURE_OPS,
  },
  intrinsics: {
    ...UNMODELLED,
    ...MEMORY_INTRINSICS,
    ...FMASK_INTRINSICS,
    ...OUTPUT_INTRINSICS,
    ...LANE_INTRINSICS,
    ...DESCRIPTOR_INTRINSICS,
    load_user_data_amd: row("->", { action: "driver state" }, PURE),
    load_scalar_arg_amd: lowered("->", PURE, ARGUMENT, argument(false)),
    load_vector_arg_amd: lowered("->", PURE, ARGUMENT, argument(true)),
    mbcnt_amd: lowered("value addend ->", PURE, "", (context, call) => {
      const { e } = context;
      context.dispatch.crossLane = "subgroup";
      const lower = e.op("iand", maskOf(context, call.vector("value")), laneMask(context, "lt"));
      return [e.op("iadd", e.op("bit_count", lower), call.scalar("addend"))];
    }),
    is_subgroup_invocation_lt_amd: lowered("value ->", PURE, "base", (context, call) => {
      const { e } = context;
      context.dispatch.crossLane = "subgroup";
      const packed = expectUniform(context, call.scalar("value"), "a count of lanes");
      return [
        e.op("ult", e.builtin("subgroup_invocation"), masked(e, shift(e, "ushr", packed, call.number("base")), 0x7f)),
      ];
    }),
  },
};
