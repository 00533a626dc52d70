/** The older shader's outputs are held aside, and handed to the hardware once they are complete. */
import type { Place, Reg } from "../../../core/program.js";
import type { Space } from "../../../core/resources.js";
import { placeAt, spaceFor, type Context } from "../../../lower/context.js";
import { systemValue } from "../../../lower/system-values.js";
import { plus } from "../../../nir/spec/alu/idioms.js";
import { listingOf, type OutputWord } from "./listing.js";

export const wordsOf = ({ own }: Context): OutputWord[] => listingOf(own).words;

/** A memory for the bookkeeping of a plan. */
function modelSpace(context: Context, name: string, perLane: boolean): Space {
  const traits = { kind: "scratch", family: "fixed", perLane, scalars: true } as const;
  return spaceFor(context, { kind: "private", name, isOfModel: true }, () => traits);
}

export const modelPlace = (context: Context, name: string, perLane: boolean, word = 0): Place =>
  placeAt(modelSpace(context, name, perLane), [], context.e.word(word));

const heldSpace = (context: Context, run: string): Space =>
  modelSpace(context, `held ${run}`, context.stage !== "mesh" && context.stage !== "tess_ctrl");

/** `owner` picks the patch, where several run together. */
export function heldFor(context: Context, { space: { id }, keys, address }: Place, owner: Reg[] = []): Place {
  return placeAt(heldSpace(context, id.kind === "slots" ? id.slot.run + id.part : ""), [...owner, ...keys], address);
}

export function heldPlace(context: Context, { io, index, component }: OutputWord, keys: Reg[] = []): Place {
  return placeAt(heldSpace(context, io.slot.run + io.part), keys, context.e.word(16 * index + 4 * component));
}

export const heldValue = (context: Context, word: OutputWord, keys?: Reg[]): Reg =>
  context.e.load(heldPlace(context, word, keys), 32);

/** As emitting a vertex does. */
export function forgetHeld(context: Context): void {
  for (const word of wordsOf(context)) context.e.store(heldPlace(context, word), context.e.fresh(32));
}

/** The older shader's lanes wait for each other, without ordering anything that the shader itself did not. */
export function meet({ e }: Context): void {
  e.emit({ kind: "barrier", waits: true, executionScope: "NONE", memoryScope: "NONE", semantics: [], modes: [] });
}

export const laneOf = (context: Context): Reg => systemValue(context, "local_invocation_index", 1, 32)[0];

/** Runs `body` in the lanes below a count, of which there must be at least one and at most as many as there are lanes. */
export function inFirstLanes(context: Context, lanes: Reg, body: () => void): void {
  const { e } = context;
  e.require(e.op("ult", plus(e, lanes, -1), e.builtin("workgroup_lanes")));
  e.when(e.op("ult", laneOf(context), lanes), body);
}
