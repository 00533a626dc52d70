import { lookUp } from "../spec/fates.js";
import { formatType, withoutArrays } from "../tree/glsl-type.js";
import { memoized } from "../tree/memo.js";
import type { Type } from "../tree/types.js";

export type Dimension = "1D" | "2D" | "3D" | "Cube" | "Rect" | "Buffer" | "MS" | "External";

export interface TextureShape {
  readonly dim: Dimension;
  readonly array: boolean;
  readonly shadow: boolean;
}

/** What a type without contents of its own stands for. */
export interface Handle {
  readonly kind: "texture" | "image" | "counter";
  readonly shape: TextureShape;
}

const PRINTED: Record<string, Dimension> = {
  "1D": "1D", "2D": "2D", "3D": "3D", Cube: "Cube", Rect: "Rect", Buf: "Buffer", External: "External",
  "2D-MSAA": "MS", Subpass: "2D", "Subpass-MSAA": "MS",
}; // prettier-ignore

/** Reads an instruction's dimension, such as `2D-MSAA`. An input attachment is an array of 2D layers. */
export const dimensionOf = (printed: string): Dimension | undefined => lookUp(PRINTED, printed);

const IN_TYPE_NAMES: [RegExp, Dimension][] = [
  [/MS/, "MS"], [/Rect/, "Rect"], [/buffer/i, "Buffer"], [/Cube/, "Cube"],
  [/External/, "External"], [/1D/, "1D"], [/3D/, "3D"],
]; // prettier-ignore

const handleNamed = memoized((name): Handle => {
  const dim = IN_TYPE_NAMES.find(([pattern]) => pattern.test(name))?.[1] ?? "2D";
  const kind = name === "atomic_uint" ? "counter" : /image|subpassInput|vbuffer/.test(name) ? "image" : "texture";
  return { kind, shape: { dim, array: /Array|[Ss]ubpass/.test(name), shadow: name.includes("Shadow") } };
});

/** Undefined unless the type is a sampler, texture, image or counter, or an array of them. */
export function handleOf(type: Type): Handle | undefined {
  const element = withoutArrays(type);
  return element.kind === "opaque" ? handleNamed(element.name) : undefined;
}

/** Whether `part` is the texture or the sampler alone of the combined sampler `whole`, such as `usampler2D`. */
export function isPartOfSampler(whole: Type, part: Type): boolean {
  const [combined, alone] = [withoutArrays(whole), withoutArrays(part)];
  if (combined.kind !== "opaque" || alone.kind !== "opaque" || !/sampler[\dCBE]/.test(combined.name)) return false;
  return (
    /^sampler(Shadow)?$/.test(alone.name) ||
    alone.name === combined.name.replace("sampler", "texture").replace("Shadow", "")
  );
}

/** Of a sampler without a texture. */
export const isBareSampler = (type: Type): boolean => /^sampler(Shadow)?(\[|$)/.test(formatType(type));

export interface ImageFormat {
  readonly name: string;
  readonly channels: number;
}

/** A format's name lists its channels: `r16g16_float`. Undefined for `none`. */
export const formatNamed = memoized((name): ImageFormat | undefined =>
  name === "none" ? undefined : { name, channels: name.split("_")[0].match(/[rgba]\d/g)?.length ?? 4 },
);
