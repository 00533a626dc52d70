/** Loads, stores and copies through derefs. */
import type { Annotations } from "../../core/annotations.js";
import { Unsupported, type Place, type Reg } from "../../core/program.js";
import type { VariableRole } from "../../core/resources.js";
import { combinedAccess, NO_ACCESS, type Access } from "../../nir/decode/access.js";
import type { DecodedVariable } from "../../nir/decode/variable.js";
import { isNonZero, range, widenBool } from "../../nir/spec/alu/idioms.js";
import type { SamplePoint } from "../../nir/spec/intrinsics/op.js";
import { formatType } from "../../nir/tree/glsl-type.js";
import type { Type } from "../../nir/tree/types.js";
import type { Call } from "../call.js";
import { hintFor, offsetBy, resize, state, type Context } from "../context.js";
import { atMediumPrecision, offsetOf, readInput, type InputRead } from "../interface/inputs.js";
import { fetchedVariable, fetchOutput, readOutput, writeOutput } from "../interface/outputs.js";
import { systemVariable } from "../system-values.js";
import { accessAnnotations, alignmentPromises, loadScalar, storeScalar, unlessSkipped } from "./access.js";
import { atomic } from "./atomic.js";
import { placedMemberOf } from "./homes.js";
import { indexed, wordsIn } from "./layout.js";
import { elementOf, enclosingType, memberOf, resolve, type Pointer } from "./pointer.js";

/** Whole-variable copies and initializers are unrolled, up to this many elements an array. */
const MAX_UNROLLED = 16384;

export type Numeric = Extract<Type, { kind: "numeric" }>;

function vectorType({ type }: Pointer): Numeric {
  if (type.kind !== "numeric" || type.columns !== 1) throw new Unsupported(`a load or store of ${formatType(type)}`);
  return type;
}

function atItsPrecision(context: Context, pointer: Pointer, value: Reg): Reg {
  return pointer.variable?.isMediump ? atMediumPrecision(context, value, vectorType(pointer).base) : value;
}

const flagsOf = ({ variable }: Pointer, own: Access): Access => combinedAccess(own, variable?.access ?? NO_ACCESS);

/** GL's linker gives a block's matrices their strides late, and packs built-in uniforms into vectors. */
function layoutState(role: VariableRole, type: Type): Annotations["state"] {
  if (type.kind !== "numeric") return {};
  if (role === "uniform" && type.columns === 1) return { "scalar type": formatType({ ...type, rows: 1 }) };
  return { type: formatType({ ...type, layout: undefined }), ...(type.layout && { layout: formatType(type) }) };
}

/** Of one component of a vector in global memory. A scalar is always aligned to its size. */
function globalAnnotations(pointer: Pointer, place: Place, access: Access, bytes: number): Annotations | undefined {
  const { modulus, remainder } = pointer.address!;
  const { bits } = vectorType(pointer);
  const natural = alignmentPromises(bits === 1 ? 4 : bits / 8, 0);
  const promises = alignmentPromises(modulus, remainder + bytes).filter((promise) => !natural.includes(promise));
  return accessAnnotations(place.space, access, { promises, implied: natural, isFaulting: true });
}

/** A pointer from a descriptor names only the block's type, so every variable of that type must be `restrict`. */
function isRestrictedBlock({ own }: Context, { id }: Place["space"]): boolean {
  if (id.kind !== "variable" || id.role !== "ssbo") return false;
  const blocks = own.shader.variables.filter(({ mode, type }) => {
    const block = type.kind === "array" ? type.element : type;
    return mode === "ssbo" && block.kind === "struct" && block.name === id.name;
  });
  return blocks.length > 0 && blocks.every(({ access }) => access.promises.includes("restrict"));
}

/** `bytes` is how far into a vector the scalar lies. */
function annotationsOf(
  context: Context,
  pointer: Pointer,
  place: Place,
  access: Access,
  bytes = 0,
): Annotations | undefined {
  if (pointer.home.kind === "global") return globalAnnotations(pointer, place, access, bytes);
  const { e } = context;
  const { space, keys, address } = place;
  if (space.perLane) return undefined;
  const isFixed = [address, ...keys].every((reg) => e.constants.has(reg));
  const isBlock = space.id.kind === "variable" && (space.kind === "memory" || space.id.role === "ubo");
  return accessAnnotations(space, access, {
    state: space.id.kind === "variable" ? layoutState(space.id.role, enclosingType(pointer)) : {},
    promises: pointer.promises,
    implied: isRestrictedBlock(context, space) ? ["restrict"] : [],
    isFaulting: isBlock && !isFixed,
  });
}

