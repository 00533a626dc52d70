import { below, fclamp, plus, range, times } from "../nir/spec/alu/idioms.js";
import type { Action } from "../nir/spec/intrinsics/index.js";
import type { Intrinsic } from "../nir/tree/types.js";
import type { Place, Reg, Space } from "../core/program.js";
import { lowerAtomic, lowerBufferSize, lowerCounter, lowerLoad, lowerStore } from "./buffers.js";
import { scratchSpace, writtenComponents, type Call, type Context } from "./context.js";
import { derivative, lowerSubgroupOperation } from "./cross-lane.js";
import { lowerBarrier, lowerGeometry, lowerKill, lowerOpaqueEffect, lowerOpaqueValue } from "./effects.js";
import { lowerFmaskAccess, lowerImageAccess } from "./image.js";
import { samplePosition, systemValue } from "./system-values.js";
import { lowerVariableAccess } from "./variables.js";
import { lowerBarycentric, lowerInterfaceLoad, lowerOutputStore } from "./varyings.js";

/** Registers and parameters belong to a function, which lowers them itself. */
export const LOWERINGS: Record<Exclude<Action, "register" | "parameter">, (context: Context, call: Call) => Reg[]> = {
  variable: lowerVariableAccess,
  load: lowerLoad,
  store: lowerStore,
  atomic: lowerAtomic,
  counter: lowerCounter,
  size: lowerBufferSize,
  input: lowerInterfaceLoad,
  load_output: lowerInterfaceLoad,
  store_output: lowerOutputStore,
  barycentric: lowerBarycentric,
  system_value: (context, call) =>
    call.has("sample")
      ? samplePosition(context, call.scalar("sample"))
      : systemValue(context, call.op.subject, call.def.components, call.def.bits),
  opaque_value: lowerOpaqueValue,
  opaque_effect: lowerOpaqueEffect,
  image: lowerImageAccess,
  fmask: lowerFmaskAccess,
  derivative: (context, call) => call.vector("value").map((value) => derivative(context, call.op.subject, value)),
  subgroup: lowerSubgroupOperation,
  kill: lowerKill,
  geometry: lowerGeometry,
  barrier: lowerBarrier,
  nothing: () => [],
};

/** One of NIR's own registers, or an array of them. */
export interface Register {
  space: Space;
  components: number;
  bits: number;
  length: number;
}

export function declareRegister(context: Context, { indices }: Intrinsic): Register {
  return {
    space: scratchSpace(context, `register ${context.spaces.size}`, true, true),
    components: Number(indices.num_components),
    bits: Number(indices.bit_size),
    length: Math.max(1, Number(indices.num_array_elems ?? 0)),
  };
}

export function lowerRegisterAccess(context: Context, call: Call, register: Register): Reg[] {
  const { e } = context;
  const element = plus(e, call.has("index") ? call.scalar("index") : e.word(0), call.index("base"));
  const inBounds = below(e, element, register.length);
  const first = times(e, element, register.components);
  const place = (i: number): Place => ({ space: register.space, keys: [], address: plus(e, first, i) });
  const has = (modifier: string): boolean => /^(1|true)$/.test(call.instr.indices[modifier] ?? "");

  if (call.op.subject === "load") {
    return range(call.def.components).map((i) => {
      const value = e.op("assuming", inBounds, e.load(place(i), register.bits));
      const magnitude = has("legacy_fabs") ? e.op("fabs", value) : value;
      return has("legacy_fneg") ? e.op("fneg", magnitude) : magnitude;
    });
  }
  const values = call.vector("value");
  e.require(inBounds);
  for (const i of writtenComponents(call, values.length))
    e.store(place(i), has("legacy_fsat") ? fclamp(e, values[i], 0, 1) : values[i]);
  return [];
}
