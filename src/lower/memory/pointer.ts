import { Unsupported, type Place, type Reg } from "../../core/program.js";
import { keyOfResource, type ResourceId, type Space, type SpaceTraits } from "../../core/resources.js";
import { handleOf } from "../../nir/decode/surfaces.js";
import type { DecodedVariable, Mode } from "../../nir/decode/variable.js";
import { below } from "../../nir/spec/alu/idioms.js";
import { formatType } from "../../nir/tree/glsl-type.js";
import type { Type } from "../../nir/tree/types.js";
import { bufferNamed, expectUniform, keysOf, placeAt, spaceFor, type Context } from "../context.js";
import { alignmentPromises } from "./access.js";
import { globalPlace, type Address } from "./addresses.js";
import { indexed, isArrayed, pathTo, scalarBytes, sizeOf, type Layout } from "./layout.js";

/**
 * Where a variable lives. It has a real address when the binding gives it one. Otherwise it is known by name, which
 * needs no layout and survives the assignment of locations.
 */
export type Home =
  | { kind: "address"; space: Space; start: number; layout: Layout }
  | { kind: "name"; id: Extract<ResourceId, { kind: "variable" | "private" }>; traits: HomeTraits }
  | { kind: "system"; name: string }
  /** A scalar or vector in global memory, at the pointer's `address`. */
  | { kind: "global" };

type HomeTraits = Pick<SpaceTraits, "kind" | "family" | "perLane" | "scalars">;

/** A chain of derefs. It is resolved while lowering. */
export interface Pointer {
  readonly home: Home;
  /** Absent when the chain starts at a cast of a descriptor, which `keys` then holds. */
  readonly variable: DecodedVariable | undefined;
  readonly keys: readonly Reg[];
  readonly steps: readonly PathStep[];
  readonly type: Type;
  /** What its derefs promise: that an index is in bounds, or an alignment. */
  readonly promises: readonly string[];
  /** Its value, if it points into global memory and the text gives every offset on the way. */
  readonly address?: Address;
}

export type PathStep = { kind: "member"; name: string } | IndexStep;

export interface IndexStep {
  kind: "index";
  /** Absent for a wildcard. */
  index: Reg | undefined;
  /** 0 for an unsized array. */
  length: number;
  /** What is indexed. */
  of: Type;
  element: Type;
}

const isVector = (type: Type): boolean => type.kind === "numeric" && type.columns === 1;

export function elementOf(pointer: Pointer, index: Reg | undefined): Pointer {
  const inner = indexed(pointer.type);
  if (!inner) throw new Unsupported(`an index into ${formatType(pointer.type)}`);
  const { length, element } = inner;
  return extended(pointer, { kind: "index", index, length, of: pointer.type, element }, element);
}

export function memberOf(pointer: Pointer, name: string, type: Type): Pointer {
  return extended(pointer, { kind: "member", name }, type);
}

function extended({ home, variable, keys, steps, promises }: Pointer, step: PathStep, type: Type): Pointer {
  return { home, variable, keys, steps: [...steps, step], type, promises };
}

export function promising(pointer: Pointer, promise: string): Pointer {
  return { ...pointer, promises: [...pointer.promises, promise] };
}

/** A pointer made from a descriptor. Its layout is not printed, so its members are known by name. */
export function castPointer(context: Context, mode: Mode | undefined, type: Type, descriptor: Reg[]): Pointer {
  if ((mode !== "ubo" && mode !== "ssbo") || type.kind !== "struct")
    throw new Unsupported(`a cast of an address to ${formatType(type)}`);
  const traits = mode === "ubo" ? READ_ONLY_BLOCK : WRITABLE_BLOCK;
  const home: Home = { kind: "name", id: { kind: "variable", role: mode, name: type.name, path: "" }, traits };
  return { home, variable: undefined, keys: keysOf(context, descriptor), steps: [], type, promises: [] };
}

/** The text gives no offsets within a struct, array or matrix, so their parts are known by name. */
export function globalPointer(context: Context, type: Type, address: Address): Pointer {
  const id = { kind: "variable", role: "global", name: formatType(type), path: "" } as const;
  const home: Home = isVector(type) ? { kind: "global" } : { kind: "name", id, traits: WRITABLE_BLOCK };
  const promises = isVector(type) ? [] : alignmentPromises(address.modulus, address.remainder);
  return { home, variable: undefined, keys: keysOf(context, [address.base]), steps: [], type, promises, address };
}

export const READ_ONLY_BLOCK: SpaceTraits = { kind: "input", family: "constants", perLane: false };
export const WRITABLE_BLOCK: SpaceTraits = { kind: "memory", family: "buffers", perLane: false };

/** Where a pointer's first scalar is. */
export interface Resolved {
  place: Place;
  /** The distance from one component to the next. */
  stride: number;
  inBounds: Reg;
  /** Where a component is, if adding the stride to the place would not say. */
  component?(index: number): Place;
}

/** Whether the step picks one of several buffers, textures or images. */
function picksResource({ variable, steps, type }: Pointer, position: number): boolean {
  if (type.kind === "opaque") return handleOf(type)?.kind !== "counter";
  const isBlock = variable?.mode === "ubo" || variable?.mode === "ssbo";
  return isBlock && steps.findIndex((step) => step.kind === "member") > position;
}

