import { below, isNonZero, masked, plus, range, shift, times, widenBool } from "../nir/spec/alu/idioms.js";
import { Unsupported, type Hint, type Place, type Reg } from "../core/program.js";
import { lookUp } from "../nir/spec/fates.js";
import { placeAt, privateSpace, state, type Context, type StateOptions } from "./context.js";
import { laneMask, spreadMask, type LaneRelation } from "./lane-masks.js";
import { hasWorkgroups } from "./memory/buffers.js";

type Definition = (context: Context) => Reg[];

function supplied(name: string, count: number, hint: Hint, perLane = false, usualLimits?: number[]): Definition {
  return (context) =>
    context.overwritten.get(name) ??
    range(count).map((i) => state(context, name, { hint, perLane, usualLimits, component: count > 1 ? i : undefined }));
}

/** Only for a limit that holds in all of Mesa. */
function limited(definition: Definition, limit: number): Definition {
  return (context) =>
    definition(context).map((value) => context.e.op("assuming", below(context.e, value, limit), value));
}

function combined(op: "iadd" | "imul", a: Definition, b: Definition): Definition {
  return (context) => {
    const [x, y] = [a(context), b(context)];
    return x.map((value, i) => context.e.op(op, value, y[i]));
  };
}

/** Where the header has none, this one is tried. */
const TRIAL_WORKGROUP_SIZE = [4, 3, 2];

export function workgroupSize({ binding, caveats }: Pick<Context, "binding" | "caveats">): readonly number[] {
  if (!binding.workgroupSize) caveats.add("the workgroup size is not fixed, and only one was tried");
  return binding.workgroupSize ?? TRIAL_WORKGROUP_SIZE;
}

/** Most drivers allow only 16 bits for the number of workgroups along y and z. */
const GRID_LIMITS = [2 ** 32, 2 ** 16 - 2, 2 ** 16 - 2];

function base(name: string, exists: "hasBaseWorkgroupId" | "hasBaseGlobalInvocationId"): Definition {
  return (context) =>
    context.binding[exists]
      ? supplied(name, 3, "pixel", false, GRID_LIMITS)(context)
      : range(3).map(() => context.e.word(0));
}

const baseGroup = base("base_workgroup_id", "hasBaseWorkgroupId");
const baseGlobal = base("base_global_invocation_id", "hasBaseGlobalInvocationId");
const groupId = supplied("workgroup_id", 3, "pixel", false, GRID_LIMITS);
const groupCount = supplied("num_workgroups", 3, "extent", false, GRID_LIMITS);
const groupSize: Definition = (context) => workgroupSize(context).map((n) => context.e.word(n));

const FIRST: StateOptions = { hint: "handle", fixedInTests: () => 0 };

/** Under quad derivatives, each four lanes are a 2x2 block of the workgroup, and the blocks go row by row. */
function localIndex(context: Context): Reg {
  const { e } = context;
  const isAlone = context.stage === "fragment" || (context.stage === "tess_ctrl" && !context.dispatch.isBatched);
  if (!hasWorkgroups(context.stage) && !isAlone) {
    // A driver that runs vertices in workgroups numbers their lanes subgroup by subgroup.
    context.dispatch.crossLane = "subgroup";
    const first = e.op("imul", e.builtin("subgroup_id"), e.builtin("subgroup_size"));
    return e.op("iadd", first, e.builtin("subgroup_invocation"));
  }
  const lane = e.builtin("invocation");
  // Tests run only the first patch or quad of a workgroup.
  if (!hasWorkgroups(context.stage))
    return e.op("iadd", lane, state(context, "first lane of the patch or quad", FIRST));
  if (context.binding.derivativeGroup !== "quads") return lane;
  const [width, height] = workgroupSize(context);
  if (width % 2 || height % 2) throw new Unsupported("quad derivatives in a workgroup of an odd size");
  const quad = shift(e, "ushr", lane, 2);
  const x = e.op("iadd", times(e, e.op("umod", quad, e.word(width / 2)), 2), masked(e, lane, 1));
  const y = e.op("iadd", times(e, e.op("udiv", quad, e.word(width / 2)), 2), masked(e, shift(e, "ushr", lane, 1), 1));
  return e.op("iadd", times(e, y, width), x);
}

const localId: Definition = (context) => {
  const { e } = context;
  const [width, height] = workgroupSize(context);
  const index = localIndex(context);
  const row = e.op("udiv", index, e.word(width));
  return [e.op("umod", index, e.word(width)), e.op("umod", row, e.word(height)), e.op("udiv", row, e.word(height))];
};

