/** Joins each stage's outputs to the next one's inputs, on each side by itself. It throws `Unsupported`. */
import { Unsupported, type Code } from "../core/program.js";
import { keyOfResource, type ResourceId } from "../core/resources.js";
import { forEachStmt, signatureOfCall } from "../core/statements.js";
import type { SlotPlacement, Wiring } from "../core/wiring.js";
import { holdsStruct, withoutVertex } from "../lower/memory/layout.js";
import type { Survey } from "../lower/survey.js";
import { slotAt, type Slot, type SlotRole } from "../nir/decode/slots.js";
import type { DecodedVariable } from "../nir/decode/variable.js";
import type { Stage } from "../nir/tree/types.js";
import { placedIn } from "./slots.js";

const CONSUMERS: Partial<Record<Stage, Stage[]>> = {
  vertex: ["tess_ctrl", "tess_eval", "geometry", "fragment"],
  tess_ctrl: ["tess_eval"],
  tess_eval: ["geometry", "fragment"],
  geometry: ["fragment"],
  mesh: ["fragment"],
};

type Slots = Map<string, SlotPlacement>;

const varyingsOf = ({ shader, used }: Survey, mode: string): DecodedVariable[] =>
  shader.variables.filter(
    (each) => each.mode === mode && (used.has(each.name) || each.initializer !== undefined) && !holdsStruct(each),
  );

/** Until both stages have given a varying a location, it goes by its name. */
function place(own: Survey, other: Survey, mode: "shader_in" | "shader_out", slots: Slots): void {
  const opposite = mode === "shader_in" ? "shader_out" : "shader_in";
  for (const variable of varyingsOf(own, mode)) {
    const { name, baseName, slot, component, isCompact } = variable;
    const twin = other.namesake({ ...variable, mode: opposite });
    const isTwinUnplaced = twin && other.used.has(twin.name) && !placedIn(other).has(twin);
    if (placedIn(own).has(variable) && !isTwinUnplaced) {
      slots.set(name, { slot: slot!, component, isCompact });
      continue;
    }
    const isMatched = twin ? !other.numbered.has(opposite) : mode === "shader_out" && allAreAccountedFor(other, own);
    if (!own.namesake(variable) || !isMatched || (slot && slot.role !== "varying"))
      throw new Unsupported(`varying ${baseName}, which has neither a location nor a namesake in the other stage`);
    const type = withoutVertex(own.shader.stage, variable);
    const isNumbered = type.kind !== "numeric" || type.columns > 1;
    const named: Slot = { run: `varying ${baseName}`, index: 0, role: "varying", isNumbered, isBroadcast: false };
    slots.set(name, { slot: named, component: 0, isCompact: false });
  }
}

/** Whether each of a consumer's varyings has its namesake, so that none can stand for an output of another name. */
function allAreAccountedFor(consumer: Survey, producer: Survey): boolean {
  const hasSource = (input: DecodedVariable): boolean =>
    (input.slot && input.slot.role !== "varying") || producer.namesake({ ...input, mode: "shader_out" }) !== undefined;
  return !consumer.numbered.has("shader_in") && varyingsOf(consumer, "shader_in").every(hasSource);
}

/** The text gives a struct's members no locations, so both stages must name them alike. */
function requireAlikeStructs(producer: Survey, consumer: Survey): void {
  const structs = (own: Survey, mode: string): DecodedVariable[] =>
    own.shader.variables.filter((each) => each.mode === mode && own.used.has(each.name) && holdsStruct(each));
  const twinOf = (input: DecodedVariable): DecodedVariable | undefined =>
    consumer.namesake(input) && producer.namesake({ ...input, mode: "shader_out" });
  const structOf = (variable: DecodedVariable | undefined, { shader }: Survey): string | undefined =>
    variable && JSON.stringify([variable.slot, withoutVertex(shader.stage, variable)]);
  const inputs = structs(consumer, "shader_in");
  const isUnread = (output: DecodedVariable): boolean => !inputs.some((input) => twinOf(input) === output);
  const stray =
    inputs.find(
      (input) => producer.numbered.has("shader_out") || structOf(input, consumer) !== structOf(twinOf(input), producer),
    ) ?? structs(producer, "shader_out").find((output) => isUnread(output) && !allAreAccountedFor(consumer, producer));
  if (stray) throw new Unsupported(`the struct in varying ${stray.baseName}, whose members have no printed location`);
}

function placeAll(surveys: Survey[]): Slots[] {
  const slots = surveys.map((): Slots => new Map());
  for (const [i, consumer] of surveys.entries()) {
    const producer = surveys[i - 1];
    if (!producer) continue;
    const [from, to] = [producer.shader.stage, consumer.shader.stage];
    // A header may name the fragment stage before the program is known.
    const { nextStage = "fragment" } = producer.shader.header;
    if (!CONSUMERS[from]?.includes(to) || (nextStage !== to && nextStage !== "fragment" && nextStage !== "none"))
      throw new Unsupported(`a pipeline in which a ${from} shader feeds a ${to} shader`);
    const unlisted = to === "fragment" && varyingsOf(consumer, "shader_in").find(({ isListed }) => !isListed);
    if (unlisted) throw new Unsupported(`varying ${unlisted.baseName}, whose interpolation is not printed`);
    requireAlikeStructs(producer, consumer);
    place(producer, consumer, "shader_out", slots[i - 1]);
    place(consumer, producer, "shader_in", slots[i]);
  }
  return slots;
}

