import { lookUp, MODELLED, NAMED, wordsOf, type Fates } from "../spec/fates.js";
import type { Vocabulary } from "../spec/vocabulary.js";
import { memoized } from "../tree/memo.js";
import type { BaseType } from "../tree/types.js";
import { decodeAccess, NO_ACCESS, type Access } from "./access.js";
import { decodeCaptures, decodeIo, type Capture, type IoSemantics } from "./io.js";
import { dimensionOf, formatNamed, type Dimension, type ImageFormat } from "./surfaces.js";

const ATOMIC_OPS = [
  "iadd", "isub", "imin", "umin", "fmin", "imax", "umax", "fmax", "iand", "ior", "ixor",
  "xchg", "cmpxchg", "fcmpxchg", "fadd", "inc_wrap", "dec_wrap",
] as const; // prettier-ignore
export type AtomicOp = (typeof ATOMIC_OPS)[number];

const REDUCTIONS = [
  "iadd", "fadd", "imul", "fmul", "imin", "umin", "fmin", "imax", "umax", "fmax", "iand", "ior", "ixor",
] as const; // prettier-ignore
export type Reduction = (typeof REDUCTIONS)[number];

/** The atomics and reductions whose operands are floats. */
export const FLOAT_UPDATES: ReadonlySet<AtomicOp | Reduction> = new Set(["fadd", "fmul", "fmin", "fmax", "fcmpxchg"]);

const INTERPOLATIONS = ["none", "smooth", "flat", "noperspective", "explicit", "color"] as const;
export type Interpolation = (typeof INTERPOLATIONS)[number];

export const interpolationNamed = (name: string): Interpolation | undefined => oneOf(INTERPOLATIONS, name);

/** From the narrowest to the widest. */
export const SCOPES = ["NONE", "INVOCATION", "SUBGROUP", "SHADER_CALL", "WORKGROUP", "QUEUE_FAMILY", "DEVICE"] as const;
export type Scope = (typeof SCOPES)[number];

const SEMANTICS = wordsOf("NONE ACQ REL AVAILABLE VISIBLE");

/** An intrinsic's modelled indices. One that is not printed has the value that means nothing special. */
export class Indices {
  /** By printed name, those that are plain numbers or booleans. */
  numbers: Record<string, number> = {};
  /** By printed name, those whose fate is `NAMED`. */
  words: Readonly<Record<string, string>> = NONE_NAMED;
  /** A bit for each component. */
  writeMask = -1;
  access: Access = NO_ACCESS;
  /** Of a copy's source. */
  sourceAccess: Access = NO_ACCESS;
  /** Of what is loaded or stored. */
  type: BaseType | undefined = undefined;
  /** Absent if it has no location. Only a convention can then say what it is. */
  io: IoSemantics | undefined = undefined;
  captures: readonly (Capture | undefined)[] = NO_CAPTURES;
  atomicOp: AtomicOp | undefined = undefined;
  reduction: Reduction | undefined = undefined;
  interpolation: Interpolation = "none";
  dimension: Dimension = "2D";
  /** Whether the coordinates are an offset from the fragment, in an input attachment. */
  isAttachment = false;
  format: ImageFormat | undefined = undefined;
  /** As the flags of an ALU instruction. */
  floatFlags: string[] | undefined = undefined;
  executionScope: Scope = "NONE";
  memoryScope: Scope = "NONE";
  semantics: readonly string[] = NO_WORDS;
  modes: readonly string[] = NO_WORDS;
}

const NO_CAPTURES: Capture[] = [];
const NONE_NAMED = {};
const NO_WORDS: string[] = [];

function oneOf<Word extends string>(words: readonly Word[], text: string): Word | undefined {
  return words.find((word) => word === text);
}

const numberIn = memoized((text): number | undefined => {
  if (text === "true" || text === "false") return Number(text === "true");
  return /^(?:-?\d{1,10}|0x[\da-f]{1,8})$/i.test(text) ? Number(text) : undefined;
});

