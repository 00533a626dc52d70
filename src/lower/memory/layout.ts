import type { Slot, SlotRole } from "../../nir/decode/slots.js";
import type { DecodedVariable } from "../../nir/decode/variable.js";
import { withoutArrays } from "../../nir/tree/glsl-type.js";
import type { Type } from "../../nir/tree/types.js";

/** `slots` starts each vector in a new vec4; `packed` leaves no gaps. */
export type Layout = "slots" | "packed";

/** Bytes in a scalar of a variable. Interface variables keep narrow values in whole words. */
export const scalarBytes = (bits: number): number => (bits === 64 ? 8 : 4);

/** The bytes that a type without structs takes. An opaque handle counts as one word. */
export function sizeOf(type: Type, layout: Layout): number {
  if (type.kind === "array") return Math.max(type.length, 1) * sizeOf(type.element, layout);
  if (type.kind !== "numeric") return 4;
  const column = type.rows * scalarBytes(type.bits);
  return type.columns * (layout === "slots" ? Math.ceil(column / 16) * 16 : column);
}

/** The type of `value[i]`, and how many of them there are: 0 in an unsized array. */
export function indexed(type: Type): { element: Type; length: number } | undefined {
  if (type.kind === "array") return { element: type.element, length: type.length };
  if (type.kind !== "numeric") return undefined;
  const { base, bits, rows, columns } = type;
  return columns > 1
    ? { element: { kind: "numeric", base, bits, rows, columns: 1 }, length: columns }
    : { element: { kind: "numeric", base, bits, rows: 1, columns: 1 }, length: rows };
}

const PACKED_ROLES = new Set<SlotRole | undefined>(["clip distance", "cull distance", "outer level", "inner level"]);

/** Clip distances and tessellation levels are arrays of floats that lie four to a slot. */
export function interfaceLayout({ isCompact, slot }: { isCompact: boolean; slot?: Slot }, type: Type): Layout {
  const isScalarArray = type.kind === "array" && type.element.kind === "numeric" && type.element.rows === 1;
  return isScalarArray && (isCompact || PACKED_ROLES.has(slot?.role)) ? "packed" : "slots";
}

const PER_PATCH_ROLES = new Set<SlotRole | undefined>(["outer level", "inner level", "bounding box"]);

/** Whether the variable's outermost array has an element for each vertex, or for each primitive of a mesh. */
export function isArrayed(stage: string, { type, mode, slot, isPatch }: DecodedVariable): boolean {
  if (type.kind !== "array" || isPatch || PER_PATCH_ROLES.has(slot?.role)) return false;
  if (mode === "shader_out") return stage === "tess_ctrl" || stage === "mesh";
  return mode === "shader_in" && (stage === "geometry" || stage === "tess_ctrl" || stage === "tess_eval");
}

export function withoutVertex(stage: string, variable: DecodedVariable): Type {
  return variable.type.kind === "array" && isArrayed(stage, variable) ? variable.type.element : variable.type;
}

/** The byte at which a component of a slot lies within its run. */
export const startOfSlot = (slot: Slot, component: number): number => slot.index * 16 + component * 4;

export const holdsStruct = ({ type }: DecodedVariable): boolean => withoutArrays(type).kind === "struct";

/** The addresses in its run that an input or output takes. None if it has no location, or no printed layout. */
export function claimedWords(stage: string, variable: DecodedVariable): number[] {
  const { slot, component } = variable;
  if (!slot || holdsStruct(variable)) return [];
  const type = withoutVertex(stage, variable);
  return wordsIn(type, interfaceLayout(variable, type), startOfSlot(slot, component));
}

/** The addresses of the words that a value of this type occupies. */
export function wordsIn(type: Type, layout: Layout, start: number, words: number[] = []): number[] {
  const inner = type.kind === "numeric" && type.columns === 1 ? undefined : indexed(type);
  if (inner) {
    const length = type.kind === "array" ? Math.min(type.length || 1, 256) : inner.length;
    const stride = sizeOf(inner.element, layout);
    for (let i = 0; i < length; i++) wordsIn(inner.element, layout, start + i * stride, words);
  } else {
    for (let offset = 0; offset < sizeOf(type, "packed"); offset += 4) words.push(start + offset);
  }
  return words;
}

/** The path from a value of this type to the scalar at a byte offset, such as `[2].y`. */
export function pathTo(type: Type, layout: Layout, offset: number): string {
  if (type.kind === "numeric" && type.columns === 1) {
    const bytes = scalarBytes(type.bits);
    const half = bytes === 8 ? (offset % 8 ? " (high word)" : " (low word)") : "";
    const component = Math.floor(offset / bytes);
    return (type.rows > 1 || component > 0 ? `.${"xyzw"[component] ?? component}` : "") + half;
  }
  const inner = indexed(type);
  if (!inner) return offset ? `+${offset}` : "";
  const stride = sizeOf(inner.element, layout);
  return `[${Math.floor(offset / stride)}]${pathTo(inner.element, layout, offset % stride)}`;
}
