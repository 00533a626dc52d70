import { below, fsub, isNonZero, range, times, widenBool } from "../nir/spec/alu/idioms.js";
import { memoized } from "../nir/tree/memo.js";
import { SAMPLE_MASK, Unsupported, type Place, type Reg, type Space } from "../core/program.js";
import {
  hintFor,
  LETTERS,
  loadScalar,
  offsetBy,
  placeAt,
  scratchSpace,
  spaceFor,
  state,
  storeScalar,
  writtenComponents,
  type Call,
  type Context,
} from "./context.js";
import { interfaceLayout, pathTo, scalarBytes, sizeOf, slotOf, startOf, withoutVertex } from "./layout.js";
import { noteColourType, noteRouting } from "./traits.js";
import type { Sides } from "./sides.js";
import { baseName } from "./survey.js";
import { coveragePlace, samplePosition, systemValue } from "./system-values.js";

/** The invocations of a patch share its inputs and outputs. */
export const isPerLane = (stage: string): boolean => stage !== "tess_ctrl";

const NUMBERED_RUNS = /(VAR|TEX|COL|BFC|DIST|PATCH|GENERIC|DATA|ATTRIB_COLOR|^)$/;

function describeSlot(context: Context, isOutput: boolean, run: string, address: number): string {
  const slot = `${run}${NUMBERED_RUNS.test(run) ? address >> 4 : ""}.${LETTERS[(address >> 2) & 3]}`;
  // Linking renumbers lowered varyings without telling their declarations.
  const isVarying = context.stage !== (isOutput ? "fragment" : "vertex") && run === "VARYING_SLOT_VAR";
  const named = [context.namers.own, context.namers.other].flatMap(({ shader, used }) =>
    shader.variables.filter(({ name }) => !isVarying || used.has(name)),
  );
  for (const variable of named) {
    const start = slotOf(variable.location);
    if (variable.mode !== (isOutput ? "shader_out" : "shader_in") || start?.run !== run) continue;
    const type = withoutVertex(context.stage, variable);
    const offset = address - startOf(variable, start);
    const isVector = type.kind === "numeric" && type.columns === 1;
    const layout = isVector ? "packed" : interfaceLayout(variable, type);
    if (offset < 0 || offset >= sizeOf(type, layout) || variable.name.startsWith(run)) continue;
    return `${baseName(variable.name)}${pathTo(type, layout, offset)}`;
  }
  return slot;
}

export function interfaceSpace(context: Context, isOutput: boolean, run: string, perVertex: boolean): Space {
  const word = isOutput ? "output" : "input";
  return spaceFor(context, `${word} ${run}${perVertex ? "[]" : ""}`, () => ({
    kind: word,
    family: `${word}s`,
    perLane: isPerLane(context.stage),
    describe: (keys, address) =>
      `${word} ${describeSlot(context, isOutput, run, address)}${keys.length ? ` of vertex ${keys[0]}` : ""}`,
  }));
}

/** Inputs that lowering turns into system values, and back. */
const SYSTEM_INPUTS = new Map([
  [
    "fragment",
    bySpace({
      POS: "frag_coord",
      FACE: "front_face",
      PNTC: "point_coord",
      LAYER: "layer_id",
      PRIMITIVE_ID: "primitive_id",
    }),
  ],
  ["geometry", bySpace({ PRIMITIVE_ID: "primitive_id" })],
  ["tess_eval", bySpace({ TESS_LEVEL_OUTER: "tess_level_outer", TESS_LEVEL_INNER: "tess_level_inner" })],
]);

function bySpace(bySlot: Record<string, string>): Map<string, string> {
  return new Map(Object.entries(bySlot).map(([slot, value]) => [`input VARYING_SLOT_${slot}`, value]));
}

export interface Sampling {
  mode: string;
  /** From the pixel's centre. */
  offset: Reg[];
}

/** Inputs and outputs hold 32-bit values, however narrow the shader's own type for them is. */
function resize({ e }: Context, value: Reg, type: string, bits: number): Reg {
  return e.convert(type.startsWith("float") ? "f2f" : type.startsWith("int") ? "i2i" : "u2u", value, bits);
}

