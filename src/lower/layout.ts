import type { Type, Variable } from "../nir/tree/types.js";
import { memoized } from "../nir/tree/memo.js";

/** Stands in for the length of an unsized array. */
export const UNSIZED_LENGTH = 4096;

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

/** The type of `value[i]`, and how many of them there are. */
export function indexed(type: Type): { element: Type; length: number } | undefined {
  if (type.kind === "array") return { element: type.element, length: type.length || UNSIZED_LENGTH };
  if (type.kind !== "numeric") return undefined;
  const { base, bits, rows, columns } = type;
  return columns > 1
    ? { element: { kind: "numeric", base, bits, rows, columns: 1 }, length: columns }
    : { element: { kind: "numeric", base, bits, rows: 1, columns: 1 }, length: rows };
}

/** `VARYING_SLOT_VAR3` is slot 3 of the run `VARYING_SLOT_VAR`. An array stays within its run. */
export interface Slot {
  run: string;
  index: number;
}

const slotNamed = memoized((location): Readonly<Slot> | undefined => {
  if (/^(UNKNOWN|~0|-1|4294967295)$/.test(location)) return undefined;
  if (location === "FRAG_RESULT_COLOR") return { run: "FRAG_RESULT_DATA", index: 0 };
  const [, run, index] = /^(.*?)(\d*)$/.exec(location) ?? [];
  return { run, index: Number(index) };
});

export function slotOf(location: string | undefined): Readonly<Slot> | undefined {
  return location === undefined ? undefined : slotNamed(location);
}

/** Clip distances and tessellation levels are arrays of floats that lie four to a slot. */
export function interfaceLayout(variable: Variable, type: Type): Layout {
  const scalarArray = type.kind === "array" && type.element.kind === "numeric" && type.element.rows === 1;
  if (!scalarArray) return "slots";
  const compact =
    variable.qualifiers.includes("compact") || /_(CLIP_DIST|CULL_DIST|TESS_LEVEL)/.test(variable.location ?? "");
  return compact ? "packed" : "slots";
}

/** Whether the variable's outermost array has an element for each vertex. */
export function isPerVertex(stage: string, variable: Variable): boolean {
  if (variable.type.kind !== "array" || variable.qualifiers.includes("patch")) return false;
  if (/TESS_LEVEL|BOUNDING_BOX/.test(variable.location ?? "")) return false;
  if (variable.mode === "shader_out") return stage === "tess_ctrl";
  return variable.mode === "shader_in" && (stage === "geometry" || stage === "tess_ctrl" || stage === "tess_eval");
}

export function withoutVertex(stage: string, variable: Variable): Type {
  return variable.type.kind === "array" && isPerVertex(stage, variable) ? variable.type.element : variable.type;
}

/** The byte at which an input or output variable starts within its run. */
export function startOf(variable: Variable, slot: Slot): number {
  return slot.index * 16 + Math.max(0, "xyzw".indexOf(variable.components?.[0] ?? "x")) * 4;
}

/** The addresses of the words that a value of this type occupies. */
export function wordsOf(type: Type, layout: Layout, start: number, words: number[] = []): number[] {
  const inner = type.kind === "numeric" && type.columns === 1 ? undefined : indexed(type);
  if (inner) {
    const length = type.kind === "array" ? Math.min(type.length || 1, 256) : inner.length;
    const stride = sizeOf(inner.element, layout);
    for (let i = 0; i < length; i++) wordsOf(inner.element, layout, start + i * stride, words);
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
