/** The steps after which a workgroup, and not each invocation on its own, hands the outputs to the hardware. */
import type { Place, Reg } from "../../../core/program.js";
import type { Call } from "../../../lower/call.js";
import type { Context } from "../../../lower/context.js";
import { byteSpace } from "../../../lower/memory/access.js";
import { hasWorkgroups } from "../../../lower/memory/buffers.js";
import { controlAsTheApiSays, controlByRings, interceptApiControl, interceptRingControl, patchOf } from "./control.js";
import { heldFor } from "./held.js";
import { isOlder, type WorkgroupPlan } from "./layout.js";
import { emitAsTheApiSays, interceptApiGeometry, interceptLegacyGeometry } from "./legacy-geometry.js";
import { beginExports, interceptExport } from "./ngg/newer.js";
import { drawAsTheApiSays, interceptEmission } from "./ngg/older.js";
import { isCounter, lowerCounter } from "./queries.js";

export function wrapWorkgroup(context: Context, plan: WorkgroupPlan, body: () => void): void {
  const { dispatch, stage } = context;
  dispatch.crossLane = "subgroup";
  dispatch.cooperates = plan.kind !== "geometry";
  dispatch.subgroupSizes = [...plan.waves];
  dispatch.isBatched = !hasWorkgroups(stage);
  // That the newer shader uses LDS is part of the plan, and no change of the interface.
  if (dispatch.isBatched) byteSpace(context, "shared memory", "memory", "fixed");
  const isApi = isOlder(context);
  if (plan.kind === "control") return (isApi ? controlAsTheApiSays : controlByRings)(context, plan, body);
  if (plan.kind === "geometry") return isApi ? emitAsTheApiSays(context, body) : body();
  if (isApi) return drawAsTheApiSays(context, plan, body);
  beginExports(context, plan);
  body();
}

/** The other waves do not wait at a barrier of one wave, and the executor would have them do so. */
function lowerWaveBarrier(context: Context, { kind, waves }: WorkgroupPlan, { indices }: Call): Reg[] | undefined {
  const { semantics, modes } = indices;
  const isPatchInOneWave = kind === "control" && waves.every((size) => size % context.dispatch.groupSize === 0);
  const [executionScope, memoryScope] = [indices.executionScope, indices.memoryScope].map((scope) =>
    scope === "WORKGROUP" && isPatchInOneWave && isOlder(context) ? "SUBGROUP" : scope,
  );
  if (executionScope !== "SUBGROUP") return undefined;
  context.e.emit({ kind: "barrier", waits: false, executionScope, memoryScope, semantics, modes });
  return [];
}

export function interceptInWorkgroup(context: Context, plan: WorkgroupPlan, call: Call): Reg[] | undefined {
  const { name } = call;
  if (isCounter(name)) return lowerCounter(context, name, call);
  if (name === "barrier") return lowerWaveBarrier(context, plan, call);
  const isApi = isOlder(context);
  switch (plan.kind) {
    case "ngg":
      return (isApi ? interceptEmission : interceptExport)(context, plan, call);
    case "geometry":
      return (isApi ? interceptApiGeometry : interceptLegacyGeometry)(context, plan, call);
    case "control":
      return (isApi ? interceptApiControl : interceptRingControl)(context, call);
  }
}

export function holdOutput(context: Context, place: Place, value: Reg): boolean {
  context.e.store(heldFor(context, place, context.stage === "tess_ctrl" ? [patchOf(context)] : []), value);
  return true;
}
