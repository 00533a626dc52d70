import { below } from "../nir/spec/alu/idioms.js";
import { formatType } from "../nir/tree/glsl-type.js";
import type { Type, Variable } from "../nir/tree/types.js";
import { Unsupported, type Place, type Reg } from "../core/program.js";
import { placeAt, spaceFor, type Context } from "./context.js";
import { indexed, isPerVertex, pathTo, scalarBytes, sizeOf } from "./layout.js";
import type { Home } from "./placement.js";

/** A chain of derefs. It is resolved while lowering, so no pointer exists at run time. */
export interface Pointer {
  home: Home;
  /** Absent when the chain starts at a cast of a descriptor or an address, which `keys` then holds. */
  variable?: Variable;
  keys: Reg[];
  steps: PathStep[];
  type: Type;
}

/** An index is absent for a wildcard. */
export type PathStep = { field: string } | { index?: Reg; length: number; element: Type; isComponent: boolean };

export function elementOf(pointer: Pointer, index: Reg | undefined): Pointer {
  const inner = indexed(pointer.type);
  if (!inner) throw new Unsupported(`an index into ${formatType(pointer.type)}`);
  const isComponent = pointer.type.kind === "numeric" && pointer.type.columns === 1;
  return extended(pointer, { index, length: inner.length, element: inner.element, isComponent }, inner.element);
}

export function memberOf(pointer: Pointer, field: string, type: Type): Pointer {
  return extended(pointer, { field }, type);
}

function extended({ home, variable, keys, steps }: Pointer, step: PathStep, type: Type): Pointer {
  return { home, variable, keys, steps: [...steps, step], type };
}

/** Where a pointer's first scalar is. */
export interface Resolved {
  place: Place;
  /** The distance from one component to the next. */
  stride: number;
  inBounds: Reg;
}

export function resolve(context: Context, pointer: Pointer): Resolved {
  const { e } = context;
  const { home, type, variable } = pointer;
  if (home.kind === "system") throw new Unsupported(`a write to system value ${home.name}`);
  const keys = [...pointer.keys];
  const scalars = home.kind === "name" && home.space.scalars;
  const stride = scalars ? 1 : type.kind === "numeric" ? scalarBytes(type.bits) : 4;
  const lengths: number[] = [];
  let inBounds = e.int(1, 1);
  let path = "";
  // With an address this counts bytes. By name it counts elements, and each member of a struct is a space of its own.
  let position = e.word(home.kind === "address" ? home.start : 0);

  for (let i = 0; i < pointer.steps.length; i++) {
    const step = pointer.steps[i];
    if ("field" in step) {
      path += `.${step.field}`;
      continue;
    }
    if (step.index === undefined) throw new Unsupported("a wildcard outside a copy");
    inBounds = e.op("iand", inBounds, below(e, step.index, step.length));
    const index = e.convert("u2u", step.index, 32);
    if (i === 0 && variable && isPerVertex(context.stage, variable)) {
      keys.push(index);
    } else if (home.kind === "address") {
      position = e.op(
        "iadd",
        position,
        e.op("imul", index, e.word(step.isComponent ? stride : sizeOf(step.element, home.layout))),
      );
    } else {
      position = e.op("iadd", e.op("imul", position, e.word(step.length)), index);
      lengths.push(step.length);
      if (!step.isComponent) path += "[]";
    }
  }
  if (home.kind === "address") return { place: placeAt(home.space, keys, position), stride, inBounds };

  const last = pointer.steps.at(-1);
  const isComponent = last !== undefined && "isComponent" in last && last.isComponent;
  const rows = isComponent ? (lengths.pop() ?? 1) : type.kind === "numeric" ? type.rows : 1;
  const address = e.op("imul", position, e.word(isComponent ? stride : rows * stride));

  const space = spaceFor(context, home.name + path, () => ({
    kind: home.space.kind,
    perLane: home.space.perLane,
    scalars: home.space.scalars,
    byName: home.space.byName,
    variable: home.space.variable,
    // A sampler or image in a struct of uniforms is not one of the constants.
    family:
      type.kind === "opaque" && home.space.family === "constants"
        ? /image/i.test(type.name)
          ? "images"
          : "textures"
        : home.space.family,
    describe: (at, byte) =>
      home.name +
      at.map((key) => `[${key}]`).join("") +
      withIndices(path, lengths, Math.floor(byte / (rows * stride))) +
      pathTo(type.kind === "numeric" ? { ...type, rows } : type, "packed", byte % (rows * stride)),
  }));
  return { place: placeAt(space, keys, address), stride, inBounds };
}

/** Fills the `[]`s of a path from the number of an element. */
function withIndices(path: string, lengths: number[], element: number): string {
  const indices = lengths.map((length, i) => {
    const index = Math.floor(element / lengths.slice(i + 1).reduce((a, b) => a * b, 1));
    return i === 0 ? index : index % length;
  });
  return path.replaceAll("[]", () => `[${indices.shift()}]`);
}

/** A pointer made from a descriptor or an address. Its layout is not printed, so its members are known by name. */
export function castPointer(context: Context, mode: string, type: Type, keys: Reg[]): Pointer {
  if (mode !== "ubo" && mode !== "ssbo") throw new Unsupported(`a cast to a ${mode} pointer`);
  if (type.kind !== "struct") throw new Unsupported(`a cast of an address to ${formatType(type)}`);
  const space =
    mode === "ubo"
      ? ({ kind: "input", family: "constants" } as const)
      : ({ kind: "memory", family: "buffers" } as const);
  const home: Home = { kind: "name", name: `${mode} ${type.name}`, space: { ...space, perLane: false, byName: true } };
  return { home, keys: keys.map((key) => context.e.convert("u2u", key, 32)), steps: [], type };
}
