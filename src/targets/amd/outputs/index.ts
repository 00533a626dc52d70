/** The output side of the AMD target. */
import type { OutputModel } from "../../../lower/interface/handover.js";
import type { OutputPlan } from "../../../lower/interface/output-plan.js";
import type { Survey } from "../../../lower/survey.js";
import { lowered, type Target } from "../../../lower/target.js";
import { SIGNALS } from "../../../nir/spec/intrinsics/op.js";
import { lowerExport } from "./exports.js";
import { FLAG, isColour, isPosition, newDraft, TARGET, type OutputLayout } from "./layout.js";
import { listingOf, type Export } from "./listing.js";
import { NGG_INTRINSICS, passPrimitiveOn, planPrimitive } from "./ngg.js";
import { hasHalves, planPixel } from "./pixel-plan.js";
import { planRing } from "./ring-plan.js";
import { movedPlace, RING_INTRINSICS, storeToRing } from "./rings.js";
import { clearSharedFields, routeWord } from "./routing.js";
import { STATE_INTRINSICS } from "./state.js";
import { planVertex } from "./vertex-plan.js";

const exportsOf = (side: Survey): Export[] => (side.operations.has("export_amd") ? listingOf(side).exports : []);

const targetsOf = (exports: Export[]): number[] => [...new Set(exports.map(({ target }) => target))].sort();

function repeatedIn(exports: Export[]): Export[] {
  return exports.filter(({ target, isInLoop }, i) => isInLoop || exports.findIndex((it) => it.target === target) < i);
}

/** The hardware waits for the export that says it is the last of its kind. */
function endsWell(exports: Export[], isFragment: boolean, hasEpilog: boolean): boolean {
  const isLast = ({ flags }: Export): boolean => (flags & FLAG.done) !== 0;
  const chain = isFragment ? exports : exports.filter(({ target }) => isPosition(target));
  const last = chain.at(-1);
  const isCompressible = ({ target }: Export): boolean => isColour(target) || target === TARGET.depth;
  if (!last || chain.slice(0, -1).some(isLast)) return false;
  if (exports.some((each) => each.flags & FLAG.compressed && !isCompressible(each))) return false;
  if (!isFragment) return isLast(last) && exports.every((each) => each.target !== TARGET.primitive || isLast(each));
  return hasEpilog ? !isLast(last) : isLast(last) && (last.flags & FLAG.validMask) !== 0;
}

function planHandover(
  before: Survey,
  after: Survey,
  rejected: readonly string[],
): OutputPlan<OutputLayout> | undefined {
  const { stage } = before.shader;
  const [older, newer] = [listingOf(before), listingOf(after)];
  const { exports } = newer;
  const hasVariables = before.shader.variables.some(({ mode, name }) => mode === "shader_out" && before.used.has(name));
  // Streamout and the attribute ring write memory, of which the older shader has nothing to compare.
  const writesBuffers = before.hasCaptures || after.operations.has("load_ring_attr_amd");
  if (older.isEntangled || hasVariables || writesBuffers || repeatedIn(exports).length > 0) return undefined;
  if (stage !== "fragment" && stage !== "vertex" && stage !== "tess_eval") return undefined;

  const draft = newDraft();
  const words = older.words.filter(({ io }) => !newer.words.some((kept) => kept.io.slot.run === io.slot.run));
  if (stage === "fragment") planPixel(draft, words, exports, rejected);
  else planVertex(draft, words, exports, before, after);
  const isNgg = stage !== "fragment" && after.operations.has("load_merged_wave_info_amd");
  const primitive = isNgg ? planPrimitive(draft, after, rejected) : undefined;
  const hasEpilog = newer.words.some(({ io }) => io.slot.role === "colour target");
  if (!endsWell(exports, stage === "fragment", hasEpilog)) draft.unchecked ??= "the flags of the exports are unusual";
  const { routes, halves, packed, assumptions, unchecked } = draft;
  return { layout: { routes, halves, packed, repeated: [], primitive }, handover: { assumptions, unchecked } };
}

export const OUTPUTS: OutputModel<OutputLayout> = {
  plan(before, after, rejected) {
    const ring = planRing(before, after, rejected);
    if (ring) return ring;
    const [older, newer] = [exportsOf(before), exportsOf(after)];
    if (older.length + newer.length === 0) return undefined;
    const handover = older.length === 0 ? planHandover(before, after, rejected) : undefined;
    const halves = targetsOf([...older, ...newer].filter(hasHalves));
    const areAlike =
      older.length > 0 &&
      newer.length > 0 &&
      before.usesSharedOffsets === after.usesSharedOffsets &&
      before.operations.has("sendmsg_amd") === after.operations.has("sendmsg_amd");
    return (
      handover ?? { layout: { areAlike, halves, packed: [], repeated: targetsOf([older, newer].flatMap(repeatedIn)) } }
    );
  },
  begin(context, { routes, primitive }) {
    if (routes) clearSharedFields(context, routes);
    if (primitive) passPrimitiveOn(context, primitive);
  },
  route: (context, { routes }, place, value) => routes !== undefined && routeWord(context, routes, place, value),
  routeLowered: (context, { ring }, access, place, value) =>
    ring !== undefined && storeToRing(context, ring, access, place, value),
  fetch: (context, { ring }, access, place) =>
    ring && !ring.isWritten ? movedPlace(context, ring, access, place) : undefined,
};

export const OUTPUT_INTRINSICS: NonNullable<Target["intrinsics"]> = {
  ...STATE_INTRINSICS,
  ...NGG_INTRINSICS,
  ...RING_INTRINSICS,
  export_amd: lowered("value", SIGNALS, "base wrmask target enabled_channels flags", lowerExport),
};
