/** Panfrost passes system values in UBO 1, a vec4 for each, and moves the application's blocks up by one. */
import { Unsupported } from "../../core/program.js";
import type { Convention } from "../../lower/convention.js";
import type { Survey } from "../../lower/survey.js";
import { plus } from "../../nir/spec/alu/idioms.js";
import { lookUp } from "../../nir/spec/fates.js";
import type { Instr, Intrinsic, Tex, ValueId } from "../../nir/tree/types.js";
import { listingOf, perSurvey, type Listing } from "../common/listing.js";

const SYSTEM_BLOCK = 1;

/** The values that do not start their vec4. */
const BYTE_IN_SLOT: Record<string, number> = { get_ssbo_size: 8, load_base_vertex: 4, load_base_instance: 8 };

interface SystemBlock {
  /** Where only this side has the block: by the result of each load from it, the value that the load replaces. */
  replaced?: Map<ValueId, ValueId>;
}

function systemLoads(listing: Listing): Intrinsic[] {
  return listing.named("load_ubo").filter(({ srcs }) => listing.constantOf(srcs[0]) === SYSTEM_BLOCK);
}

/** The driver gives these loads a range that does not hold them, and nothing reads it. */
const understatesRange = perSurvey((survey): boolean => {
  if (survey.shader.header.blockCount <= SYSTEM_BLOCK || !survey.operations.has("load_ubo")) return false;
  const listing = listingOf(survey);
  return systemLoads(listing).some(({ srcs, def, indices }) => {
    const [start, length] = [listing.constantOf(srcs[1]), Number(indices.range)];
    if (start === undefined || !def || !(length > 0)) return false;
    return start + (def.components * def.bits) / 8 > Number(indices.range_base) + (length >>> 0);
  });
});

function gainsBlock(before: Survey, after: Survey): boolean {
  const [was, is] = [before.shader.header, after.shader.header];
  const loads = (survey: Survey): number => listingOf(survey).named("load_ubo").length;
  const hasOneMore =
    was.hasDefaultBlock && is.hasDefaultBlock && is.blockCount === Math.max(was.blockCount, SYSTEM_BLOCK) + 1;
  return hasOneMore && loads(after) > loads(before);
}

/** Equal for two instructions that ask for the same value. */
function questionOf(listing: Listing, instr: Intrinsic | Tex): string {
  if (instr.kind === "tex") return `${instr.op} ${instr.texture}`;
  return `${instr.name} ${instr.indices.base} ${instr.srcs.map((value) => listing.constantOf(value))}`;
}

/** The instruction that a load replaces stays behind, just before it. Leaves out a load that overlaps another value. */
function replacedValues(listing: Listing): Map<ValueId, ValueId> {
  const replaced = new Map<ValueId, ValueId>();
  const questions = new Map<number, string>();
  for (const load of systemLoads(listing)) {
    const earlier = listing.instrs.slice(0, listing.positionOf(load));
    const old: Instr | undefined = earlier.findLast(({ kind }) => kind !== "const");
    const [start, { def }] = [listing.constantOf(load.srcs[1]), load];
    if ((old?.kind !== "intrinsic" && old?.kind !== "tex") || start === undefined || !def) continue;
    if (old.def?.components !== def.components || old.def.bits !== def.bits || listing.isUsed(old)) continue;
    const question = questionOf(listing, old);
    const byte = old.kind === "tex" ? 0 : (lookUp(BYTE_IN_SLOT, old.name) ?? 0);
    if (start % 16 !== byte || (questions.get(start) ?? question) !== question) continue;
    questions.set(start, question);
    replaced.set(def.id, old.def.id);
  }
  return replaced;
}

export const SYSTEM_VALUE_BLOCK: Convention<SystemBlock> = {
  name: "system value block",

  recognise(before, after) {
    if (!gainsBlock(before, after)) return understatesRange(before) ? { before: {}, after: {} } : undefined;
    const replaced = replacedValues(listingOf(after));
    const assumption = replaced.size ? "UBO 1 holds the system values whose reads it replaces" : undefined;
    return { after: { replaced }, assumption };
  },

  intrinsic({ e }, { replaced }, call, next) {
    if (call.name !== "load_ubo" && call.name !== "get_ubo_size") return next(call);
    const index = call.scalar("index");
    if (e.known(index) !== SYSTEM_BLOCK) {
      const isMoved = replaced !== undefined && e.known(index) !== 0;
      return next(isMoved ? call.rewritten({ operands: { index: [plus(e, index, -1)] } }) : call);
    }
    if (!replaced) return next(call.rewritten({ numbers: { range: 0 } }));
    const old = replaced.get(call.def.id);
    if (old === undefined) throw new Unsupported("a load from the block of system values that replaces none of them");
    return call.values.vector(old);
  },
};
