import type { FloatRules } from "../nir/decode/float-rules.js";
import type { Primitive } from "../nir/spec/alu/op.js";
import type { Block, If, Instr, Shader, Stage } from "../nir/tree/types.js";
import type { Reading } from "../lower/context.js";

/**
 * A shader lowered for the executor and the prover: scalar, inlined, free of dead code, and with every resource
 * resolved to an address that means the same in the shader it is compared with.
 */
export interface Code {
  stage: Stage;
  body: Stmt[];
  /** The width of each register. */
  widths: number[];
  /** Registers that hold one value throughout. */
  constants: Map<Reg, Bits>;
  /** What `mark` statements refer to. A block without a mark is unreachable or does nothing. */
  blocks: Block[];
  dispatch: Dispatch;
  traits: Traits;
  /** Parts of the shader's meaning that the program only approximates. Testing goes on; nothing can be proved. */
  caveats: string[];
}

/** Code with all that testing needs besides: a hint on each load, and names for what it touches. */
export interface Program extends Code {
  /** What it was lowered from. */
  source: { shader: Shader; reading: Reading };
  footprint: Footprint;
}

/** The parts of a shader's meaning that the machine does not execute. Both sides must share them. */
export interface Traits {
  /** By topic: an input's interpolation, a buffer's binding. */
  stated: Map<string, string>;
  /** What the shader comes to on a topic that it may not state. It counts only if the older shader states that topic. */
  implied: Map<string, string>;
  /** The outputs it writes that also mean something when left unwritten, such as depth. */
  optionalOutputs: string[];
  /** Those that it declares. */
  declaredOutputs: string[];
}

/** An unsigned bit pattern: a bigint at 64 bits, and a number below. */
export type Bits = number | bigint;

/** Each lane has its own. Only `copy` writes a register more than once; one never written is undefined. */
export type Reg = number;

/** How the shader is launched. Two programs that differ in any of this are not the same. */
export interface Dispatch {
  /** The widest group whose lanes can see each other. */
  crossLane: "none" | "quad" | "subgroup";
  /** Whether invocations share memory or wait for each other, so that a whole workgroup or patch must run. */
  cooperates: boolean;
  /** Invocations per workgroup, patch or input primitive. */
  groupSize: number;
  subgroupSizes: number[];
  perSample: boolean;
  /** Whether it can tell how many samples a pixel has. */
  seesSamples: boolean;
  /** Whether a geometry shader emits points, which no cut affects. */
  emitsPoints: boolean;
}

/** What a shader touches or declares, dead code included: the evidence for an interface having changed. */
export interface Footprint {
  spaces: Map<string, SpaceUse>;
  /** The names of its variables. */
  declared: Set<string>;
  /** The kinds of claim that it makes about values, and that only running it can check. */
  promises: Set<Claim>;
  /** A vertex shader's attributes with their locations, unless some take two slots. */
  attributes?: string;
  /** Its uniforms that have an initializer, as the constant arrays that Mesa turns into uniforms do. */
  initialized: Set<string>;
  /** Whether its varyings are lowered and scalar, which is the form in which linking moves code between stages. */
  scalarVaryings: boolean;
  /** Whether the header says that the next stage is the fragment shader. */
  feedsRasteriser: boolean;
  /** The header's counts of clip and cull distances. */
  clipDistances: string;
  /** How a family is addressed, such as `variable` or `load_ubo`. */
  forms: Map<Family, Set<string>>;
  /** Where the two sides differ in this, equal addresses in the family may not be the same thing. */
  layouts: Map<Family, Arrangement>;
}

export interface Arrangement {
  /** Equal on both sides if the family is laid out alike. */
  key: string;
  /** Whether addresses are in doubt even if the other side has no arrangement to compare. */
  isUncertain?: boolean;
}

/** A wrong `buffer alignment` is a fault. The others may rest on facts that the text does not show. */
export type Claim = "buffer alignment" | "alignment" | "range" | "memory size" | "absence of overflow";

export interface SpaceUse {
  space: Space;
  /** `keys@address`, with `*` for what is not constant. `present` has the dead and the merely declared too. */
  present: Set<string>;
  live: Set<string>;
  /** Those of `live` that are `Place.isLone`. */
  lone: Set<string>;
}

/** Spaces of one family can turn into each other when a shader is lowered. */
export type Family = "constants" | "buffers" | "inputs" | "outputs" | "textures" | "images" | "driver" | "fixed";

/** A named memory. Equal names mean the same memory in both programs of a pair. */
export interface Space {
  name: string;
  /**
   * `input`: read-only, supplied by the world. `memory`: supplied by the world, and observed at the end.
   * `output`: undefined at first, and observed. `scratch`: undefined at first, and not observed.
   */
  kind: "input" | "memory" | "output" | "scratch";
  family: Family;
  /** Whether each invocation has its own. */
  perLane: boolean;
  /** Each address holds one scalar of any width. Otherwise addresses are bytes, and accesses 8, 16 or 32 bits wide. */
  scalars?: boolean;
  /** Set when the text gives a variable no address, so that it is known by its name alone. */
  byName?: boolean;
  /** That variable, as in `Footprint.declared`. */
  variable?: string;
  /** The user's name for a place in it. */
  describe(keys: number[], address: number): string;
}

