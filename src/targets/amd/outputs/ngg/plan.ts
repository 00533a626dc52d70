/** Plans how the outputs of a stage before the rasteriser become the draw of an NGG workgroup. */
import type { Survey } from "../../../../lower/survey.js";
import { lookUp } from "../../../../nir/spec/fates.js";
import { isParameter, TARGET, type Draft, type NggPlan } from "../layout.js";
import { listingOf, type Export, type Listing, type OutputWord } from "../listing.js";
import { planVertex } from "../vertex-plan.js";
import { lanesOfMesh } from "./mesh-lanes.js";

const PRIMITIVES = ["points", "lines", "triangles"];

/** One export for each target. GFX10 has further ones for a workgroup that draws nothing. */
export function distinctExports(listing: Listing): Export[] {
  const { exports } = listing;
  const isPlaceholder = (each: Export, i: number): boolean =>
    listing.isConstant(each.value) &&
    !isParameter(each.target) &&
    exports.findLastIndex(({ target }) => target === each.target) > i;
  const inRing = new Map<number, Export>();
  for (const each of exports.filter(({ isInRing }) => isInRing))
    inRing.set(each.target, { ...each, channels: each.channels | (inRing.get(each.target)?.channels ?? 0) });
  return [
    ...exports.filter((each, i) => !each.isInRing && !isPlaceholder(each, i)),
    ...[...inRing.values()].sort((a, b) => a.target - b.target),
  ];
}

/** `shifts` are those that pack the indices of a primitive. */
function cornersOf(draft: Draft, after: Survey, shifts: number[]): number {
  const { stage, header } = after.shader;
  const has = (name: string): boolean => after.operations.has(name);
  if (stage === "geometry") return header.leastVertices;
  if (stage === "mesh") return PRIMITIVES.indexOf(header.opaque.get("primitive_type")?.toLowerCase() ?? "") + 1;
  const isCulled = has("load_cull_any_enabled_amd");
  // A word that is passed on is compared as a whole.
  if (has("load_packed_passthrough_primitive_amd") && !isCulled) return 3;
  const corners = has("load_cull_ccw_amd") || shifts.some((bits) => bits >= 18) ? 3 : isCulled || shifts.length ? 2 : 1;
  draft.assumptions.push(`the primitives are ${PRIMITIVES[corners - 1]}`);
  return corners;
}

/** Where a mesh's primitive has these in its second word. */
function planSecondWord(draft: Draft, words: OutputWord[], layerShift: number): void {
  const shifts = { layer: layerShift, viewport: 20, "shading rate": 0 };
  for (const { key, io, isPerPrimitive } of words) {
    const bits = isPerPrimitive ? lookUp<number>(shifts, io.slot.role) : undefined;
    if (bits !== undefined)
      draft.routes.get(key)!.push({ target: TARGET.primitive, channel: 1, conversions: [{ kind: "shift", bits }] });
  }
}

export function planNgg(draft: Draft, words: OutputWord[], exports: Export[], before: Survey, after: Survey): NggPlan {
  const { stage } = after.shader;
  const has = (name: string): boolean => after.operations.has(name);
  const isCulled = has("load_cull_any_enabled_amd");
  const { perPrimitive, culledByShader } = planVertex(draft, words, exports, before, after);
  for (const { key, io, component } of words)
    if (io.slot.role === "position")
      draft.routes.set(key, [{ target: TARGET.position, channel: component, conversions: [] }]);
  // A vertex belongs to several primitives, unless the tessellator made it.
  const ids = stage === "vertex" && draft.primitiveId !== undefined ? [draft.primitiveId] : [];
  const layerShift = has("export_row_amd") || has("load_ring_attr_amd") ? 0 : 17;
  planSecondWord(draft, words, layerShift);
  if (stage === "mesh" && after.reads("view_index") && !before.reads("view_index")) draft.unchecked ??= "multiview";

  const shifts = listingOf(after).shiftsIn(exports.find(({ target }) => target === TARGET.primitive)!.value);
  const corners = cornersOf(draft, after, shifts);
  const isNarrow = shifts.includes(9) || (isCulled && has("load_packed_passthrough_primitive_amd"));
  if (isNarrow) draft.assumptions.push("a primitive is packed as on GFX12");
  const allocates = has("sendmsg_amd") || !has("load_packed_passthrough_primitive_amd") || isCulled;
  if (!allocates) draft.assumptions.push("the hardware allocates for a passthrough shader");
  const countsWaves = after.operations.has("ballot") && stage !== "mesh" && has("mbcnt_amd");
  const isOneWave = countsWaves && !after.reads("num_subgroups");
  if (isOneWave) draft.assumptions.push("a workgroup is one wave");
  // The stage before runs in the same workgroup, and is not part of the dump.
  const first = listingOf(after).intrinsics.find(({ source }) => source.name === "load_shared" || source.name === "barrier");
  if (stage === "geometry" && has("load_shared") && first?.indices.executionScope !== "WORKGROUP")
    draft.unchecked ??= "after reads LDS without waiting for the stage before";
  if (isCulled && has("load_input")) draft.unchecked ??= "attributes that the back end fetches after culling";
  if (isCulled) draft.assumptions.push("the rasteriser would cull as the shader is told");
  if (draft.assumptions.length === 0) draft.assumptions.push("the hardware fills its workgroups as usual");
  const lanes = stage === "mesh" ? lanesOfMesh(after) : 0;
  const { routes } = draft;
  return {
    kind: "ngg",
    routes,
    corners,
    isNarrow,
    allocates,
    isOneWave,
    perPrimitive: [...perPrimitive, ...ids],
    culledByShader,
    lanes,
  };
}