const globalIdFrom = (group: Definition): Definition => combined("iadd", combined("imul", group, groupSize), localId);
const globalId = globalIdFrom(combined("iadd", groupId, baseGroup));
const globalSize = combined("imul", groupCount, groupSize);
const firstVertex = supplied("first_vertex", 1, "int");
const vertexIndex = supplied("vertex_id_zero_base", 1, "int", true);

/** The four lanes of a quad are a 2x2 block of pixels. NIR holds a pixel's coordinates in 16 bits. */
const pixel: Definition = (context) => {
  const { e } = context;
  const lane = e.builtin("invocation");
  const quad = limited(supplied("quad position", 2, "pixel", false, [2 ** 13 - 1, 2 ** 13 - 1]), 2 ** 15)(context);
  return quad.map((corner, axis) => e.op("iadd", times(e, corner, 2), masked(e, shift(e, "ushr", lane, axis), 1)));
};

const depth = supplied("frag_coord.z", 1, "float", true);
const inverseW = supplied("frag_coord.w", 1, "float", true);
const isFront: Definition = (context) => [isNonZero(context.e, state(context, "front_face", { hint: "bool" }))];

export function samplePosition(context: Context, sample: Reg): Reg[] {
  const { e } = context;
  return range(2).map((component) => {
    const sixteenths = masked(
      e,
      state(context, "sample position in 16ths", { component, keys: [sample], hint: "bits", family: "driver" }),
      15,
    );
    return e.op("fmul", e.convert("u2f", sixteenths, 32), e.float(1 / 16, 32));
  });
}

/** The coverage as the shader has changed it so far. */
export function coveragePlace(context: Context): Place {
  return placeAt(privateSpace(context, "current coverage"), [], context.e.word(0));
}

const INTEGERS_AND_BOOLEANS: Record<string, Definition> = {
  first_vertex: firstVertex,
  vertex_id_zero_base: vertexIndex,
  vertex_id: combined("iadd", vertexIndex, firstVertex),
  is_indexed_draw: (context) => [
    widenBool(context.e, isNonZero(context.e, state(context, "is_indexed_draw", { hint: "bool" })), 32),
  ],
  base_vertex: (context) => [
    context.e.op("iand", firstVertex(context)[0], systemValue(context, "is_indexed_draw", 1, 32)[0]),
  ],
  instance_id: supplied("instance_id", 1, "int", true),
  base_instance: supplied("base_instance", 1, "int"),
  instance_index: combined("iadd", supplied("instance_id", 1, "int", true), supplied("base_instance", 1, "int")),
  draw_id: supplied("draw_id", 1, "int"),
  view_index: supplied("view_index", 1, "int"),
  layer_id: supplied("layer_id", 1, "int"),
  // The lanes of these stages belong to different primitives.
  primitive_id: (context) =>
    supplied("primitive_id", 1, "int", context.stage === "geometry" || context.stage === "tess_eval")(context),
  patch_vertices_in: limited(supplied("patch_vertices_in", 1, "extent"), 33),
  vertices_in: limited(supplied("patch_vertices_in", 1, "extent"), 33),
  invocation_id: ({ e }) => [e.builtin("invocation")],

  pixel_coord: pixel,
  front_face: isFront,
  helper_invocation: ({ e }) => [e.builtin("was_helper")],
  is_helper_invocation: ({ e }) => [e.builtin("is_helper")],
  sample_id: ({ e }) => [e.builtin("sample_id")],
  sample_mask_in: ({ e }) => [e.builtin("coverage")],
  sample_mask: (context) => [context.e.load(coveragePlace(context), 32)],

  local_invocation_index: (context) => [localIndex(context)],
  local_invocation_id: localId,
  workgroup_size: groupSize,
  num_workgroups: groupCount,
  global_size: globalSize,
  global_group_size: globalSize,
  workgroup_id: groupId,
  workgroup_index: supplied("workgroup_index", 1, "pixel"),
  workgroup_id_zero_base: groupId,
  base_workgroup_id: baseGroup,
  global_invocation_id: globalId,
  global_invocation_id_zero_base: globalId,
  base_global_invocation_id: baseGlobal,
  global_invocation_index(context) {
    const { e } = context;
    const [[x, y, z], [width, height]] = [globalId(context), globalSize(context)];
    return [e.op("iadd", x, e.op("imul", width, e.op("iadd", y, e.op("imul", height, z))))];
  },

  subgroup_size: ({ e }) => [e.builtin("subgroup_size")],
  subgroup_invocation: ({ e }) => [e.builtin("subgroup_invocation")],
  subgroup_id: ({ e }) => [e.builtin("subgroup_id")],
  num_subgroups({ e, dispatch, stage }) {
    const size = e.builtin("subgroup_size");
    if (hasWorkgroups(stage)) return [e.op("udiv", plus(e, size, dispatch.groupSize - 1), size)];
    return [e.op("udiv", plus(e, e.op("iadd", size, e.builtin("workgroup_lanes")), -1), size)];
  },
};

