/** Names for what older releases print as a number, or not at all. */

const numbered = (prefix: string, count: number, suffix = ""): string[] =>
  Array.from({ length: count }, (_, i) => `${prefix}${i}${suffix}`);

const VARYING_SLOTS = [
  ...["POS", "COL0", "COL1", "FOGC", ...numbered("TEX", 8), "PSIZ", "BFC0", "BFC1", "EDGE", "CLIP_VERTEX"],
  ...["CLIP_DIST0", "CLIP_DIST1", "CULL_DIST0", "CULL_DIST1", "PRIMITIVE_ID", "LAYER", "VIEWPORT", "FACE", "PNTC"],
  ...["TESS_LEVEL_OUTER", "TESS_LEVEL_INNER", "BOUNDING_BOX0", "BOUNDING_BOX1", "VIEW_INDEX", "VIEWPORT_MASK"],
  ...[...numbered("VAR", 32), ...numbered("PATCH", 32), ...numbered("VAR", 16, "_16BIT")],
];
const VERTEX_ATTRIBUTES = [
  ...["POS", "NORMAL", "COLOR0", "COLOR1", "FOG", "COLOR_INDEX", ...numbered("TEX", 8), "POINT_SIZE"],
  ...[...numbered("GENERIC", 16), "EDGEFLAG"],
];
const FRAGMENT_RESULTS = ["DEPTH", "STENCIL", "COLOR", "SAMPLE_MASK", ...numbered("DATA", 8)];

/** Slots that mean something else in one stage. */
const SHARED_SLOTS = new Map([
  ["mesh TESS_LEVEL_OUTER", "PRIMITIVE_COUNT"],
  ["mesh TESS_LEVEL_INNER", "PRIMITIVE_INDICES"],
  ["mesh BOUNDING_BOX0", "CULL_PRIMITIVE"],
  ["task BOUNDING_BOX0", "TASK_COUNT"],
]);

/** Names a numeric input or output location; any other location stays as it is. */
export function locationName(location: string, stage: string, mode: string): string {
  if (!/^\d+$/.test(location) || (mode !== "shader_in" && mode !== "shader_out")) return location;
  if (stage === "compute" || stage === "kernel") return location;
  const slot = Number(location);
  const named = (prefix: string, name: string | undefined): string => (name ? prefix + name : location);
  if (stage === "vertex" && mode === "shader_in") return named("VERT_ATTRIB_", VERTEX_ATTRIBUTES[slot]);
  if (stage === "fragment" && mode === "shader_out") return named("FRAG_RESULT_", FRAGMENT_RESULTS[slot]);
  const name = VARYING_SLOTS[slot];
  if (name === "FACE" && stage !== "fragment") return "VARYING_SLOT_PRIMITIVE_SHADING_RATE";
  return named("VARYING_SLOT_", SHARED_SLOTS.get(`${stage} ${name}`) ?? name);
}

const LATER_ACCESS = [
  ...["is-swizzled-amd", "uses-format-amd", "fmask-lowered-amd", "speculatable", "cp-ge-coherent-amd", "in-bounds"],
  ...["keep-scalar", "smem-amd", "skip-helpers", "atomic", "fused-eu-disable-intel", "sparse"],
  ...["istream-pan", "estream-pan"],
];

/** In the order 26.1 prints them, each with its bit, which no release has moved. */
const ACCESS_BITS: [string, number][] = [
  ["coherent", 0],
  ["restrict", 1],
  ["volatile", 2],
  ["readonly", 4],
  ["writeonly", 3],
  ["non-uniform", 5],
  ["reorderable", 6],
  ["non-temporal", 7],
  ["include-helpers", 8],
  ...LATER_ACCESS.map((name, i): [string, number] => [name, 9 + i]),
];

export const ACCESS_WORDS = ACCESS_BITS.map(([name]) => name);

export function accessNames(access: string): string {
  if (!/^\d+$/.test(access)) return access.replace("in-bounds-agx", "in-bounds");
  const mask = Number(access);
  const names = ACCESS_BITS.filter(([, bit]) => (mask >>> bit) & 1).map(([name]) => name);
  for (let bit = ACCESS_BITS.length; bit < 32; bit++) if ((mask >>> bit) & 1) names.push(`bit${bit}`);
  return names.join("|") || "none";
}

/** The built-ins whose system value is not simply their own name in capitals. */
const SYSTEM_VALUES = new Map([
  ["FrontFacing", "FRONT_FACE"],
  ["SamplePosition", "SAMPLE_POS"],
  ["PatchVerticesIn", "VERTICES_IN"],
  ["PrimitiveIDIn", "PRIMITIVE_ID"],
  ["WorkGroupID", "WORKGROUP_ID"],
  ["NumWorkGroups", "NUM_WORKGROUPS"],
  ["LocalGroupSize", "WORKGROUP_SIZE"],
  ["WorkGroupSize", "WORKGROUP_SIZE"],
  ["SubgroupInvocationID", "SUBGROUP_INVOCATION"],
  ["VertexIDMESA", "VERTEX_ID_ZERO_BASE"],
]);
const REGULAR_SYSTEM_VALUE =
  /^(?:(?:Vertex|Instance|Draw|Invocation|Primitive|Sample|Subgroup|(?:Local|Global)Invocation)ID|(?:Instance|View|Device|LocalInvocation)Index|Base(?:Vertex|Instance)|(?:Frag|Point|Tess)Coord|TessLevel(?:Outer|Inner)|SampleMaskIn|HelperInvocation|NumSubgroups|Subgroup(?:Size|Invocation|(?:Eq|Ge|Gt|Le|Lt)Mask))$/;

/** Mesa 22.3 prints a system variable without its location, so its GLSL name is all there is. */
export function systemValueOf(variable: string): string | undefined {
  const stem = /^gl_(\w+?)(?:ARB|EXT|OES)?(?:@\d+)?$/.exec(variable)?.[1].replace("SubGroup", "Subgroup");
  if (stem === undefined) return undefined;
  const regular = REGULAR_SYSTEM_VALUE.test(stem) ? stem.replace(/([a-z])([A-Z])/g, "$1_$2").toUpperCase() : undefined;
  const name = SYSTEM_VALUES.get(stem) ?? regular;
  return name && `SYSTEM_VALUE_${name}`;
}