export function readInput(context: Context, place: Place, type: string, bits: number, sampling?: Sampling): Reg {
  const { e } = context;
  const system = SYSTEM_INPUTS.get(context.stage)?.get(place.space.name);
  if (system === "front_face") {
    const asFloat = type.startsWith("float");
    return systemValue(context, asFloat ? "front_face_fsign" : system, 1, bits)[0];
  }
  if (system)
    return resize(
      context,
      e.pick(systemValue(context, system, 4, 32), e.op("ushr", place.address, e.word(2))),
      type,
      bits,
    );

  if (context.stage === "fragment") {
    // A colour without a qualifier follows the API's shade model.
    const isSmooth = sampling?.mode === "none" && !/SLOT_(COL|BFC)/.test(place.space.name);
    const mode = isSmooth ? "smooth" : (sampling?.mode ?? "flat");
    const address = e.known(place.address);
    if (address !== undefined && !place.space.byName)
      context.traits.stated.set(`the interpolation of ${place.space.name}@${address}`, mode);
  }
  if (bits === 64 || bits === 1) return loadScalar(context, place, bits, hintFor(type, bits));
  // Linking labels every varying a float, so the type says little about what is worth putting there.
  let value = e.load(
    place,
    32,
    type.startsWith("bool") ? "bool" : sampling && sampling.offset.some((o) => e.known(o) !== 0) ? "float" : undefined,
  );
  for (const [axis, offset] of (sampling?.offset ?? []).entries()) {
    if (e.known(offset) === 0) continue;
    const slope = spaceFor(context, `${LETTERS[axis]} slope of ${place.space.name}`, () => ({
      ...place.space,
      describe: (keys, address) => `${LETTERS[axis]} slope of ${place.space.describe(keys, address)}`,
    }));
    value = e.op("fadd", value, e.op("fmul", offset, e.load({ ...place, space: slope }, 32, "float")));
  }
  return resize(context, value, type, bits);
}

function writtenMask(context: Context): Place {
  return { space: scratchSpace(context, "written sample mask", true, true), keys: [], address: context.e.word(0) };
}

export function readOutput(context: Context, place: Place, type: string, bits: number): Reg {
  if (place.space.name === SAMPLE_MASK) return context.e.load(writtenMask(context), 32);
  if (bits === 1) return isNonZero(context.e, context.e.load(place, 32));
  return bits === 64 ? loadScalar(context, place, 64) : resize(context, context.e.load(place, 32), type, bits);
}

export function writeOutput(context: Context, place: Place, type: string, value: Reg): void {
  const { e } = context;
  const bits = e.bitsOf(value);
  if (place.space.name === SAMPLE_MASK) {
    // A mask can only take samples away, so only its covered bits are observed.
    const covered = e.op("iand", value, e.builtin("coverage"));
    e.store(writtenMask(context), value);
    e.store(coveragePlace(context), covered);
    return e.store(place, covered);
  }
  if (bits === 64) return storeScalar(context, place, value);
  e.store(place, bits === 1 ? widenBool(e, value, 32) : resize(context, value, type, 32));
}

const eitherNarrows = ({ own, other }: Sides): boolean => own.has16BitValues || other.has16BitValues;

/** A mediump value may be kept in 16 bits. That latitude is granted once either shader has any 16-bit value. */
export function atMediumPrecision(context: Context, value: Reg, type: string): Reg {
  const { e } = context;
  if (e.bitsOf(value) !== 32 || type.startsWith("bool") || !context.pair.askOnce(eitherNarrows)) return value;
  if (type.startsWith("float")) return e.op("feither", value, e.convert("f2f", e.convert("f2fmp", value, 16), 32));
  return e.op("assuming", e.op("ieq", value, resize(context, e.convert("u2u", value, 16), type, 32)), value);
}

/** A shader that writes no sample mask keeps its coverage, which matters when the other shader writes one. */
export function keepCoverage(context: Context): void {
  const place = {
    space: interfaceSpace(context, true, "FRAG_RESULT_SAMPLE_MASK", false),
    keys: [],
    address: context.e.word(0),
  };
  context.e.store(place, context.e.builtin("coverage"));
}

/** `at` is `pixel`, `centroid`, `sample`, or `at_sample` or `at_offset` with the call that names it. */
export function samplingOffset(context: Context, at: string, call?: Call): Reg[] {
  const { e } = context;
  if (at === "pixel") return [e.word(0), e.word(0)];
  if (at === "at_offset" && call) return call.vector("offset").map((offset) => e.convert("f2f", offset, 32));
  if (at === "centroid") {
    return range(2).map((component) =>
      state(context, "centroid offset", { component, hint: "float", perLane: true, family: "driver" }),
    );
  }
  const sample = call?.has("sample") ? call.scalar("sample") : e.builtin("sample_id");
  return samplePosition(context, sample).map((position) => fsub(e, position, e.float(0.5, 32)));
}

