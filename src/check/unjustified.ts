/** Linking may explain a lost output or a changed qualifier. Where it cannot have, these are differences. */
import { isByName, slotOfSpace, type Family, type Location } from "../core/resources.js";
import type { TessDomain } from "../nir/decode/header.js";
import type { SlotRole } from "../nir/decode/slots.js";
import type { Tester, Witness } from "../search/tester.js";
import { Inquiry } from "./inquiry.js";

const isVarying = (family: Family): boolean => family === "inputs" || family === "outputs";

const LEVELS_USED: Record<TessDomain, Partial<Record<SlotRole, number>>> = {
  isolines: { "outer level": 2, "inner level": 0 },
  triangles: { "outer level": 3, "inner level": 1 },
  quads: { "outer level": 4, "inner level": 2 },
};

/** Mesa gives every shader of a program a hash or a name before it links it. */
function isOfNoProgram({ bound, options }: Inquiry): boolean {
  const isPartOfOne = [bound.before, bound.after].some(
    ({ shader: { header } }) => header.hasName || header.hasSourceHash,
  );
  return !isPartOfOne && !options.linked && !options.program;
}

/** The roles of the outputs that nothing may take away. */
function keptRoles(inquiry: Inquiry): Set<SlotRole | undefined> {
  const { pair, options, bound } = inquiry;
  const footprints = [pair.before.footprint, pair.after.footprint];
  const uses = footprints.flatMap(({ spaces }) => [...spaces.values()]);
  // The text does not say which slot a named variable became.
  if (uses.some(({ space, live }) => isVarying(space.family) && live.size > 0 && isByName(space))) return new Set();
  if (!bound.reading.wiring?.consumer && (options.isSeparable || isOfNoProgram(inquiry)))
    return new Set(["position", "varying"]);
  if (bound.reading.wiring?.consumer === "tess_eval" && pair.before.stage === "tess_ctrl")
    return new Set(["outer level", "inner level"]);
  return new Set(footprints.every(({ feedsRasteriser }) => feedsRasteriser) ? ["position"] : []);
}

/** A difference in such an output, which `tester` put down to a change of interface. */
export function unjustifiedChange(inquiry: Inquiry, tester: Tester): Witness | undefined {
  const { changes } = inquiry;
  const roles = changes.doubts.has("outputs") || tester.dropped ? keptRoles(inquiry) : undefined;
  if (!roles?.size) return undefined;
  const levels = LEVELS_USED[inquiry.bound.reading.wiring?.tessDomain ?? "isolines"];
  const isKept = ({ space, address }: Location): boolean => {
    const role = slotOfSpace(space)?.role;
    return roles.has(role) && (role === undefined || address < 4 * (levels[role] ?? Infinity));
  };
  const keepsInputs = inquiry.shaders[0].stage !== "vertex" && isOfNoProgram(inquiry);
  const doubts = new Map(
    [...changes.doubts].filter(([family]) => (keepsInputs ? !isVarying(family) : family !== "outputs")),
  );
  const { witness } = inquiry.testUnder({
    ...changes,
    doubts,
    isDropped: (at) => !isKept(at) && changes.isDropped(at),
  });
  const word = witness?.difference.word;
  return word && isKept(word.location) ? witness : undefined;
}

/** A difference that a change of interpolation or of stream makes. */
export function requalified(inquiry: Inquiry): Witness | undefined {
  const { shaders, options, unmodelled } = inquiry;
  const { stage } = shaders[0];
  if (!unmodelled || (stage !== "fragment" && stage !== "geometry") || !isOfNoProgram(inquiry)) return undefined;
  const executed = new Inquiry(shaders, options, { executesQualifiers: true });
  if (executed.unmodelled) return undefined;
  return executed.testUnder({ ...inquiry.changes, isDropped: () => false }).witness;
}
