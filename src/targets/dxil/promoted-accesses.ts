/**
 * DXIL makes a coherent load an atomic add of 0, and a coherent store an exchange whose result nothing reads. Such an
 * atomic does only what the access may, so where *before* has none it is read as that access. The reverse is not so.
 */
import type { Reg } from "../../core/program.js";
import type { Call } from "../../lower/call.js";
import type { Context } from "../../lower/context.js";
import type { Convention } from "../../lower/convention.js";
import { unlessSkipped } from "../../lower/memory/access.js";
import { resolve } from "../../lower/memory/pointer.js";
import type { Survey } from "../../lower/survey.js";
import { imageOf } from "../../lower/textures/image.js";
import type { ValueId } from "../../nir/tree/types.js";
import { hasAny, listingOf, perSurvey } from "../common/listing.js";

type Access = "load" | "store";

const ATOMICS = ["ssbo_atomic", "deref_atomic", "image_atomic", "image_deref_atomic"];

/** By the atomic's result. */
const promotedIn = perSurvey((survey: Survey): Map<ValueId, Access> => {
  const found = new Map<ValueId, Access>();
  if (!hasAny(survey, ...ATOMICS)) return found;
  const listing = listingOf(survey);
  for (const atomic of listing.named(...ATOMICS)) {
    const { def, srcs, indices } = atomic;
    if (def?.components !== 1 || def.bits !== 32) continue;
    if (indices.atomic_op === "iadd" && listing.constantOf(srcs.at(-1)!) === 0) found.set(def.id, "load");
    if (indices.atomic_op === "xchg" && !listing.isUsed(atomic)) found.set(def.id, "store");
  }
  return found;
});

const atomicsIn = (survey: Survey): number => listingOf(survey).named(...ATOMICS).length;

/** An atomic needs memory that it may both read and write, and takes a texel as one word. */
function isPlain(context: Context, call: Call): boolean {
  const image = call.has("coord") ? imageOf(context, call) : undefined;
  const declared = call.has("deref") ? call.pointer("deref").variable?.access : undefined;
  const promises = [...call.indices.access.promises, ...(declared?.promises ?? [])];
  if (promises.some((promise) => promise !== "restrict")) return false;
  return !image || (image.shape.dim !== "MS" && /^r32_[su]int$/.test(image.format?.name ?? ""));
}

export const PROMOTED_ACCESSES: Convention<Map<ValueId, Access>> = {
  name: "promoted accesses",

  recognise(before, after) {
    const promoted = promotedIn(after);
    if (promoted.size === 0 || listingOf(before).instrs.length === 0) return undefined;
    return promotedIn(before).size === 0 && atomicsIn(after) > atomicsIn(before) ? { after: promoted } : undefined;
  },

  intrinsic(context, promoted, call, next): Reg[] {
    const { e } = context;
    const access = promoted.get(call.def.id);
    if (!access || !isPlain(context, call)) return next(call);
    // Out of bounds, a load would only give an undefined value.
    if (call.name === "deref_atomic") e.require(resolve(context, call.pointer("deref"), true).inBounds);
    const name = call.has("coord") ? call.name.replace("atomic", access) : `${access}_${call.name.replace("_atomic", "")}`;
    const operands = { value: call.vector("data"), lod: [e.word(0)] };
    const [loaded] = next(call.rewritten({ name, operands, indices: { type: "uint" } }));
    return [access === "load" ? unlessSkipped(context, true, loaded) : e.fresh(32)];
  },
};
