import type { Footprint, SpaceUse } from "../core/footprint.js";
import type { Ignorable } from "../core/neutral.js";
import type { Pair } from "../core/program.js";
import { isByName, isMemory, slotOfSpace, type Family, type Location, type Space } from "../core/resources.js";
import type { SlotRole } from "../nir/decode/slots.js";

/**
 * The ways in which the two shaders may not mean the same thing by the same resource. None of this matters while they
 * agree. Once they disagree, it says whether the disagreement can be believed.
 */
export interface InterfaceChanges {
  /** For each family in doubt, why. */
  doubts: Map<Family, string>;
  /** Whether *after* no longer has this output at all, as when linking finds that nothing reads it. */
  isDropped(location: Location): boolean;
  /** Whether outputs such as the position are where they were, whatever became of the varyings. */
  keepsFixedOutputs: boolean;
  /** What is left out of the comparison. */
  ignoring?: readonly Ignorable[];
}

const RASTERISED = new Set<SlotRole | undefined>(["position", "clip distance", "layer", "viewport", "primitives"]);

/** Whether only the next stage reads the space, as opposed to the rasteriser. */
export const isLinkable = (space: Space): boolean => !RASTERISED.has(slotOfSpace(space)?.role);

function has(use: SpaceUse | undefined, cell: string): boolean {
  if (!use?.present.size) return false;
  return use.present.has(cell) || cell.includes("*");
}

function describeCell(space: Space, cell: string): string {
  const address = Number(cell.split("@")[1]);
  return Number.isNaN(address) || !cell.startsWith("@") ? space.name : space.describe([], address);
}

/** The first cell of a family that one shader uses and the other does not even mention. */
function missingFrom(other: Footprint, own: Footprint, family: Family): string | undefined {
  for (const { space, live } of own.spaces.values()) {
    if (space.family !== family) continue;
    const theirs = other.spaces.get(space.name);
    if (isByName(space) && other.declared.has(variableOf(space)) && !usesNumbers(other, family)) continue;
    const cell = [...live].find((each) => (isByName(space) ? !theirs : !has(theirs, each)));
    if (cell !== undefined) return describeCell(space, cell);
  }
  return undefined;
}

function variableOf({ id }: Space): string {
  return (id.kind === "variable" && id.declaredAs) || "";
}

function usesNumbers({ spaces }: Footprint, family: Family): boolean {
  return [...spaces.values()].some(({ space, live }) => space.family === family && !isByName(space) && live.size > 0);
}

const liveSpaces = ({ spaces }: Footprint, family: Family): Space[] =>
  [...spaces.values()].flatMap(({ space, live }) => (space.family === family && live.size ? [space] : []));

/** Whether one shader uses a word of a memory that the other does not. */
function readsMoreOf(own: Footprint, other: Footprint, memory: string): boolean {
  const theirs = other.spaces.get(memory)?.live;
  return [...(own.spaces.get(memory)?.live ?? [])].some((cell) => cell.includes("*") || !theirs?.has(cell));
}

/** For buffers, uniforms, textures and images, whose variables get their addresses from outside the text. */
function resourceDoubt(before: Footprint, after: Footprint, family: Family): string | undefined {
  const only = (own: Footprint, other: Footprint): Space[] =>
    liveSpaces(own, family).filter(({ name }) => !other.spaces.has(name));
  const [lost, gained] = [only(before, after), only(after, before)];
  const stranger = gained.find((space) => isByName(space) && !before.declared.has(variableOf(space)));
  if (stranger) return `only after has ${stranger.name}`;
  const isNumbered = (space: Space): boolean => !isByName(space);
  const unplaced =
    lost.find((space) => isByName(space) && usesNumbers(after, family)) ??
    gained.find((space) => isByName(space) && usesNumbers(before, family));
  if (unplaced) return `the text does not say where ${unplaced.name} is`;
  const [from, to] = [lost.find(isNumbered), gained.find(isNumbered)];
  if (to && (from || isMemory(to, "constant") || isMemory(to, "push constant"))) return `only after uses ${to.name}`;
  if (from && isMemory(from, "push constant") && readsMoreOf(after, before, "ubo"))
    return `only before uses ${from.name}`;
  if (from && family === "buffers" && !isMemory(from, "ssbo") && usesNumbers(after, family))
    return `only before uses ${from.name}`;

  const [older, newer] = [before, after].map(({ layouts }) => layouts.get(family));
  if (older && newer ? older.key !== newer.key : (older ?? newer)?.isUncertain) {
    return `the ${family} are laid out differently`;
  }
  const [olderForms, newerForms] = [before, after].map(({ forms }) => [...(forms.get(family) ?? [])].sort().join());
  const reformed =
    (family === "textures" || family === "images") && olderForms && newerForms && olderForms !== newerForms;
  return reformed ? `the text does not say which unit each of the ${family} has` : undefined;
}

