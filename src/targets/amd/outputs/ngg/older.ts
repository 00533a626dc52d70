/** What the API says that a vertex, evaluation, geometry or mesh shader draws, in the workgroups of NGG. */
import { COUNTS, DISTANCES, RASTERISER, type DrawnPart } from "../../../../core/draw.js";
import { groupBy } from "../../../../core/group-by.js";
import type { Place, Reg } from "../../../../core/program.js";
import type { Call } from "../../../../lower/call.js";
import type { Context } from "../../../../lower/context.js";
import { systemValue } from "../../../../lower/system-values.js";
import { below, isNonZero, isZero, masked, not, plus, range, shift, times } from "../../../../nir/spec/alu/idioms.js";
import { forgetHeld, heldValue, inFirstLanes, laneOf, meet, modelPlace, wordsOf } from "../held.js";
import { layoutOf, type NggPlan, type WorkgroupPlan } from "../layout.js";
import type { OutputWord } from "../listing.js";
import { count } from "../queries.js";
import { convertedFor } from "../routing.js";
import { hardwareValue } from "../state.js";
import { addToStrip, beginStrips, endStrip } from "../strips.js";
import { drawnPlace, drawPrimitive, indicesIn, spaceOfExport, storeDrawn } from "./drawn.js";
import { meshLimit } from "./mesh-lanes.js";

type Plan = NggPlan & WorkgroupPlan;

/** The hardware's own tests, of which the newer shader shows the state that it is told. */
function describeRasteriser(context: Context, { corners, culledByShader, uses }: Plan): void {
  const { e } = context;
  const value = (name: string, bits = 32, component = 0): Reg | undefined =>
    uses.includes(`load_${name}_amd`) ? hardwareValue(context, name, bits, component) : undefined;
  const kind = corners === 3 ? "triangle" : "line";
  const [scaleX, scaleY, offsetX, offsetY] = range(4).map((i) =>
    value(`cull_${kind}_viewport_xy_scale_and_offset`, 32, i),
  );
  const isOn = value("cull_any_enabled", 1) ?? e.int(0, 1);
  storeDrawn(context, RASTERISER, {
    corners: e.word(corners),
    cullsFront: value("cull_front_face_enabled", 1),
    cullsBack: value("cull_back_face_enabled", 1),
    frontIsCounterclockwise: value("cull_ccw", 1),
    samplesCentres: value(`cull_small_${kind}s_enabled`, 1),
    culledByShader: e.op("select", isOn, e.word(culledByShader), e.word(0)),
    ...{ scaleX, scaleY, offsetX, offsetY },
    precision: value(`cull_small_${kind}_precision`),
    halfWidthX: value("clip_half_line_width", 32, 0),
    halfWidthY: value("clip_half_line_width", 32, 1),
  });
}

/** `keys` say where the words are held. */
function drawWords(context: Context, plan: Plan, words: OutputWord[], number: Reg, keys?: Reg[]): void {
  const { e } = context;
  const sent = words.flatMap((word) => (plan.routes.get(word.key) ?? []).map((route) => ({ word, route })));
  for (const fields of groupBy(sent, ({ route }) => `${route.target} ${route.channel}`).values()) {
    const values = fields.map(({ word, route }) => convertedFor(context, route, heldValue(context, word, keys)));
    const { target, channel } = fields[0].route;
    const place = drawnPlace(context, spaceOfExport(plan, target), channel, number);
    e.store(
      place,
      values.reduce((a, b) => e.op("ior", a, b)),
    );
  }
  for (const word of words.filter(({ io }) => io.slot.role === "clip distance"))
    e.store(drawnPlace(context, DISTANCES, 4 * word.index + word.component, number), heldValue(context, word, keys));
}

const inputCounts = (context: Context): Reg[] =>
  ["vertices", "primitives"].map((of) => hardwareValue(context, `workgroup_num_input_${of}`));

function drawId(context: Context, plan: Plan, of: DrawnPart): void {
  const target = layoutOf(context)!.primitiveId;
  const space = target === undefined ? undefined : spaceOfExport(plan, target);
  if (space?.of !== of) return;
  context.e.store(drawnPlace(context, space, 0, laneOf(context)), systemValue(context, "primitive_id", 1, 32)[0]);
}

function drawVertices(context: Context, plan: Plan, body: () => void): void {
  const { e } = context;
  const [vertices, primitives] = inputCounts(context);
  storeDrawn(context, COUNTS, { vertices, primitives });
  inFirstLanes(context, vertices, () => {
    body();
    drawWords(context, plan, wordsOf(context), laneOf(context));
    drawId(context, plan, "vertex");
  });
  inFirstLanes(context, primitives, () => {
    const isPacked = plan.uses.includes("load_packed_passthrough_primitive_amd");
    const edgeFlags = hardwareValue(context, isPacked ? "packed_passthrough_primitive" : "initial_edgeflags");
    const unpacked = (i: number): Reg =>
      masked(e, shift(e, "ushr", hardwareValue(context, "gs_vertex_offset", 32, 0, i >> 1), 16 * (i & 1)), 0xffff);
    const indices = isPacked ? indicesIn(context, plan, edgeFlags) : range(plan.corners).map(unpacked);
    for (const index of indices) e.require(e.op("ult", index, vertices));
    e.require(below(e, edgeFlags, 2 ** 31));
    drawPrimitive(context, plan, laneOf(context), { indices, isNull: e.word(0), edgeFlags });
    drawId(context, plan, "primitive");
    count(context, "atomic_add_gen_prim_count_amd", e.word(1));
  });
}

