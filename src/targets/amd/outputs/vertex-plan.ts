/** Plans how the outputs of the last stage before the rasteriser become position and parameter exports. */
import { groupBy } from "../../../core/group-by.js";
import type { Survey } from "../../../lower/survey.js";
import type { SlotRole } from "../../../nir/decode/slots.js";
import { wordsOf } from "../../../nir/spec/fates.js";
import { nameOfExport } from "./exports.js";
import { isParameter, isPosition, TARGET, type Conversion, type Draft, type NggPlan } from "./layout.js";
import { listingOf, type Export, type OutputWord } from "./listing.js";

/** The runs that a fragment shader can read, in the order in which their parameters are exported. */
const PARAMETER_RUNS = wordsOf("COL FOGC TEX BFC CLIP_DIST CULL_DIST PRIMITIVE_ID LAYER VIEWPORT VAR").map(
  (run) => `VARYING_SLOT_${run}`,
);

const IN_MISC_VECTOR = new Set<SlotRole>(["point size", "edge", "shading rate", "layer", "viewport"]);

const roleOf = ({ io }: OutputWord): SlotRole => io.slot.role;
const countOf = (mask: number): number => [0, 1, 2, 3].filter((i) => (mask >> i) & 1).length;

function planMiscVector(draft: Draft, words: OutputWord[], { target, channels }: Export): void {
  const placeOf = (role: SlotRole): [channel: number, ...Conversion[]] => {
    if (role === "point size") return [0];
    if (role === "edge") return [1, { kind: "at most one" }];
    if (role === "shading rate") return [1];
    // From GFX9 the viewport shares the layer's channel.
    return role === "layer" ? [2] : channels & 8 ? [3] : [2, { kind: "shift", bits: 16 }];
  };
  const used = words.map((word) => placeOf(roleOf(word))[0]);
  for (const word of words) {
    const [channel, ...conversions] = placeOf(roleOf(word));
    const isShared = used.filter((each) => each === channel).length > 1;
    draft.routes.get(word.key)!.push({ target, channel, conversions, isShared });
  }
  if (new Set(used).size < countOf(channels)) draft.unchecked ??= "a position export has a channel of the driver's own";
}

/** Gives a mask of the cull distances, if the shader culls by them and does not export them. */
function planDistances(draft: Draft, all: OutputWord[], exports: Export[], after: Survey): number {
  const channels = exports.reduce((sum, each) => sum + countOf(each.channels), 0);
  const planeOf = ({ index, component }: OutputWord): number => 4 * index + component;
  const isCulledBy = (word: OutputWord): boolean =>
    after.operations.has("load_cull_any_enabled_amd") && planeOf(word) >= after.shader.header.clipDistances;
  const words = all.filter((word) => !isCulledBy(word));
  if (channels !== words.length) {
    draft.unchecked ??= "the text does not say which clip planes are enabled";
    return 0;
  }
  const sorted = words.toSorted((a, b) => a.index - b.index || a.component - b.component);
  for (const [i, { key }] of sorted.entries())
    draft.routes.get(key)!.push({ target: exports[i >> 2].target, channel: i & 3, conversions: [] });
  return all.filter(isCulledBy).reduce((mask, word) => mask | (1 << planeOf(word)), 0);
}

function planPositions(draft: Draft, all: OutputWord[], exports: Export[], after: Survey): number {
  const without = (unchecked: string): number => {
    draft.unchecked ??= unchecked;
    return 0;
  };
  const words = all.filter(({ io, isPerPrimitive }) => !io.skipsFixedFunction && !isPerPrimitive);
  const rest = exports.filter(({ target }) => isPosition(target) && target !== TARGET.position);
  if (rest.some(({ target }, i) => target !== TARGET.position + 1 + i))
    draft.unchecked ??= "a gap in the position exports";
  const isNgg = exports.some(({ target }) => target === TARGET.primitive);
  const misc = words.filter((word) => IN_MISC_VECTOR.has(roleOf(word)) && !(isNgg && roleOf(word) === "edge"));
  if (isNgg && words.some((word) => roleOf(word) === "edge")) draft.unchecked ??= "edge flags in a primitive export";
  if (after.operations.has("load_force_vrs_rates_amd")) return without("a forced shading rate");
  if (misc.length > 0) {
    const vector = rest.shift();
    if (vector) planMiscVector(draft, misc, vector);
    else draft.unchecked ??= `after does not export ${misc[0].io.slot.run}`;
  }
  if (after.operations.has("load_user_clip_plane")) return without("user clip planes");
  const distances = all.filter((word) => roleOf(word) === "clip distance" || roleOf(word) === "cull distance");
  if (distances.some((word) => roleOf(word) === "cull distance")) return without("cull distances of their own");
  return planDistances(draft, distances, rest, after);
}

