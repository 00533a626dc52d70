import { below, isNonZero, masked, not, plus, range, shift, times, widenBool } from "../nir/spec/alu/idioms.js";
import type { Shader } from "../nir/tree/types.js";
import { Unsupported, type Hint, type Place, type Reg } from "../core/program.js";
import { scratchSpace, state, type Context } from "./context.js";

type Definition = (context: Context) => Reg[];

function supplied(name: string, count: number, hint: Hint, perLane = false): Definition {
  return (context) =>
    range(count).map((i) => state(context, name, { hint, perLane, component: count > 1 ? i : undefined }));
}

/** Passes rely on the limits that APIs set on ids and counts. */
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

/** The header's size, if it has one yet. */
export function declaredWorkgroupSize({ info }: Shader): number[] | undefined {
  const size = info.workgroup_size?.match(/\d+/g)?.map(Number);
  return size?.length === 3 && !size.includes(0) ? size : undefined;
}

export function workgroupSize(context: Pick<Context, "own" | "pair" | "caveats">): number[] {
  const size =
    declaredWorkgroupSize(context.own.shader) ?? context.pair.ask(({ other }) => declaredWorkgroupSize(other.shader));
  if (!size) context.caveats.add("the workgroup size is not fixed, and only one was tried");
  return size ?? [4, 3, 2];
}

/** Whether a dispatch has a base is a compiler option. Without a word on it, it has one if both shaders add it. */
function base(name: string, option: "hasBaseWorkgroupId" | "hasBaseGlobalInvocationId"): Definition {
  return (context) => {
    const exists =
      context.reading.assume[option] ??
      context.pair.ask(({ own, other }) => [own, other].every(({ operations }) => operations.has(`load_${name}`)));
    return exists ? limited(supplied(name, 3, "pixel"), 2 ** 16)(context) : range(3).map(() => context.e.word(0));
  };
}

const baseGroup = base("base_workgroup_id", "hasBaseWorkgroupId");
const baseGlobal = base("base_global_invocation_id", "hasBaseGlobalInvocationId");
const groupId = limited(supplied("workgroup_id", 3, "pixel"), 2 ** 16 - 1);
const groupCount = limited(supplied("num_workgroups", 3, "extent"), 2 ** 16);
const groupSize: Definition = (context) => workgroupSize(context).map((n) => context.e.word(n));

const localId: Definition = (context) => {
  const { e } = context;
  const [width, height] = workgroupSize(context);
  const index = e.builtin("invocation");
  const row = e.op("udiv", index, e.word(width));
  return [e.op("umod", index, e.word(width)), e.op("umod", row, e.word(height)), e.op("udiv", row, e.word(height))];
};

const globalIdFrom = (group: Definition): Definition => combined("iadd", combined("imul", group, groupSize), localId);
const globalId = globalIdFrom(combined("iadd", groupId, baseGroup));
const globalSize = combined("imul", groupCount, groupSize);
const firstVertex = supplied("first_vertex", 1, "int");
const vertexIndex = supplied("vertex_id_zero_base", 1, "int", true);

/** The four lanes of a quad are a 2x2 block of pixels. */
const pixel: Definition = (context) => {
  const { e } = context;
  const lane = e.builtin("invocation");
  const quad = limited(supplied("quad position", 2, "pixel"), 2 ** 14)(context);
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
  return { space: scratchSpace(context, "current coverage", true, true), keys: [], address: context.e.word(0) };
}

/** The lanes of the subgroup that stand in some relation to this one, as a 64-bit mask. */
export function laneMask({ e }: Context, relation: string): Reg {
  const own = e.op("ishl", e.int(1, 64), e.builtin("subgroup_invocation"));
  const lower = plus(e, own, -1);
  if (relation === "eq" || relation === "lt") return relation === "eq" ? own : lower;
  const upTo = e.op("ior", own, lower);
  if (relation === "le") return upTo;
  const all = e.op("ushr", e.int(-1, 64), e.op("isub", e.word(64), e.builtin("subgroup_size")));
  return e.op("iand", all, not(e, relation === "ge" ? lower : upTo));
}

/** A 64-bit mask as `count` components of `bits` bits. */
export function spreadMask({ e }: Context, mask: Reg, count: number, bits: number): Reg[] {
  return range(count).map((i) =>
    i * bits < 64 ? e.convert("u2u", shift(e, "ushr", mask, i * bits), bits) : e.int(0, bits),
  );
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
  primitive_id: supplied("primitive_id", 1, "int"),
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

  local_invocation_index: ({ e }) => [e.builtin("invocation")],
  local_invocation_id: localId,
  workgroup_size: groupSize,
  num_workgroups: groupCount,
  global_size: globalSize,
  global_group_size: globalSize,
  workgroup_id: groupId,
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
  num_subgroups({ e, dispatch }) {
    const size = e.builtin("subgroup_size");
    return [e.op("udiv", plus(e, size, dispatch.groupSize - 1), size)];
  },
};

const tessCoord = supplied("tess_coord", 2, "float", true);

const FLOATS: Record<string, Definition> = {
  frag_coord(context) {
    const { e } = context;
    const isInteger = context.pair.ask(({ own, other }) =>
      [own, other].some(({ shader }) => shader.info.pixel_center_integer === "true"),
    );
    const centre = pixel(context).map((n) => e.op("fadd", e.convert("u2f", n, 32), e.float(isInteger ? 0 : 0.5, 32)));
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
    const mode = context.pair.ask(
      ({ own, other }) => own.shader.info.primitive_mode ?? other.shader.info.primitive_mode ?? "TRIANGLES",
    );
    const rest = e.op("fadd", e.op("fadd", e.float(1, 32), e.op("fneg", u)), e.op("fneg", v));
    return [u, v, /QUADS|ISOLINES/.test(mode) ? e.float(0, 32) : rest];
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

/** What the intrinsic `load_NAME` gives. */
export function systemValue(context: Context, name: string, count: number, bits: number): Reg[] {
  if (name.includes("subgroup")) context.dispatch.crossLane = "subgroup";
  if (/^sample_|^is_helper|^helper/.test(name)) context.dispatch.seesSamples = true;
  const relation = /^subgroup_(..)_mask$/.exec(name)?.[1];
  if (relation) return spreadMask(context, laneMask(context, relation), count, bits);
  const isFloat = Object.hasOwn(FLOATS, name);
  if (!isFloat && !Object.hasOwn(INTEGERS_AND_BOOLEANS, name)) throw new Unsupported(`system value ${name}`);
  return fitted(context, (isFloat ? FLOATS : INTEGERS_AND_BOOLEANS)[name](context), isFloat, count, bits);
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
