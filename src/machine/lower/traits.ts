import type { Variable } from "../../ir/types.js";
import type { Place } from "../program.js";
import type { Context } from "./context.js";
import { baseName, namesake, opaqueName } from "./survey.js";
import { declaredWorkgroupSize } from "./system-values.js";

/*
 * Traits are the parts of a shader's meaning that the machine does not execute. One that changes makes the verdict
 * `unknown`, so that it can never be proved away.
 */

const HEADER_TRAITS = [
  "early_fragment_tests", "post_depth_coverage", "inner_coverage", "origin_upper_left", "pixel_center_integer",
  "depth_layout", "stencil_front_layout", "stencil_back_layout", "advanced_blend_modes", "color_is_dual_source_blend",
  "pixel_interlock_ordered", "pixel_interlock_unordered", "sample_interlock_ordered", "sample_interlock_unordered",
  "window_space_position", "ccw", "point_mode", "derivative_group", "use_legacy_math_rules", "float_controls",
  "require_full_quads", "quad_derivatives", "maximally_reconverges", "zero_initialize_shared_memory", "view_mask",
]; // prettier-ignore

/** These are zero until linking fills them in. */
const LINKED_TRAITS = [
  "vertices_out", "invocations", "tcs_vertices_out", "output_primitive", "input_primitive", "primitive_mode", "spacing",
]; // prettier-ignore

/** Outputs that have a meaning when they are not written, so that starting to write one is a change. */
const OPTIONAL_OUTPUTS =
  /FRAG_RESULT_(DEPTH|STENCIL)|SLOT_(CLIP_DIST|CULL_DIST|LAYER|VIEWPORT|PSIZ|EDGE|PRIMITIVE_SHADING_RATE)/;

function noteHeader({ own, other, footprint: { traits } }: Context): void {
  const { info } = own.shader;
  // Mesa 22.3 prints none of the flags, and names its source by SHA-1.
  const arePrinted = ![own, other].some(({ shader }) => "source_sha1" in shader.info);
  for (const field of arePrinted ? HEADER_TRAITS : []) {
    if (info[field] !== other.shader.info[field]) traits.set(`the header's ${field}`, info[field] ?? "unset");
  }
  for (const field of info.vertices_out === "0" ? [] : LINKED_TRAITS) {
    if (info[field] && !/^(0|UNKNOWN|UNSPECIFIED)$/.test(info[field])) traits.set(`the header's ${field}`, info[field]);
  }
  const size = declaredWorkgroupSize(own.shader);
  if (size) traits.set("the workgroup size", size.join("x"));
}

function isBound({ mode, type, location }: Variable): boolean {
  return (mode === "ubo" || mode === "ssbo" || opaqueName(type) !== undefined) && location !== "~0";
}

export function noteTraits(context: Context): void {
  const { own, other, older, stage, footprint } = context;
  const { traits, spaces } = footprint;
  noteHeader(context);
  if (stage === "fragment" && spaces.get("output FRAG_RESULT_DATA")?.live.size) {
    traits.set("the colour's target", own.broadcastsColour ? "every buffer" : "numbered buffers");
  }
  if (!context.dispatch.perSample && (own !== older || own.operations.has("load_sample_id"))) {
    traits.set(
      "the use of the sample id, which forces sample shading,",
      own.operations.has("load_sample_id") ? "used" : "unused",
    );
  }
  if (context.formats.size) traits.set("the set of image formats", [...context.formats].sort().join(", "));

  for (const { space, present, live } of spaces.values()) {
    const optional = space.kind === "output" && OPTIONAL_OUTPUTS.exec(space.name)?.[0];
    if (optional && (own === older ? present : live).size) footprint.optionalOutputs.add(optional);
  }
  for (const variable of own.shader.variables) {
    const isUsedByName =
      isBound(variable) &&
      own.used.has(variable.name) &&
      !other.numbered.has("texture") &&
      !other.numbered.has("image");
    if (isUsedByName && namesake(own.shader, variable))
      traits.set(`the binding of ${baseName(variable.name)}`, String(variable.binding));
  }
  const lost = own === older ? [...own.guarantees].find((word) => !other.guarantees.has(word)) : undefined;
  if (lost) context.caveats.add(`after has no ${lost} access, which the machine cannot observe`);
}

/** Where one stored component goes besides the next stage: the rasteriser, a stream, a transform feedback buffer. */
export function noteRouting(context: Context, place: Place, indices: Record<string, string>, nth: number): void {
  const { e, own, older, footprint } = context;
  const address = e.known(place.address);
  if (address === undefined || context.stage === "fragment") return;
  const { io = "", xfb = "" } = indices;
  const note = (topic: string, value: string | undefined, absent: string): void => {
    // Linking adds these, so gaining one is no change.
    if (value !== undefined || own !== older)
      footprint.traits.set(`${topic} of ${place.space.name}@${address}`, value ?? absent);
  };

  const component = (address >> 2) & 3;
  const captures = [...xfb.matchAll(/components?=(\d)(?:\.\.(\d))?\W+buffer=(\d+)\W+offset=(\d+)/g)].map((found) =>
    found.slice(1).map(Number),
  );
  const capture = captures.find(([first, last]) => component >= first && component <= (last || first));
  note(
    "the transform feedback",
    capture && `buffer ${capture[2]} offset ${capture[3] + 4 * (component - capture[0])}`,
    "none",
  );
  note("the stream", new RegExp(`gs_streams\\([^)]*${"xyzw"[nth]}=(\\d)`).exec(io)?.[1], "0");
  const isVarying = /SLOT_(VAR|PATCH)/.test(place.space.name);
  const isWithheld = io.includes(isVarying ? "no_varying" : "no_sysval_output");
  if (isVarying ? !capture : own.shader.info.next_stage === undefined || /FRAGMENT/.test(own.shader.info.next_stage)) {
    footprint.traits.set(
      `the reader of ${place.space.name}@${address}`,
      isWithheld ? "none" : isVarying ? "the next stage" : "the rasteriser",
    );
  }
}
