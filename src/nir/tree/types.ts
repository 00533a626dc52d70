/**
 * NIR as plain data, in today's vocabulary. Values and blocks are referred to by number and variables by name, so a
 * shader can be cloned, compared and sent to a worker as it is.
 */

/** `vertex`, `tess_ctrl`, `tess_eval`, `geometry`, `fragment`, `compute`, `task`, `mesh`, `kernel`, ... */
export type Stage = string;

export interface Shader {
  stage: Stage;
  /** The header's fields in printed order, under Mesa 26.1's names and encodings, then any `struct NAME` with its members. */
  info: Record<string, string>;
  variables: Variable[];
  functions: Func[];
}

/** A GLSL type. The text names a struct without listing its members, so neither do we. */
export type Type =
  | {
      kind: "numeric";
      base: BaseType;
      bits: number;
      rows: number;
      columns: number;
      layout?: ExplicitLayout;
      encoding?: FloatEncoding;
    }
  /** `length` is 0 for an unsized array. */
  | { kind: "array"; element: Type; length: number }
  /** Samplers, textures, images and `atomic_uint`. */
  | { kind: "opaque"; name: string }
  | { kind: "struct"; name: string };

export type BaseType = "float" | "int" | "uint" | "bool";

/** A float format that no ALU type has. NIR holds such values as plain bits, so their `base` is `uint`. */
export type FloatEncoding = "bfloat16" | "e4m3fn" | "e5m2";

/** The `x16a0B` and `x16a0BRM` that end the name of a matrix in a buffer. */
export interface ExplicitLayout {
  stride: number;
  alignment: number;
  rowMajor: boolean;
}

export interface Variable {
  /** Unique within a dump, as printed: Mesa tells equal names apart with `#3` or `@3`. */
  name: string;
  /** `shader_in`, `shader_out`, `uniform`, `ubo`, `ssbo`, `system`, `shared`, `image`, `shader_temp`, `function_temp`, ... */
  mode: string;
  type: Type;
  /** `none`, `smooth`, `flat`, `noperspective` or `explicit`. */
  interpolation: string;
  /** `centroid`, `sample`, `patch`, `invariant`, `bindless`, `compact`, `coherent`, `readonly`, `mediump`, ... */
  qualifiers: string[];
  /** An image's format, unless it is `none`. */
  format?: string;
  /**
   * As printed: `VARYING_SLOT_VAR0`, `SYSTEM_VALUE_VERTEX_ID`, `UNKNOWN`, `~0`, `3`. An input or output has none when
   * the text uses it without listing it; its interpolation and qualifiers are then unknown too.
   */
  location?: string;
  /** The printed component letters, such as `zw`. */
  components?: string;
  driverLocation?: number;
  binding?: number;
  initializer?: Initializer;
}

/** Scalars stay as printed (`0x00000001`, `true`, `5.737000`): Mesa rounds floats here, so their bits are unknown. `null` is all zeros. */
export type Initializer = string | Initializer[];

export interface Func {
  name: string;
  params: Param[];
  /** `entrypoint`, `exported`, ... */
  attributes: string[];
  /** Absent for a function that is only declared. */
  impl?: { locals: Variable[]; body: Node[] };
}

/** Both sizes are 0 where the text gives only the number of parameters. */
export interface Param {
  components: number;
  bits: number;
  isReturn: boolean;
}

/** A list of nodes starts and ends with a block, and blocks alternate with the other kinds. */
export type Node = Block | If | Loop;

export interface Block {
  kind: "block";
  id: number;
  instrs: Instr[];
}

export interface If {
  kind: "if";
  condition: ValueId;
  /** A hint that promises something, such as `divergent always taken`. Those about flattening are not kept. */
  hint?: string;
  then: Node[];
  else: Node[];
}

export interface Loop {
  kind: "loop";
  body: Node[];
  /** The `} continue {` construct. */
  continuing?: Node[];
}

/** Unique within a function. */
export type ValueId = number;

export interface Def {
  id: ValueId;
  components: number;
  bits: number;
}

export type Instr = (Const | Undef | Alu | Deref | Intrinsic | Tex | Phi | Call | Jump) & {
  /** Where it was read, counted from the top of the file. No part of the shader's meaning or equality. */
  line?: number;
};

export interface Const {
  kind: "const";
  def: Def;
  /** Unsigned bit patterns. */
  values: bigint[];
}

export interface Undef {
  kind: "undef";
  def: Def;
}

export interface Alu {
  kind: "alu";
  def: Def;
  op: string;
  srcs: AluSrc[];
  /** `exact`, `preserve_sz`, `preserve_inf`, `preserve_nan`, `nsw`, `nuw`, in that order. */
  flags: string[];
}

export interface AluSrc {
  value: ValueId;
  /** One entry for each component the operation reads, even where the text leaves the swizzle out. */
  swizzle: number[];
}

export interface Deref {
  kind: "deref";
  def: Def;
  /** As in `Variable.mode`; a generic pointer has several, joined by `|`. */
  mode: string;
  type: Type;
  step: DerefStep;
}

export type DerefStep =
  | { kind: "var"; name: string }
  | { kind: "struct"; parent: ValueId; field: string }
  /** The text shows a constant index as a literal, without naming the value that held it. */
  | {
      kind: "array" | "ptr_as_array";
      parent: ValueId;
      index: { value: ValueId } | { literal: number };
      inBounds?: true;
    }
  | { kind: "array_wildcard"; parent: ValueId }
  /** Where a dump casts to several types of one name, whose layouts differ, `variant` numbers all but the first. */
  | { kind: "cast"; parent: ValueId; stride: number; alignMul: number; alignOffset: number; variant?: number };

export interface Intrinsic {
  kind: "intrinsic";
  def?: Def;
  name: string;
  srcs: ValueId[];
  /**
   * In printed order and 26.1's spelling: `{ base: "0", wrmask: "xy", access: "readonly|reorderable" }`. I/O semantics
   * are one entry, `io: "location=VARYING_SLOT_POS slots=1"`; transform feedback is one too, `xfb`.
   */
  indices: Record<string, string>;
}

export interface Tex {
  kind: "tex";
  def: Def;
  /** `tex`, `txl`, `txf_ms`, ... */
  op: string;
  /** `float32`, `uint16`, ... */
  destType: string;
  /** `role` is the printed label: `coord`, `lod`, `texture_deref`, `ms_index`, ... */
  srcs: { role: string; value: ValueId }[];
  texture?: number;
  sampler?: number;
  gatherComponent?: number;
  /** The four offsets of `textureGatherOffsets`. */
  gatherOffsets?: [number, number][];
  /** `2D`, `Cube`, `2D-MSAA`, ...; printed from 26.1 on. */
  dim?: string;
  /** Any other printed words, such as `sparse` or `texture non-uniform`. */
  flags: string[];
}

export interface Phi {
  kind: "phi";
  def: Def;
  srcs: { block: number; value: ValueId }[];
}

export interface Call {
  kind: "call";
  callee: string;
  args: ValueId[];
}

export interface Jump {
  kind: "jump";
  type: "break" | "continue" | "return" | "halt";
}
