import { plus, range } from "../nir/spec/alu/idioms.js";
import type { Tex } from "../nir/tree/types.js";
import { Unsupported, type Reg, type Sample, type TextureShape } from "../core/program.js";
import { hintFor, type Context } from "./context.js";
import { derivative } from "./cross-lane.js";
import { sizeOf } from "./layout.js";
import { fmaskOf, fragmentOf, mcsOf, pixelAt, sampleCount, sampleOf, type Pixel } from "./multisample.js";
import type { Pointer } from "./pointer.js";
import {
  axesOf,
  descriptorOf,
  handleOfDescriptor,
  handleOfUnit,
  handleOfVariable,
  levelsOf,
  shapeOf,
  sizeAtLevel,
  sizeOfSurface,
  type Surface,
} from "./surfaces.js";
import { opaqueName } from "./survey.js";

/** A texture instruction's sources by role, under today's names. */
export interface TexSources {
  values: Map<string, Reg[]>;
  pointers: Map<string, Pointer>;
}

const KNOWN_SOURCES =
  /^(coord|projector|comparator|offset|bias|lod|min_lod|ms_index|ms_mcs|ddx|ddy|backend[12]|(texture|sampler)_(offset|handle))$/;

/** The text does not say whether a texture is an array or a shadow map, but the sampler bound to its unit does. */
function declaredShape(context: Context, tex: Tex, sources: TexSources): TextureShape | undefined {
  const pointer = sources.pointers.get("texture_deref");
  if (pointer) return shapeOf(opaqueName(pointer.type) ?? "");
  if (sources.values.has("texture_handle")) return undefined;
  const unit = tex.texture ?? 0;
  const names = context.own.shader.variables.flatMap(({ type, binding = 0 }) => {
    const name = opaqueName(type);
    return name && /sampler|texture/.test(name) && unit >= binding && unit < binding + sizeOf(type, "packed") / 4
      ? [name]
      : [];
  });
  return new Set(names).size === 1 ? shapeOf(names[0]) : undefined;
}

function shapeFor(context: Context, tex: Tex, sources: TexSources): TextureShape {
  const declared = declaredShape(context, tex, sources);
  if (declared) return tex.dim ? { ...declared, dim: shapeOf(tex.dim).dim } : declared;

  const count = sources.values.get("coord")?.length ?? 2;
  const multisampled = /_ms|fragment|samples/.test(tex.op);
  const shape = shapeOf(tex.dim ?? (multisampled ? "MS" : `${Math.min(count, 3)}D`));
  const guess = { ...shape, array: count > axesOf(shape), shadow: sources.values.has("comparator") };
  const { layouts } = context.notes;
  const known = new Set(layouts.get("textures")?.key.split(" ")).add("guessed").add(Object.values(guess).join());
  layouts.set("textures", { key: [...known].join(" "), isUncertain: true });
  return guess;
}

function handleFor(context: Context, role: "texture" | "sampler", tex: Tex, sources: TexSources): Reg {
  const pointer = sources.pointers.get(`${role}_deref`);
  if (pointer) return handleOfVariable(context, pointer);
  const descriptor = sources.values.get(`${role}_handle`);
  if (descriptor) return handleOfDescriptor(context, descriptor);
  const offset = sources.values.get(`${role}_offset`)?.[0] ?? context.e.word(0);
  return handleOfUnit(context, "texture", plus(context.e, offset, tex[role] ?? 0));
}

/** Undoes the packing of operands into TGSI's registers: coordinates first, the comparator from z, the rest in w. */
function unpackTgsi(tex: Tex, shape: TextureShape, values: Map<string, Reg[]>): void {
  const packed = [...(values.get("backend1") ?? []), ...(values.get("backend2") ?? [])];
  const count = axesOf(shape) + Number(shape.array);
  let next = Math.max(count, 2);
  values.set("coord", packed.slice(0, count));
  if (shape.shadow && tex.op !== "lod" && next < packed.length) values.set("comparator", [packed[next++]]);
  const [last] = packed.slice(Math.max(next, 3));
  const role = { txb: "bias", txl: "lod", txf: "lod", txf_ms: "ms_index" }[tex.op] ?? "projector";
  if (last !== undefined) values.set(role, [last]);
  values.delete("backend1");
  values.delete("backend2");
}

function emitSample(context: Context, tex: Tex, stmt: Pick<Sample, "op" | "shape" | "operands">): Reg[] {
  const dsts = range(4).map(() => context.e.fresh(32));
  const integer = !tex.destType.startsWith("float");
  context.e.emit({ kind: "sample", dsts, integer, channel: tex.gatherComponent ?? 0, ...stmt });
  return dsts;
}

/** What picks a level that the executor does not model. It stays an operand, tagged by role, so that no proof ignores it. */
function unobservedLevel({ e }: Context, { values }: TexSources): Reg[] {
  return ["lod", "bias", "min_lod", "ddx", "ddy"].flatMap((role, tag) => {
    const regs = values.get(role)?.map((value) => e.convert("f2f", value, 32));
    return regs ? [e.word(tag), ...regs] : [];
  });
}

