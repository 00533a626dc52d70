import { formatType } from "../tree/glsl-type.js";
import type { Deref, Type } from "../tree/types.js";
import { isAlignment } from "./indices.js";

/** A column's or a component's own layout follows from that of the whole. */
function isElementOf(whole: Type, part: Type): boolean {
  if (whole.kind === "array") return whole.element === part || formatType(whole.element) === formatType(part);
  if (whole.kind !== "numeric") return true;
  const rows = whole.columns > 1 ? whole.rows : 1;
  return (
    part.kind === "numeric" &&
    part.base === whole.base &&
    part.bits === whole.bits &&
    part.rows === rows &&
    part.columns === 1
  );
}

/**
 * What a deref states that the lowering would not read. It takes the mode and an element's type from the parent, and
 * tells layouts apart by the names of their types.
 */
export function unreadPartOf({ step, mode, type }: Deref, parent: Deref | undefined): string | undefined {
  if (step.kind === "cast") {
    if (step.variant) return `another layout of ${formatType(type)}`;
    return isAlignment(step.alignMul, step.alignOffset) ? undefined : "an impossible alignment";
  }
  if (!parent) return undefined;
  if (mode !== parent.mode) return `the mode ${mode} under ${parent.mode}`;
  if (step.kind === "ptr_as_array")
    return formatType(type) === formatType(parent.type)
      ? undefined
      : `the type ${formatType(type)} beside ${formatType(parent.type)}`;
  const isElement = step.kind === "array" || step.kind === "array_wildcard";
  return isElement && !isElementOf(parent.type, type)
    ? `the type ${formatType(type)} in ${formatType(parent.type)}`
    : undefined;
}
