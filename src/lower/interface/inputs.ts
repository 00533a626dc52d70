import { annotations } from "../../core/annotations.js";
import { Unsupported, type Place, type Reg } from "../../core/program.js";
import { slotOfSpace } from "../../core/resources.js";
import type { Interpolation } from "../../nir/decode/indices.js";
import type { SlotRole } from "../../nir/decode/slots.js";
import { fsub, range } from "../../nir/spec/alu/idioms.js";
import type { SamplePoint } from "../../nir/spec/intrinsics/op.js";
import type { BaseType } from "../../nir/tree/types.js";
import type { Call } from "../call.js";
import { hintFor, qualified, resize, spaceFor, state, type Context } from "../context.js";
import { loadScalar } from "../memory/access.js";
import { samplePosition, systemValue } from "../system-values.js";

/** By stage, the inputs that lowering turns into system values, and back. */
const SYSTEM_INPUTS = new Map<string, Partial<Record<SlotRole, string>>>([
  [
    "fragment",
    {
      position: "frag_coord",
      face: "front_face",
      "point coord": "point_coord",
      layer: "layer_id",
      "primitive id": "primitive_id",
    },
  ],
  ["geometry", { "primitive id": "primitive_id" }],
  ["tess_eval", { "outer level": "tess_level_outer", "inner level": "tess_level_inner" }],
]);

/** How an input is read. */
export interface InputRead {
  type: BaseType;
  bits: number;
  /** Absent if the text does not say. */
  interpolation: Interpolation | "per primitive" | undefined;
  /** From the pixel's centre. Empty unless it is interpolated. */
  offset: readonly Reg[];
  promises: string[];
}

export function readInput(context: Context, input: Place, read: InputRead): Reg {
  const { e, stage, reading } = context;
  const { type, bits, offset, promises } = read;
  const role = slotOfSpace(input.space)?.role;
  const system = role && SYSTEM_INPUTS.get(stage)?.[role];
  if (system === "front_face") return systemValue(context, type === "float" ? "front_face_fsign" : system, 1, bits)[0];
  if (system) {
    const value = e.pick(systemValue(context, system, 4, 32), e.op("ushr", input.address, e.word(2)));
    return resize(context, value, type, bits);
  }

  // A colour without a qualifier follows the API's shade model.
  const interpolation = read.interpolation === "none" && role !== "colour" ? "smooth" : read.interpolation;
  const executesMode = stage === "fragment" && (reading.wiring?.isFed || reading.executesQualifiers);
  if (executesMode && !interpolation) throw new Unsupported("an input whose interpolation is not printed");
  const place = executesMode ? qualified(context, input, interpolation!) : input;
  const statesMode = stage === "fragment" && interpolation && !executesMode;
  const stated = annotations({ state: statesMode ? { interpolation } : {}, promises });
  if (bits === 64 || bits === 1)
    return e.annotated(stated, () => loadScalar(context, place, bits, hintFor(type, bits)));
  // Linking labels every varying a float, so the type says little about what is worth putting there.
  const hint = type === "bool" ? "bool" : offset.some((each) => e.known(each) !== 0) ? "float" : undefined;
  let value = e.annotated(stated, () => e.load(place, 32, hint));
  for (const [i, distance] of offset.entries()) {
    if (e.known(distance) === 0) continue;
    const axis = i === 0 ? "x" : "y";
    const space = spaceFor(context, { kind: "slope", axis, of: place.space.id }, () => ({
      ...place.space,
      describe: (keys, address) => `${axis} slope of ${place.space.describe(keys, address)}`,
    }));
    value = e.op("fadd", value, e.op("fmul", distance, e.load({ ...place, space }, 32, "float")));
  }
  return resize(context, value, type, bits);
}

/** The offset of a sample point from the pixel's centre. `call` has the operand of `at_sample` and `at_offset`. */
export function offsetOf(context: Context, at: SamplePoint, call?: Call): Reg[] {
  const { e } = context;
  switch (at) {
    case "pixel":
      return [e.word(0), e.word(0)];
    case "at_offset":
      return call!.vector("offset").map((offset) => e.convert("f2f", offset, 32));
    case "centroid":
      return range(2).map((component) =>
        state(context, "centroid offset", { component, hint: "float", perLane: true, family: "driver" }),
      );
    case "sample":
    case "at_sample": {
      const sample = at === "sample" ? e.builtin("sample_id") : e.convert("u2u", call!.scalar("sample"), 32);
      return samplePosition(context, sample).map((position) => fsub(e, position, e.float(0.5, 32)));
    }
  }
}

function pixelBarycentric(context: Context, component: number, mode: Interpolation): Reg {
  const name = `${mode === "noperspective" ? "linear " : ""}barycentric coordinate`;
  return state(context, name, { component, hint: "float", perLane: true, family: "driver" });
}

export function lowerBarycentric(context: Context, call: Call, at: SamplePoint): Reg[] {
  const mode = call.indices.interpolation;
  return offsetOf(context, at, call).map((offset, component) => {
    const coordinate = context.e.op("fadd", pixelBarycentric(context, component, mode), offset);
    context.barycentrics.set(coordinate, { offset, mode });
    return coordinate;
  });
}

/** What barycentric coordinates say about the inputs that are interpolated with them. */
export function interpolationBy(context: Context, coordinates: Reg[]): Pick<InputRead, "interpolation" | "offset"> {
  const known = coordinates.map((coordinate) => context.barycentrics.get(coordinate));
  if (!context.own.readsBarycentrics) {
    // The driver supplies them, in the mode that it wants. They are measured from a point that no intrinsic gives.
    const origin = (component: number): Reg =>
      state(context, "origin of the barycentric coordinates", { component, hint: "float", family: "driver" });
    const offset = coordinates.slice(0, 2).map((value, i) => fsub(context.e, value, origin(i)));
    return { interpolation: "smooth", offset };
  }
  if (known.includes(undefined)) context.caveats.add("barycentric coordinates are computed, which hides their mode");
  const interpolation = known[0]?.mode ?? "smooth";
  const offset = coordinates
    .slice(0, 2)
    .map((value, i) => known[i]?.offset ?? fsub(context.e, value, pixelBarycentric(context, i, interpolation)));
  return { interpolation, offset };
}

/** A mediump value may be kept in 16 bits. That latitude is granted once either shader has any 16-bit value. */
export function atMediumPrecision(context: Context, value: Reg, type: BaseType): Reg {
  const { e } = context;
  if (e.bitsOf(value) !== 32 || type === "bool" || !context.binding.narrows) return value;
  if (type === "float") return e.op("feither", value, e.convert("f2f", e.convert("f2fmp", value, 16), 32));
  return e.op("assuming", e.op("ieq", value, resize(context, e.convert("u2u", value, 16), type, 32)), value);
}
