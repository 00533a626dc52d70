import type { Stage } from "../tree/types.js";

/** What only one stage has, the surest first. */
const SIGNS: [Stage, RegExp][] = [
  ["task", /\blaunch_mesh_workgroups|VARYING_SLOT_TASK_COUNT/],
  ["geometry", /\b(?:emit_vertex|end_primitive)(?:_with_counter)?\b/],
  [
    "mesh",
    /\bstore_per_primitive_output\b|\bset_vertex_and_primitive_count\b|VARYING_SLOT_PRIMITIVE_(?:INDICES|COUNT)/,
  ],
  ["tess_eval", /\bload_tess_coord|\bgl_TessCoord\b|SYSTEM_VALUE_TESS_COORD/],
  ["tess_ctrl", /\b(?:load|store)_per_vertex_output\b|\bgl_out\b|&gl_TessLevel\w+ \(shader_out/],
  ["vertex", /\bVERT_ATTRIB_|\bload_(?:vertex_id|instance_id|first_vertex|base_vertex)|\bgl_(?:Vertex|Instance)I/],
  [
    "fragment",
    /\bFRAG_RESULT_|\bgl_Fr(?:ag|ontFacing)|(?:@|intrinsic )(?:discard|demote|terminate|interp_deref|is_helper|load_(?:frag_|front_face|barycentric|interpolated|sample_|helper|point_coord))/,
  ],
  ["tess_eval", /\bload_per_vertex_input\b/],
  [
    "compute",
    /\bload_(?:(?:local|global)_invocation|(?:num_)?work_?group)|_shared\b|\bshared_atomic|\bgl_(?:Local|Global|WorkGroup)|\(shared /,
  ],
  // Without a sign of the other stages, varyings are written by the first stage and read by the last.
  ["vertex", /store_output.{0,300}VARYING_SLOT_|\bshader_out .{0,300}VARYING_SLOT_|\bgl_Position\b/],
  ["fragment", /VARYING_SLOT_|(?:@|= f)dd[xy]|= (?:\(\w+\))?(?:tex|txb|lod) /],
  ["vertex", /_(?:in|out)put\b|\bshader_(?:in|out)\b/],
];

/** The stage of NIR without a header, by its locations and intrinsics. */
export function inferStage(text: string): Stage {
  return SIGNS.find(([, sign]) => sign.test(text))?.[0] ?? "compute";
}
