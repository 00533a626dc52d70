/** Decides how the resources of two shaders correspond, as far as their texts say. */
import type { Assumptions } from "../core/assumptions.js";
import type { Reading } from "../core/reading.js";
import type { Binding } from "../lower/binding.js";
import type { BoundOutputs } from "../lower/interface/output-plan.js";
import { hasWorkgroups } from "../lower/memory/buffers.js";
import { holdsStruct } from "../lower/memory/layout.js";
import { looseUniforms } from "../lower/memory/uniforms.js";
import { MAX_COLOUR_TARGETS, type Survey } from "../lower/survey.js";
import type { Header } from "../nir/decode/header.js";
import type { DecodedVariable } from "../nir/decode/variable.js";
import type { Type } from "../nir/tree/types.js";
import { TARGETS } from "../targets/index.js";
import { bindDecimals, constantUniforms, hasPartialInitializer, unsetUniforms } from "./constants.js";
import { bindConventions, type BoundConventions } from "./conventions.js";
import { bindNumbers, type BoundNumbers } from "./numbers.js";
import { bindSlots, type Sides } from "./slots.js";

export interface PairBinding {
  before: Binding;
  after: Binding;
  /** An input or output that moved in a way that shows outside the program. */
  visibleMove: string | undefined;
  overlap: BoundNumbers["overlap"];
  conventions: Pick<BoundConventions, "assumptions" | "doubt">;
}

export function bind(before: Survey, after: Survey, reading: Reading): PairBinding {
  const { assume, wiring, rejectedOutputs: rejected = [] } = reading;
  const sides = [
    { own: before, other: after, older: before },
    { own: after, other: before, older: before },
  ];
  const [older, newer] = [bindSlots(sides[0], wiring, "before"), bindSlots(sides[1], wiring, "after")];
  const numbered = sides.map((each) => bindNumbers(each, reading.uniformUnit));
  const common = bindState(before, after, assume);
  const outputs = bindOutputs(before, after, rejected);
  const conventions = bindConventions(before, after);
  conventions.assumptions.push(...unsetUniforms(sides[1]));
  const [first, second] = [older, newer].map(({ slots, caveats }, i): Binding =>
    // Spreading several objects into one takes V8 ten times as long.
    Object.assign(bindSide(sides[i], assume), common, {
      hasIntegerPixelCentre: common.hasIntegerPixelCentre !== Boolean(i === 1 && reading.movesPixelCentre),
      numbers: numbered[i].numbers,
      slots,
      conventions: conventions.facts[i],
      caveats: [...caveats, ...conventions.assumptions, ...(outputs?.handover?.assumptions ?? [])],
      outputs: outputs && { ...outputs, isRouted: i === 0 && outputs.handover !== undefined },
    }),
  );
  const overlap = numbered[0].overlap ?? numbered[1].overlap;
  return { before: first, after: second, visibleMove: older.visibleMove, overlap, conventions };
}

function bindOutputs(
  before: Survey,
  after: Survey,
  rejected: readonly string[],
): Omit<BoundOutputs, "isRouted"> | undefined {
  for (const { name, outputs } of TARGETS) {
    const plan = outputs?.plan(before, after, rejected);
    if (plan) return { ...plan, target: name };
  }
  return undefined;
}

type Common =
  | "hasBaseWorkgroupId" | "hasBaseGlobalInvocationId" | "permutesLocalIds" | "maxVertices" | "emitsPoints"
  | "bothCountVertices" | "hasIntegerPixelCentre" | "printsInvariance" | "narrows" | "writesImages"
  | "writesMultisampled" | "sampleLayout" | "interpolatesByDeclaration" | "bothLoadInputs"
  | "movesPreamble" | "attachmentLayer" | "lowersOffsets" | "shadesAtSample"; // prettier-ignore

