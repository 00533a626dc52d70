import { range } from "../nir/spec/alu/idioms.js";
import type { IntrinsicOp } from "../nir/spec/intrinsics/index.js";
import type { Def, Intrinsic, Stage } from "../nir/tree/types.js";
import type { Assumptions } from "../core/assumptions.js";
import type { Claim, Dispatch, Family, Footprint, Hint, Place, Reg, Space, Traits } from "../core/program.js";
import type { Emitter } from "./emitter.js";
import type { Pointer } from "./pointer.js";
import type { Questions, Sides } from "./sides.js";
import type { Survey } from "./survey.js";

/** How to read what the text leaves open. */
export interface Reading {
  assume: Assumptions;
  /** The bytes in one step of a `load_uniform` offset, which is the driver's choice. */
  uniformUnit: 16 | 4 | 1;
  /** Claims that the shaders may break, to find out whether that is all that is wrong. */
  overlooks?: Claim[];
  /** Adds a probe for each instruction. */
  trace?: boolean;
}

/** Everything that lowering one shader of a pair shares. */
export interface Context {
  reading: Reading;
  e: Emitter;
  stage: Stage;
  own: Survey;
  /** The one way to learn anything of the other shader. */
  pair: Questions;
  /** Only for `Space.describe`, which takes names from either shader. */
  namers: Sides;
  dispatch: Dispatch;
  traits: Traits;
  /** The part of the footprint that instructions add to. */
  notes: Pick<Footprint, "promises" | "forms" | "layouts">;
  caveats: Set<string>;
  /** The formats of the images it uses. Texels are not converted, so the machine cannot see a format change. */
  formats: Set<string>;
  spaces: Map<string, Space>;
  /** The offset from the pixel's centre that a barycentric coordinate stands for. */
  barycentrics: Map<Reg, { offset: Reg; mode: string }>;
}

/** One intrinsic, with its operands lowered. */
export interface Call {
  instr: Intrinsic;
  op: IntrinsicOp;
  /** Zero components when it has no result. */
  def: Def;
  has(role: string): boolean;
  vector(role: string): Reg[];
  scalar(role: string): Reg;
  pointer(role: string): Pointer;
  /** A numeric index, or 0 if it is not printed. */
  index(name: string): number;
}

export function spaceFor(context: Context, name: string, make: () => Omit<Space, "name">): Space {
  let space = context.spaces.get(name);
  if (space) return space;
  // Spelled out, here and in places, so that all have one shape and reading a field stays fast.
  const { kind, family, perLane, scalars = false, byName = false, variable, describe } = make();
  context.spaces.set(name, (space = { name, kind, family, perLane, scalars, byName, variable, describe }));
  return space;
}

export function noteForm({ notes }: Context, family: Family, form: string): void {
  if (!notes.forms.has(family)) notes.forms.set(family, new Set());
  notes.forms.get(family)?.add(form);
}

/** Whether a claim that an instruction makes is true. Where it is not, the instruction is undefined. */
export function claimed(context: Context, claim: Claim, holds: Reg): Reg {
  if (context.reading.overlooks?.includes(claim) || context.e.known(holds) === 1) return context.e.int(1, 1);
  context.notes.promises.add(claim);
  return holds;
}

export const LETTERS = "xyzw";

export interface StateOptions {
  hint?: Hint;
  component?: number;
  keys?: Reg[];
  perLane?: boolean;
  /** `driver` for state whose relation to anything else is unknown. */
  family?: Family;
}

/** A word of pipeline or resource state, supplied by the world under a name of its own. */
export function state(context: Context, name: string, options: StateOptions = {}): Reg {
  const { hint, component, keys = [], perLane = false, family = "fixed" } = options;
  const space = spaceFor(context, name, () => ({
    kind: "input",
    family,
    perLane,
    describe: (at, address) =>
      name +
      (component === undefined ? "" : `.${LETTERS[address / 4] ?? address / 4}`) +
      (at.length ? ` at ${at.join(", ")}` : ""),
  }));
  return context.e.load(placeAt(space, keys, context.e.word(4 * (component ?? 0))), 32, hint);
}

/** Memory that only this shader sees: a variable, an array of registers. */
export function scratchSpace(context: Context, name: string, perLane: boolean, scalars: boolean): Space {
  return spaceFor(context, name, () => ({ kind: "scratch", family: "fixed", perLane, scalars, describe: () => name }));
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

/** Reads a scalar of any width from byte-addressed memory. A boolean is a word that is not zero. */
export function loadScalar(context: Context, place: Place, bits: number, hint?: Hint): Reg {
  const { e } = context;
  if (place.space.scalars || (bits > 1 && bits < 64)) return e.load(place, bits, hint);
  if (bits === 1) return e.op("inot", e.op("ieq", e.load(place, 32, "bool"), e.word(0)));
  return e.op("pack64", e.load(place, 32, hint), e.load(offsetBy(context, place, 4), 32, hint));
}

export function storeScalar(context: Context, place: Place, value: Reg): void {
  const { e } = context;
  const bits = e.bitsOf(value);
  if (place.space.scalars || (bits > 1 && bits < 64)) return e.store(place, value);
  if (bits === 1) return e.store(place, e.convert("u2u", value, 32));
  e.store(place, e.op("low32", value));
  e.store(offsetBy(context, place, 4), e.op("high32", value));
}

/** The components that an intrinsic's write mask selects. */
export function writtenComponents(call: Call, count: number): number[] {
  const mask = call.instr.indices.wrmask;
  const all = range(count);
  if (mask === undefined) return all;
  const letters = /[a-p]/.test(mask) ? "abcdefghijklmnop" : LETTERS;
  return all.filter((i) => mask.includes(letters[i] ?? "-"));
}

/** `type` is a base type, or a NIR type such as `float32`. */
export function hintFor(type: string, bits: number): Hint {
  if (type.startsWith("float")) return bits === 64 ? "double" : bits === 16 ? "half" : "float";
  if (type.startsWith("bool")) return "bool";
  return bits === 64 ? "long" : "int";
}