/** The hardware runs a lane for each vertex that may be emitted, and a primitive has the number of its last one. */
function drawStrips(context: Context, body: () => void): void {
  const { e, own } = context;
  const [vertices, invocations] = inputCounts(context);
  e.require(e.op("ieq", vertices, times(e, invocations, own.shader.header.maxVertices)));
  e.require(not(e, e.op("ult", e.builtin("workgroup_lanes"), vertices)));
  storeDrawn(context, COUNTS, { vertices, primitives: vertices });
  inFirstLanes(context, invocations, () => {
    beginStrips(context);
    body();
  });
}

function emitVertex(context: Context, plan: Plan, stream: number): void {
  const { e, own } = context;
  const { inStream, inStrip, endsPrimitive } = addToStrip(context, stream);
  if (stream === 0) {
    const number = e.op("iadd", times(e, laneOf(context), own.shader.header.maxVertices), inStream);
    drawWords(
      context,
      plan,
      wordsOf(context).filter((word) => word.stream === 0),
      number,
    );
    e.when(endsPrimitive, () => {
      const indices = range(plan.corners).map((i) => plus(e, number, i + 1 - plan.corners));
      const wound = plan.corners === 3 ? rewound(context, indices, isNonZero(e, masked(e, inStrip, 1))) : indices;
      const edgeFlags = hardwareValue(context, "initial_edgeflags");
      drawPrimitive(context, plan, number, { indices: wound, isNull: e.word(0), edgeFlags });
    });
  }
  forgetHeld(context);
}

/** Every second triangle of a strip has the two corners exchanged that are not the provoking one. */
function rewound(context: Context, [a, b, c]: Reg[], isOdd: Reg): Reg[] {
  const { e } = context;
  const isFirstProvoking = isZero(e, hardwareValue(context, "provoking_vtx_in_prim"));
  const odd = [[a, b], [c, a], [b, c]].map(([first, last]) => e.op("select", isFirstProvoking, first, last)); // prettier-ignore
  return [a, b, c].map((even, i) => e.op("select", isOdd, odd[i], even));
}

const meshCountPlace = (context: Context, word: number): Place => modelPlace(context, "held counts", false, word);

function drawMesh(context: Context, plan: Plan, body: () => void): void {
  const { e, dispatch } = context;
  const [lane, invocations] = [laneOf(context), dispatch.groupSize];
  e.when(below(e, lane, invocations), body);
  dispatch.groupSize = plan.lanes;
  meet(context);
  const [vertices, primitives] = range(2).map((word) => e.load(meshCountPlace(context, word), 32));
  storeDrawn(context, COUNTS, { vertices, primitives });
  e.when(isZero(e, lane), () => {
    count(context, "atomic_add_gen_prim_count_amd", e.op("select", isZero(e, vertices), e.word(0), primitives));
    count(context, "atomic_add_shader_invocation_count_amd", e.word(invocations));
  });
  const each = (of: "vertices" | "primitives", total: Reg, draw: (number: Reg) => void): void => {
    const limit = meshLimit(context.own, of);
    e.require(below(e, total, limit + 1));
    for (let first = 0; first < limit; first += plan.lanes)
      e.when(e.op("ult", plus(e, lane, first), total), () => draw(plus(e, lane, first)));
  };
  const words = groupBy(wordsOf(context), ({ isPerPrimitive }) => isPerPrimitive);
  each("vertices", vertices, (number) => drawWords(context, plan, words.get(false) ?? [], number, [number]));
  each("primitives", primitives, (number) => {
    const read = (run: string, component: number): Reg | undefined => {
      const word = words
        .get(true)
        ?.find((it) => it.io.slot.run === `VARYING_SLOT_${run}` && it.component === component);
      return word && heldValue(context, word, [number]);
    };
    drawWords(context, plan, words.get(true) ?? [], number, [number]);
    drawPrimitive(context, plan, number, {
      indices: range(plan.corners).map((i) => read("PRIMITIVE_INDICES", i) ?? e.fresh(32)),
      isNull: read("CULL_PRIMITIVE", 0) ?? e.word(0),
      edgeFlags: hardwareValue(context, "initial_edgeflags"),
    });
  });
}

export function drawAsTheApiSays(context: Context, plan: Plan, body: () => void): void {
  const { e, stage } = context;
  if (plan.isOneWave) e.require(not(e, e.op("ult", e.builtin("subgroup_size"), e.builtin("workgroup_lanes"))));
  describeRasteriser(context, plan);
  if (stage === "mesh") drawMesh(context, plan, body);
  else if (stage === "geometry") drawStrips(context, body);
  else drawVertices(context, plan, body);
}

export function interceptEmission(context: Context, plan: Plan, call: Call): Reg[] | undefined {
  const { e, stage } = context;
  const { meaning } = call.instr.op;
  const stream = call.number("stream_id");
  if (meaning.action === "emit" && meaning.what === "vertex") emitVertex(context, plan, stream);
  else if (meaning.action === "emit") endStrip(context, stream);
  else if (meaning.action !== "final counts") return undefined;
  else if (stage === "mesh")
    e.when(isZero(e, laneOf(context)), () =>
      ["vertices", "primitives"].forEach((role, word) => e.store(meshCountPlace(context, word), call.scalar(role))),
    );
  return [];
}
