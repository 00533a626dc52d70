import { below, isNonZero, plus, range } from "../nir/spec/alu/idioms.js";
import type { Place, Reg } from "../core/program.js";
import {
  loadScalar,
  scratchSpace,
  spaceFor,
  storeScalar,
  writtenComponents,
  type Call,
  type Context,
} from "./context.js";
import type { Sides } from "./sides.js";
import { coveragePlace } from "./system-values.js";

const otherDemotes = ({ other }: Sides): boolean => other.operations.has("demote") || other.operations.has("demote_if");

const vertexLimit = ({ own, other }: Sides): number =>
  Math.max(Number(own.shader.info.vertices_out ?? 0), Number(other.shader.info.vertices_out ?? 0));

export function lowerKill(context: Context, call: Call): Reg[] {
  const { e } = context;
  const demotes =
    call.op.subject === "discard"
      ? (context.reading.assume.discardIsDemote ?? context.pair.askOnce(otherDemotes))
      : call.op.subject === "demote";
  e.when(call.has("condition") ? isNonZero(e, call.scalar("condition")) : e.int(1, 1), () => {
    e.store(coveragePlace(context), e.word(0));
    e.emit(demotes ? { kind: "demote" } : { kind: "jump", type: "terminate" });
  });
  return [];
}

export function vertexCountPlace(context: Context): Place {
  return { space: scratchSpace(context, "vertices emitted", true, true), keys: [], address: context.e.word(0) };
}

export function lowerGeometry(context: Context, call: Call): Reg[] {
  const { e } = context;
  const what = call.op.subject === "vertex" ? "vertex" : "cut";
  const limit = context.pair.askOnce(vertexLimit);
  if (what === "vertex" && limit > 0) {
    const count = e.load(vertexCountPlace(context), 32);
    e.require(below(e, count, limit));
    e.store(vertexCountPlace(context), plus(e, count, 1));
  }
  e.emit({ kind: "emit", what, stream: call.index("stream_id") });
  return [];
}

export function lowerBarrier(context: Context, call: Call): Reg[] {
  const { execution_scope: scope = "NONE", ...memory } = call.instr.indices;
  const waits = scope !== "NONE" && scope !== "INVOCATION";
  if (waits) context.dispatch.cooperates = true;
  // Whether a subgroup is the whole workgroup is for the driver to know.
  const topic = "the widest scope of a barrier";
  if (waits && context.traits.stated.get(topic) !== "WORKGROUP") context.traits.stated.set(topic, scope);
  context.e.emit({ kind: "barrier", waits, memory: [scope, ...Object.values(memory)].join(" ") });
  return [];
}

const withIndices = ({ instr }: Call, shown: string[]): string =>
  [instr.name, ...shown.flatMap((name) => (name in instr.indices ? [`${name}=${instr.indices[name]}`] : []))].join(" ");

/** A value that only the driver understands: the same wherever the shader asks for it, and otherwise arbitrary. */
export function lowerOpaqueValue(context: Context, call: Call): Reg[] {
  const { e } = context;
  const name = withIndices(call, ["base", "ucp_id"]).replace(/^load_/, "");
  const perLane = call.op.subject === "per lane";
  const space = spaceFor(context, name, () => ({
    kind: "input",
    family: "driver",
    perLane,
    describe: (_, address) => `${name} word ${address / 4}`,
  }));
  const { components, bits } = call.def;
  const bound = call.index("arg_upper_bound_u32_amd");
  return range(components).map((i) => {
    const value = loadScalar(
      context,
      { space, keys: [], address: e.word(i * (bits === 64 ? 8 : 4)) },
      bits,
      bound ? "pixel" : undefined,
    );
    return bound ? e.op("assuming", below(e, value, Math.min(bound + 1, 2 ** 32 - 1)), value) : value;
  });
}

/** Something sent to the hardware, observed as an output of its own. */
export function lowerOpaqueEffect(context: Context, call: Call): Reg[] {
  const name = withIndices(call, ["base", "target"]);
  const space = spaceFor(context, name, () => ({
    kind: "output",
    family: "driver",
    perLane: true,
    describe: (_, address) => `${name} word ${address / 4}`,
  }));
  const values = call.vector("value");
  context.caveats.add(`only the last value sent by ${call.instr.name} is observed`);
  for (const i of writtenComponents(call, values.length))
    storeScalar(context, { space, keys: [], address: context.e.word(4 * i) }, values[i]);
  return [];
}
