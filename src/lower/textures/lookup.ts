/** Finds which surface a texture instruction reads, and in what shape. */
import { Unsupported, type Reg } from "../../core/program.js";
import type { TexBinding, TexInstr } from "../../nir/decode/form.js";
import { handleOf, type TextureShape } from "../../nir/decode/surfaces.js";
import { plus } from "../../nir/spec/alu/idioms.js";
import type { Values } from "../call.js";
import type { Context } from "../context.js";
import { sizeOf } from "../memory/layout.js";
import { axesOf, handleOfDescriptor, handleOfUnit, handleOfVariable, SEEN_AS_2D, type Surface } from "./surfaces.js";

/** A texture instruction with its operands lowered. */
export interface Lookup {
  readonly tex: TexInstr;
  /** In the shape that it is declared with, if that is known. */
  readonly surface: Surface;
  readonly isDeclared: boolean;
  /** The dimension that the instruction takes it to have, which a lowering may have changed. */
  readonly view: TextureShape["dim"];
  /** By role. A target may rewrite them. */
  readonly sources: Map<string, Reg[]>;
  sampler(): Reg;
}

/** The text does not say whether a texture is an array or a shadow map, but the sampler bound to its unit does. */
function declaredShape({ own, e }: Context, { texture }: TexInstr, values: Values): TextureShape | undefined {
  if (texture.by === "deref") return handleOf(values.pointer(texture.value).type)?.shape;
  if (texture.by !== "unit") return undefined;
  const unit = texture.unit + (texture.offset === undefined ? 0 : (e.known(values.vector(texture.offset)[0]) ?? 0));
  const shapes = own.shader.variables.flatMap(({ handle, type, binding = 0 }) =>
    handle?.kind === "texture" && unit >= binding && unit < binding + sizeOf(type, "packed") / 4 ? [handle.shape] : [],
  );
  return new Set(shapes).size === 1 ? shapes[0] : undefined;
}

/** Adds to what must be the same on both sides for a difference between their lookups to be believed. */
export function noteUse({ notes: { layouts } }: Context, use: string, isUncertain: boolean): void {
  const known = layouts.get("textures");
  const uses = new Set(known?.key.split(";")).add(use);
  layouts.set("textures", { key: [...uses].sort().join(";"), isUncertain: isUncertain || known?.isUncertain });
}

function guessedShape(context: Context, tex: TexInstr, sources: Lookup["sources"]): TextureShape {
  const count = sources.get("coord")?.length ?? 2;
  const isMultisampled = tex.op.action === "fetch sample" || tex.op.action === "samples" || tex.op.isMultisampled;
  const dim = tex.dimension ?? (isMultisampled ? "MS" : count < 2 ? "1D" : count === 2 ? "2D" : "3D");
  const flat = { dim, array: false, shadow: sources.has("comparator") };
  const guess = { ...flat, array: count > axesOf(flat) };
  // It may be a cube array, whose size a lowering divides.
  const divisions = tex.op.action === "size" && !tex.dimension ? ` beside ${context.own.divisions} divisions` : "";
  noteUse(context, `guessed ${Object.values(guess)}${divisions}`, true);
  return guess;
}

/** Before Mesa 26.1 the dimension is not printed, but a 1D texture that is taken for 2D has a component more. */
function viewOf(context: Context, tex: TexInstr, shape: TextureShape, sources: Lookup["sources"]): Lookup["view"] {
  if (tex.dimension) return tex.dimension;
  const isSize = tex.op.action === "size";
  // Nothing shows whether these two have been lowered, which changes what their sizes are used for.
  if (isSize && (shape.dim === "Rect" || (shape.dim === "Cube" && shape.array)))
    noteUse(context, `size of ${shape.dim} beside ${context.own.divisions} divisions`, true);
  const components = isSize ? tex.source.def.components : (sources.get("coord")?.length ?? 0);
  const layers = Number(shape.array && tex.op.action !== "level");
  return shape.dim === "1D" && components === 2 + layers ? "2D" : shape.dim;
}

function handleFor(context: Context, binding: TexBinding, values: Values): Reg {
  const { e } = context;
  const { isNonUniform } = binding;
  switch (binding.by) {
    case "deref":
      return handleOfVariable(context, values.pointer(binding.value), isNonUniform);
    case "handle":
      return handleOfDescriptor(context, values.vector(binding.value), isNonUniform);
    case "unit": {
      const offset = binding.offset === undefined ? e.word(0) : values.vector(binding.offset)[0];
      return handleOfUnit(context, "texture", plus(e, offset, binding.unit), isNonUniform);
    }
  }
}

export function lookupOf(context: Context, tex: TexInstr, values: Values): Lookup {
  const sources = new Map([...tex.sources].map(([role, value]) => [role, values.vector(value)]));
  const [lod] = sources.get("lod") ?? [];
  // The lowering of an input attachment gives every fetch a level.
  if (lod !== undefined && (tex.op.action === "fetch sample" || tex.op.isMultisampled) && context.e.known(lod) !== 0)
    throw new Unsupported("a level of a multisampled texture");
  const handle = handleFor(context, tex.texture, values);
  const declared = declaredShape(context, tex, values);
  const shape = declared ?? guessedShape(context, tex, sources);
  const view = declared ? viewOf(context, tex, shape, sources) : shape.dim;
  const sampler = (): Reg => handleFor(context, tex.sampler, values);
  // A sampler alone has no shape.
  const isSurfaceUsed = tex.op.sources.length > 0 || tex.op.action !== "target";
  if (isSurfaceUsed && view !== shape.dim && !(view === "2D" && SEEN_AS_2D.has(shape.dim)))
    throw new Unsupported(`a ${shape.dim} texture that is read as ${view}`);
  return { tex, surface: { handle, shape }, isDeclared: declared !== undefined, view, sources, sampler };
}
