/** Compares what the headers and declarations state and the scalar programs do not execute. */
import type { Code, Pair } from "../core/program.js";
import { slotOfSpace } from "../core/resources.js";
import { actionsOf, writesMemory } from "../core/statements.js";
import type { Wiring } from "../core/wiring.js";
import { claimedWords } from "../lower/memory/layout.js";
import { MAX_COLOUR_TARGETS, type Survey } from "../lower/survey.js";
import type { Header } from "../nir/decode/header.js";
import type { Slot, SlotRole } from "../nir/decode/slots.js";
import type { DecodedVariable } from "../nir/decode/variable.js";
import { LINKED_FIELDS } from "../nir/spec/header.js";
import { withoutArrays } from "../nir/tree/glsl-type.js";
import { recently } from "../nir/tree/recent.js";
import { addedHint } from "./branch-hints.js";
import type { BoundPair } from "./pair.js";

type Value = string | number | boolean | undefined;

function changed(topic: string, was: Value, is: Value): string | undefined {
  return was === is ? undefined : `${topic} changed from ${was ?? "unset"} to ${is ?? "unset"}`;
}

function firstOf<Item>(items: Iterable<Item>, find: (item: Item) => string | undefined): string | undefined {
  for (const item of items) {
    const found = find(item);
    if (found) return found;
  }
  return undefined;
}

/** The header's flags that a shader has no more use for, since the code that they describe is gone. */
function needlessFlags({ kills }: Survey, code: Code): string[] {
  if (actionsOf(code).some(({ kind }) => kind === "opaque")) return [];
  return [
    ...(kills.size === 0 ? ["uses_discard"] : []),
    ...(writesMemory(code) ? [] : ["writes_memory"]),
    ...(code.dispatch.crossLane === "none"
      ? ["needs_coarse_quad_helper_invocations", "needs_full_quad_helper_invocations"]
      : []),
  ];
}

function headerChange(was: Header, is: Header, needless: () => string[], wiring?: Wiring): string | undefined {
  const field = (table: "opaque" | "late") => (name: string) =>
    changed(
      name === "workgroup_size" ? "the workgroup size" : `the header's ${name}`,
      was[table].get(name),
      is[table].get(name),
    );
  // Between a release that prints flags and one that does not, only the fields that both print can be compared.
  const printed = (names: Iterable<string>, table: "opaque" | "late"): string[] =>
    [...names].filter((name) => was.lacksFlags === is.lacksFlags || (was[table].has(name) && is[table].has(name)));
  const distances = ({ clipDistances, cullDistances }: Header): string => `${clipDistances} and ${cullDistances}`;
  // Between two shaders, distances are varyings like any other.
  const clips = !wiring?.consumer || wiring.consumer === "fragment";
  const hasDistances = clips && was.clipDistances + was.cullDistances > 0 && was.lacksFlags === is.lacksFlags;
  // Lowering the ids of a quad derivative group leaves a linear one.
  const isQuadsLowered = was.derivativeGroup === "quads" && is.derivativeGroup === "linear";
  const isLinkedNow = !was.hasSourceHash && is.hasSourceHash;
  const gained = [...is.opaque.keys()].filter((name) => !(isLinkedNow && LINKED_FIELDS.includes(name)));
  const isGroupFilledIn = isLinkedNow && was.derivativeGroup === "none";
  return (
    firstOf(printed([...was.opaque.keys(), ...gained], "opaque"), field("opaque")) ??
    firstOf(
      printed(was.late.keys(), "late").filter((name) => is.late.has(name) || !needless().includes(name)),
      field("late"),
    ) ??
    firstOf(was.structs, ([name, members]) => changed(name, members, is.structs.get(name) ?? members)) ??
    (hasDistances ? changed("the counts of clip and cull distances", distances(was), distances(is)) : undefined) ??
    (isQuadsLowered || isGroupFilledIn
      ? undefined
      : changed("the derivative group", was.derivativeGroup, is.derivativeGroup))
  );
}