export function interfaceChanges(
  { before: { footprint: before, stage }, after: { footprint: after } }: Pair,
  linked = false,
): InterfaceChanges {
  const doubts = new Map<Family, string>();
  const doubt = (family: Family, why: string | undefined): void =>
    void (why && !doubts.has(family) && doubts.set(family, why));
  const compare = (family: Family, bothWays: boolean): void => {
    const [lost, gained] = [
      bothWays ? missingFrom(after, before, family) : undefined,
      missingFrom(before, after, family),
    ];
    doubt(family, lost ? `only before has ${lost}` : gained && `only after has ${gained}`);
    if (before.layouts.get(family)?.key !== after.layouts.get(family)?.key)
      doubt(family, `several ${family} share a name`);
  };

  for (const family of ["constants", "buffers", "textures", "images"] as const)
    doubt(family, resourceDoubt(before, after, family));
  // The other side may have folded such a uniform's values, or never have made it a uniform.
  for (const [own, other] of [
    [before, after],
    [after, before],
  ]) {
    const constant = liveSpaces(own, "constants").length
      ? [...own.initialized].find((name) => !other.declared.has(name))
      : undefined;
    doubt("constants", constant && `only ${own === before ? "before" : "after"} keeps ${constant} in a uniform`);
  }
  const newState = liveSpaces(after, "driver").find(({ name }) => !before.spaces.get(name)?.live.size);
  doubt("driver", newState && `only after uses ${newState.name}`);
  const replaced = liveSpaces(before, "driver").find(
    ({ id, name }) => id.kind === "state" && id.isPlaceholder && !after.spaces.has(name),
  );
  doubt("driver", replaced && `only before uses ${replaced.name}`);

  // Linking removes, folds, moves and packs varyings. It leaves vertex attributes and colour outputs alone.
  const [takesVaryings, givesVaryings] = [stage !== "vertex", stage !== "fragment"];
  // A back end may fetch a system value as one more attribute.
  const losesSystemValue = liveSpaces(before, "fixed").some(({ name }) => !after.spaces.get(name)?.live.size);
  const attributesStay = before.attributes !== undefined && before.attributes === after.attributes && !losesSystemValue;
  if (!attributesStay || [before, after].some((side) => liveSpaces(side, "inputs").some(isByName)))
    compare("inputs", takesVaryings);
  for (const { space, lone } of takesVaryings ? before.spaces.values() : []) {
    const folded = [...lone].find((cell) => !after.spaces.get(space.name)?.live.has(cell));
    doubt("inputs", folded && `only before uses ${describeCell(space, folded)}`);
  }
  if (givesVaryings || liveSpaces(before, "outputs").some(isByName)) compare("outputs", true);
  const mayHaveMoved = linked && before.scalarVaryings;
  if (mayHaveMoved && takesVaryings && liveSpaces(before, "inputs").length)
    doubt("inputs", "linking may have moved code out of this stage");
  if (mayHaveMoved && givesVaryings) doubt("outputs", "linking may have moved code into this stage");

  // Merging cull distances into the clip distances moves them, and before the last stage they are plain varyings.
  const keepsFixedOutputs = [before, after].every(
    (side) =>
      side.feedsRasteriser &&
      side.clipDistances === before.clipDistances &&
      !liveSpaces(side, "outputs").some((space) => isByName(space) || slotOfSpace(space)?.role === "cull distance"),
  );
  return {
    doubts,
    keepsFixedOutputs,
    isDropped: ({ space, address }) =>
      givesVaryings &&
      (isLinkable(space) || !keepsFixedOutputs) &&
      space.family === "outputs" &&
      !(isByName(space)
        ? after.spaces.has(space.name) || after.declared.has(variableOf(space))
        : has(after.spaces.get(space.name), `@${address}`)),
  };
}
