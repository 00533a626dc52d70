import type { IntrinsicOp } from "../../ir/intrinsics/index.js";
import type { Def, Intrinsic, Stage } from "../../ir/types.js";
import type { Assumptions } from "../assumptions.js";
import type { Claim, Dispatch, Family, Footprint, Hint, Place, Reg, Space } from "../program.js";
import type { Emitter } from "./emitter.js";
import type { Pointer } from "./pointer.js";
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
export interface Context extends Reading {
  e: Emitter;
  stage: Stage;
  own: Survey;
  other: Survey;
  /** The older shader, which is `own` or `other`. Where the two lay things out differently, its layout is used. */
  older: Survey;
  uniformsMoved: boolean;
  /** Whether either shader computes in 16 bits, and so may use the latitude of a mediump output. */
  eitherNarrows: boolean;
  dispatch: Dispatch;
  footprint: Footprint;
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
  if (!space) context.spaces.set(name, (space = { ...make(), name }));
  return space;
}

export function noteForm({ footprint }: Context, family: Family, form: string): void {
  if (!footprint.forms.has(family)) footprint.forms.set(family, new Set());
  footprint.forms.get(family)?.add(form);
}

/** Whether a claim that an instruction makes is true. Where it is not, the instruction is undefined. */
export function claimed(context: Context, claim: Claim, holds: Reg): Reg {
  if (context.overlooks?.includes(claim) || context.e.known(holds) === 1) return context.e.int(1, 1);
  context.footprint.promises.add(claim);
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
  return context.e.load({ space, keys, address: context.e.word(4 * (component ?? 0)) }, 32, hint);
}

/** Memory that only this shader sees: a variable, an array of registers. */
export function scratchSpace(context: Context, name: string, perLane: boolean, scalars: boolean): Space {
  return spaceFor(context, name, () => ({ kind: "scratch", family: "fixed", perLane, scalars, describe: () => name }));
}

export function offsetBy({ e }: Context, place: Place, bytes: number): Place {
  if (bytes === 0) return place;
  return {
    ...place,
    address: e.op("iadd", place.address, e.word(bytes)),
    candidates: place.candidates?.map((address) => address + bytes),
  };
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
  const all = Array.from({ length: count }, (_, i) => i);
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
