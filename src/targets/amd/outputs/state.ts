/** What the hardware and the driver tell the stages before the rasteriser about their waves, rings and state. */
import { Unsupported, type Hint, type Reg } from "../../../core/program.js";
import type { Family } from "../../../core/resources.js";
import { state, type Context } from "../../../lower/context.js";
import { lowered, type Target } from "../../../lower/target.js";
import { greatest, isNonZero, least, masked, range, shift } from "../../../nir/spec/alu/idioms.js";
import { eachOf } from "../../../nir/spec/fates.js";
import { PURE, READS_STATE } from "../../../nir/spec/intrinsics/op.js";
import { edgeFlagsOf, layoutOf } from "./layout.js";

interface Traits {
  perLane?: boolean;
  hint?: Hint;
  /** The bits that the hardware's field has. */
  mask?: number;
  /** Whether Mesa keeps its reads in order. */
  isOrdered?: boolean;
  /** Whether it is opaque but in the step that brings it in, since later passes may know more of its range. */
  isPlanned?: boolean;
}

/** By the name between `load_` and `_amd`. */
const VALUES: Record<string, Traits> = {
  ...eachOf<Traits>("merged_wave_info", { hint: "bits" }),
  ...eachOf<Traits>("workgroup_num_input_vertices workgroup_num_input_primitives", { hint: "pixel", mask: 0x1ff }),
  ...eachOf<Traits>("gs_vertex_offset packed_passthrough_primitive", { perLane: true, hint: "bits" }),
  ...eachOf<Traits>("initial_edgeflags", { perLane: true, hint: "bits", isOrdered: true }),
  ...eachOf<Traits>("clamp_vertex_color", { hint: "bool" }),
  ...eachOf<Traits>(
    `cull_any_enabled cull_front_face_enabled cull_back_face_enabled cull_ccw cull_small_triangles_enabled
     cull_small_lines_enabled`,
    { hint: "bool", isOrdered: true },
  ),
  ...eachOf<Traits>(
    `cull_triangle_viewport_xy_scale_and_offset cull_line_viewport_xy_scale_and_offset cull_small_triangle_precision
     cull_small_line_precision clip_half_line_width`,
    { hint: "float" },
  ),
  ...eachOf<Traits>("pipeline_stat_query_enabled prim_gen_query_enabled tcs_tess_levels_to_tes", {
    hint: "bool",
    isPlanned: true,
  }),
  ...eachOf<Traits>("streamout_config streamout_buffer", { hint: "bits", isPlanned: true }),
  ...eachOf<Traits>("streamout_write_index streamout_offset", { hint: "pixel", isPlanned: true }),
  provoking_vtx_in_prim: { hint: "quarter", mask: 2, isPlanned: true },
  tcs_primitive_mode: { hint: "quarter", isPlanned: true },
  ...eachOf<Traits>("ring_attr ring_gsvs ring_tess_factors ring_mesh_scratch gs_wave_id", {
    hint: "bits",
    isPlanned: true,
  }),
  ...eachOf<Traits>("ring_attr_offset ring_gs2vs_offset ring_tess_factors_offset ring_mesh_scratch_offset", {
    hint: "bits",
    mask: 0xff00,
    isPlanned: true,
  }),
};

/** The counts of a wave's vertices and primitives, which follow from those of its workgroup. */
function waveInfo(context: Context): Reg {
  const { e } = context;
  const size = e.builtin("subgroup_size");
  const earlier = e.op("imul", e.builtin("subgroup_id"), size);
  const [vertices, primitives] = ["vertices", "primitives"].map((of) => {
    const all = hardwareValue(context, `workgroup_num_input_${of}`);
    return least(e, "ilt", greatest(e, "ilt", e.op("isub", all, earlier), e.word(0)), size);
  });
  return e.op("ior", vertices, shift(e, "ishl", primitives, 8));
}

function hasPlannedValues(context: Context): boolean {
  const { workgroup, strides } = layoutOf(context) ?? {};
  return workgroup !== undefined || strides !== undefined;
}

/** Under a plan that gives them a meaning, the older shader has these values too, so that they are no news of the driver's. */
export const familyOfValues = (context: Context): Family => (hasPlannedValues(context) ? "fixed" : "driver");

/** `base` picks one of several values of a name. */
export function hardwareValue(context: Context, name: string, bits = 32, component = 0, base?: number): Reg {
  const { e } = context;
  const plan = layoutOf(context)?.workgroup;
  if (plan && name === "merged_wave_info") return waveInfo(context);
  const isEdges = plan?.kind === "ngg" && name === "initial_edgeflags";
  const { hint, perLane, mask = isEdges ? edgeFlagsOf(plan) : undefined } = VALUES[name];
  // Only where the primitives come from the input assembler do their edges differ.
  const isUniform = isEdges && (context.stage === "geometry" || context.stage === "mesh");
  const id = {
    kind: "state",
    name: `${name}_amd${base === undefined ? "" : ` base=${base}`}`,
    isPlaceholder: true,
  } as const;
  const word = state(context, id, { perLane: perLane && !isUniform, hint, component, family: familyOfValues(context) });
  return bits === 1 ? isNonZero(e, word) : e.convert("u2u", mask ? masked(e, word, mask) : word, bits);
}

export const STATE_INTRINSICS: NonNullable<Target["intrinsics"]> = Object.fromEntries(
  Object.entries(VALUES).map(([name, { isOrdered, isPlanned }]) => [
    `load_${name}_amd`,
    lowered("->", isOrdered ? READS_STATE : PURE, "base stream_id", (context, { def, indices: { numbers } }) => {
      if (isPlanned && !hasPlannedValues(context)) throw new Unsupported(`intrinsic load_${name}_amd`);
      return range(def.components).map((i) =>
        hardwareValue(context, name, def.bits, i, numbers.base ?? numbers.stream_id),
      );
    }),
  ]),
);
