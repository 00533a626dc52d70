/** The outputs of a stage whose consumer is known. Each goes to that consumer, to fixed functions, or to a buffer. */
import { annotations, type Annotations } from "../../core/annotations.js";
import type { Place, Reg } from "../../core/program.js";
import { slotOfSpace, type Space } from "../../core/resources.js";
import type { Capture } from "../../nir/decode/io.js";
import type { SlotRole } from "../../nir/decode/slots.js";
import { placeAt, qualified, spaceFor, type Context } from "../context.js";
import { storeScalar } from "../memory/access.js";

interface Routing {
  skipsNextStage?: boolean;
  skipsFixedFunction?: boolean;
  isPerPrimitive?: boolean;
  stream?: number;
  capture?: Capture | null;
}

const ONLY_FOR_SHADERS = new Set<SlotRole>(["varying", "colour", "primitive id"]);
const FOR_THE_TESSELLATOR = new Set<SlotRole>(["outer level", "inner level", "bounding box"]);

function isSeenByFixedFunctions({ stage, own, reading }: Context, space: Space): boolean {
  const { id } = space;
  const isBlockOfBuiltIns = (name: string): boolean =>
    own.shader.variables.some((each) => each.baseName === name && each.slot && each.slot.role !== "varying");
  const role = slotOfSpace(space)?.role;
  if (!role) return id.kind !== "variable" || isBlockOfBuiltIns(id.declaredAs ?? id.name);
  if (role === "other") return true;
  if (stage === "tess_ctrl") return FOR_THE_TESSELLATOR.has(role);
  return reading.wiring?.consumer === "fragment" && !ONLY_FOR_SHADERS.has(role);
}

/** The shader reads its own outputs here, wherever else they go. */
export function ownCopy(context: Context, place: Place): Place {
  const space = spaceFor(context, { kind: "private", name: `own ${place.space.name}` }, () => ({
    ...place.space,
    kind: "scratch",
    family: "fixed",
  }));
  return { ...place, space };
}

const BUFFER_BYTES = 1 << 16;

function capturedAt(context: Context, { buffer, offset }: Capture): Place {
  const space = spaceFor(context, { kind: "memory", memory: "transform feedback" }, () => ({
    kind: "output",
    family: "fixed",
    perLane: true,
    describe: (_, address) =>
      `transform feedback buffer ${Math.floor(address / BUFFER_BYTES)}, byte ${address % BUFFER_BYTES}`,
  }));
  return placeAt(space, [], context.e.word(buffer * BUFFER_BYTES + offset));
}

/** What is executed here need not be compared. */
const ROUTING_TOPICS = ["no_varying", "no_sysval_output", "transform feedback"];

export function writeWired(context: Context, place: Place, value: Reg, routing: Routing, stated: Annotations): void {
  const { skipsNextStage, skipsFixedFunction, stream, capture } = routing;
  const state = Object.fromEntries(Object.entries(stated.state).filter(([topic]) => !ROUTING_TOPICS.includes(topic)));
  const store = (to: Place): void =>
    context.e.annotated(annotations({ ...stated, state }), () => storeScalar(context, to, value));

  storeScalar(context, ownCopy(context, place), value);
  if (context.reading.wiring?.keeps === "varyings") {
    const { role = "varying" } = slotOfSpace(place.space) ?? {};
    // A mesh's indices say which of its vertices a fragment lies between.
    if ((skipsNextStage && role !== "primitives") || stream) return;
    return store(routing.isPerPrimitive && role === "varying" ? qualified(context, place, "per primitive") : place);
  }
  if (!skipsFixedFunction && isSeenByFixedFunctions(context, place.space)) store(place);
  if (capture) store(capturedAt(context, capture));
}
