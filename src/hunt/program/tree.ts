/** A generated program. Expressions have no effects, so their order of evaluation cannot matter. */
import type { AtomicName, OperatorName } from "./operators.js";
import { INT, partsOf, UINT, vector, type Type, type Vector } from "./types.js";
import { fit } from "./values.js";

/** Names are unique in a program. */
export interface Variable {
  kind: "variable";
  type: Type;
  name: string;
}

export type Expression =
  | Variable
  /** A vector has the value in every component. */
  | { kind: "literal"; type: Vector; value: bigint }
  | { kind: "index"; type: Type; operands: [base: Expression, index: Expression] }
  | { kind: "field"; type: Type; operands: [base: Expression]; field: number }
  | { kind: "swizzle"; type: Type; operands: [base: Expression]; components: number[] }
  | { kind: "construct"; type: Type; operands: Expression[] }
  | { kind: "operation"; type: Type; operands: Expression[]; operator: OperatorName };

export type Jump = "break" | "continue" | "return" | "discard";

export type Statement = (
  | { kind: "declare"; variable: Variable; value: Expression }
  | { kind: "assign"; target: Expression; value: Expression }
  | { kind: "block"; body: Statement[] }
  | { kind: "if"; condition: Expression; then: Statement[]; otherwise: Statement[] }
  /** `steps` are the assignments in the header of a `for`. */
  | { kind: "loop"; testsLast: boolean; condition: Expression; steps: Statement[]; body: Statement[] }
  | { kind: "switch"; selector: Expression; cases: { label: number | "default"; body: Statement[] }[] }
  | { kind: "jump"; jump: Jump; value?: Expression }
  | { kind: "atomic"; name: AtomicName; target: Expression; operands: Expression[]; result?: Expression }
  | { kind: "call"; name: string; operands: Expression[]; result: Expression }
  /** `barrier` stands only directly in `main`. */
  | { kind: "barrier"; name: "barrier" | "memoryBarrierBuffer" | "memoryBarrierShared" }
) & {
  /** Termination, an index's range or freedom from races rests on it, so a mutation leaves it as it is. */
  isPinned?: true;
};

export interface Routine {
  name: string;
  returns: Type;
  /** The first is `inout`. */
  parameters: Variable[];
  body: Statement[];
}

export interface Stage {
  kind: "vertex" | "geometry" | "fragment" | "compute";
  /** The next stage's inputs, or the colour. */
  outputs: Variable[];
  routines: Routine[];
  body: Statement[];
}

/** One workgroup, or the stages that draw one point. */
export interface Program {
  stages: Stage[];
  invocations: number;
  /** The members of its uniform block. */
  uniforms: Variable[];
  /** The members of its storage buffer, which only the last stage uses. */
  buffer: Variable[];
  bufferQualifier?: "coherent" | "restrict" | "volatile";
  shared: Variable[];
}

/** The words that a run starts with, by names such as `u1[2].x`. Any other is 0. */
export type Input = Record<string, number>;

export const variable = (name: string, type: Type): Variable => ({ kind: "variable", type, name });

export const VERTEX_ID = variable("gl_VertexID", INT);
export const INVOCATION = variable("gl_LocalInvocationIndex", UINT);
export const COLOUR = variable("color", vector("float", 4));

export function literal(type: Vector, value: bigint | number): Expression {
  return { kind: "literal", type, value: fit(BigInt(value), type.scalar) };
}

export const construct = (type: Type, ...operands: Expression[]): Expression => ({ kind: "construct", type, operands });

export function operation(operator: OperatorName, type: Type, ...operands: Expression[]): Expression {
  return { kind: "operation", type, operator, operands };
}

export const indexed = (base: Expression, index: Expression): Expression => ({
  kind: "index",
  type: partsOf(base.type)[0],
  operands: [base, index],
});

/** A component, element or field, by its position. */
export function part(base: Expression, at: number): Expression {
  const type = partsOf(base.type)[at];
  switch (base.type.kind) {
    case "vector":
      return { kind: "swizzle", type, operands: [base], components: [at] };
    case "array":
      return indexed(base, literal(INT, at));
    case "struct":
      return { kind: "field", type, operands: [base], field: at };
  }
}

/** Its scalars, in order. */
export function leavesOf(whole: Expression): Expression[] {
  const parts = partsOf(whole.type);
  return parts.length === 0 ? [whole] : parts.flatMap((_, at) => leavesOf(part(whole, at)));
}

/** The same value in every scalar of any type. */
export function filled(type: Type, value: bigint): Expression {
  return type.kind === "vector"
    ? literal(type, value)
    : construct(type, ...partsOf(type).map((it) => filled(it, value)));
}

export const assign = (target: Expression, value: Expression): Statement => ({ kind: "assign", target, value });

export function branch(condition: Expression, then: Statement[], otherwise: Statement[] = []): Statement {
  return { kind: "if", condition, then, otherwise };
}

export const pinned = (statement: Statement): Statement => ({ ...statement, isPinned: true });