const tessCoord = supplied("tess_coord", 2, "float", true);

const FLOATS: Record<string, Definition> = {
  frag_coord(context) {
    const { e } = context;
    const isInteger = context.binding.hasIntegerPixelCentre;
    const within = context.binding.shadesAtSample
      ? FLOATS.sample_pos(context)
      : range(2).map(() => e.float(isInteger ? 0 : 0.5, 32));
    const centre = pixel(context).map((n, axis) => e.op("fadd", e.convert("u2f", n, 32), within[axis]));
    return [...centre, ...depth(context), ...inverseW(context)];
  },
  frag_coord_z: depth,
  frag_coord_w: inverseW,
  point_coord: supplied("point_coord", 4, "float", true),
  front_face_fsign: (context) => [
    context.e.op("select", isFront(context)[0], context.e.float(1, 32), context.e.float(-1, 32)),
  ],
  sample_pos: (context) => samplePosition(context, context.e.builtin("sample_id")),
  sample_pos_or_center: (context) =>
    context.dispatch.perSample ? FLOATS.sample_pos(context) : range(2).map(() => context.e.float(0.5, 32)),
  tess_coord_xy: tessCoord,
  tess_coord(context) {
    const { e } = context;
    const [u, v] = tessCoord(context);
    const { tessDomain } = context.binding;
    // Until linking the domain may be the control shader's to choose.
    const hasThree = tessDomain
      ? e.int(Number(tessDomain === "triangles"), 1)
      : isNonZero(e, state(context, "whether the domain is triangles", { hint: "bool", family: "driver" }));
    const rest = e.op("fadd", e.op("fadd", e.float(1, 32), e.op("fneg", u)), e.op("fneg", v));
    return [u, v, e.op("select", hasThree, rest, e.float(0, 32))];
  },
  tess_level_outer: supplied("tess_level_outer", 4, "float"),
  tess_level_inner: supplied("tess_level_inner", 4, "float"),
};

function fitted(context: Context, values: Reg[], isFloat: boolean, count: number, bits: number): Reg[] {
  const { e } = context;
  return range(count).map((i) => {
    if (i >= values.length) return e.fresh(bits);
    return e.bitsOf(values[i]) === 1
      ? widenBool(e, values[i], bits)
      : e.convert(isFloat ? "f2f" : "u2u", values[i], bits);
  });
}

const LANE_MASKS: Record<string, LaneRelation> = {
  subgroup_eq_mask: "eq", subgroup_lt_mask: "lt", subgroup_le_mask: "le", subgroup_gt_mask: "gt", subgroup_ge_mask: "ge",
}; // prettier-ignore

const OF_SUBGROUPS = new Set(["subgroup_size", "subgroup_invocation", "subgroup_id", "num_subgroups"]);

const OF_SAMPLES = new Set([
  "sample_id", "sample_pos", "sample_pos_or_center", "sample_mask_in", "sample_mask",
  "helper_invocation", "is_helper_invocation",
]); // prettier-ignore

/** What the intrinsic `load_NAME` gives. */
export function systemValue(context: Context, name: string, count: number, bits: number): Reg[] {
  const relation = lookUp(LANE_MASKS, name);
  if (relation || OF_SUBGROUPS.has(name)) context.dispatch.crossLane = "subgroup";
  if (OF_SAMPLES.has(name)) context.dispatch.seesSamples = true;
  if (relation) return spreadMask(context, laneMask(context, relation), () => upperLanes(context, name), count, bits);
  const float = lookUp(FLOATS, name);
  const definition = float ?? lookUp(INTEGERS_AND_BOOLEANS, name);
  if (!definition) throw new Unsupported(`system value ${name}`);
  return fitted(context, definition(context), float !== undefined, count, bits);
}

/** The part of a mask for lanes 64 and up, which the tester never runs. */
function upperLanes(context: Context, name: string): Reg {
  const { e } = context;
  const [low, high] = supplied(`upper half of ${name}`, 2, "bits", true)(context);
  return e.op("select", below(e, e.builtin("subgroup_size"), 65), e.int(0, 64), e.op("pack64", low, high));
}

/** Unlike the intrinsics, these variables include the dispatch's base. */
const WITH_BASE = new Map([
  ["workgroup_id", combined("iadd", groupId, baseGroup)],
  ["global_invocation_id", combined("iadd", globalId, baseGlobal)],
]);

export function systemVariable(context: Context, name: string, count: number, bits: number): Reg[] {
  const definition = WITH_BASE.get(name);
  return definition
    ? fitted(context, definition(context), false, count, bits)
    : systemValue(context, name, count, bits);
}
