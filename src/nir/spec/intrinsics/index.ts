import { MEMORY_INTRINSICS } from "./memory.js";
import type { IntrinsicOp } from "./op.js";
import { CROSS_LANE_INTRINSICS, STAGE_INTRINSICS } from "./stage.js";
import { VENDOR_INTRINSICS } from "./vendor.js";

export type { Action, IntrinsicOp } from "./op.js";

export const INTRINSIC_OPS: ReadonlyMap<string, IntrinsicOp> = new Map(
  [MEMORY_INTRINSICS, STAGE_INTRINSICS, CROSS_LANE_INTRINSICS, VENDOR_INTRINSICS].flatMap((table) =>
    Object.entries(table),
  ),
);

export function intrinsicOp(name: string): IntrinsicOp | undefined {
  return INTRINSIC_OPS.get(name);
}
