/**
 * Inputs for testing NGG and control shaders. Their lanes exchange vertices by index, so on arbitrary arguments they read what no
 * lane wrote. The text does not name its arguments, so they are recognised by their uses. A wrong guess wastes a run.
 */
import type { Footprint, Scenario } from "../../../core/footprint.js";
import type { Location } from "../../../core/resources.js";
import type { Context } from "../../../lower/context.js";
import { sharedSpace } from "../../../lower/memory/buffers.js";
import { range } from "../../../nir/spec/alu/idioms.js";
import { eachOf, lookUp } from "../../../nir/spec/fates.js";
import { instrsOf, usesOf } from "../../../nir/tree/traverse.js";
import type { Instr, ValueId } from "../../../nir/tree/types.js";
import { layoutOf, TARGET } from "./layout.js";
import { exportsOf, wavesOf } from "./listing.js";
import { nggScenario, withIdleLanes, type Role } from "./ngg/scenario.js";

const ONE_WAVE = 1 << 28;

/** What an instruction takes from its operand. */
type Use =
  | "primitive count"
  | "low half"
  | "high half"
  | "narrow index"
  | "invocation"
  | "wave's number"
  | "workgroup's count"
  | "flag" | "bits"
  | "integer"
  | "whole";

function usesByValue(instrs: Instr[]): Map<ValueId, Use[]> {
  const constants = new Map(instrs.flatMap((each) => (each.kind === "const" ? [[each.def.id, each.values[0]]] : [])));
  const useBy = (instr: Instr): Use => {
    if (instr.kind === "intrinsic" && instr.name === "is_subgroup_invocation_lt_amd")
      return Number(instr.indices.base) === 8 ? "primitive count" : "bits";
    if (instr.kind !== "alu") return "whole";
    const form = [instr.op, ...instr.srcs.flatMap(({ value }) => constants.get(value) ?? [])].join(" ");
    if (["ubfe 0 16", "extract_u16 0", "iand 65535"].includes(form)) return "low half";
    if (["ubfe 16 16", "extract_u16 1", "ushr 16"].includes(form)) return "high half";
    if (["ubfe 9 8", "ubfe 18 8"].includes(form)) return "narrow index";
    if (form === "ubfe 24 4") return "wave's number";
    if (["ubfe 12 9", "ubfe 22 9"].includes(form)) return "workgroup's count";
    if (form === "ubfe 8 5") return "invocation";
    if (instr.op === "bitz" || instr.op === "bitnz") return "flag";
    if (instr.op === "iadd") return "integer";
    return ["iand", "ubfe", "ushr", "extract_u8"].includes(instr.op) ? "bits" : "whole";
  };
  const uses = new Map<ValueId, Use[]>();
  for (const instr of instrs)
    for (const value of usesOf(instr)) uses.set(value, [...(uses.get(value) ?? []), useBy(instr)]);
  return uses;
}

/** Each word that the driver supplies, with the uses of all its loads. */
function argumentsOf({ e, own }: Context): [Location, Use[]][] {
  const instrs = instrsOf(own.shader.source);
  const uses = usesByValue(instrs);
  const byLine = new Map<number | undefined, Use[]>();
  for (const instr of instrs)
    if (instr.kind === "intrinsic" && instr.def?.components === 1 && instr.srcs.length === 0)
      byLine.set(instr.line, uses.get(instr.def.id) ?? []);
  const found = new Map<string, [Location, Use[]]>();
  for (const { place, line } of e.accesses) {
    const { space } = place;
    if (space.kind !== "input" || space.family !== "driver" || line === undefined || !byLine.has(line)) continue;
    const location = { space, keys: [], address: e.known(place.address) ?? 0 };
    found.set(space.name, [location, [...(found.get(space.name)?.[1] ?? []), ...byLine.get(line)!]]);
  }
  return [...found.values()].sort(([a], [b]) => a.space.name.localeCompare(b.space.name, "en", { numeric: true }));
}

/** The values that still have their names, by the name and the word. */
const NAMED: Record<string, Role | (Role | undefined)[]> = {
  merged_wave_info_amd: "wave",
  workgroup_num_input_vertices_amd: "vertices",
  workgroup_num_input_primitives_amd: "primitives",
  "gs_vertex_offset_amd base=0": "pair",
  "gs_vertex_offset_amd base=1": "pair",
  packed_passthrough_primitive_amd: "packed",
  vertex_id_zero_base: "id",
  cull_any_enabled_amd: "culls",
  ...eachOf<Role>("cull_small_triangles_enabled_amd cull_small_lines_enabled_amd", "culls small"),
  ...eachOf<Role>("cull_front_face_enabled_amd cull_back_face_enabled_amd", "culls face"),
  ...eachOf<Role[]>("cull_triangle_viewport_xy_scale_and_offset_amd cull_line_viewport_xy_scale_and_offset_amd", [
    "scale",
    "scale",
  ]),
  ...eachOf<Role>("cull_small_triangle_precision_amd cull_small_line_precision_amd", "precision"),
  clip_half_line_width_amd: ["half width", "half width"],
};

