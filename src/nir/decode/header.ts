import { STRUCT_FIELD } from "../dialects/header.js";
import { lookUp } from "../spec/fates.js";
import type { Vocabulary } from "../spec/vocabulary.js";
import type { Shader } from "../tree/types.js";

export type TessDomain = "triangles" | "quads" | "isolines";

/** The modelled fields of a header. Those that are absent have not been filled in yet. */
export interface Header {
  /** Mesa 22.3 prints so few fields that a missing flag says nothing. */
  readonly isTerse: boolean;
  /** Whether it is known to be from that release, and not merely written by hand. */
  readonly lacksFlags: boolean;
  /** A GLSL shader gets it when it is linked. */
  readonly hasSourceHash: boolean;
  /** Whether it lists the texture or image units in use, which it does once GL has numbered them. */
  readonly listsUnits: boolean;
  readonly hasName: boolean;
  /** `fragment` and so on. */
  readonly nextStage: string | undefined;
  readonly isIoLowered: boolean;
  readonly hasDefaultBlock: boolean;
  readonly blockCount: number;
  readonly sharedBytes: number;
  readonly scratchBytes: number;
  readonly workgroupSize: readonly number[] | undefined;
  readonly derivativeGroup: "none" | "quads" | "linear";
  readonly subgroupSizes: { readonly fixed: number; readonly least: number; readonly most: number };
  readonly runsPerSample: boolean;
  readonly hasIntegerPixelCentre: boolean;
  readonly tessDomain: TessDomain | undefined;
  readonly patchVertices: number;
  readonly invocations: number;
  readonly maxVertices: number;
  /** Of a geometry shader's input primitive, or 0. */
  readonly inputVertices: number;
  /** The fewest vertices that make one of its output primitives, or 0. */
  readonly leastVertices: number;
  readonly emitsPoints: boolean;
  readonly clipDistances: number;
  readonly cullDistances: number;
  readonly hasFeedbackStrides: boolean;
  /** The opaque fields, as printed. */
  readonly opaque: ReadonlyMap<string, string>;
  /** The `late` fields that are filled in, as printed. */
  readonly late: ReadonlyMap<string, string>;
  /** The members of each struct, where the dump lists them. */
  readonly structs: ReadonlyMap<string, string>;
}

const TESS_DOMAINS: Record<string, TessDomain> = {
  1: "triangles", 2: "quads", 3: "isolines", TRIANGLES: "triangles", QUADS: "quads", ISOLINES: "isolines",
}; // prettier-ignore

const DERIVATIVE_GROUPS: Record<string, Header["derivativeGroup"]> = {
  0: "none", 1: "quads", 2: "linear", QUADS: "quads", LINEAR: "linear",
}; // prettier-ignore

const UNSET = new Set(["0", "UNKNOWN", "UNSPECIFIED", "0, 0, 0"]);

/** Before linking, these hold the first value of their enum or a default. */
const GEOMETRY_FIELDS = new Set(["vertices_in", "invocations", "input_primitive", "output_primitive"]);

const FULL_HEADER_FIELDS = [
  "api_subgroup_size", "min_subgroup_size", "max_subgroup_size", "api_subgroup_size_draw_uniform",
  "subgroup_size_mode", "uses_sample_shading", "first_ubo_is_default_ubo",
]; // prettier-ignore

/** The value of a modelled field must be one that `decodeHeader` reads. */
function isReadable(field: string, value: string): boolean {
  if (field === "derivative_group") return lookUp(DERIVATIVE_GROUPS, value) !== undefined;
  return field === "first_ubo_is_default_ubo" || field === "uses_sample_shading"
    ? value === "true" || value === "false"
    : value !== "" && Number.isInteger(Number(value));
}

function workgroupSizeIn(text = ""): number[] | undefined {
  const size = text.split(",").map(Number);
  return size.length === 3 && size.every((extent) => Number.isInteger(extent) && extent > 0) ? size : undefined;
}

export function decodeHeader({ info }: Shader, { headerFields }: Vocabulary): Header {
  const [opaque, late, structs] = [new Map<string, string>(), new Map<string, string>(), new Map<string, string>()];
  for (const field in info) {
    const [fate, value] = [headerFields.get(field), info[field]];
    if (field.startsWith(STRUCT_FIELD)) structs.set(field, value);
    else if (!fate || (fate === "modelled" && !isReadable(field, value))) opaque.set(field, value);
    if (fate === "late" && !UNSET.has(value) && !(info.vertices_out === "0" && GEOMETRY_FIELDS.has(field)))
      late.set(field, value);
  }
  const count = (field: string): number => Number(info[field]) || 0;
  const isTerse = !FULL_HEADER_FIELDS.some((field) => field in info);
  return {
    isTerse,
    lacksFlags: isTerse && "source_sha1" in info,
    hasSourceHash: "source_blake3" in info || "source_sha1" in info,
    listsUnits: "textures_used" in info || "images_used" in info,
    hasName: "name" in info,
    nextStage: info.next_stage?.replace("MESA_SHADER_", "").toLowerCase(),
    isIoLowered: info.io_lowered === "true",
    hasDefaultBlock: info.first_ubo_is_default_ubo === "true",
    blockCount: count("num_ubos"),
    sharedBytes: count("shared_size"),
    scratchBytes: count("scratch"),
    workgroupSize: "workgroup_size_variable" in info ? undefined : workgroupSizeIn(info.workgroup_size),
    derivativeGroup: lookUp(DERIVATIVE_GROUPS, info.derivative_group ?? "0") ?? "none",
    subgroupSizes: {
      fixed: count("api_subgroup_size"),
      least: count("min_subgroup_size") || 1,
      most: count("max_subgroup_size") || 128,
    },
    runsPerSample: info.uses_sample_shading === "true",
    hasIntegerPixelCentre: info.pixel_center_integer === "true",
    tessDomain: lookUp(TESS_DOMAINS, info.primitive_mode ?? ""),
    patchVertices: count("tcs_vertices_out"),
    invocations: count("invocations"),
    maxVertices: count("vertices_out"),
    inputVertices: count("vertices_in"),
    leastVertices: ["POINTS", "LINE_STRIP", "TRIANGLE_STRIP"].indexOf(info.output_primitive ?? "") + 1,
    emitsPoints: info.output_primitive === "POINTS",
    clipDistances: count("clip_distance_array_size"),
    cullDistances: count("cull_distance_array_size"),
    hasFeedbackStrides: "xfb_stride" in info || "has_transform_feedback_varyings" in info,
    opaque,
    late,
    structs,
  };
}
