/** The output side of the AMD target. */
import type { OutputModel } from "../../../lower/interface/handover.js";
import { systemValue } from "../../../lower/system-values.js";
import { byConvention, lowered, type Target } from "../../../lower/target.js";
import { SIGNALS } from "../../../nir/spec/intrinsics/op.js";
import { channelPlace, lowerExport } from "./exports.js";
import type { OutputLayout } from "./layout.js";
import { exportsOf } from "./listing.js";
import { NGG_INTRINSICS } from "./ngg/intrinsics.js";
import { launchMesh } from "./ngg/mesh-lanes.js";
import { planOutputs } from "./plan.js";
import { movedPlace, RING_INTRINSICS, storeToRing } from "./rings.js";
import { clearSharedFields, routeWord } from "./routing.js";
import { STATE_INTRINSICS } from "./state.js";
import { streamOut } from "./streamout.js";
import { holdOutput, interceptInWorkgroup, wrapWorkgroup } from "./workgroups.js";

export const OUTPUTS: OutputModel<OutputLayout> = {
  plan: planOutputs,
  begin(context, { routes, primitiveId }) {
    if (routes) clearSharedFields(context, routes);
    if (routes && primitiveId !== undefined)
      context.e.store(channelPlace(context, primitiveId, 0), systemValue(context, "primitive_id", 1, 32)[0]);
  },
  wrap(context, { workgroup }, body) {
    if (context.stage === "mesh" && exportsOf(context.own).length > 0) launchMesh(context);
    if (workgroup) wrapWorkgroup(context, workgroup, body);
    else body();
  },
  intercept: (context, { workgroup }, call) => workgroup && interceptInWorkgroup(context, workgroup, call),
  route: (context, { routes, workgroup }, place, value) =>
    workgroup ? holdOutput(context, place, value) : routes !== undefined && routeWord(context, routes, place, value),
  routeLowered(context, { ring, strides }, access, place, value) {
    if (strides) streamOut(context, strides, access, place, value);
    return ring !== undefined && storeToRing(context, ring, access, place, value);
  },
  fetch: (context, { ring }, access, place) =>
    ring && !ring.isWritten ? movedPlace(context, ring, access, place) : undefined,
};

export const OUTPUT_INTRINSICS: NonNullable<Target["intrinsics"]> = {
  ...STATE_INTRINSICS,
  ...NGG_INTRINSICS,
  ...RING_INTRINSICS,
  export_amd: lowered("value", SIGNALS, "base wrmask target enabled_channels flags", lowerExport),
  export_row_amd: lowered("value row", SIGNALS, "base wrmask target enabled_channels flags", lowerExport),
  atomic_add_gen_prim_count_amd: byConvention("value", SIGNALS, "stream_id"),
  atomic_add_gs_emit_prim_count_amd: byConvention("value", SIGNALS, ""),
  atomic_add_shader_invocation_count_amd: byConvention("value", SIGNALS, ""),
};
