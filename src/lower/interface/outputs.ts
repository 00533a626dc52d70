import { annotations, type Annotations } from "../../core/annotations.js";
import type { Place, Reg } from "../../core/program.js";
import { keyOfResource, slotOfSpace } from "../../core/resources.js";
import type { Capture } from "../../nir/decode/io.js";
import type { SlotRole } from "../../nir/decode/slots.js";
import { isNonZero, widenBool } from "../../nir/spec/alu/idioms.js";
import type { BaseType } from "../../nir/tree/types.js";
import { hintFor, offsetBy, placeAt, privateSpace, qualified, resize, spaceFor, type Context } from "../context.js";
import { loadScalar, storeScalar } from "../memory/access.js";
import { coveragePlace } from "../system-values.js";
import { routeOutput } from "./handover.js";
import { ownCopy, writeWired } from "./wired.js";

/** What a store to an output says besides its value. What is absent, the text does not say. */
export interface OutputWrite {
  type: BaseType;
  isBroadcast?: boolean;
  isInvariant?: boolean;
  isPerPrimitive?: boolean;
  isMediump?: boolean;
  ignoresZeroSign?: boolean;
  skipsNextStage?: boolean;
  skipsFixedFunction?: boolean;
  stream?: number;
  /** Null if it is not captured. */
  capture?: Capture | null;
}

/** A fragment shader has no input in these slots, or gets it from the rasteriser. */
const UNREADABLE_BY_FRAGMENTS = new Set<SlotRole | undefined>(["position", "point size", "edge", "clip vertex"]);
const PLAIN_VARYINGS = new Set<SlotRole | undefined>(["varying", "colour"]);
const TESS_LEVELS = new Set<SlotRole | undefined>(["outer level", "inner level", "bounding box"]);

function annotationsOf({ stage, own }: Context, role: SlotRole | undefined, write: OutputWrite): Annotations {
  const { type, capture, stream, ignoresZeroSign = false } = write;
  const { nextStage = "fragment" } = own.shader.header;
  const state: Record<string, string> = {};
  const flag = (topic: string, isSet: boolean | undefined): void => {
    if (isSet !== undefined) state[topic] = isSet ? "yes" : "no";
  };
  // A back end converts a colour for its target by this type, even where the bits are the same.
  if (role === "colour target") state.type = type;
  if (stage !== "fragment") {
    const feedsRasteriser = stage !== "tess_ctrl" && nextStage === "fragment";
    if (!feedsRasteriser || !UNREADABLE_BY_FRAGMENTS.has(role)) flag("no_varying", write.skipsNextStage);
    if (TESS_LEVELS.has(role) || (feedsRasteriser && !PLAIN_VARYINGS.has(role)))
      flag("no_sysval_output", write.skipsFixedFunction);
    if (stream !== undefined) state.stream = String(stream);
    flag("per_primitive", write.isPerPrimitive);
  }
  if (capture !== undefined)
    state["transform feedback"] = capture ? `buffer ${capture.buffer} offset ${capture.offset}` : "none";
  flag("invariance", write.isInvariant);
  const promises = [...(write.isMediump ? ["mediump"] : []), ...(ignoresZeroSign ? ["no_signed_zero"] : [])];
  return annotations({ state, promises, ignoresZeroSign });
}

const writtenMask = (context: Context): Place =>
  placeAt(privateSpace(context, "written sample mask"), [], context.e.word(0));

/** Inputs and outputs hold 32-bit values, however narrow the shader's own type for them is. */
export function readOutput(context: Context, output: Place, type: BaseType, bits: number): Reg {
  const { e, reading } = context;
  const place = reading.wiring?.consumer ? ownCopy(context, output) : output;
  if (slotOfSpace(place.space)?.role === "sample mask") return e.load(writtenMask(context), 32);
  if (bits === 1) return isNonZero(e, e.load(place, 32));
  return bits === 64 ? loadScalar(context, place, 64) : resize(context, e.load(place, 32), type, bits);
}

export function writeOutput(context: Context, place: Place, value: Reg, write: OutputWrite): void {
  const { e } = context;
  const bits = e.bitsOf(value);
  const role = slotOfSpace(place.space)?.role;
  const stored = bits === 64 ? value : bits === 1 ? widenBool(e, value, 32) : resize(context, value, write.type, 32);
  if (routeOutput(context, place, stored, write.type)) return;
  if (role === "sample mask") {
    // A mask can only take samples away, so only its covered bits are observed.
    const covered = e.op("iand", value, e.builtin("coverage"));
    e.store(writtenMask(context), value);
    e.store(coveragePlace(context), covered);
    return e.store(place, covered);
  }
  const stated = annotationsOf(context, role, write);
  if (context.reading.wiring?.consumer) return writeWired(context, place, stored, write, stated);
  if (context.reading.executesQualifiers && write.stream)
    return storeScalar(context, qualified(context, place, `stream ${write.stream}'s`), stored);
  const copies = write.isBroadcast && role === "colour target" ? context.binding.broadcastTargets : 1;
  e.annotated(stated, () => {
    for (let target = 0; target < copies; target++) storeScalar(context, offsetBy(context, place, 16 * target), stored);
  });
}

/** What the framebuffer holds for an output before the shader runs. */
export function fetchOutput(context: Context, place: Place, type: BaseType, bits: number, isCoherent?: boolean): Reg {
  const { e } = context;
  const space = spaceFor(context, { kind: "framebuffer", of: place.space.id }, () => ({
    kind: "input",
    family: "driver",
    perLane: true,
    describe: (keys, address) => `framebuffer at ${place.space.describe(keys, address)}`,
  }));
  const state: Record<string, string> = isCoherent === undefined ? {} : { coherence: isCoherent ? "yes" : "no" };
  const word = e.annotated(annotations({ state }), () => e.load({ ...place, space }, 32, hintFor(type, 32)));
  return resize(context, word, type, bits);
}

/** A variable that is fetched from the framebuffer reads as that until the shader writes it. */
export function fetchedVariable(context: Context, place: Place): { value: Place; isWritten: Place } {
  const name = keyOfResource(place.space.id);
  return {
    value: { ...place, space: privateSpace(context, `copy of ${name}`) },
    isWritten: { ...place, space: privateSpace(context, `whether ${name} is written`) },
  };
}
