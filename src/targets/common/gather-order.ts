/** Some hardware gives the four texels of a gather in another order than the API, and a lowering puts them right. */
import type { Convention } from "../../lower/convention.js";
import type { Survey } from "../../lower/survey.js";
import { usesOf } from "../../nir/tree/traverse.js";
import type { Tex } from "../../nir/tree/types.js";
import { listingOf, type Listing } from "./listing.js";

/** By the API's component, the hardware's. */
const FROM_HARDWARE = [2, 3, 1, 0];

const gathersOf = (listing: Listing): Tex[] => listing.lookups.filter(({ op }) => op === "tg4");

/** How many values are the texels of a gather, put in the API's order. */
function reorderings(survey: Survey): number {
  const listing = listingOf(survey);
  return listing.instrs.filter((instr) => {
    if (instr.kind !== "alu" || instr.def.components !== 4) return false;
    const origins = FROM_HARDWARE.map((_, i) => listing.originOf(instr.def.id, i));
    const [{ instr: source }] = origins;
    const isReordered = origins.every((origin, i) => origin.instr === source && origin.index === FROM_HARDWARE[i]);
    return isReordered && source?.kind === "tex" && source.op === "tg4";
  }).length;
}

function isReorderedAtOnce(listing: Listing, gather: Tex): boolean {
  const [user, ...others] = listing.instrs.filter((instr) => usesOf(instr).includes(gather.def.id));
  const isMove = user?.kind === "alu" && user.op === "mov" && user.srcs[0].swizzle.join() === FROM_HARDWARE.join();
  return isMove && others.length === 0 && listing.positionOf(user) === listing.positionOf(gather) + 1;
}

export const GATHER_ORDER: Convention<true> = {
  name: "gather order",

  recognise(before, after) {
    if (!after.operations.has("tg4")) return undefined;
    const listing = listingOf(after);
    const gathers = gathersOf(listing);
    if (!gathers.every((gather) => isReorderedAtOnce(listing, gather))) return undefined;
    const older = listingOf(before);
    const wasLowered = gathersOf(older).every((gather) => isReorderedAtOnce(older, gather));
    if (wasLowered || reorderings(after) <= reorderings(before)) return undefined;
    return { after: true, assumption: "the hardware gathers texels in the order of Mali and VideoCore" };
  },

  texture(_context, _facts, tex, values, next) {
    const texels = next(tex, values);
    return tex.source.op === "tg4" ? texels.map((_, i) => texels[FROM_HARDWARE.indexOf(i)]) : texels;
  },
};
