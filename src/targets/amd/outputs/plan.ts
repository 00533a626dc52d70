/** Decides from the two texts which kind of handover a step is, if any. */
import type { OutputPlan } from "../../../lower/interface/output-plan.js";
import type { Survey } from "../../../lower/survey.js";
import { SCOPES } from "../../../nir/decode/indices.js";
import { planControl } from "./control-plan.js";
import { FLAG, isColour, isPosition, newDraft, TARGET } from "./layout.js";
import type { ControlPlan, Draft, GeometryPlan, NggPlan, OutputLayout } from "./layout.js";
import { planGeometry } from "./legacy-geometry.js";
import { exportsOf, listingOf, wavesOf, type Export, type Listing } from "./listing.js";
import { distinctExports, planNgg } from "./ngg/plan.js";
import { hasHalves, planPixel } from "./pixel-plan.js";
import { planRing } from "./ring-plan.js";
import { planStreamout } from "./streamout.js";
import { planVertex } from "./vertex-plan.js";

type Plan = OutputPlan<OutputLayout>;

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

/** A barrier at which lanes wait for each other without seeing what the others wrote to `memories`. */
function weakBarriers({ intrinsics }: Listing, memories: string[]): number {
  return intrinsics.filter(({ source, indices: { executionScope, memoryScope, semantics, modes } }) => {
    if (source.name !== "barrier" || executionScope !== "WORKGROUP") return false;
    const isWide = SCOPES.indexOf(memoryScope) >= SCOPES.indexOf("WORKGROUP");
    const isOrdering = semantics.includes("ACQ") && semantics.includes("REL");
    return !isWide || !isOrdering || !modes.some((mode) => memories.includes(mode) || mode === "task_payload");
  }).length;
}

function asWorkgroup(draft: Draft, plan: NggPlan | GeometryPlan | ControlPlan, before: Survey, after: Survey): Plan {
  if (weakBarriers(listingOf(after), ["shared"]) > weakBarriers(listingOf(before), ["shared", "shader_out"]))
    draft.unchecked ??= "a barrier that does not order LDS";
  const uses = [...after.operations].filter((name) => name.endsWith("_amd")).sort();
  const { assumptions, unchecked, primitiveId } = draft;
  return {
    layout: { halves: [], packed: [], repeated: [], primitiveId, workgroup: { ...plan, uses, waves: wavesOf(after) } },
    handover: { assumptions, unchecked },
  };
}

const hasVariables = ({ shader, used }: Survey): boolean =>
  shader.variables.some(({ mode, name }) => mode === "shader_out" && used.has(name));

/** For the stages that write their outputs to a ring. */
function planRingOutputs(before: Survey, after: Survey, rejected: readonly string[]): Plan | undefined {
  const gains = (name: string): boolean => after.operations.has(name) && !before.operations.has(name);
  const { stage, header } = before.shader;
  const isControl = stage === "tess_ctrl" && gains("load_ring_tess_factors_amd") && header.patchVertices > 0;
  const isGeometry = stage === "geometry" && gains("load_gs_wave_id_amd") && !before.operations.has("load_output");
  if ((!isControl && !isGeometry) || hasVariables(before) || listingOf(after).words.length > 0) return undefined;
  const draft = newDraft();
  const plan = isControl ? planControl(draft, before, after) : planGeometry(draft, before, after, rejected);
  return asWorkgroup(draft, plan, before, after);
}

function planHandover(before: Survey, after: Survey, rejected: readonly string[]): Plan | undefined {
  const { stage } = before.shader;
  const [older, newer] = [listingOf(before), listingOf(after)];
  const isNgg = newer.exports.some(({ target }) => target === TARGET.primitive);
  const exports = isNgg ? distinctExports(newer) : newer.exports;
  // NGG's streamout takes its place in the buffers from counters that have no model.
  const streamsOut = isNgg && after.operations.has("load_streamout_buffer_amd");
  if (hasVariables(before) || streamsOut || targetsOf(exports).length < exports.length) return undefined;

  const draft = newDraft();
  const words = older.words.filter(({ io }) => !newer.words.some((kept) => kept.io.slot.run === io.slot.run));
  const hasEpilog = newer.words.some(({ io }) => io.slot.role === "colour target");
  if (!endsWell(exports, stage === "fragment", hasEpilog)) draft.unchecked = "the flags of the exports are unusual";
  const strides = planStreamout(draft, before, after);
  if (isNgg && stage !== "fragment") {
    if (before.operations.has("load_output") || newer.words.length > 0) return undefined;
    return asWorkgroup(draft, planNgg(draft, words, exports, before, after), before, after);
  }
  if (older.isEntangled || repeatedIn(exports).length > 0) return undefined;
  if (stage === "fragment") planPixel(draft, words, exports, rejected);
  else if (stage === "vertex" || stage === "tess_eval") planVertex(draft, words, exports, before, after);
  else return undefined;
  const { routes, halves, packed, assumptions, unchecked, primitiveId } = draft;
  return {
    layout: { routes, halves, packed, repeated: [], strides, primitiveId },
    handover: { assumptions, unchecked },
  };
}

export function planOutputs(before: Survey, after: Survey, rejected: readonly string[]): Plan | undefined {
  const ring = planRingOutputs(before, after, rejected) ?? planRing(before, after, rejected);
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
}
