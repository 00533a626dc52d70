import type { Reg } from "../core/program.js";
import { not, plus, range, shift } from "../nir/spec/alu/idioms.js";
import type { Context } from "./context.js";

export type LaneRelation = "eq" | "lt" | "le" | "gt" | "ge";

/** The lanes of the subgroup that stand in some relation to this one, as a 64-bit mask. */
export function laneMask({ e }: Context, relation: LaneRelation): Reg {
  const own = e.op("ishl", e.int(1, 64), e.builtin("subgroup_invocation"));
  const lower = plus(e, own, -1);
  if (relation === "eq" || relation === "lt") return relation === "eq" ? own : lower;
  const upTo = e.op("ior", own, lower);
  if (relation === "le") return upTo;
  const all = e.op("ushr", e.int(-1, 64), e.op("isub", e.word(64), e.builtin("subgroup_size")));
  return e.op("iand", all, not(e, relation === "ge" ? lower : upTo));
}

/** A mask as `count` components of `bits` bits. `upper` gives its bits from 64 up, if the header allows such lanes. */
export function spreadMask({ e, own }: Context, mask: Reg, upper: () => Reg, count: number, bits: number): Reg[] {
  const { fixed, most } = own.shader.header.subgroupSizes;
  const halves = count * bits > 64 && (fixed || most) > 64 ? [mask, upper()] : [mask];
  return range(count).map((i) => {
    const half = halves[Math.floor((i * bits) / 64)];
    return half === undefined ? e.int(0, bits) : e.convert("u2u", shift(e, "ushr", half, (i * bits) % 64), bits);
  });
}
