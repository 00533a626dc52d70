import type { Reg } from "../../core/program.js";
import { expectUniform, type Context } from "../../lower/context.js";
import { maskOf } from "../../lower/cross-lane.js";
import { driverState } from "../../lower/driver-state.js";
import { laneMask } from "../../lower/lane-masks.js";
import { lowered, type LowerIntrinsic, type Target } from "../../lower/target.js";
import { imageOf } from "../../lower/textures/image.js";
import { surfaceState } from "../../lower/textures/surfaces.js";
import { below, masked, range, shift } from "../../nir/spec/alu/idioms.js";
import { IMAGE_FORMS } from "../../nir/spec/intrinsics/memory.js";
import { PURE, row } from "../../nir/spec/intrinsics/op.js";
import { textureRow } from "../../nir/spec/textures.js";
import { restoreDirection } from "./cube.js";
import { FMASK, FMASK_INTRINSICS, FMASK_TEXTURE_OPS } from "./fmask.js";
import { LANE_INTRINSICS } from "./lanes.js";
import { MEMORY_INTRINSICS } from "./memory.js";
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

function descriptorOf(context: Context, name: string, handle: Reg, count: number): Reg[] {
  return range(count).map((component) =>
    surfaceState(context, name, [handle], { component, hint: "bits", family: "driver" }),
  );
}

const ARGUMENT = "base arg_upper_bound_u32_amd";

export const AMD: Target = {
  name: "amd",
  choosesLayouts: true,
  sampleLayout: FMASK,
  placer: PLACER,
  outputs: OUTPUTS,
  prepareTests: prepareWaves,
  restoreCoordinates: restoreDirection,
  accessFlags: {
    "cp-ge-coherent-amd": "guarantee",
    "smem-amd": "uniform address",
    "fmask-lowered-amd": "names fragment",
  },
  textureOps: {
    ...FMASK_TEXTURE_OPS,
    descriptor_amd: {
      ...textureRow("target", ""),
      lower: (context, { surface, tex }) =>
        descriptorOf(context, "descriptor", surface.handle, tex.source.def.components),
    },
    sampler_descriptor_amd: {
      ...textureRow("target", ""),
      lower: (context, { sampler, tex }) =>
        descriptorOf(context, "sampler descriptor", sampler(), tex.source.def.components),
    },
  },
  intrinsics: {
    ...UNMODELLED,
    ...MEMORY_INTRINSICS,
    ...FMASK_INTRINSICS,
    ...OUTPUT_INTRINSICS,
    ...LANE_INTRINSICS,
    ...Object.fromEntries(
      IMAGE_FORMS.map(([prefix, image, indices]) => [
        `${prefix}_descriptor_amd`,
        lowered(`${image} ->`, PURE, indices, (context, call) =>
          descriptorOf(context, "descriptor", imageOf(context, call).handle, call.def.components),
        ),
      ]),
    ),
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
