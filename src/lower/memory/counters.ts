import type { Place, Reg } from "../../core/program.js";
import type { AtomicOp } from "../../nir/decode/indices.js";
import { plus } from "../../nir/spec/alu/idioms.js";
import type { CounterOp } from "../../nir/spec/intrinsics/op.js";
import type { Call } from "../call.js";
import { placeAt, type Context } from "../context.js";
import { byteSpace, emitAtomic } from "./access.js";
import { resolve } from "./pointer.js";

const WITH_DATA: Record<Exclude<CounterOp, "read" | "inc" | "pre_dec" | "post_dec">, AtomicOp> = {
  add: "iadd", min: "umin", max: "umax", and: "iand", or: "ior", xor: "ixor", exchange: "xchg", comp_swap: "cmpxchg",
}; // prettier-ignore

function counterPlace(context: Context, call: Call): Place {
  const { e } = context;
  if (call.has("deref")) {
    const { place, inBounds } = resolve(context, call.pointer("deref"));
    e.require(inBounds);
    return place;
  }
  const address = plus(e, call.scalar("offset"), call.number("range_base"));
  return placeAt(byteSpace(context, "counter buffer", "memory", "buffers"), [e.word(call.number("base"))], address);
}

export function lowerCounter(context: Context, call: Call, op: CounterOp): Reg {
  const { e } = context;
  const place = counterPlace(context, call);
  switch (op) {
    case "read":
      return e.load(place, 32, "int");
    case "inc":
      return emitAtomic(context, place, "iadd", e.word(1));
    case "post_dec":
      return emitAtomic(context, place, "iadd", e.word(-1));
    case "pre_dec":
      return plus(e, emitAtomic(context, place, "iadd", e.word(-1)), -1);
    default: {
      const compare = call.has("compare") ? call.scalar("compare") : undefined;
      return emitAtomic(context, place, WITH_DATA[op], call.scalar("data"), compare);
    }
  }
}