/** *After* may narrow the sizes that a subgroup can have, as a driver does when it picks one. */
function subgroupChange(was: Header, is: Header, { before, after }: Pair<Code>): string | undefined {
  const [x, y] = [was.subgroupSizes, is.subgroupSizes];
  const seesSubgroups = before.dispatch.crossLane === "subgroup" || after.dispatch.crossLane === "subgroup";
  if (!seesSubgroups || (y.least >= x.least && y.most <= x.most)) return undefined;
  return changed("the size of a subgroup", `${x.least}..${x.most}`, `${y.least}..${y.most}`);
}

/** The lowering bounds accesses only by a size that is not 0, and shared ones only in compute shaders. */
function allocationChange(was: Header, after: Survey): string | undefined {
  const { stage, header: is } = after.shader;
  const isSharedCut = is.sharedBytes < was.sharedBytes && (is.sharedBytes === 0 || stage !== "compute");
  if (isSharedCut && after.usesSharedOffsets) return changed("the shared size", was.sharedBytes, is.sharedBytes);
  return after.usesScratch && is.scratchBytes === 0 ? changed("the scratch size", was.scratchBytes, 0) : undefined;
}

/** A block is bound and linked by the name of its type. */
function structOf({ type }: DecodedVariable): string | undefined {
  const element = withoutArrays(type);
  return element.kind === "struct" ? element.name : undefined;
}

function declarationChange(was: DecodedVariable, is: DecodedVariable, isByName: boolean): string | undefined {
  const of = (topic: string, read: (variable: DecodedVariable) => Value): string | undefined =>
    changed(`${topic} of ${was.baseName || was.name}`, read(was), read(is));
  const isBound = was.mode === "ubo" || was.mode === "ssbo" || was.handle !== undefined;
  // GL gives a resource its binding when it gives it a location.
  const comparesBinding = isBound && isByName && (was.hasLocation || !is.hasLocation);
  const isValueKept = was.mode === "uniform" && was.initializer !== undefined && is.initializer !== undefined;
  const isInterface = was.mode === "shader_in" || was.mode === "shader_out";
  return (
    (comparesBinding ? of("the binding", ({ binding }) => binding) : undefined) ??
    (isValueKept ? of("the initializer", ({ initializer }) => JSON.stringify(initializer)) : undefined) ??
    (is.isMediump && !isInterface
      ? of("the precision", ({ isMediump }) => (isMediump ? "mediump" : "highp"))
      : undefined) ??
    (was.mode.endsWith("_temp") ? undefined : of("the struct", structOf)) ??
    // Even on a flat input, it makes Mesa shade each sample.
    (was.mode === "shader_in" && was.isListed && is.isListed
      ? of("the sample qualifier", ({ samplePoint }) => samplePoint === "sample")
      : undefined) ??
    (was.slot && !is.isListed ? of("the location", ({ source }) => source.location) : undefined) ??
    of("bindless", ({ isBindless }) => isBindless) ??
    (was.isListed && is.isListed ? of("patch", ({ isPatch }) => isPatch) : undefined)
  );
}

function declarationsChange({ before, after, binding }: BoundPair): string | undefined {
  const isByName = [before, after].every(({ numbered }) => !numbered.has("texture") && !numbered.has("image"));
  const numbersUnits = !before.shader.header.listsUnits && after.shader.header.listsUnits;
  const localsOf = ({ shader }: Survey): DecodedVariable[] =>
    shader.functions.flatMap(({ impl }) => impl?.locals ?? []);
  const narrowed = localsOf(after).filter(({ isMediump }) => isMediump);
  return (
    firstOf(before.shader.variables, (was) => {
      if (!before.used.has(was.name) || binding.before.constantUniforms.has(was.name)) return undefined;
      const is = before.namesake(was)
        ? after.namesake(was)
        : after.shader.variables.find(({ name, mode }) => name === was.name && mode === was.mode);
      // GL then replaces each binding by the number of the unit, which the driver location has already.
      const isNumberedNow = numbersUnits && is?.handle !== undefined && is.binding === is.driverLocation;
      return is && declarationChange(was, is, isByName && !isNumberedNow);
    }) ??
    firstOf(narrowed, (is) => {
      const namesakes = localsOf(before).filter(({ baseName }) => baseName === is.baseName);
      return namesakes.length === 1 ? declarationChange(namesakes[0], is, false) : undefined;
    })
  );
}

