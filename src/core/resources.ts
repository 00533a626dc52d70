import type { Slot } from "../nir/decode/slots.js";
import type { DrawnPart } from "./draw.js";

/** What a space of the scalar program stands for. Equal ids mean the same resource in both programs of a pair. */
export type ResourceId =
  /** A run of input or output slots. `part` is as in `IoSemantics`. */
  | { kind: "slots"; direction: "input" | "output"; slot: Slot; part: string; isArrayed: boolean }
  /** A variable, or a member of one, that the text gives no address. `declaredAs` is absent behind a descriptor. */
  | { kind: "variable"; role: VariableRole; name: string; path: string; declaredAs?: string }
  /** Addressed by byte. Targets add memories of their own. */
  | { kind: "memory"; memory: string }
  /** The table that turns a unit into the handle of what is bound there. */
  | { kind: "units"; of: "texture" | "image" }
  | { kind: "texels" }
  /** A property of a texture or image, whose handle is the first key. */
  | { kind: "surface state"; name: string }
  /** System values, pipeline state and choices of the launch. A driver replaces a `placeholder` by what it stands for. */
  | { kind: "state"; name: string; isPlaceholder?: true }
  /** A part of what a workgroup hands to the rasteriser. */
  | { kind: "drawn"; of: DrawnPart; name: string }
  /** What only the shader itself sees: a temporary, a register, a shared variable. `isOfModel` if a model adds it. */
  | { kind: "private"; name: string; isOfModel?: true }
  /** The results of an operation without a model. */
  | { kind: "opaque"; signature: string }
  /** An input under one mode of interpolation, or an output in one stream. */
  | { kind: "qualified"; qualifier: string; of: ResourceId }
  /** How an input changes across a pixel. */
  | { kind: "slope"; axis: "x" | "y"; of: ResourceId }
  /** What the framebuffer holds for an output. */
  | { kind: "framebuffer"; of: ResourceId }
  /** The same resource as an earlier stage or another vertex has it. */
  | { kind: "owned"; owner: string; of: ResourceId }
  /** One that a learned binding finds no partner for. */
  | { kind: "unmatched"; of: ResourceId };

export type VariableRole =
  | "input"
  | "output"
  | "uniform"
  | "ubo"
  | "ssbo"
  | "push_const"
  | "buffer"
  | "global"
  | "counter"
  | "payload"
  | "texture"
  | "image";

/** An id as a key for maps. Saved counterexamples hold these keys, so they must not change. */
export function keyOfResource(id: ResourceId): string {
  switch (id.kind) {
    case "slots":
      return `${id.direction} ${id.slot.run}${id.part}${id.isArrayed ? "[]" : ""}`;
    case "variable":
      return `${id.role} ${id.name}${id.path}`;
    case "memory":
      return id.memory;
    case "units":
      return `${id.of} units`;
    case "texels":
      return "image";
    case "surface state":
    case "state":
    case "drawn":
    case "private":
      return id.name;
    case "opaque":
      return `result of ${id.signature}`;
    case "qualified":
      return `${id.qualifier} ${keyOfResource(id.of)}`;
    case "slope":
      return `${id.axis} slope of ${keyOfResource(id.of)}`;
    case "framebuffer":
      return `framebuffer at ${keyOfResource(id.of)}`;
    case "owned":
      return `${id.owner} ${keyOfResource(id.of)}`;
    case "unmatched":
      return `unmatched ${keyOfResource(id.of)}`;
  }
}

/** Spaces of one family can turn into each other when a shader is lowered. */
export type Family = "constants" | "buffers" | "inputs" | "outputs" | "textures" | "images" | "driver" | "fixed";

/** A memory of the scalar program. */
export interface Space {
  readonly id: ResourceId;
  /** The key of its id. */
  readonly name: string;
  /**
   * `input`: read-only, supplied by the world. `memory`: supplied by the world, and observed at the end.
   * `output`: undefined at first, and observed. `scratch`: undefined at first, and not observed.
   */
  readonly kind: "input" | "memory" | "output" | "scratch";
  readonly family: Family;
  /** Whether each invocation has its own. */
  readonly perLane: boolean;
  /** Each address holds one scalar of any width. Otherwise addresses are bytes, and accesses 8, 16 or 32 bits wide. */
  readonly scalars: boolean;
  /** By word, the largest value that most drivers allow. The text does not guarantee it, so no proof assumes it. */
  readonly usualLimits: readonly number[] | undefined;
  /** The one value that tests give a word, where only the driver's own values make sense. No proof assumes it. */
  readonly fixedInTests: ((keys: number[], address: number) => number) | undefined;
  /** The user's name for a place in it. */
  describe(keys: number[], address: number): string;
}

export type SpaceTraits = Pick<Space, "kind" | "family" | "perLane"> &
  Partial<Pick<Space, "scalars" | "usualLimits" | "fixedInTests" | "describe">>;

export function newSpace(id: ResourceId, traits: SpaceTraits): Space {
  const name = keyOfResource(id);
  // Spelled out, so that all spaces have one shape and reading a field stays fast.
  const { kind, family, perLane, scalars = false, usualLimits, fixedInTests, describe = () => name } = traits;
  return { id, name, kind, family, perLane, scalars, usualLimits, fixedInTests, describe };
}

/** Whether the text gives it no address, so that it is known by its name alone. */
export const isByName = ({ id }: Space): boolean => id.kind === "variable";

export const slotOfSpace = ({ id }: Space): Slot | undefined => (id.kind === "slots" ? id.slot : undefined);

export const isMemory = ({ id }: Space, memory: string): boolean => id.kind === "memory" && id.memory === memory;

/** One word of a space. `address` is in bytes. */
export interface Location {
  space: Space;
  keys: number[];
  address: number;
}

export function cellId(space: string, keys: number[], address: number, element?: number): string {
  return `${space}[${keys.join()}]+${address}${element === undefined ? "" : `#${element}`}`;
}

/** Sends an access to the place that it stands for in the other shader. */
export interface Relocate {
  (location: Location): Location;
  /** Whether each narrow scalar of a space stands for a word of its own. Otherwise whole words move. */
  splitsWords?(space: Space): boolean;
}

/** A struct or an array behind a global pointer, whose parts are known by name. */
export const isGlobalBlock = ({ id }: Space): boolean => id.kind === "variable" && id.role === "global";
