/** Names for the enums among an intrinsic's indices that some release prints as numbers. */
import { accessNames } from "./names.js";

const INTERPOLATIONS = ["NONE", "SMOOTH", "FLAT", "NOPERSPECTIVE", "EXPLICIT", "COLOR"].map(
  (it) => `INTERP_MODE_${it}`,
);
const BASE_TYPES = [
  ...["uint", "int", "float", "float16", "bfloat16", "e4m3fn", "e5m2", "double"],
  ...[8, 16, 64].flatMap((bits) => [`uint${bits}`, `int${bits}`]),
  "bool",
];
const RAY_QUERY_VALUES = [
  ...[
    ...["type", "t", "instance_custom_index", "instance_id", "instance_sbt_index", "geometry_index", "primitive_index"],
    ...["barycentrics", "front_face", "object_ray_direction", "object_ray_origin", "object_to_world"],
    ...["world_to_object", "candidate_aabb_opaque"],
  ].map((it) => `intersection_${it}`),
  ...["tmin", "flags", "world_ray_direction", "world_ray_origin"],
];

const named = (value: string, names: string[]): string => (/^\d+$/.test(value) && names[Number(value)]) || value;

/** A number that has no known name stays a number. */
export function todaysIndex(intrinsic: string, key: string, value: string): [key: string, value: string] {
  if (/^(?:src_|dst_)?access$/.test(key)) return [key, accessNames(value)];
  if (/^(?:src|dest)_base_type2?$/.test(key)) return [key, named(value, BASE_TYPES)];
  if (key === "interp_mode") return [key, named(value, INTERPOLATIONS)];
  if (key === "base" && intrinsic === "rq_load") return ["ray_query_value", named(value, RAY_QUERY_VALUES)];
  return [key, key === "mem_modes" && value === "" ? "0" : value];
}

const INVARIANT_BIT = 26;
const RAW_SEMANTICS =
  /(\bio location=[^,/]{0,200}?)((?: no_varying| no_sysval_output| gs_streams\([^)]*\)){0,3}) \/\*(-?\d+)\*\//;

/** Mesa 22.3 shows that an output is invariant only in the raw bits, in a comment. 25.0 has a word for it. */
export function withUnprintedSemantics(indices: string): string {
  return indices.replace(RAW_SEMANTICS, (all, start: string, end: string, raw: string) =>
    (Number(raw) >>> INVARIANT_BIT) & 1 ? `${start} invariant${end}` : all,
  );
}