/** Outputs that have a meaning when they are not written, so that starting to write one is a change. */
const OPTIONAL_ROLES = new Set<SlotRole>([
  "depth", "stencil", "clip distance", "cull distance", "layer", "viewport", "point size", "edge", "shading rate",
]); // prettier-ignore

const writtenSlots = recently((code: Code): Set<Slot> => {
  const slots = new Set<Slot>();
  for (const stmt of actionsOf(code)) {
    const slot = stmt.kind === "store" ? slotOfSpace(stmt.place.space) : undefined;
    if (slot) slots.add(slot);
  }
  return slots;
});

export function addedOutput({ before }: BoundPair, code: Pair<Code>): string | undefined {
  const { stage, variables } = before.shader;
  const written = [...writtenSlots(code.before)];
  const isWritten = (role: SlotRole): boolean => written.some((slot) => slot.role === role);
  const isKnown = ({ role }: Slot): boolean =>
    isWritten(role) ||
    // Cull distances are merged into the clip distances.
    (role === "clip distance" && isWritten("cull distance")) ||
    variables.some(
      (each) =>
        each.mode === "shader_out" &&
        each.slot?.role === role &&
        before.isCurrent(each) &&
        claimedWords(stage, each).length > 0,
    );
  const added = [...writtenSlots(code.after)].find((slot) => OPTIONAL_ROLES.has(slot.role) && !isKnown(slot));
  return added && `only after writes ${added.run}`;
}

function colourTargetChange({ before, after }: BoundPair): string | undefined {
  const targets = ({ broadcastsColour, colourTargets }: Survey): string | undefined =>
    broadcastsColour || colourTargets.size >= MAX_COLOUR_TARGETS
      ? "every buffer"
      : colourTargets.size > 0
        ? "numbered buffers"
        : undefined;
  const [was, is] = [targets(before), targets(after)];
  const isCompared = was && is && before.broadcastsColour !== after.broadcastsColour;
  return isCompared ? changed("the colour's target", was, is) : undefined;
}

/** The first change of state between two shaders. With one, no verdict passes. */
export function stateChange(pair: BoundPair, code: Pair<Code>): string | undefined {
  const { before, after, binding, reading } = pair;
  const [was, is] = [before.shader.header, after.shader.header];
  const dropsSampleId =
    !binding.after.runsPerSample && before.systemValues.has("sample_id") && !after.systemValues.has("sample_id");
  return (
    addedOutput(pair, code) ??
    colourTargetChange(pair) ??
    binding.visibleMove ??
    binding.overlap ??
    headerChange(was, is, () => needlessFlags(after, code.after), reading.wiring) ??
    subgroupChange(was, is, code) ??
    changed("the entry point's attributes", before.shader.entry?.opaque.join(), after.shader.entry?.opaque.join()) ??
    (before.shader.entry?.isMarkedEntry && !is.isTerse
      ? changed("the entry point's mark", true, after.shader.entry?.isMarkedEntry)
      : undefined) ??
    allocationChange(was, after) ??
    addedHint(before.shader.source, after.shader.source) ??
    declarationsChange(pair) ??
    (dropsSampleId
      ? "the use of the sample id, which forces sample shading, changed from used to unused"
      : undefined) ??
    (after.baseClash && before.hasDistinctBases && !reading.wiring ? after.baseClash : undefined)
  );
}
