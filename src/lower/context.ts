import { annotations } from "../core/annotations.js";
import type { Emitter } from "../core/emitter.js";
import type { Footprint } from "../core/footprint.js";
import type { Dispatch, Hint, Place, Reg } from "../core/program.js";
import type { Claim, Reading } from "../core/reading.js";
import {
  keyOfResource,
  newSpace,
  type Family,
  type ResourceId,
  type Space,
  type SpaceTraits,
} from "../core/resources.js";
import type { IntrinsicInstr } from "../nir/decode/form.js";
import type { Interpolation } from "../nir/decode/indices.js";
import { lookUp } from "../nir/spec/fates.js";
import type { BaseType, Stage, ValueId } from "../nir/tree/types.js";
import type { Binding } from "./binding.js";
import type { Survey } from "./survey.js";

/** What opaque operations can reach. The lowering starts again whenever this grows. */
export interface Exposure {
  /** The names of the variables whose addresses they are given. Every access to one of these is opaque too. */
  readonly variables: Set<string>;
  /** Whether one of them may touch any memory. */
  memory: boolean;
}

/** Everything that lowering one shader of a pair shares. */
export interface Context {
  readonly reading: Reading;
  readonly e: Emitter;
  readonly stage: Stage;
  readonly own: Survey;
  readonly binding: Binding;
  /** Only for `Space.describe`, which takes names from either shader. The older comes first. */
  readonly namers: readonly Survey[];
  readonly dispatch: Dispatch;
  /** The part of the footprint that instructions add to. */
  readonly notes: Pick<Footprint, "promises" | "forms" | "layouts">;
  readonly caveats: Set<string>;
  readonly exposure: Exposure;
  /** Present if this shader's outputs are sent to the places that the hardware takes them from. */
  readonly router: OutputRouter | undefined;
  readonly spaces: Map<string, Space>;
  /** The system values that an instruction earlier in the text has given new values. */
  readonly overwritten: Map<string, Reg[]>;
  /** The phis that have their first lane's value in all lanes, even in those that came by an undefined source. */
  readonly uniformPhis: Set<ValueId>;
  /** Each gives the user's name for the buffer that a word of a descriptor picks, if it knows one. */
  readonly bufferNames: ((key: number) => string | undefined)[];
  /** The offset from the pixel's centre that a barycentric coordinate stands for. */
  readonly barycentrics: Map<Reg, { offset: Reg; mode: Interpolation }>;
}

/** The part of a target's `OutputModel` that the lowering calls. */
export interface OutputRouter<Layout = unknown> {
  /** Emits what the hardware needs of the older shader besides its outputs. */
  begin?(context: Context, layout: Layout): void;
  /** Stores a word of the older shader's outputs where the hardware takes it. False leaves it in the API's slot. */
  route(context: Context, layout: Layout, place: Place, value: Reg, type: BaseType): boolean;
  /** As `route`, for a plan that tells the lowered stores to one slot apart. It is asked first. */
  routeLowered?(context: Context, layout: Layout, store: IntrinsicInstr, place: Place, value: Reg): boolean;
  /** Where the stage before has left a word of the older shader's inputs, if not in the API's slot. */
  fetch?(context: Context, layout: Layout, load: IntrinsicInstr, place: Place): Place | undefined;
}

export function spaceFor(context: Context, id: ResourceId, traits: () => SpaceTraits): Space {
  const key = keyOfResource(id);
  let space = context.spaces.get(key);
  if (space) return space;
  const given = context.reading.given && lookUp(context.reading.given, key);
  space = newSpace(id, given ? { ...traits(), fixedInTests: (_, address) => given[address >> 2] ?? 0 } : traits());
  context.spaces.set(key, space);
  return space;
}

/** The same place in a space of its own, such as `flat input uv.x`. */
export function qualified(context: Context, place: Place, qualifier: string): Place {
  const { id, describe } = place.space;
  const space = spaceFor(context, { kind: "qualified", qualifier, of: id }, () => ({
    ...place.space,
    describe: (keys, address) => `${qualifier} ${describe(keys, address)}`,
  }));
  return { ...place, space };
}

