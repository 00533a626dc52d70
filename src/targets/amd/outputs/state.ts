/** What the hardware and the driver tell the stages before the rasteriser about their waves, rings and state. */
import type { Hint, Reg } from "../../../core/program.js";
import { state, type Context } from "../../../lower/context.js";
import { lowered, type Target } from "../../../lower/target.js";
import { isNonZero, masked, range } from "../../../nir/spec/alu/idioms.js";
import { eachOf } from "../../../nir/spec/fates.js";
import { PURE, READS_STATE } from "../../../nir/spec/intrinsics/op.js";
import { layoutOf } from "./layout.js";

interface Traits {
  perLane?: boolean;
  hint?: Hint;
  /** The bits that the hardware's field has. */
  mask?: number;
  /** Whether Mesa keeps its reads in order. */
  isOrdered?: boolean;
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
};

/** `base` picks one of several values of a name. */
export function hardwareValue(context: Context, name: string, bits = 32, component = 0, base?: number): Reg {
  const { e } = context;
  const { perLane, hint, mask } = VALUES[name];
  // To compare it with a plain vertex shader, every lane of an NGG wave is given a vertex, and culling is off.
  const isPlain = layoutOf(context)?.primitive !== undefined;
  if (isPlain && name === "cull_any_enabled") return e.int(0, bits);
  const id = {
    kind: "state",
    name: `${name}_amd${base === undefined ? "" : ` base=${base}`}`,
    isPlaceholder: true,
  } as const;
  const word = state(context, id, { perLane, hint, component, family: "driver" });
  if (isPlain && name === "merged_wave_info") return e.op("ior", masked(e, word, ~0xff), e.word(64));
  return bits === 1 ? isNonZero(e, word) : e.convert("u2u", mask ? masked(e, word, mask) : word, bits);
}

export const STATE_INTRINSICS: NonNullable<Target["intrinsics"]> = Object.fromEntries(
  Object.entries(VALUES).map(([name, { isOrdered }]) => [
    `load_${name}_amd`,
    lowered("->", isOrdered ? READS_STATE : PURE, "base", (context, { def, indices }) =>
      range(def.components).map((i) => hardwareValue(context, name, def.bits, i, indices.numbers.base)),
    ),
  ]),
);
