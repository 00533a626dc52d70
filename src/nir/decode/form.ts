/** The decoded form of a shader. Nothing after it reads a printed word or asks which release printed the dump. */
import type { AluOp } from "../spec/alu/index.js";
import type { IntrinsicOp, Opacity } from "../spec/intrinsics/op.js";
import type { TextureOp } from "../spec/textures.js";
import type * as Tree from "../tree/types.js";
import type { FloatRules } from "./float-rules.js";
import type { Header } from "./header.js";
import type { Indices } from "./indices.js";
import type { Dimension } from "./surfaces.js";
import type { DecodedVariable, Mode } from "./variable.js";

export interface DecodedShader {
  readonly source: Tree.Shader;
  readonly stage: Tree.Stage;
  readonly header: Header;
  /** Of float arithmetic without flags. */
  readonly rules: FloatRules;
  readonly variables: readonly DecodedVariable[];
  readonly functions: readonly DecodedFunction[];
  readonly entry: DecodedFunction | undefined;
  readonly preamble: DecodedFunction | undefined;
}

export interface DecodedFunction {
  readonly name: string;
  readonly parameters: number;
  /** Mesa 22.3 marks none. */
  readonly isMarkedEntry: boolean;
  /** Its attributes that have no row. */
  readonly opaque: readonly string[];
  readonly impl?: { readonly locals: readonly DecodedVariable[]; readonly body: readonly DecodedNode[] };
}

export type DecodedNode = DecodedBlock | DecodedIf | DecodedLoop;

export interface DecodedBlock {
  readonly kind: "block";
  readonly source: Tree.Block;
  readonly ops: readonly Op[];
}

export interface DecodedIf {
  readonly kind: "if";
  readonly source: Tree.If;
  readonly then: readonly DecodedNode[];
  readonly else: readonly DecodedNode[];
}

export interface DecodedLoop {
  readonly kind: "loop";
  readonly body: readonly DecodedNode[];
  readonly continuing: readonly DecodedNode[];
}

export type Op = PlainOp | AluInstr | DerefInstr | IntrinsicInstr | TexInstr | OpaqueInstr;

/** These have nothing to decode. */
export interface PlainOp {
  readonly kind: "plain";
  readonly source: Extract<Tree.Instr, { kind: "const" | "undef" | "phi" | "call" | "jump" }>;
}

export interface AluInstr {
  readonly kind: "alu";
  readonly source: Extract<Tree.Instr, { kind: "alu" }>;
  readonly op: AluOp;
  /** Only a move may take a pointer. */
  readonly isMove: boolean;
  readonly rules: FloatRules;
  /** Present if it promises not to overflow. */
  readonly noWrap: NoWrap | undefined;
}

export interface NoWrap {
  readonly op: "iadd" | "isub" | "imul" | "ishl";
  readonly signed: boolean;
  readonly unsigned: boolean;
}

export interface DerefInstr {
  readonly kind: "deref";
  readonly source: Extract<Tree.Instr, { kind: "deref" }>;
  /** Absent for a generic pointer, and for a mode without a row. */
  readonly mode: Mode | undefined;
  /** Whether it points into global memory and nowhere else. */
  readonly isGlobal: boolean;
}

export interface IntrinsicInstr {
  readonly kind: "intrinsic";
  readonly source: Extract<Tree.Instr, { kind: "intrinsic" }>;
  readonly op: IntrinsicOp;
  readonly indices: Readonly<Indices>;
  readonly rules: FloatRules;
}

/** How a texture instruction names its texture or its sampler. */
export type TexBinding = { readonly isNonUniform: boolean } & (
  | { readonly by: "deref" | "handle"; readonly value: Tree.ValueId }
  | { readonly by: "unit"; readonly unit: number; readonly offset: Tree.ValueId | undefined }
);

export interface TexInstr {
  readonly kind: "tex";
  readonly source: Extract<Tree.Instr, { kind: "tex" }>;
  readonly op: TextureOp;
  readonly type: Tree.BaseType;
  /** Absent before Mesa 26.1. */
  readonly dimension: Dimension | undefined;
  readonly texture: TexBinding;
  readonly sampler: TexBinding;
  /** The other sources, by role. */
  readonly sources: ReadonlyMap<string, Tree.ValueId>;
  readonly isImplicit: boolean;
  readonly skipsHelpers: boolean;
  /** Unless it is 0, the instruction is opaque until a target has interpreted and cleared it. */
  readonly backendFlags: number;
}

/** An instruction without a model, or with a field that has no row. */
export interface OpaqueInstr {
  readonly kind: "opaque";
  readonly source: Tree.Instr;
  /** What is not understood, such as `intrinsic load_foo` or `load_ubo with future=1`. */
  readonly cause: string;
  /** Absent if no table lists the operation. */
  readonly opacity: Opacity | undefined;
}