/** The name of the buffer that these keys pick, such as `set 0 binding 2`. */
export function bufferNamed({ bufferNames }: Context, keys: number[]): string | undefined {
  return bufferNames.flatMap((nameOf) => keys.map(nameOf)).find(Boolean);
}

export function noteForm({ notes }: Context, family: Family, form: string): void {
  notes.forms.set(family, (notes.forms.get(family) ?? new Set()).add(form));
}

/** Whether a claim that an instruction makes is true. Where it is not, the instruction is undefined. */
export function claimed(context: Context, claim: Claim, holds: Reg): Reg {
  if (context.reading.overlooks?.includes(claim) || context.e.known(holds) === 1) return context.e.int(1, 1);
  context.notes.promises.add(claim);
  return holds;
}

/** `value`, with the promise that it is the same in all active lanes. `what` is such as `a buffer's index`. */
export function expectUniform({ e }: Context, value: Reg, what: string): Reg {
  return e.constants.has(value) ? value : e.annotatedCopy(value, annotations({ uniformOperand: what }));
}

export const LETTERS = "xyzw";

export interface StateOptions {
  hint?: Hint;
  component?: number;
  keys?: Reg[];
  perLane?: boolean;
  /** `driver` for state whose relation to anything else is unknown. */
  family?: Family;
  usualLimits?: readonly number[];
  fixedInTests?: Space["fixedInTests"];
}

/** A word of pipeline or resource state, which the world supplies. A plain name is that of a `state`. */
export function state(context: Context, resource: string | ResourceId, options: StateOptions = {}): Reg {
  const { hint, component, keys = [], perLane = false, family = "fixed", usualLimits } = options;
  const id: ResourceId = typeof resource === "string" ? { kind: "state", name: resource } : resource;
  const space = spaceFor(context, id, () => ({
    kind: "input",
    family,
    perLane,
    usualLimits,
    fixedInTests: options.fixedInTests,
    describe: (at, address) =>
      keyOfResource(id) +
      (component === undefined ? "" : `.${LETTERS[address / 4] ?? address / 4}`) +
      (at.length ? ` at ${at.join(", ")}` : ""),
  }));
  const { e } = context;
  return e.load(placeAt(space, keys, e.word(4 * (component ?? 0))), 32, hint);
}

/** A lane's own memory, in which each address holds one scalar. */
export function privateSpace(context: Context, name: string): Space {
  const traits = { kind: "scratch", family: "fixed", perLane: true, scalars: true } as const;
  return spaceFor(context, { kind: "private", name }, () => traits);
}

export function placeAt(space: Space, keys: Reg[], address: Reg, candidates?: number[], isLone = false): Place {
  return { space, keys, address, candidates, isLone };
}

export function offsetBy({ e }: Context, place: Place, bytes: number, isLone = place.isLone): Place {
  if (bytes === 0 && isLone === place.isLone) return place;
  const address = bytes === 0 ? place.address : e.op("iadd", place.address, e.word(bytes));
  const candidates = place.candidates?.map((each) => each + bytes);
  return placeAt(place.space, place.keys, address, candidates, isLone);
}

/** The words of an index, a descriptor or a 64-bit handle. */
export function keysOf({ e }: Context, value: Reg[]): Reg[] {
  return value.flatMap((part) =>
    e.bitsOf(part) === 64 ? [e.op("low32", part), e.op("high32", part)] : [e.convert("u2u", part, 32)],
  );
}

export function hintFor(type: BaseType, bits: number): Hint {
  if (type === "float") return bits === 64 ? "double" : bits === 16 ? "half" : "float";
  return type === "bool" ? "bool" : bits === 64 ? "long" : "int";
}

/** Converts between widths as a value of this type is converted. */
export function resize({ e }: Context, value: Reg, type: BaseType, bits: number): Reg {
  return e.convert(type === "float" ? "f2f" : type === "int" ? "i2i" : "u2u", value, bits);
}