function roleByUse({ space }: Location, uses: Use[]): Role | undefined {
  const has = (...some: Use[]): boolean => some.some((use) => uses.includes(use));
  if (space.perLane)
    return has("low half", "high half") ? "pair" : has("narrow index") ? "packed" : has("integer") ? "id" : undefined;
  if (has("primitive count", "wave's number")) return "wave";
  if (has("workgroup's count")) return "workgroup";
  return has("integer") ? "base" : has("flag") || (uses.length > 0 && !has("whole")) ? "flags" : undefined;
}

function rolesOf(context: Context): [Location, Role][] {
  const named = [...context.spaces.values()].flatMap((space) =>
    [lookUp(NAMED, space.name)]
      .flat()
      .map((role, i) => [{ space, keys: [] as number[], address: 4 * i }, role] as const),
  );
  const byUse = argumentsOf(context).flatMap(([location, uses]) =>
    location.space.name.includes("_arg_amd") ? [[location, roleByUse(location, uses)] as const] : [],
  );
  return [...named, ...byUse]
    .flatMap(([location, role]): [Location, Role][] => (role ? [[location, role]] : []))
    .sort(([a], [b]) => a.space.name.localeCompare(b.space.name, "en", { numeric: true }));
}

/** A few patches, or just more than a wave holds. A shader that does not test its lanes has no idle ones. */
function somePatches(context: Context, subgroupSize: number, testsLanes: boolean): Scenario {
  const vertices = context.dispatch.groupSize;
  return (random) => {
    const patches = random.oneIn(8) ? Math.min(Math.floor(subgroupSize / vertices) + 2, 32) : 1 + random.below(3);
    const busy = patches * vertices;
    const lanes = testsLanes ? withIdleLanes(random, busy, subgroupSize) : busy;
    const values = {
      workgroup_num_input_primitives_amd: busy,
      tcs_primitive_mode_amd: 1 + random.below(3),
      tcs_tess_levels_to_tes_amd: -random.below(2),
    };
    const words = Object.entries(values).flatMap(([name, bits]) => {
      const space = context.spaces.get(name);
      return space ? [{ location: { space, keys: [], address: 0 }, bits }] : [];
    });
    return { lanes, subgroupSize, words };
  };
}

/** One wave with one patch. A control shader has its invocation's number above that of its patch in the wave. */
function onePatch(all: [Location, Use[]][], lanes: number, subgroupSize: number): Scenario {
  const having = (use: Use): Location[] => all.flatMap(([location, uses]) => (uses.includes(use) ? [location] : []));
  return (random) => {
    const patch = random.oneIn(2) ? 0 : random.below(4);
    const ids = having("invocation").flatMap((location) =>
      range(lanes).map((lane) => ({ location, lane, bits: patch | (lane << 8) })),
    );
    const counts = having("primitive count").map((location) => ({ location, bits: lanes | (lanes << 8) | ONE_WAVE }));
    return { lanes, subgroupSize, words: [...ids, ...counts] };
  };
}

export function prepareWaves(context: Context, footprint: Footprint): void {
  const { stage, dispatch, own } = context;
  const plan = layoutOf(context)?.workgroup;
  const subgroupSize = plan?.waves[0] ?? wavesOf(own)[0];
  const isNgg = plan ? plan.kind === "ngg" : exportsOf(own).some(({ target }) => target === TARGET.primitive);
  // No later stage shares memory with one that exports.
  if (plan || isNgg) footprint.unobserved = sharedSpace(context).name;
  if (plan?.kind === "control") footprint.scenario = somePatches(context, subgroupSize, !plan.hasControlWord);
  else if (stage === "tess_ctrl" && own.operations.has("load_vector_arg_amd"))
    footprint.scenario = onePatch(argumentsOf(context), dispatch.groupSize, subgroupSize);
  if (!isNgg || stage === "fragment") return;
  dispatch.isBatched = stage !== "mesh";
  const isNarrow = plan?.kind === "ngg" ? plan.isNarrow : own.usesSharedOffsets && stage !== "geometry";
  footprint.scenario = nggScenario(rolesOf(context), {
    subgroupSize,
    isOneWave:
      plan?.kind === "ngg"
        ? plan.isOneWave
        : own.operations.has("ballot") && !own.operations.has("lane_permute_16_amd"),
    emitted: stage === "geometry" ? own.shader.header.maxVertices : undefined,
    lanes: stage === "mesh" ? dispatch.groupSize : undefined,
    stride: isNarrow ? 9 : 10,
  });
}
