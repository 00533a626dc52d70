import { lookUp } from "../spec/fates.js";
import { VARIABLE_QUALIFIERS } from "../spec/qualifiers.js";
import type { Vocabulary } from "../spec/vocabulary.js";
import { formatType } from "../tree/glsl-type.js";
import type { Initializer, Type, Variable } from "../tree/types.js";
import { decodeAccess, NO_ACCESS, type Access } from "./access.js";
import { interpolationNamed, type Interpolation } from "./indices.js";
import { slotAt, type Slot } from "./slots.js";
import { formatNamed, handleOf, type Handle, type ImageFormat } from "./surfaces.js";

const MODES = [
  "function_temp", "shader_temp", "shared", "constant", "shader_in", "shader_out", "system",
  "uniform", "image", "ubo", "ssbo", "push_const", "task_payload",
] as const; // prettier-ignore
export type Mode = (typeof MODES)[number];

export const modeNamed = (name: string): Mode | undefined => MODES.find((mode) => mode === name);

export interface DecodedVariable {
  readonly source: Variable;
  /** Unique within the dump. */
  readonly name: string;
  /** The name without the suffix that tells equal names apart, which changes from dump to dump. */
  readonly baseName: string;
  /** `opaque` if the mode, the interpolation or a qualifier has no row. */
  readonly mode: Mode | "opaque";
  readonly type: Type;
  readonly handle: Handle | undefined;
  /** False for an input or output that the text uses without listing it. Its qualifiers are then unknown. */
  readonly isListed: boolean;
  /** Of an input or output. */
  readonly slot: Slot | undefined;
  readonly component: number;
  /** Such as `vertex_id`. */
  readonly systemValue: string | undefined;
  /** False for a resource until GL has linked it, and for any resource from SPIR-V. */
  readonly hasLocation: boolean;
  readonly driverLocation: number | undefined;
  readonly binding: number | undefined;
  readonly format: ImageFormat | undefined;
  readonly initializer: Initializer | undefined;
  readonly access: Access;
  readonly interpolation: Interpolation;
  readonly samplePoint: "pixel" | "centroid" | "sample";
  readonly isBindless: boolean;
  readonly isCompact: boolean;
  readonly isFetched: boolean;
  readonly isInvariant: boolean;
  readonly isMediump: boolean;
  readonly isPatch: boolean;
  readonly isPerPrimitive: boolean;
}

export function baseName(name: string): string {
  const last = name.charCodeAt(name.length - 1);
  return last >= 48 && last <= 57 ? name.replace(/[@#]\d+$/, "") : name;
}

const SYSTEM_VALUE = "SYSTEM_VALUE_";

export function decodeVariable(source: Variable, vocabulary: Vocabulary): DecodedVariable {
  const { name, type, location, qualifiers } = source;
  const has = (word: string): boolean => qualifiers.includes(word);
  const access = decodeAccess(
    qualifiers.filter((word) => !lookUp(VARIABLE_QUALIFIERS, word)),
    vocabulary,
  );
  // These two describe the operands of one instruction.
  const isOfVariable = access !== undefined && !access.namesFragment && !access.hasUniformAddress;
  const interpolation = interpolationNamed(source.interpolation);
  const mode = modeNamed(source.mode);
  const isInterface = mode === "shader_in" || mode === "shader_out";
  return {
    source,
    name,
    baseName: baseName(name),
    mode: mode && interpolation && isOfVariable ? mode : "opaque",
    type,
    handle: handleOf(type),
    isListed: !isInterface || location !== undefined,
    slot: isInterface && location !== undefined ? slotAt(location) : undefined,
    component: Math.max(0, "xyzw".indexOf(source.components?.[0] ?? "x")),
    systemValue: location?.startsWith(SYSTEM_VALUE) ? location.slice(SYSTEM_VALUE.length).toLowerCase() : undefined,
    hasLocation: location !== "~0",
    driverLocation: source.driverLocation,
    binding: source.binding,
    format: formatNamed(source.format ?? "none"),
    initializer: source.initializer,
    access: access ?? NO_ACCESS,
    interpolation: interpolation ?? "none",
    samplePoint: has("sample") ? "sample" : has("centroid") ? "centroid" : "pixel",
    isBindless: has("bindless"),
    isCompact: has("compact"),
    isFetched: has("fb_fetch_output"),
    isInvariant: has("invariant"),
    isMediump: has("mediump") || has("lowp"),
    isPatch: has("patch"),
    isPerPrimitive: has("per_primitive"),
  };
}

/** The whole declaration. Opaque variables are the same only if this is. */
export function declarationOf({ source }: DecodedVariable, name: string): string {
  const { mode, type, interpolation, qualifiers, format, location, components, driverLocation, binding } = source;
  const place = location === undefined ? [] : [`(${[location, components, driverLocation, binding].join()})`];
  const initializer = source.initializer === undefined ? [] : [`= ${JSON.stringify(source.initializer)}`];
  const words = [mode, interpolation === "none" ? "" : interpolation, ...qualifiers, format, formatType(type), name];
  return [...words, ...place, ...initializer].filter(Boolean).join(" ");
}
