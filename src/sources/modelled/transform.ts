import type { Shader } from "../../nir/tree/types.js";

/** A target's compiler options as of some commit. An option that is not set is undefined. */
export type Options = Readonly<Record<string, boolean | number | string | undefined>>;

/** Changes the shader in place, or returns another. The shader is the transform's own copy. */
export type Transform = (shader: Shader, options: Options) => Shader | void;

/** Gives a transform its types. */
export function defineTransform(transform: Transform): Transform {
  return transform;
}