function planParameters(draft: Draft, words: OutputWord[], all: Export[], before: Survey, after: Survey): void {
  const rank = ({ io, index, isPerPrimitive }: OutputWord): number =>
    (PARAMETER_RUNS.indexOf(io.slot.run) + (isPerPrimitive ? PARAMETER_RUNS.length : 0)) * 64 + index;
  const varyings = words.filter(({ io }) => !io.skipsNextStage && PARAMETER_RUNS.includes(io.slot.run));
  if (varyings.some(({ io, bits }) => io.part || bits === 16)) return void (draft.unchecked ??= "16-bit parameters");
  const slots = [...groupBy(varyings, rank)].sort(([a], [b]) => a - b).map(([, slot]) => slot);
  // What the rasteriser reads is a parameter too only if the fragment shader reads it.
  const plain = slots.filter(([word]) => roleOf(word) === "varying" || roleOf(word) === "colour");
  // The driver may add a parameter for the primitive's id.
  const ids = all.filter(({ value }) => listingOf(after).nameOfFirst(value) === "load_primitive_id");
  const addsId = all.length === plain.length + 1 && slots.length === plain.length && ids.length === 1;
  const { stage } = before.shader;
  if (addsId && (stage === "vertex" || stage === "tess_eval")) {
    draft.primitiveId = ids[0].target;
    draft.assumptions.push(`${nameOfExport(ids[0].target)} is the primitive's id`);
  }
  const exports = all.filter(({ target }) => target !== draft.primitiveId);
  const hasMask = (slot: OutputWord[], i: number): boolean =>
    slot.every(({ component }) => (exports[i].channels >> component) & 1);
  const isAmbiguous =
    draft.primitiveId === undefined &&
    after.reads("primitive_id") &&
    (!before.reads("primitive_id") || plain.length !== exports.length);
  const sent = [plain, slots].find((some) => some.length === exports.length);
  if (!sent || isAmbiguous || (slots.length > plain.length && !sent.every(hasMask)))
    return void (draft.unchecked ??= "the text does not say which varyings have a parameter");
  const isClamped = after.operations.has("load_clamp_vertex_color_amd");
  for (const [i, slot] of sent.entries()) {
    for (const word of slot) {
      const conversions: Conversion[] = isClamped && roleOf(word) === "colour" ? [{ kind: "saturate if asked" }] : [];
      draft.routes.get(word.key)!.push({ target: exports[i].target, channel: word.component, conversions });
    }
  }
  if (sent.length > 0) draft.assumptions.push("the parameters are the varyings in the order of their slots");
}

export function planVertex(
  draft: Draft,
  all: OutputWord[],
  exports: Export[],
  before: Survey,
  after: Survey,
): Pick<NggPlan, "perPrimitive" | "culledByShader"> {
  // The first position export is the API's own slot.
  const words = all.filter((word) => roleOf(word) !== "position" && roleOf(word) !== "primitives" && word.stream === 0);
  for (const { key } of words) draft.routes.set(key, []);
  const culledByShader = planPositions(draft, words, exports, after);
  const parameters = exports.filter(({ target }) => isParameter(target));
  planParameters(draft, words, parameters, before, after);
  const isPlanned = (word: OutputWord): boolean =>
    PARAMETER_RUNS.includes(word.io.slot.run) || IN_MISC_VECTOR.has(roleOf(word)) || roleOf(word) === "clip vertex";
  const lost = words.find((word) => !isPlanned(word));
  if (lost) draft.unchecked ??= `the export of ${lost.io.slot.run}`;
  const perPrimitive = words.flatMap(({ key, isPerPrimitive }) => (isPerPrimitive ? draft.routes.get(key)! : []));
  return { culledByShader, perPrimitive: perPrimitive.map(({ target }) => target) };
}
