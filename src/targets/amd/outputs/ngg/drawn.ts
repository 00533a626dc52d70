/** The places of `core/draw.ts` that AMD's exports stand for. */
import { CORNERS, POSITION, type DrawnPart, type DrawSpace } from "../../../../core/draw.js";
import type { Place, Reg } from "../../../../core/program.js";
import { LETTERS, placeAt, spaceFor, type Context } from "../../../../lower/context.js";
import { masked, range, shift } from "../../../../nir/spec/alu/idioms.js";
import { nameOfExport } from "../exports.js";
import { edgeFlagsOf, indexBits, isParameter, TARGET, type NggPlan } from "../layout.js";

export function drawnPlace(context: Context, { of, name, words }: DrawSpace, word: number, owner?: Reg): Place {
  const space = spaceFor(context, { kind: "drawn", of, name }, () => ({
    kind: "output",
    // Linking decides what the parameters are.
    family: name.startsWith("parameter") ? "outputs" : "fixed",
    perLane: false,
    describe: (_, address) => `${name}, ${words[address / 4] ?? LETTERS[address / 4]}`,
  }));
  return placeAt(space, owner === undefined ? [] : [owner], context.e.word(4 * word));
}

export function storeDrawn<Word extends string>(
  context: Context,
  space: DrawSpace<Word>,
  values: Partial<Record<Word, Reg>>,
  owner?: Reg,
): void {
  for (const [i, word] of space.words.entries()) {
    const value = values[word];
    if (value !== undefined) context.e.store(drawnPlace(context, space, i, owner), context.e.convert("u2u", value, 32));
  }
}

/** The first word of a primitive's export holds its corners too. */
const OF_PRIMITIVE = ["edge flags", "layer, viewport and shading rate"];

export function spaceOfExport({ perPrimitive }: NggPlan, target: number): DrawSpace {
  if (target === TARGET.position) return POSITION;
  const isOfPrimitive = target === TARGET.primitive || (isParameter(target) && perPrimitive.includes(target));
  const of: DrawnPart = isOfPrimitive ? "primitive" : "vertex";
  return { of, name: nameOfExport(target), words: target === TARGET.primitive ? OF_PRIMITIVE : [] };
}

export function indicesIn({ e }: Context, plan: NggPlan, packed: Reg): Reg[] {
  const bits = indexBits(plan);
  return range(plan.corners).map((i) => masked(e, shift(e, "ushr", packed, i * (bits + 1)), 2 ** bits - 1));
}

export interface DrawnPrimitive {
  indices: Reg[];
  /** Of any width. */
  isNull: Reg;
  /** A word that has them in their places. */
  edgeFlags: Reg;
}

export function drawPrimitive(context: Context, plan: NggPlan, number: Reg, primitive: DrawnPrimitive): void {
  const [first, second, third] = primitive.indices;
  storeDrawn(context, CORNERS, { first, second, third, null: primitive.isNull }, number);
  const place = drawnPlace(context, spaceOfExport(plan, TARGET.primitive), 0, number);
  context.e.store(place, masked(context.e, primitive.edgeFlags, edgeFlagsOf(plan)));
}