function resolveGlobal(context: Context, { address, type }: Pointer): Resolved {
  if (!address || type.kind !== "numeric") throw new Unsupported("a component of a vector in global memory");
  const stride = type.bits === 1 ? 4 : type.bits / 8;
  const component = (i: number): Place => globalPlace(context, address.base, i * stride);
  return { place: component(0), stride, inBounds: context.e.int(1, 1), component };
}

/** Unless `isNonUniform`, all active lanes must reach the same resource. */
export function resolve(context: Context, pointer: Pointer, isNonUniform = false): Resolved {
  const { e } = context;
  const { home, type, variable, steps } = pointer;
  if (home.kind === "system") throw new Unsupported(`a write to system value ${home.name}`);
  if (home.kind === "global") return resolveGlobal(context, pointer);
  const uniform = (index: Reg): Reg => (isNonUniform ? index : expectUniform(context, index, "a resource's index"));
  const isGlobal = home.kind === "name" && home.id.kind === "variable" && home.id.role === "global";
  const keys = isGlobal ? [...pointer.keys] : pointer.keys.map(uniform);
  const stride = home.kind === "name" && home.traits.scalars ? 1 : type.kind === "numeric" ? scalarBytes(type.bits) : 4;
  const lengths: number[] = [];
  let inBounds = e.int(1, 1);
  let path = "";
  // With an address this counts bytes. By name it counts elements, and each member of a struct is a space of its own.
  let position = e.word(home.kind === "address" ? home.start : 0);

  for (let i = 0; i < steps.length; i++) {
    const step = steps[i];
    if (step.kind === "member") {
      path += `.${step.name}`;
      continue;
    }
    if (step.index === undefined) throw new Unsupported("a wildcard outside a copy");
    const limit = step.length || (e.bitsOf(step.index) > 32 ? 2 ** 32 : 0);
    if (limit) inBounds = e.op("iand", inBounds, below(e, step.index, limit));
    const word = e.convert("u2u", step.index, 32);
    const index = picksResource(pointer, i) ? uniform(word) : word;
    if (i === 0 && variable && isArrayed(context.stage, variable)) {
      keys.push(index);
    } else if (home.kind === "address") {
      const size = isVector(step.of) ? stride : sizeOf(step.element, home.layout);
      position = e.op("iadd", position, e.op("imul", index, e.word(size)));
    } else {
      // An unsized array has no length to multiply the outer indices by, so they become a key.
      if (step.length === 0 && lengths.length > 0) {
        keys.push(position);
        path = path.replaceAll("[]", "");
        lengths.length = 0;
      }
      position = step.length ? e.op("iadd", e.op("imul", position, e.word(step.length)), index) : index;
      lengths.push(step.length);
      if (!isVector(step.of)) path += "[]";
    }
  }
  if (home.kind === "address") return { place: placeAt(home.space, keys, position), stride, inBounds };

  const last = steps.at(-1);
  const isComponent = last?.kind === "index" && isVector(last.of);
  const rows = isComponent ? (lengths.pop() ?? 1) : type.kind === "numeric" ? type.rows : 1;
  const address = e.op("imul", position, e.word(isComponent ? stride : rows * stride));
  const { id, traits } = home;
  const member = path === "" ? id : memberId(id, path);
  const space = spaceFor(context, member, () => {
    const handle = handleOf(type)?.kind;
    return {
      kind: traits.kind,
      perLane: traits.perLane,
      scalars: traits.scalars,
      // A sampler or image in a struct of uniforms is not one of the constants.
      family: traits.family === "constants" && handle && handle !== "counter" ? `${handle}s` : traits.family,
      describe: (at, byte) =>
        keyOfResource(id) +
        describeKeys(context, at, pointer.keys.length) +
        withIndices(path, lengths, Math.floor(byte / (rows * stride))) +
        pathTo(type.kind === "numeric" ? { ...type, rows } : type, "packed", byte % (rows * stride)),
    };
  });
  return { place: placeAt(space, keys, address), stride, inBounds };
}

function memberId(id: Extract<Home, { kind: "name" }>["id"], path: string): ResourceId {
  return id.kind === "private" ? { kind: "private", name: id.name + path } : { ...id, path };
}

/** The first `descriptorWords` keys are a descriptor, and the rest are indices. */
function describeKeys(context: Context, keys: number[], descriptorWords: number): string {
  const name = bufferNamed(context, keys.slice(0, descriptorWords));
  return (
    (name ? `(${name})` : "") + keys.slice(name ? descriptorWords : 0).reduce((text, key) => `${text}[${key}]`, "")
  );
}

/** Fills the `[]`s of a path from the number of an element. */
function withIndices(path: string, lengths: number[], element: number): string {
  const indices = lengths.map((length, i) => {
    const index = Math.floor(element / lengths.slice(i + 1).reduce((a, b) => a * b, 1));
    return i === 0 ? index : index % length;
  });
  return path.replaceAll("[]", () => `[${indices.shift()}]`);
}

/** The matrix or vector that a pointer points into. Its type tells how the application lays it out, which names do not. */
export function enclosingType({ steps, type }: Pointer): Type {
  return steps.find((step): step is IndexStep => step.kind === "index" && step.of.kind === "numeric")?.of ?? type;
}
