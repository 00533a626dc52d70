/** The hardware keeps the two levels of isolines the other way round. */
import type { Convention } from "../../lower/convention.js";
import type { Survey } from "../../lower/survey.js";
import { decodeIo } from "../../nir/decode/io.js";
import type { Instr } from "../../nir/tree/types.js";
import { constantIn, listingOf } from "../common/listing.js";

const isLevels = (instr: Instr | undefined): boolean =>
  instr?.kind === "intrinsic" &&
  instr.name === "load_input" &&
  decodeIo(instr.indices.io ?? "")?.slot.role === "outer level";

/** Whether it has `true ? levels.yx : levels`, as Intel's compiler writes the swap. */
function swapsLevels(survey: Survey): boolean {
  const listing = listingOf(survey);
  return listing.instrs.some((instr) => {
    const [condition, swapped, plain] = listing.operandsOf({ instr, index: 0 }, "bcsel") ?? [];
    const isSwap = condition && swapped.instr === plain.instr && swapped.index === 1 && plain.index === 0;
    return isSwap && constantIn(condition) === 1 && isLevels(plain.instr);
  });
}

export const SWAPPED_LEVELS: Convention<true> = {
  name: "swapped levels",

  recognise(before, after) {
    const { stage, header } = after.shader;
    return stage === "tess_eval" && header.tessDomain === "isolines" && swapsLevels(after) && !swapsLevels(before)
      ? { after: true, assumption: "the patch has the levels of isolines the other way round" }
      : undefined;
  },

  intrinsic(_context, _facts, call, next) {
    const values = next(call);
    return isLevels(call.instr.source) && values.length > 1 ? [values[1], values[0], ...values.slice(2)] : values;
  },
};
