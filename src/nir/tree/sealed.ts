import { recently } from "./recent.js";
import type { Shader } from "./types.js";

const SEALED = Symbol("sealed");

/** Marks a shader that no caller of the library can reach, and that therefore never changes. */
export function seal(shader: Shader): Shader {
  return Object.defineProperty(shader, SEALED, { value: true });
}

/** The shader itself if it is sealed, and otherwise a sealed copy. */
export function sealed(shader: Shader): Shader {
  return SEALED in shader ? shader : seal(structuredClone(shader));
}

/** Remembers results for sealed shaders only. Any other may have been edited since it was last seen. */
export function perSealedShader<Value>(compute: (shader: Shader) => Value): (shader: Shader) => Value {
  const remembered = recently(compute);
  return (shader) => (SEALED in shader ? remembered(shader) : compute(shader));
}
