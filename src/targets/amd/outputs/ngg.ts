/** An NGG shader asks for room for its workgroup's vertices and primitives, and exports the primitives itself. */
import type { Place, Reg } from "../../../core/program.js";
import { placeAt, spaceFor, type Context } from "../../../lower/context.js";
import { emitOpaque } from "../../../lower/opaque.js";
import type { Survey } from "../../../lower/survey.js";
import { systemValue } from "../../../lower/system-values.js";
import { lowered, type LowerIntrinsic, type Target } from "../../../lower/target.js";
import { signatureOf } from "../../../nir/decode/instruction.js";
import { isZero, masked, range, shift } from "../../../nir/spec/alu/idioms.js";
import { SIGNALS } from "../../../nir/spec/intrinsics/op.js";
import { channelPlace, nameOfExport, SHOWN } from "./exports.js";
import { layoutOf, nextOption, TARGET, type Draft, type PrimitivePlan } from "./layout.js";
import { hardwareValue } from "./state.js";

const ALLOCATION_REQUEST = 9;
const PRIMITIVES = ["points", "lines", "triangles"];

function allocationPlace(context: Context): Place {
  const name = "allocation of vertices and primitives";
  const space = spaceFor(context, { kind: "state", name }, () => ({ kind: "output", family: "fixed", perLane: true }));
  return placeAt(space, [], context.e.word(0));
}

export function planPrimitive(draft: Draft, after: Survey, rejected: readonly string[]): PrimitivePlan {
  const has = (name: string): boolean => after.operations.has(name);
  if (has("load_cull_any_enabled_amd"))
    draft.unchecked ??= "NGG culling, so the shaders are compared only with culling off";
  draft.assumptions.push("every lane has a vertex");
  const allocates = has("sendmsg_amd");
  if (has("load_packed_passthrough_primitive_amd")) {
    if (!allocates) draft.assumptions.push("the hardware allocates for a passthrough shader");
    return { vertices: undefined, allocates };
  }
  const vertices = nextOption([3, 2, 1], nameOfExport(TARGET.primitive), rejected);
  draft.assumptions.push(`the primitives are ${PRIMITIVES[vertices - 1]}`);
  return { vertices, allocates: true };
}

/** The indices of the vertices come 16 bits apart, and go out 10 bits apart, between the edge flags. */
function packedPrimitive(context: Context, vertices: number): Reg {
  const { e } = context;
  return range(vertices).reduce(
    (word, i) => {
      const pair = hardwareValue(context, "gs_vertex_offset", 32, 0, i >> 1);
      return e.op("ior", word, shift(e, "ishl", masked(e, shift(e, "ushr", pair, 16 * (i & 1)), 0xffff), 10 * i));
    },
    hardwareValue(context, "initial_edgeflags"),
  );
}

/** What the hardware does for a shader that is not an NGG one. */
export function passPrimitiveOn(context: Context, { vertices, allocates }: PrimitivePlan): void {
  const { e } = context;
  const value = (name: string): Reg => hardwareValue(context, name);
  if (allocates) {
    const primitives = shift(e, "ishl", value("workgroup_num_input_primitives"), 12);
    const request = e.op("ior", primitives, value("workgroup_num_input_vertices"));
    e.when(isZero(e, systemValue(context, "subgroup_id", 1, 32)[0]), () => e.store(allocationPlace(context), request));
  }
  const [lane] = systemValue(context, "subgroup_invocation", 1, 32);
  e.when(e.op("ult", lane, masked(e, shift(e, "ushr", value("merged_wave_info"), 8), 0x7f)), () => {
    const primitive = vertices ? packedPrimitive(context, vertices) : value("packed_passthrough_primitive");
    e.store(channelPlace(context, TARGET.primitive, 0), primitive);
  });
}

const lowerMessage: LowerIntrinsic = (context, call) => {
  const isAllocation = call.number("base") === ALLOCATION_REQUEST;
  if (isAllocation) context.e.store(allocationPlace(context), call.scalar("value"));
  if (isAllocation && layoutOf(context)?.primitive) return [];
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
