import type { Ignorable } from "../core/neutral.js";
import { FORMATS } from "../core/primitives/float-format.js";
import { slotOfSpace, type Space } from "../core/resources.js";
import type { Value } from "../execute/lane.js";
import type { SlotRole } from "../nir/decode/slots.js";

/** Nothing excuses a lost position. */
function lossOf(role: SlotRole | undefined): Ignorable | undefined {
  if (role === "depth" || role === "stencil" || role === "sample mask") return "lost depth";
  if (role === "colour target") return "lost colour targets";
  return role === "position" ? undefined : "lost varyings";
}

/** Whether a pass that bakes in the API's state may change this output, which *before* left at `was`. */
export function isIgnored(
  { ignoring }: { ignoring?: readonly Ignorable[] },
  space: Space,
  was: Value,
  isLost: boolean,
): boolean {
  if (!ignoring || space.kind !== "output") return false;
  const role = slotOfSpace(space)?.role;
  if (isLost) return ignoring.some((each) => each === lossOf(role));
  const value = FORMATS[32].decode(was.bits);
  const isInRange = value > 0 && value <= 1;
  return ignoring.includes("colours out of range") && (role === "colour" || role === "colour target") && !isInRange;
}