function loadSystemValue(context: Context, pointer: Pointer, name: string, count: number, bits: number): Reg[] {
  const [step, ...deeper] = pointer.steps;
  if (!step) return systemVariable(context, name, count, bits);
  if (step.kind !== "index" || step.index === undefined || deeper.length > 0)
    throw new Unsupported(`a part of system value ${name}`);
  return [context.e.pick(systemVariable(context, name, Math.min(step.length, 4), bits), step.index)];
}

function inputRead(context: Context, variable: DecodedVariable, type: Numeric, offset?: Reg[]): InputRead {
  const { interpolation, isListed, isPerPrimitive, isMediump, samplePoint } = variable;
  const isInterpolated =
    context.stage === "fragment" &&
    type.base === "float" &&
    type.bits < 64 &&
    interpolation !== "flat" &&
    !isPerPrimitive;
  return {
    type: type.base,
    bits: type.bits,
    interpolation: !isListed ? undefined : isPerPrimitive ? "per primitive" : isInterpolated ? interpolation : "flat",
    offset: isInterpolated ? (offset ?? offsetOf(context, samplePoint)) : [],
    promises: isMediump ? ["mediump"] : [],
  };
}

function readFetched(context: Context, place: Place, { base, bits }: Numeric): Reg {
  const { e } = context;
  const { value, isWritten } = fetchedVariable(context, place);
  const written = resize(context, e.load(value, 32), base, bits);
  return e.op("select", e.load(isWritten, 1), written, fetchOutput(context, place, base, bits));
}

/** Runs before the shader, for an output that is fetched from the framebuffer. */
export function markUnwritten(context: Context, pointer: Pointer): void {
  const { e } = context;
  const { home, type } = pointer;
  if (home.kind !== "address") throw new Unsupported("framebuffer fetch of an output without a location");
  for (const word of wordsIn(type, home.layout, home.start))
    e.store(fetchedVariable(context, { space: home.space, keys: [], address: e.word(word) }).isWritten, e.int(0, 1));
}

/** `offset` is where in the pixel to interpolate an input, if not where its declaration says. */
function load(context: Context, pointer: Pointer, own: Access, count: number, bits: number, offset?: Reg[]): Reg[] {
  const { e } = context;
  const { home, variable } = pointer;
  const access = flagsOf(pointer, own);
  if (home.kind === "system") {
    // A volatile read sees demotions.
    const isLive = home.name === "helper_invocation" && access.guarantees.includes("volatile");
    return loadSystemValue(context, pointer, isLive ? "is_helper_invocation" : home.name, count, bits);
  }
  const type = vectorType(pointer);
  if (type.bits !== bits && type.base !== "bool") throw new Unsupported(`a ${bits}-bit load of ${formatType(type)}`);
  const { place, stride, inBounds, component } = resolve(context, pointer, access.isNonUniform);
  const { family } = place.space;
  const input = family === "inputs" ? inputRead(context, variable!, type, offset) : undefined;
  const stated = input || family === "outputs" ? undefined : annotationsOf(context, pointer, place, access);
  const isLone = family === "inputs" && type.rows === 1 && pointer.steps.length === 0;

  const loadOne = (at: Place, i: number): Reg => {
    if (input) return readInput(context, at, input);
    if (variable?.isFetched && family === "outputs") return readFetched(context, at, type);
    if (family === "outputs") return readOutput(context, at, type.base, type.bits);
    const own = component ? annotationsOf(context, pointer, at, access, i * stride) : stated;
    return e.annotated(own, () => loadScalar(context, at, type.bits, hintFor(type.base, type.bits)));
  };
  return range(count).map((i) => {
    const value = atItsPrecision(
      context,
      pointer,
      loadOne(component?.(i) ?? offsetBy(context, place, i * stride, isLone), i),
    );
    const result = e.op("assuming", inBounds, type.base === "bool" ? widenBool(e, value, bits) : value);
    return unlessSkipped(context, access.skipsHelpers, result);
  });
}

function storeOutput(context: Context, variable: DecodedVariable, place: Place, type: Numeric, value: Reg): void {
  const { e } = context;
  const { isListed, isInvariant, isPerPrimitive, isMediump, slot } = variable;
  const declared = { isInvariant, isPerPrimitive, isMediump, skipsNextStage: false, skipsFixedFunction: false };
  writeOutput(context, place, value, { type: type.base, isBroadcast: slot?.isBroadcast, ...(isListed && declared) });
  if (!variable.isFetched) return;
  const copy = fetchedVariable(context, place);
  e.store(copy.value, resize(context, value, type.base, 32));
  e.store(copy.isWritten, e.int(1, 1));
}