function filtered(context: Context, tex: Tex, surface: Surface, sources: TexSources): Reg[] {
  const { e } = context;
  const { shape } = surface;
  const floats = (role: string): Reg[] | undefined =>
    sources.values.get(role)?.map((value) => e.convert("f2f", value, 32));
  const [projector] = floats("projector") ?? [];
  const project = (value: Reg): Reg =>
    projector === undefined ? value : e.op("fmul", value, e.op("fdiv", e.float(1, 32), projector));
  const position = floats("coord") ?? [];
  const coord = position.slice(0, axesOf(shape)).map(project);
  if (coord.length < axesOf(shape)) throw new Unsupported(`${tex.op} with too few coordinates for its sampler`);

  // A cube is sampled at level 0 only, as lowerings approximate its gradients in different ways.
  const hasLevels = /^\dD$/.test(shape.dim) && tex.op !== "tg4";
  const implicit = /^(tex|txb|lod)$/.test(tex.op) && context.stage === "fragment";
  const gradient = (name: string): Reg[] | undefined =>
    implicit ? coord.map((value) => derivative(context, `${name}_fine`, value)) : floats(name);
  const [bias, lod] = [floats("bias"), floats("lod")];
  const level = hasLevels
    ? {
        ddx: gradient("ddx"),
        ddy: gradient("ddy"),
        lod: lod && e.known(lod[0]) !== 0 ? lod : undefined,
        bias,
        min_lod: floats("min_lod"),
      }
    : {
        packed: shape.dim === "Rect" ? undefined : unobservedLevel(context, sources),
      };
  const operands = {
    texture: [surface.handle],
    sampler: [handleFor(context, "sampler", tex, sources)],
    size: sizeOfSurface(context, surface),
    levels: [levelsOf(context, surface)],
    coord,
    layer: shape.array && tex.op !== "lod" ? position.slice(coord.length, coord.length + 1) : undefined,
    comparator: floats("comparator")?.map(project),
    offset: sources.values.get("offset")?.map((value) => e.convert("i2i", value, 32)),
    ...level,
  };
  const given = Object.fromEntries(Object.entries(operands).filter(([, regs]) => regs?.length));
  const op = tex.op === "tg4" ? "gather" : tex.op === "lod" ? "lod" : "filter";
  if (!tex.gatherOffsets) return emitSample(context, tex, { op, shape, operands: given });
  return tex.gatherOffsets.map(
    (offset) =>
      emitSample(context, tex, { op, shape, operands: { ...given, offset: offset.map((n) => e.word(n)) } })[3],
  );
}

function texelPosition({ e }: Context, { values }: TexSources): Reg[] {
  const offset = values.get("offset") ?? [];
  return (values.get("coord") ?? []).map((value, i) =>
    e.op("iadd", e.convert("i2i", value, 32), i < offset.length ? e.convert("i2i", offset[i], 32) : e.word(0)),
  );
}

function results(context: Context, tex: Tex, surface: Surface, sources: TexSources): Reg[] {
  const { e } = context;
  const word = (role: string): Reg => e.convert("u2u", sources.values.get(role)?.[0] ?? e.word(0), 32);
  const pixel = (): Pixel => pixelAt(context, surface, texelPosition(context, sources));
  const hint = hintFor(tex.destType, 32);
  switch (tex.op) {
    case "tex":
    case "txb":
    case "txl":
    case "txd":
    case "tg4":
    case "lod":
      return filtered(context, tex, surface, sources);
    case "txf": {
      const [size, levels] = [sizeOfSurface(context, surface), [levelsOf(context, surface)]];
      const operands = {
        texture: [surface.handle],
        size,
        levels,
        coord: texelPosition(context, sources),
        lod: [word("lod")],
      };
      return emitSample(context, tex, { op: "fetch", shape: surface.shape, operands });
    }
    case "txs":
      return sizeAtLevel(context, surface, word("lod"), tex.def.components, 32);
    case "query_levels":
      return [levelsOf(context, surface)];
    case "texture_samples":
      return [sampleCount(context, surface.handle)];
    case "txf_ms":
      return sampleOf(context, pixel(), word("ms_index"), hint, sources.values.get("ms_mcs"));
    case "txf_ms_mcs":
    case "txf_ms_mcs_intel":
      return [...mcsOf(context, pixel()), e.word(0), e.word(0)];
    case "fragment_mask_fetch_amd":
      return [fmaskOf(context, pixel())];
    case "fragment_fetch_amd":
      return fragmentOf(context, pixel(), word("ms_index"), hint);
    case "descriptor_amd":
    case "sampler_descriptor_amd":
      return descriptorOf(context, surface.handle, tex.def.components);
    default:
      throw new Unsupported(`texture operation ${tex.op}`);
  }
}

export function lowerTex(context: Context, tex: Tex, sources: TexSources): Reg[] {
  const { e } = context;
  const { values } = sources;
  const stranger =
    [...values.keys()].find((role) => !KNOWN_SOURCES.test(role)) ??
    tex.flags.find((flag) => !/non-uniform|skip_helpers|speculate/.test(flag));
  if (stranger) throw new Unsupported(`${tex.op} with ${stranger}`);
  const surface = { handle: handleFor(context, "texture", tex, sources), shape: shapeFor(context, tex, sources) };

  // r600 keeps flags in a constant second operand, where TGSI would have values.
  const isTgsi =
    values.has("backend1") && (values.get("backend2")?.length ?? 0) < 4 && declaredShape(context, tex, sources);
  if (isTgsi) unpackTgsi(tex, surface.shape, values);
  const isOpaque = values.has("backend1");
  if (isOpaque) context.notes.layouts.set("textures", { key: "packed by a back end", isUncertain: true });
  const all = isOpaque
    ? emitSample(context, tex, {
        op: "opaque",
        shape: surface.shape,
        operands: { texture: [surface.handle], packed: [...values.values()].flat() },
      })
    : results(context, tex, surface, sources);
  if (isOpaque) context.caveats.add("a back end has packed a texture instruction's operands in its own way");
  const resize = tex.destType.startsWith("float") ? "f2f" : "u2u";
  return range(tex.def.components).map((i) =>
    i < all.length ? e.convert(resize, all[i], tex.def.bits) : e.fresh(tex.def.bits),
  );
}
