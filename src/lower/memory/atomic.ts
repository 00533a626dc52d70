import { Unsupported, type Place, type Reg } from "../../core/program.js";
import type { Call } from "../call.js";
import type { Context } from "../context.js";
import { emitAtomic, unlessSkipped } from "./access.js";

export function atomic(context: Context, call: Call, place: Place): Reg {
  const { atomicOp, access } = call.indices;
  const compares = atomicOp === "cmpxchg" || atomicOp === "fcmpxchg";
  if (!atomicOp || compares !== call.has("compare")) throw new Unsupported("an atomic without a fitting operation");
  const result = emitAtomic(
    context,
    place,
    atomicOp,
    call.scalar("data"),
    compares ? call.scalar("compare") : undefined,
  );
  return unlessSkipped(context, access.skipsHelpers, result);
}