const maskIn = memoized((text): number | undefined => {
  const letters = /^[xyzw]*$/.test(text) ? "xyzw" : "abcdefghijklmnop";
  const components = [...text].map((letter) => letters.indexOf(letter));
  return components.includes(-1) ? undefined : components.reduce((mask, component) => mask | (1 << component), 0);
});

/** Reads a NIR type such as `float32`. Its width repeats that of the value. */
export const baseTypeIn = memoized((text) => /^(float|u?int|bool)\d*$/.exec(text)?.[1] as BaseType | undefined);

const accessWords = memoized((text) => (text === "none" ? [] : text.split("|")));

const floatFlagsIn = memoized((text): string[] =>
  text.split(", ").flatMap((item) => {
    if (item === "fp-fast-math") return [];
    const preserved = /^preserve:(.*)$/.exec(item)?.[1].split(",");
    return preserved?.map((what) => `preserve_${what}`) ?? [item.replace("-", "_")];
  }),
);

/** Says whether the value is one that the index can have. */
function read(into: Indices, name: string, text: string, access: (text: string) => Access | undefined): boolean {
  const set = <Field extends keyof Indices>(field: Field, value: Indices[Field] | undefined): boolean => {
    if (value !== undefined) into[field] = value;
    return value !== undefined;
  };
  switch (name) {
    case "wrmask":
      return set("writeMask", maskIn(text));
    case "access":
    case "dst_access":
      return set("access", access(text));
    case "src_access":
      return set("sourceAccess", access(text));
    case "dest_type":
    case "src_type":
      return text === "invalid" || set("type", baseTypeIn(text));
    case "io":
      return text === "location=UNKNOWN slots=1" || set("io", decodeIo(text));
    case "xfb":
      return set("captures", decodeCaptures(text));
    case "atomic_op":
      return set("atomicOp", oneOf(ATOMIC_OPS, text));
    case "reduction_op":
      return set("reduction", oneOf(REDUCTIONS, text));
    case "interp_mode":
      return set("interpolation", interpolationNamed(text.replace("INTERP_MODE_", "").toLowerCase()));
    case "image_dim":
      into.isAttachment = text.startsWith("Subpass");
      return set("dimension", dimensionOf(text));
    case "format":
      return text === "none" || set("format", formatNamed(text));
    case "fp_math_ctrl":
      return set("floatFlags", floatFlagsIn(text));
    case "execution_scope":
      return set("executionScope", oneOf(SCOPES, text));
    case "memory_scope":
      return set("memoryScope", oneOf(SCOPES, text));
    case "mem_semantics":
      return set("semantics", text.split("|")) && into.semantics.every((word) => SEMANTICS.includes(word));
    case "mem_modes":
      return set("modes", text === "0" ? NO_WORDS : text.split("|"));
    default: {
      const value = numberIn(text);
      if (value !== undefined) into.numbers[name] = value;
      return value !== undefined;
    }
  }
}

/** The indices, or else the printed text of the first one that is opaque. */
export function decodeIndices(
  printed: Record<string, string>,
  fates: Fates,
  vocabulary: Vocabulary,
): Readonly<Indices> | string {
  const indices = new Indices();
  const access = (text: string): Access | undefined => decodeAccess(accessWords(text), vocabulary, fates);
  for (const name in printed) {
    const fate = lookUp(fates, name);
    if (fate === NAMED) indices.words = { ...indices.words, [name]: printed[name] };
    if (!fate || (fate === MODELLED && !read(indices, name, printed[name], access))) return `${name}=${printed[name]}`;
  }
  const { align_mul: modulus = 0, align_offset: offset = 0 } = indices.numbers;
  return isAlignment(modulus, offset) ? indices : `align_mul=${modulus}, align_offset=${offset}`;
}

/** A modulus of 0 states none. Mesa's validator rejects what this does. */
export function isAlignment(modulus: number, offset: number): boolean {
  return (modulus & (modulus - 1)) === 0 && offset >= 0 && offset < Math.max(modulus, 1);
}