function pixelBarycentric(context: Context, component: number): Reg {
  return state(context, "barycentric coordinate", { component, hint: "float", perLane: true, family: "driver" });
}

export function lowerBarycentric(context: Context, call: Call): Reg[] {
  const mode = (call.instr.indices.interp_mode ?? "none").replace("INTERP_MODE_", "").toLowerCase();
  return samplingOffset(context, call.op.subject, call).map((offset, component) => {
    const coordinate = context.e.op("fadd", pixelBarycentric(context, component), offset);
    context.barycentrics.set(coordinate, { offset, mode });
    return coordinate;
  });
}

function samplingOf(context: Context, coordinates: Reg[]): Sampling {
  const known = coordinates.map((coordinate) => context.barycentrics.get(coordinate));
  if (known.includes(undefined)) context.caveats.add("barycentric coordinates are computed, which hides their mode");
  return {
    mode: known[0]?.mode ?? "smooth",
    offset: coordinates
      .slice(0, 2)
      .map((value, i) => known[i]?.offset ?? fsub(context.e, value, pixelBarycentric(context, i))),
  };
}

/** What an access's `io` index says about its place. */
interface Semantics {
  run: string;
  slot: number;
  slots: number;
  isFetch: boolean;
}

const semanticsOf = memoized((io: string): Semantics | undefined => {
  const slot = slotOf(/location=(\S+)/.exec(io)?.[1]);
  const halves = io.match(/\b(dualsrc|high_16bits|high_dvec2)\b/g) ?? [];
  const slots = Number(/slots=(\d+)/.exec(io)?.[1] ?? 0);
  return slot && { run: [slot.run, ...halves].join(" "), slot: slot.index, slots, isFetch: /\bfbfetch\b/.test(io) };
});

function slotPlace(context: Context, call: Call, isOutput: boolean): Place {
  const { e } = context;
  const semantics = semanticsOf(call.instr.indices.io ?? "");
  if (!semantics) throw new Unsupported(`${call.instr.name} without a location`);
  if (semantics.isFetch && call.op.action === "load_output") throw new Unsupported("framebuffer fetch");
  const start = semantics.slot * 16 + call.index("component") * 4;
  const given = e.convert("u2u", call.scalar("offset"), 32);
  const slots = e.known(given) === undefined ? semantics.slots : 0;
  const offset = slots ? e.op("assuming", below(e, given, slots), given) : given;
  return placeAt(
    interfaceSpace(context, isOutput, semantics.run, call.has("vertex")),
    call.has("vertex") ? [e.convert("u2u", call.scalar("vertex"), 32)] : [],
    e.op("iadd", e.word(start), times(e, offset, 16)),
    slots ? range(Math.min(slots, 128)).map((i) => start + 16 * i) : undefined,
  );
}

export function lowerInterfaceLoad(context: Context, call: Call): Reg[] {
  const isOutput = call.op.action === "load_output";
  const place = slotPlace(context, call, isOutput);
  const { components, bits } = call.def;
  const type = call.instr.indices.dest_type ?? "float32";
  const sampling = call.has("barycentric") ? samplingOf(context, call.vector("barycentric")) : undefined;
  return range(components).map((i) => {
    const component = offsetBy(context, place, i * scalarBytes(bits), !isOutput && components === 1);
    const value = isOutput
      ? readOutput(context, component, type, bits)
      : readInput(context, component, type, bits, sampling);
    return call.instr.indices.io?.includes("mediump") ? atMediumPrecision(context, value, type) : value;
  });
}

export function lowerOutputStore(context: Context, call: Call): Reg[] {
  const place = slotPlace(context, call, true);
  const values = call.vector("value");
  const stride = scalarBytes(context.e.bitsOf(values[0]));
  const { src_type: type = "float32", io = "" } = call.instr.indices;
  for (const i of writtenComponents(call, values.length)) {
    const component = offsetBy(context, place, i * stride);
    noteRouting(context, component, call.instr.indices, i);
    noteColourType(context, component, type);
    writeOutput(
      context,
      component,
      type,
      io.includes("mediump") ? atMediumPrecision(context, values[i], type) : values[i],
    );
  }
  return [];
}
