import type { Place, Reg } from "../../core/program.js";
import type { Space } from "../../core/resources.js";
import { below, fclamp, plus, range, times } from "../../nir/spec/alu/idioms.js";
import type { Call } from "../call.js";
import { placeAt, privateSpace, type Context } from "../context.js";

/** One of NIR's own registers, or an array of them. */
export interface Register {
  space: Space;
  components: number;
  bits: number;
  length: number;
}

export function declareRegister(context: Context, call: Call): Register {
  return {
    space: privateSpace(context, `register ${context.spaces.size}`),
    components: call.number("num_components"),
    bits: call.number("bit_size"),
    length: Math.max(1, call.number("num_array_elems")),
  };
}

function locate({ e }: Context, call: Call, register: Register): { inBounds: Reg; place(component: number): Place } {
  const element = plus(e, call.has("index") ? call.scalar("index") : e.word(0), call.number("base"));
  const first = times(e, element, register.components);
  return { inBounds: below(e, element, register.length), place: (i) => placeAt(register.space, [], plus(e, first, i)) };
}

export function loadRegister(context: Context, call: Call, register: Register): Reg[] {
  const { e } = context;
  const { inBounds, place } = locate(context, call, register);
  return range(register.components).map((i) => {
    const value = e.op("assuming", inBounds, e.load(place(i), register.bits));
    const magnitude = call.number("legacy_fabs") ? e.op("fabs", value) : value;
    return call.number("legacy_fneg") ? e.op("fneg", magnitude) : magnitude;
  });
}

export function storeRegister(context: Context, call: Call, register: Register): Reg[] {
  const { e } = context;
  const { inBounds, place } = locate(context, call, register);
  const values = call.vector("value");
  e.require(inBounds);
  for (const i of call.written())
    e.store(place(i), call.number("legacy_fsat") ? fclamp(e, values[i], 0, 1) : values[i]);
  return [];
}
