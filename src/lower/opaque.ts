import type { Reg } from "../core/program.js";
import { range } from "../nir/spec/alu/idioms.js";
import { lookUp } from "../nir/spec/fates.js";
import { WORST_CASE, type Opacity } from "../nir/spec/intrinsics/op.js";
import type { Def } from "../nir/tree/types.js";
import { spaceFor, type Context } from "./context.js";

export interface OpaqueOperation {
  /** Two calls are of the same operation only if this is equal. */
  signature: string;
  /** What is not understood about it. */
  cause: string;
  opacity: Opacity;
  result?: Pick<Def, "components" | "bits">;
}

export function emitOpaque(context: Context, operation: OpaqueOperation, args: Reg[]): Reg[] {
  const { e } = context;
  const { signature, cause, opacity, result } = operation;
  const space = spaceFor(context, { kind: "opaque", signature }, () => ({
    kind: "input",
    family: "fixed",
    perLane: true,
    describe: (_, address) => `word ${address / 4} of the result of ${signature}`,
  }));
  const dsts = result ? range(result.components).map(() => e.fresh(result.bits)) : [];
  e.emit({ kind: "opaque", dsts, args, space, cause, opacity });
  context.exposure.memory ||= opacity.isFence;
  return dsts;
}

/** What Mesa's flags say of an intrinsic that no table lists. They do not tell whether it sees other lanes. */
export function opacityByFlags({ reading }: Context, name: string): Opacity {
  const purity = reading.intrinsics && lookUp(reading.intrinsics, name);
  return purity ? { purity, isLanewise: false, isFence: purity !== "reorderable" } : WORST_CASE;
}
