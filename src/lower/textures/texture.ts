import { Unsupported, type Reg, type Sample } from "../../core/program.js";
import { range, times } from "../../nir/spec/alu/idioms.js";
import { hintFor, type Context } from "../context.js";
import { derivative, hasDerivatives } from "../cross-lane.js";
import type { Lookup } from "./lookup.js";
import { countOf, log2SamplesOf, pixelAt, sampleOf, type SampleLayout } from "./multisample.js";
import { axesOf, fetch, hasLevels, levelsOf, queryAs, sizeAtLevel, sizeOfSurface, type Surface } from "./surfaces.js";

/** A rectangle that is seen as 2D takes coordinates from 0 to 1. */
function seenAs({ surface, view }: Lookup): Surface {
  return surface.shape.dim === "Rect" ? { ...surface, shape: { ...surface.shape, dim: view } } : surface;
}

function emitSample({ e, binding }: Context, lookup: Lookup, op: Sample["op"], operands: Sample["operands"]): Reg[] {
  const dsts = range(4).map(() => e.fresh(32));
  const { tex } = lookup;
  // A texture that is apart from its sampler does not say whether it is compared.
  const shape = { ...seenAs(lookup).shape, shadow: operands.comparator !== undefined };
  const channel = tex.source.gatherComponent ?? 0;
  e.emit({
    kind: "sample",
    dsts,
    op,
    shape,
    integer: tex.type !== "float",
    channel,
    operands,
    offsetMayBeLowered: binding.lowersOffsets,
  });
  return dsts;
}

/** Takes out the y components that seeing a 1D texture as 2D adds. They must name the middle of its one row. */
function dropRow({ e }: Context, { tex, sources }: Lookup): void {
  for (const role of ["coord", "offset", "ddx", "ddy"]) {
    const components = sources.get(role);
    if (!components) continue;
    const y = components[1];
    const isMiddle = role === "coord" && tex.op.action !== "fetch";
    const bits = e.bitsOf(components[0]);
    if (y !== (isMiddle ? e.float(0.5, bits) : e.int(0, bits)) || sources.has("projector"))
      throw new Unsupported("a 1D texture that is read as 2D, off its row");
    sources.set(role, components.toSpliced(1, 1));
  }
}

function filtered(context: Context, lookup: Lookup, op: "filter" | "gather" | "lod"): Reg[] {
  const { e } = context;
  const { tex, surface, sources } = lookup;
  const { shape } = surface;
  const floats = (role: string): Reg[] | undefined => sources.get(role)?.map((value) => e.convert("f2f", value, 32));
  const [projector] = floats("projector") ?? [];
  const project = (value: Reg): Reg =>
    projector === undefined ? value : e.op("fmul", value, e.op("fdiv", e.float(1, 32), projector));
  const position = floats("coord") ?? [];
  const coord = position.slice(0, axesOf(shape)).map(project);
  const hasLayer = shape.array && op !== "lod";
  if (position.length < axesOf(shape) + Number(hasLayer))
    throw new Unsupported(`${tex.source.op} with too few coordinates for its sampler`);

  const isImplicit = tex.isImplicit && hasDerivatives(context);
  const gradient = (axis: "x" | "y"): Reg[] | undefined =>
    isImplicit ? coord.map((value) => derivative(context, axis, "fine", value)) : floats(`dd${axis}`);
  const lod = floats("lod");
  const level = hasLevels(shape) && {
    ddx: gradient("x"),
    ddy: gradient("y"),
    lod: lod && e.known(lod[0]) !== 0 ? lod : undefined,
    bias: floats("bias"),
    min_lod: floats("min_lod"),
  };
  const all = {
    texture: [surface.handle],
    sampler: [lookup.sampler()],
    size: sizeOfSurface(context, surface),
    levels: [levelsOf(context, surface)],
    coord,
    layer: hasLayer ? [position[coord.length]] : undefined,
    comparator: floats("comparator")?.map(project),
    offset: sources.get("offset")?.map((value) => e.convert("i2i", value, 32)),
    ...level,
  };
  const operands = Object.fromEntries(Object.entries(all).filter(([, regs]) => regs?.length));
  const { gatherOffsets } = tex.source;
  if (!gatherOffsets) return emitSample(context, lookup, op, operands);
  if (all.offset) throw new Unsupported("a gather with two kinds of offset");
  return gatherOffsets.map(
    (offset) => emitSample(context, lookup, op, { ...operands, offset: offset.map((n) => e.word(n)) })[3],
  );
}

export function texelPosition({ e }: Context, { sources }: Lookup): Reg[] {
  const offset = sources.get("offset") ?? [];
  return (sources.get("coord") ?? []).map((value, i) =>
    e.op("iadd", e.convert("i2i", value, 32), i < offset.length ? e.convert("i2i", offset[i], 32) : e.word(0)),
  );
}

/** A source as 32 bits, or 0 if it is absent. */
export function wordSource({ e }: Context, { sources }: Lookup, role: string): Reg {
  return e.convert("u2u", sources.get(role)?.[0] ?? e.word(0), 32);
}

/** Seen as 2D, a 1D texture is one texel high, and a cube has a layer for each face. */
function sizeInView(context: Context, lookup: Lookup): Reg[] {
  const { e } = context;
  const { surface, view } = lookup;
  const size = sizeAtLevel(context, surface, wordSource(context, lookup, "lod"));
  if (view === surface.shape.dim) return size;
  if (surface.shape.dim === "1D") return size.toSpliced(1, 0, e.word(1));
  return surface.shape.dim === "Cube" ? [size[0], size[1], times(e, size[2] ?? e.word(1), 6)] : size;
}

/** The 32-bit results of one of NIR's own texture operations. */
export function textureResults(context: Context, lookup: Lookup, layout: SampleLayout): Reg[] {
  const { tex, surface, view, sources } = lookup;
  const { action } = tex.op;
  if (view !== surface.shape.dim && sources.has("coord")) {
    if (surface.shape.dim === "Cube") throw new Unsupported("a cube that is read as an array");
    if (surface.shape.dim === "1D") dropRow(context, lookup);
  }
  switch (action) {
    case "filter":
    case "gather":
      return filtered(context, lookup, action);
    case "level":
      return filtered(context, lookup, "lod");
    case "fetch":
      return fetch(
        context,
        surface,
        texelPosition(context, lookup),
        wordSource(context, lookup, "lod"),
        tex.type !== "float",
      );
    case "fetch sample": {
      const pixel = pixelAt(context, layout, surface, texelPosition(context, lookup));
      return sampleOf(layout, context, pixel, wordSource(context, lookup, "ms_index"), hintFor(tex.type, 32), sources);
    }
    case "size":
      return queryAs(context, tex.dimension, () => sizeInView(context, lookup));
    case "levels":
      return [levelsOf(context, surface)];
    case "samples":
      return [countOf(context, log2SamplesOf(context, layout, surface.handle))];
    case "target":
      throw new Unsupported(`texture operation ${tex.source.op}`);
  }
}
