/** An NGG shader asks for room for its workgroup's vertices and primitives, and may move vertices between lanes. */
import type { Place } from "../../../../core/program.js";
import { placeAt, spaceFor, type Context } from "../../../../lower/context.js";
import { emitOpaque } from "../../../../lower/opaque.js";
import { lowered, type LowerIntrinsic, type Target } from "../../../../lower/target.js";
import { signatureOf } from "../../../../nir/decode/instruction.js";
import { SIGNALS } from "../../../../nir/spec/intrinsics/op.js";
import { SHOWN } from "../exports.js";
import { layoutOf, MESSAGE } from "../layout.js";

function allocationPlace(context: Context): Place {
  const name = "allocation of vertices and primitives";
  const space = spaceFor(context, { kind: "state", name }, () => ({ kind: "output", family: "fixed", perLane: true }));
  return placeAt(space, [], context.e.word(0));
}

const lowerMessage: LowerIntrinsic = (context, call) => {
  const isAllocation = call.number("base") === MESSAGE.allocate;
  if (isAllocation) context.e.store(allocationPlace(context), call.scalar("value"));
  const opacity = isAllocation && layoutOf(context)?.areAlike ? SHOWN : SIGNALS;
  const operation = { signature: signatureOf(call.instr.source), cause: "a message", opacity };
  return emitOpaque(context, operation, call.operands());
};

/** After culling, a lane takes over another's vertex. Reads that come later in the text give the new values. */
function overwriting(values: Record<string, string[]>): LowerIntrinsic {
  return (context, call) => {
    for (const [name, roles] of Object.entries(values))
      context.overwritten.set(
        name,
        roles.map((role) => call.scalar(role)),
      );
    return [];
  };
}

export const NGG_INTRINSICS: NonNullable<Target["intrinsics"]> = {
  sendmsg_amd: lowered("value", SIGNALS, "base", lowerMessage),
  overwrite_vs_arguments_amd: lowered(
    "vertex instance",
    SIGNALS,
    "",
    overwriting({ vertex_id_zero_base: ["vertex"], instance_id: ["instance"] }),
  ),
  overwrite_tes_arguments_amd: lowered(
    "u v patch relativePatch",
    SIGNALS,
    "",
    overwriting({ tess_coord: ["u", "v"], primitive_id: ["patch"], tess_rel_patch_id_amd: ["relativePatch"] }),
  ),
};
