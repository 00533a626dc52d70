/** Kills, barriers and what a geometry shader emits. */
import type { Place } from "../core/program.js";
import { signatureOf } from "../nir/decode/instruction.js";
import { below, isNonZero, not, plus } from "../nir/spec/alu/idioms.js";
import { SIGNALS } from "../nir/spec/intrinsics/op.js";
import type { Call } from "./call.js";
import { placeAt, privateSpace, type Context } from "./context.js";
import { isOneSubgroup } from "./dispatch.js";
import { lowerMeshCounts } from "./interface/mesh.js";
import { emitOpaque } from "./opaque.js";
import { countInStream, isCountOfStream } from "./stream-counts.js";
import { coveragePlace } from "./system-values.js";

export function lowerKill(context: Context, call: Call, how: "demote" | "terminate" | "discard"): void {
  const { e } = context;
  const demotes = how === "discard" ? context.binding.discardDemotes : how === "demote";
  e.when(call.has("condition") ? isNonZero(e, call.scalar("condition")) : e.int(1, 1), () => {
    e.store(coveragePlace(context), e.word(0));
    e.emit(demotes ? { kind: "demote" } : { kind: "jump", type: "terminate" });
  });
}

export function lowerBarrier(context: Context, call: Call): void {
  const { semantics, modes } = call.indices;
  const [executionScope, memoryScope] = [call.indices.executionScope, call.indices.memoryScope].map((scope) =>
    scope === "SUBGROUP" && isOneSubgroup(context, context.dispatch.groupSize) ? "WORKGROUP" : scope,
  );
  const waits = executionScope !== "NONE" && executionScope !== "INVOCATION";
  if (waits) context.dispatch.cooperates = true;
  context.e.emit({ kind: "barrier", waits, executionScope, memoryScope, semantics, modes });
}

/** Of all streams together. */
export function vertexCountPlace(context: Context): Place {
  return placeAt(privateSpace(context, "vertices emitted"), [], context.e.word(0));
}

function sendCounters(context: Context, call: Call): void {
  const { source } = call.instr;
  const operation = { signature: signatureOf(source), cause: `the counters of ${source.name}`, opacity: SIGNALS };
  emitOpaque(context, operation, call.operands());
}

/**
 * The hardware goes by the counters that a shader passes it. With one stream of points, the vertex counter must be the
 * number of vertices emitted. Otherwise it may leave out incomplete primitives or other streams, as the driver chooses.
 */
function checkCounters(context: Context, call: Call, endsPrimitive: boolean): void {
  const { e, binding, own } = context;
  if (binding.bothCountVertices) sendCounters(context, call);
  else context.caveats.add("only one side counts its primitives for the hardware");
  const isWrong = not(e, e.op("ieq", call.scalar("vertices"), e.load(vertexCountPlace(context), 32)));
  if (binding.emitsPoints && own.streams.size === 1)
    e.when(isWrong, () => e.emit({ kind: "emit", what: "miscount", stream: call.number("stream_id") }));
  else if (!binding.bothCountVertices)
    e.when(e.op("iand", isWrong, not(e, isCountOfStream(context, call, endsPrimitive))), () =>
      sendCounters(context, call),
    );
}

export function lowerEmit(context: Context, call: Call, what: "vertex" | "cut"): void {
  const { e } = context;
  const { maxVertices } = context.binding;
  if (call.has("vertices")) checkCounters(context, call, what === "cut");
  if (what === "vertex") {
    const count = e.load(vertexCountPlace(context), 32);
    if (maxVertices > 0) e.require(below(e, count, maxVertices));
    e.store(vertexCountPlace(context), plus(e, count, 1));
  }
  if (call.has("vertices") && !context.binding.bothCountVertices) countInStream(context, call, what);
  e.emit({ kind: "emit", what, stream: call.number("stream_id") });
}

export function lowerFinalCounts(context: Context, call: Call): void {
  if (context.stage === "geometry") checkCounters(context, call, true);
  else if (context.stage === "mesh") lowerMeshCounts(context, call);
  else sendCounters(context, call);
}