/** What is the same for both sides. */
function bindState(a: Survey, b: Survey, assume: Assumptions): Pick<Binding, Common> {
  const [x, y] = [a.shader.header, b.shader.header];
  const bothRead = (value: string): boolean => a.systemValues.has(value) && b.systemValues.has(value);
  const readsLaneIds = (side: Survey): boolean => side.reads("subgroup_id") || side.reads("subgroup_invocation");
  const layout = TARGETS.find(
    ({ sampleLayout }) => sampleLayout?.suits(a.operations) || sampleLayout?.suits(b.operations),
  );
  return {
    // Whether a dispatch has a base is a compiler option. Without a word on it, it has one if both shaders add it.
    hasBaseWorkgroupId: assume.hasBaseWorkgroupId ?? bothRead("base_workgroup_id"),
    hasBaseGlobalInvocationId: assume.hasBaseGlobalInvocationId ?? bothRead("base_global_invocation_id"),
    permutesLocalIds:
      hasWorkgroups(a.shader.stage) &&
      (olderDerivativeGroup(x, y) !== y.derivativeGroup || readsLaneIds(a) !== readsLaneIds(b)),
    maxVertices: Math.max(x.maxVertices, y.maxVertices),
    emitsPoints: x.emitsPoints && y.emitsPoints,
    bothCountVertices: a.hasVertexCounters && b.hasVertexCounters,
    hasIntegerPixelCentre: x.hasIntegerPixelCentre || y.hasIntegerPixelCentre,
    printsInvariance: a.hasInvariantSlots || b.hasInvariantSlots,
    narrows: a.has16BitValues || b.has16BitValues,
    writesImages: a.writesImages || b.writesImages,
    writesMultisampled: a.writesMultisampled || b.writesMultisampled,
    interpolatesByDeclaration: [a, b].every(
      ({ shader, hasBarycentrics }) => shader.stage === "fragment" && !shader.header.isIoLowered && !hasBarycentrics,
    ),
    movesPreamble: [...b.preambleSlots].some((slot) => !a.preambleSlots.has(slot)),
    attachmentLayer: attachmentLayer(a, b),
    lowersOffsets: a.offsets !== b.offsets,
    shadesAtSample: a.reads("sample_pos") && !b.reads("sample_pos") && b.reads("frag_coord"),
    bothLoadInputs: a.numbered.has("shader_in") && b.numbered.has("shader_in"),
    sampleLayout: layout!.name,
  };
}

function bindSide(
  sides: Sides,
  assume: Assumptions,
): Omit<Binding, Common | "numbers" | "slots" | "caveats" | "conventions" | "outputs"> {
  const { own, other, older } = sides;
  const [ours, theirs] = [own.shader.header, other.shader.header];
  const size = own.shader.stage === "geometry" ? "invocations" : "patchVertices";
  const isOlder = own === older;
  return {
    movedUniforms: bindMovedUniforms(sides),
    constantUniforms: new Set(constantUniforms(sides).map(({ name }) => name)),
    members: bindMembers(sides),
    imagesAsTextures: imagesAsTextures(sides),
    cubeImages: cubeImages(sides),
    numbersImages: own.operations.has("image_size") && other.operations.has("image_deref_size"),
    decimals: bindDecimals(sides),
    losesInitializers: isOlder && hasPartialInitializer(own) && (own === other || !hasPartialInitializer(other)),
    discardDemotes: own.kills.has("discard") && (assume.discardIsDemote ?? other.kills.has("demote")),
    workgroupSize: ours.workgroupSize ?? theirs.workgroupSize,
    invocations: ours[size] || theirs[size],
    derivativeGroup: isOlder ? olderDerivativeGroup(ours, theirs) : ours.derivativeGroup,
    tessDomain: ours.tessDomain ?? theirs.tessDomain,
    runsPerSample: own.shader.stage === "fragment" && runsPerSample(sides),
    keepsCoverage: !own.writesSampleMask && other.writesSampleMask,
    broadcastTargets: own.broadcastsColour && other.colourTargets.size >= MAX_COLOUR_TARGETS ? MAX_COLOUR_TARGETS : 1,
    awaitsCaptures:
      isOlder && !own.hasCaptures && other.hasCaptures && (theirs.hasFeedbackStrides || theirs.lacksFlags),
  };
}

/** The header has none until the shader is linked. */
function olderDerivativeGroup(was: Header, is: Header): Header["derivativeGroup"] {
  return (was.derivativeGroup === "none" && !was.hasSourceHash && is.hasSourceHash ? is : was).derivativeGroup;
}

