import type { Ignorable } from "../core/neutral.js";
import { FORMATS } from "../core/primitives/float-format.js";
import { slotOfSpace, type Space } from "../core/resources.js";
import type { Value } from "../execute/lane.js";

/** Whether a pass that bakes in the API's state may change this output, which *before* left at `was`. */
export function isIgnored(
  { ignoring }: { ignoring?: readonly Ignorable[] },
  space: Space,
  was: Value,
  isLost: boolean,
): boolean {
  if (!ignoring || space.kind !== "output") return false;
  if (isLost) return ignoring.includes("lost outputs");
  const role = slotOfSpace(space)?.role;
  const value = FORMATS[32].decode(was.bits);
  const isInRange = value > 0 && value <= 1;
  return ignoring.includes("colours out of range") && (role === "colour" || role === "colour target") && !isInRange;
}