export function store(context: Context, pointer: Pointer, own: Access, values: Reg[], components: number[]): void {
  const { e } = context;
  const type = vectorType(pointer);
  const access = flagsOf(pointer, own);
  const { place, stride, inBounds, component } = resolve(context, pointer, access.isNonUniform);
  if (place.space.kind === "input") throw new Unsupported(`a store to ${place.space.name}`);
  const stated = annotationsOf(context, pointer, place, access);
  e.require(inBounds);
  for (const i of components) {
    const value = type.base === "bool" ? isNonZero(e, values[i]) : values[i];
    if (e.bitsOf(value) !== (type.base === "bool" ? 1 : type.bits))
      throw new Unsupported(`a ${e.bitsOf(value)}-bit store to ${formatType(type)}`);
    const at = component?.(i) ?? offsetBy(context, place, i * stride);
    const own = component ? annotationsOf(context, pointer, at, access, i * stride) : stated;
    if (place.space.family !== "outputs") e.annotated(own, () => storeScalar(context, at, value));
    else storeOutput(context, pointer.variable!, at, type, atItsPrecision(context, pointer, value));
  }
}

export function unrolled(length: number): number[] {
  if (length === 0 || length > MAX_UNROLLED)
    throw new Unsupported(`a copy of ${length ? `more than ${MAX_UNROLLED} elements` : "an unsized array"}`);
  return range(length);
}

export const membersOf = ({ binding }: Context, struct: string): Map<string, Type> =>
  new Map(binding.members.get(struct));

const wildcardIn = ({ steps }: Pointer): number =>
  steps.findIndex((step) => step.kind === "index" && step.index === undefined);

function withWildcard(pointer: Pointer, index: Reg): Pointer {
  const at = wildcardIn(pointer);
  return { ...pointer, steps: pointer.steps.map((step, i) => (i === at ? { ...step, index } : step)) };
}

const UNSEEN_MEMBER: Type = { kind: "numeric", base: "uint", bits: 32, rows: 1, columns: 1 };

function copy(context: Context, call: Call, to: Pointer, from: Pointer): void {
  const { e } = context;
  const { type } = to;
  const wildcard = to.steps[wildcardIn(to)];
  if (wildcard?.kind === "index") {
    for (const i of unrolled(wildcard.length))
      copy(context, call, withWildcard(to, e.word(i)), withWildcard(from, e.word(i)));
  } else if (type.kind === "numeric" && type.columns === 1) {
    const values = load(context, from, call.indices.sourceAccess, type.rows, type.base === "bool" ? 1 : type.bits);
    store(context, to, call.indices.access, values, range(type.rows));
  } else if (type.kind === "struct") {
    // Members that neither shader names matter only if the copy can be seen from outside.
    if (to.home.kind !== "name" || to.home.traits.kind !== "scratch")
      context.caveats.add(`struct ${type.name} is copied whole, and the text does not list its members`);
    const members = membersOf(context, type.name);
    if (members.size === 0) members.set("(members)", UNSEEN_MEMBER);
    for (const [name, member] of members)
      copy(context, call, placedMemberOf(context, to, name, member), placedMemberOf(context, from, name, member));
  } else {
    const inner = indexed(type);
    if (!inner) throw new Unsupported(`a copy of ${formatType(type)}`);
    for (const i of unrolled(inner.length)) copy(context, call, elementOf(to, e.word(i)), elementOf(from, e.word(i)));
  }
}

/** A subroutine's type prints like a struct's, and holds one number. */
const scalarIn = (pointer: Pointer): Pointer =>
  pointer.type.kind === "struct" ? memberOf(pointer, "(members)", UNSEEN_MEMBER) : pointer;

export function lowerVariableAccess(
  context: Context,
  call: Call,
  op: "load" | "store" | "copy" | "atomic" | "length",
): Reg[] {
  const { e } = context;
  const pointer = call.pointer("deref");
  const { access } = call.indices;
  switch (op) {
    case "load":
      return load(context, scalarIn(pointer), access, call.def.components, call.def.bits);
    case "store":
      store(context, scalarIn(pointer), access, call.vector("value"), call.written());
      return [];
    case "copy":
      copy(context, call, pointer, call.pointer("source"));
      return [];
    case "atomic": {
      const flags = flagsOf(pointer, access);
      const { place, inBounds } = resolve(context, pointer, flags.isNonUniform);
      e.require(inBounds);
      return [e.annotated(annotationsOf(context, pointer, place, flags), () => atomic(context, call, place))];
    }
    case "length": {
      const { space, keys } = resolve(context, elementOf(pointer, e.word(0)), access.isNonUniform).place;
      return [state(context, `length of ${space.name}`, { hint: "extent", keys, family: "driver" })];
    }
  }
}

export function lowerInterpolation(context: Context, call: Call, at: SamplePoint): Reg[] {
  const pointer = call.pointer("deref");
  if (pointer.variable?.mode !== "shader_in") throw new Unsupported("interpolation of something that is not an input");
  return load(context, pointer, NO_ACCESS, call.def.components, call.def.bits, offsetOf(context, at, call));
}