/** A driver takes the layer or, with multiview, the view. The shader that has been lowered shows which. */
function attachmentLayer(a: Survey, b: Survey): Binding["attachmentLayer"] {
  if (a.readsAttachments === b.readsAttachments) return "layer_id";
  const lowered = a.readsAttachments ? b : a;
  const [only, ...others] = (["layer_id", "view_index"] as const).filter((value) => lowered.reads(value));
  return others.length === 0 ? only : undefined;
}

function cubeImages({ own, other }: Sides): Binding["cubeImages"] {
  const cubes = other.imageSizes.filter(({ isCube }) => isCube);
  if (cubes.length === 0 || own.imageSizes.some(({ isCube }) => isCube)) return undefined;
  const hasOtherArrays = other.imageSizes.some(({ isCube, isArray }) => !isCube && isArray);
  if (hasOtherArrays || cubes.some(({ isArray }) => isArray !== cubes[0].isArray)) return "mixed";
  return cubes[0].isArray ? "cube arrays" : "cubes";
}

function imagesAsTextures({ own, other }: Sides): Set<string> {
  const isRetyped = (image: DecodedVariable): boolean => {
    const twin = other.namesake({ ...image, mode: "uniform" });
    return twin?.handle?.kind === "texture" && twin.binding === image.binding && !other.namesake(image);
  };
  const images = own.shader.variables.filter((each) => each.handle?.kind === "image" && own.namesake(each));
  return new Set(images.filter(isRetyped).map(({ baseName }) => baseName));
}

/** Whether it has something that makes Mesa shade each sample. */
function forcesSampleShading(side: Survey): boolean {
  const isPerSample = ({ name, samplePoint }: DecodedVariable): boolean =>
    samplePoint === "sample" && side.used.has(name);
  return (
    side.interpolatesAtSample ||
    side.reads("sample_id") ||
    side.reads("sample_pos") ||
    side.shader.variables.some(isPerSample)
  );
}

function runsPerSample({ own, other, older }: Sides): boolean {
  const isStated = (side: Survey): boolean =>
    side.shader.header.isTerse ? forcesSampleShading(side) : side.shader.header.runsPerSample;
  // The header may not have recorded it yet on either side.
  if ([own, other].every((side) => !isStated(side) && (side.reads("sample_id") || side.reads("sample_pos"))))
    return true;
  if (isStated(own) || !isStated(other)) return isStated(own);
  // A dead read of the sample's number may vanish from a terse dump while the flag, unprinted, stays.
  if (own.shader.header.isTerse) return true;
  // The header records it only once the program is linked.
  return own === older && (forcesSampleShading(own) || own.fetchesFramebuffer);
}

function bindMovedUniforms(sides: Sides): Map<string, number> | undefined {
  const { own, older } = sides;
  if (own === older || !own.numbered.has("uniform") || !older.numbered.has("uniform")) return undefined;
  // Deleting the declarations moves nothing.
  if (looseUniforms(own).length === 0) return undefined;
  const [ours, theirs] = [sides, { own: older, other: own, older }].map((side) => {
    const constants = constantUniforms(side);
    return looseUniforms(side.own).filter((each) => !constants.includes(each));
  });
  const layoutOf = (uniforms: DecodedVariable[]): string =>
    uniforms
      .map(({ baseName, driverLocation }) => `${baseName}=${driverLocation}`)
      .sort()
      .join();
  const isSame = (each: DecodedVariable, i: number): boolean =>
    each.name === theirs[i].name && each.driverLocation === theirs[i].driverLocation;
  if ((ours.length === theirs.length && ours.every(isSame)) || layoutOf(ours) === layoutOf(theirs)) return undefined;
  return new Map(
    ours.flatMap((variable) => {
      const twin = older.namesake(variable);
      return twin ? [[variable.name, twin.driverLocation ?? 0]] : [];
    }),
  );
}

function bindMembers({ own, other }: Sides): Map<string, [string, Type][]> {
  const members = new Map<string, [string, Type][]>();
  if (!own.copiesStructs && !own.initialized.some(holdsStruct)) return members;
  for (const side of [other, own])
    for (const [struct, known] of side.members) members.set(struct, [...(members.get(struct) ?? []), ...known]);
  return members;
}