/** For each stage, its wiring in all but what it `keeps`. */
export function wire(stages: [before: Survey, after: Survey][]): Omit<Wiring, "keeps">[] {
  const [before, after] = [0, 1].map((side) => placeAll(stages.map((pair) => pair[side])));
  return stages.map((_, i) => ({
    isFed: i > 0,
    consumer: stages[i + 1]?.[0].shader.stage,
    tessDomain: stages[i + 1]?.[0].shader.header.tessDomain ?? stages[i][0].shader.header.tessDomain,
    slots: { before: before[i], after: after[i] },
  }));
}

/** An intrinsic without a model may read or write any varying. */
export function requireModelled({ body }: Code): void {
  forEachStmt(body, (stmt) => {
    if (stmt.kind === "opaque" && (!stmt.opacity.isLanewise || stmt.opacity.purity !== "reorderable" || isIo(stmt)))
      throw new Unsupported(`${stmt.cause}, and may reach the varyings`);
  });
}

const isIo = (call: Parameters<typeof signatureOfCall>[0]): boolean => /deref|location=/.test(signatureOfCall(call));

/** The output of the stage before from which a space of inputs is made. */
export interface Source {
  output: ResourceId;
  role: SlotRole;
  /** Of a fragment's input: `flat`, `smooth` and so on. A colour that follows the API's shade model has `none`. */
  mode?: string;
  /** Set if the space holds the input's change from one pixel to the next. */
  axis?: "x" | "y";
  /** What the input is where the producer does not write it. Otherwise it is undefined there. */
  otherwise?: "zero" | "supplied";
}

/** By the consumer's stage, the system values that its producer may write. */
const SYSTEM_SOURCES = new Map<string, [location: string, otherwise: Source["otherwise"]]>([
  ["fragment layer_id", ["VARYING_SLOT_LAYER", "zero"]],
  ["fragment primitive_id", ["VARYING_SLOT_PRIMITIVE_ID", "supplied"]],
  ["tess_eval tess_level_outer", ["VARYING_SLOT_TESS_LEVEL_OUTER", "supplied"]],
  ["tess_eval tess_level_inner", ["VARYING_SLOT_TESS_LEVEL_INNER", "supplied"]],
]);

/** Undefined for a space that no stage supplies. */
export function sourceOf(id: ResourceId, producer: Stage, consumer: Stage): Source | undefined {
  switch (id.kind) {
    case "slope": {
      const source = sourceOf(id.of, producer, consumer);
      return source && { ...source, axis: id.axis };
    }
    case "qualified": {
      const source = sourceOf(id.of, producer, consumer);
      const isOfPrimitive = producer === "mesh" && id.qualifier === "per primitive" && source?.role === "varying";
      return (
        source && { ...source, mode: id.qualifier, ...(isOfPrimitive && { output: { ...id, of: source.output } }) }
      );
    }
    case "slots": {
      const { role } = id.slot;
      const isArrayed = producer === "mesh" || (producer === "tess_ctrl" && id.isArrayed);
      if (id.direction !== "input") return undefined;
      const otherwise =
        role === "other" ? "supplied" : role === "viewport" && consumer === "fragment" ? "zero" : undefined;
      return { output: { ...id, direction: "output", isArrayed }, role, otherwise };
    }
    case "variable":
      return id.role === "input" ? { output: { ...id, role: "output" }, role: "varying" } : undefined;
    case "state": {
      const [location, otherwise] = SYSTEM_SOURCES.get(`${consumer} ${id.name}`) ?? [];
      const slot = location === undefined ? undefined : slotAt(location);
      const isArrayed = producer === "mesh";
      if (!slot) return undefined;
      const output = { kind: "slots", direction: "output", slot, part: "", isArrayed } as const;
      return { output, role: slot.role, mode: producer === "mesh" ? "per primitive" : "flat", otherwise };
    }
    default:
      return undefined;
  }
}

/** The output that takes a colour's place on a back face under two-sided lighting. */
export function backColourOf({ output, role, mode }: Source): string | undefined {
  if (role !== "colour" || mode === undefined || output.kind !== "slots") return undefined;
  return keyOfResource({ ...output, slot: slotAt("VARYING_SLOT_BFC0")! });
}

/** Whether the API may replace the input by a point's own coordinates. */
export const isTextureCoordinate = ({ output, mode }: Source): boolean =>
  mode !== undefined && output.kind === "slots" && output.slot.run === "VARYING_SLOT_TEX";