export const SAMPLE_MASK = "output FRAG_RESULT_SAMPLE_MASK";

/** `keys` pick a buffer, vertex or texel. They and the address are 32 bits wide. */
export interface Place {
  space: Space;
  keys: Reg[];
  address: Reg;
  /** For an indirect input or output, the addresses that it may turn out to be. */
  candidates?: number[];
  /** Whether it is an input that is read as a scalar. Linking may replace such a read and leave it behind, dead. */
  isLone?: boolean;
}

/** What kind of value a cell is worth filling with. It shapes inputs and carries no meaning. */
export type Hint =
  | "float"
  | "half"
  | "double"
  | "int"
  | "long"
  | "bool"
  | "bits"
  | "handle"
  | "extent"
  | "levels"
  | "quarter"
  | "pixel"
  | "size";

export type { FloatRules };

export type Stmt = (Operation | Control) & { line?: number };

export type Operation =
  | { kind: "alu"; dst: Reg; op: Primitive; args: Reg[]; rules: FloatRules }
  /** A float that the text gives only as a rounded decimal. */
  | { kind: "approximate"; dst: Reg; value: number; slack: number }
  /** All sources are read before any destination is written. */
  | { kind: "copy"; dsts: Reg[]; srcs: Reg[] }
  | { kind: "load"; dst: Reg; place: Place; hint?: Hint }
  /** A helper lane's stores to `memory` do not happen. */
  | { kind: "store"; place: Place; value: Reg }
  /** `op` is NIR's `atomic_op`. In a helper lane nothing is written and the result is undefined. */
  | { kind: "atomic"; dst: Reg; place: Place; op: string; data: Reg; compare?: Reg; resultUsed?: boolean }
  | { kind: "builtin"; dst: Reg; name: Builtin }
  | Sample
  | CrossLane
  /** Unless `condition` holds, the whole run's behaviour is undefined. */
  | { kind: "require"; condition: Reg }
  /** `vertex` hands on the lane's outputs and makes them undefined again. */
  | { kind: "emit"; what: "vertex" | "cut"; stream: number }
  /** The lane becomes a helper, and its outputs are dropped. */
  | { kind: "demote" }
  | { kind: "mark"; block: number; probe?: Probe };

/** In a program lowered with `trace`, one follows each instruction and precedes each `if`. It keeps nothing alive. */
export interface Probe {
  item: Instr | If;
  /** Tells the inlined calls of a function apart. */
  frame: number;
  /** The result, or the condition. */
  registers: Reg[];
}

/** Facts about a lane, 32 bits wide but for the two booleans. Only `is_helper` ever changes. */
export type Builtin =
  | "was_helper" | "is_helper" | "sample_id" | "coverage"
  | "invocation" | "subgroup_invocation" | "subgroup_size" | "subgroup_id"; // prettier-ignore

/** A pure function of its operands: implicit derivatives and projectors are gone by now. */
export interface Sample {
  kind: "sample";
  dsts: Reg[];
  /** `filter`, `fetch`, `gather`, `lod`, or `opaque` for a back end's own operand packing. */
  op: "filter" | "fetch" | "gather" | "lod" | "opaque";
  shape: TextureShape;
  integer: boolean;
  /** The channel that `gather` takes. */
  channel: number;
  operands: Partial<Record<SampleOperand, Reg[]>>;
}

export type SampleOperand =
  | "texture" | "sampler" | "size" | "levels" | "coord" | "layer" | "comparator"
  | "lod" | "bias" | "min_lod" | "ddx" | "ddy" | "offset" | "packed"; // prettier-ignore

export interface TextureShape {
  dim: "1D" | "2D" | "3D" | "Cube" | "Rect" | "Buffer" | "MS";
  array: boolean;
  shadow: boolean;
}

/** These see the other lanes that are active at the same point, helpers included. */
export type CrossLane =
  /** The value in another lane, undefined if that lane is not active. */
  | { kind: "shuffle"; dst: Reg; value: Reg; lane: Reg }
  /** A 64-bit mask of the active lanes in which `value` is true. */
  | { kind: "ballot"; dst: Reg; value: Reg }
  /** `op` is NIR's `reduction_op`. A `cluster` of 0 is the whole subgroup. */
  | { kind: "scan"; dst: Reg; value: Reg; op: string; span: "reduce" | "inclusive" | "exclusive"; cluster: number };

export type Control =
  | { kind: "if"; condition: Reg; then: Stmt[]; else: Stmt[] }
  /** `continue`, and the end of `body`, go on to `continuing` and then round again. */
  | { kind: "loop"; body: Stmt[]; continuing: Stmt[] }
  /** A function's body; `return` leaves the innermost one. */
  | { kind: "scope"; body: Stmt[] }
  /** `halt` ends the lane; `terminate` also drops its outputs. */
  | { kind: "jump"; type: "break" | "continue" | "return" | "halt" | "terminate" }
  /** Lanes of the group wait here for each other if `waits`. `memory` is the ordering it gives, as printed. */
  | { kind: "barrier"; waits: boolean; memory: string };

/** Thrown while lowering a shader that holds something the machine has no meaning for. */
export class Unsupported extends Error {}
