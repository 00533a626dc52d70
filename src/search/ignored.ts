import type { Ignorable } from "../core/neutral.js";
import { FORMATS } from "../core/primitives/float-format.js";
import { slotOfSpace, type Space } from "../core/resources.js";
import type { Value } from "../execute/lane.js";
import type { SlotRole } from "../nir/decode/slots.js";

const NEEDED = new Set<SlotRole | undefined>(["position", "depth", "stencil", "sample mask"]);

/** Whether a pass that bakes in the API's state may change this output, which *before* left at `was`. */
export function isIgnored(
  { ignoring }: { ignoring?: readonly Ignorable[] },
  space: Space,
  was: Value,
  isLost: boolean,
): boolean {
  if (!ignoring || space.kind !== "output") return false;
  const role = slotOfSpace(space)?.role;
  if (isLost)
    return role === "colour target"
      ? ignoring.includes("lost colour targets")
      : !NEEDED.has(role) && ignoring.includes("lost varyings");
  const value = FORMATS[32].decode(was.bits);
  const isInRange = value > 0 && value <= 1;
  return ignoring.includes("colours out of range") && (role === "colour" || role === "colour target") && !isInRange;
}
