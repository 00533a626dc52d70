import type { FloatRules } from "../nir/decode/float-rules.js";
import type { AtomicOp, Reduction, Scope } from "../nir/decode/indices.js";
import type { TextureShape } from "../nir/decode/surfaces.js";
import type { Primitive } from "../nir/spec/alu/op.js";
import type { Opacity } from "../nir/spec/intrinsics/op.js";
import type { Block, If, Instr, Shader, Stage } from "../nir/tree/types.js";
import type { Annotations } from "./annotations.js";
import type { Footprint } from "./footprint.js";
import type { Reading } from "./reading.js";
import type { Space } from "./resources.js";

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
  /** Parts of the shader's meaning that the program only approximates. Testing goes on; nothing can be proved. */
  caveats: string[];
}

/** Code with all that testing needs besides: a hint on each load, and names for what it touches. */
export interface Program extends Code {
  /** What it was lowered from. */
  source: { shader: Shader; reading: Reading };
  footprint: Footprint;
}

/** Two shaders, lowered so that an address means the same in both. */
export interface Pair<Side extends Code = Program> {
  before: Side;
  after: Side;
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
  /** Whether the lanes are in lock step only because they are one subgroup, and nothing in the code shows it. */
  mayRunApart?: boolean;
  /** Whether the two shaders may run the invocations in different orders, so that only barriers order them. */
  isPermuted?: boolean;
  /** Invocations per workgroup, patch or input primitive. */
  groupSize: number;
  /** Whether the driver runs vertices, primitives or patches in workgroups, whose lanes then see each other. */
  isBatched?: boolean;
  subgroupSizes: number[];
  perSample: boolean;
  /** Whether it can tell how many samples a pixel has. */
  seesSamples: boolean;
  /** Whether a geometry shader emits points, which no cut affects. */
  emitsPoints: boolean;
}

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
  | "map"
  | "fields"
  | "handle"
  | "pointer"
  | "extent"
  | "levels"
  | "quarter"
  | "pixel"
  | "size";

export type { FloatRules };

export type Stmt = (Operation | Control) & Noted;

/** What any statement may have. */
export interface Noted {
  line?: number;
  annotations?: Annotations;
}

export type Operation =
  | { kind: "alu"; dst: Reg; op: Primitive; args: Reg[]; rules: FloatRules }
  /** A float that the text gives only as a rounded decimal. */
  | { kind: "approximate"; dst: Reg; value: number; slack: number }
  /** All sources are read before any destination is written. */
  | { kind: "copy"; dsts: Reg[]; srcs: Reg[] }
  | { kind: "load"; dst: Reg; place: Place; hint?: Hint }
  /** A helper lane's stores to `memory` do not happen. */
  | { kind: "store"; place: Place; value: Reg }
  /** In a helper lane nothing is written and the result is undefined. */
  | { kind: "atomic"; dst: Reg; place: Place; op: AtomicOp; data: Reg; compare?: Reg; resultUsed?: boolean }
  | { kind: "builtin"; dst: Reg; name: Builtin }
  | Sample
  | OpaqueCall
  | CrossLane
  /** Unless `condition` holds, the whole run's behaviour is undefined. */
  | { kind: "require"; condition: Reg }
  /**
   * `vertex` hands on the lane's outputs and makes them undefined again. `miscount` tells the hardware of another number
   * of vertices than were emitted.
   */
  | { kind: "emit"; what: "vertex" | "cut" | "miscount"; stream: number }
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
  | "invocation" | "subgroup_invocation" | "subgroup_size" | "subgroup_id" | "workgroup_lanes"; // prettier-ignore

/** A pure function of its operands: implicit derivatives and projectors are gone by now. */
export interface Sample {
  kind: "sample";
  dsts: Reg[];
  op: "filter" | "fetch" | "gather" | "lod";
  shape: TextureShape;
  integer: boolean;
  /** The channel that `gather` takes. */
  channel: number;
  operands: Partial<Record<SampleOperand, Reg[]>>;
  /** Whether the other program may have added the offset to the coordinates. */
  offsetMayBeLowered?: boolean;
}

export type SampleOperand =
  | "texture" | "sampler" | "size" | "levels" | "coord" | "layer" | "comparator"
  | "lod" | "bias" | "min_lod" | "ddx" | "ddy" | "offset"; // prettier-ignore

/** An operation without a model. Its results are an unknown function of what its `opacity` says that it depends on. */
export interface OpaqueCall {
  kind: "opaque";
  dsts: Reg[];
  args: Reg[];
  /** Has the signature of the operation as its id, and supplies its results when it is executed. */
  space: Space;
  /** What is not understood about it. */
  cause: string;
  opacity: Opacity;
  /** One for each result. */
  hints?: Hint[];
}

/** These see the other lanes that are active at the same point, helpers included. */
export type CrossLane =
  /** The value in another lane, undefined if that lane is not active. */
  | { kind: "shuffle"; dst: Reg; value: Reg; lane: Reg }
  /** A 64-bit mask of the active lanes in which `value` is true. */
  | { kind: "ballot"; dst: Reg; value: Reg }
  /** A `cluster` of 0 is the whole subgroup. */
  | { kind: "scan"; dst: Reg; value: Reg; op: Reduction; span: "reduce" | "inclusive" | "exclusive"; cluster: number };

export type Control =
  | { kind: "if"; condition: Reg; then: Stmt[]; else: Stmt[] }
  /** `continue`, and the end of `body`, go on to `continuing` and then round again. */
  | { kind: "loop"; body: Stmt[]; continuing: Stmt[] }
  /** A function's body; `return` leaves the innermost one. */
  | { kind: "scope"; body: Stmt[] }
  /** `halt` ends the lane; `terminate` also drops its outputs. */
  | { kind: "jump"; type: "break" | "continue" | "return" | "halt" | "terminate" }
  | Barrier;

export interface Barrier {
  kind: "barrier";
  /** Whether the lanes of the group wait here for each other. */
  waits: boolean;
  executionScope: Scope;
  memoryScope: Scope;
  /** `ACQ`, `REL`, `AVAILABLE`, `VISIBLE`. */
  semantics: readonly string[];
  /** The modes of the memories that it orders. */
  modes: readonly string[];
}

/** Thrown while lowering a shader that holds something that has no model. */
export class Unsupported extends Error {}
