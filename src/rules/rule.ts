import type { Operand } from "../nir/spec/alu/op.js";

/** An expression of a rule, as `nir_algebraic.py` reads it. */
export type Pattern = Operation | Variable | Constant;

export interface Operation {
  kind: "operation";
  /** A conversion such as `b2f` may leave its size out. */
  opcode: string;
  bits?: number;
  /** Written `~`. */
  isInexact: boolean;
  /** Those in brackets: conditions, and marks such as `nsz`. */
  conditions: string[];
  /** The one component that is taken of its result. */
  component?: number;
  args: Pattern[];
}

export interface Variable {
  kind: "variable";
  name: string;
  /** Written `#`. */
  isConstant: boolean;
  bits?: number;
  /** `a@bool` and the like are conditions too, named `@bool`. */
  conditions: string[];
  swizzle?: number[];
}

export type Constant =
  { kind: "constant"; type: "float"; value: number } | { kind: "constant"; type: "int" | "bool"; value: bigint };

export interface Rule {
  pass: string;
  line: number;
  /** As Python prints it. */
  text: string;
  search: Operation;
  replace: Pattern;
  /** The C expression under which the rule is tried. */
  guard: string;
  /** Mesa's own tests expect it to fail. */
  expectedToFail: boolean;
}

export interface Signature {
  srcs: Operand[];
  dest: Operand;
  /** Whether the first two sources can be swapped. */
  isCommutative: boolean;
}

/** What a Mesa tree says that bears on the meaning of its rules. */
export interface Tree {
  signatures: Map<string, Signature>;
  /** As in 26.1, where a mark speaks of one instruction. Before, float controls held for a whole expression. */
  hasControlsPerInstruction: boolean;
}

export interface RuleFile {
  /** As the user knows it. */
  name: string;
  tree: Tree;
  /** In the order in which they are tried. */
  rules: Rule[];
}

/** The pattern and all its parts, each before its operands. */
export function partsOf(pattern: Pattern): Pattern[] {
  return pattern.kind === "operation" ? [pattern, ...pattern.args.flatMap(partsOf)] : [pattern];
}

export const operationsOf = (pattern: Pattern): Operation[] =>
  partsOf(pattern).filter((part) => part.kind === "operation");

export const variablesOf = (pattern: Pattern): Variable[] =>
  partsOf(pattern).filter((part) => part.kind === "variable");

export const isUnsizedConversion = (opcode: string): boolean => /^[fiub]2[fiub]$/.test(opcode);

/** Undefined for an opcode that the tree lacks. */
export function signatureOf({ signatures }: Tree, opcode: string): Signature | undefined {
  if (!isUnsizedConversion(opcode)) return signatures.get(opcode);
  const sized = signatures.get(`${opcode}32`);
  return sized && { ...sized, dest: { ...sized.dest, bits: 0 } };
}

/** Whether its search reads or gives any. */
export function hasFloats({ search }: Rule, tree: Tree): boolean {
  const signatures = operationsOf(search).map(({ opcode }) => signatureOf(tree, opcode)!);
  return signatures.some(({ srcs, dest }) => [...srcs, dest].some(({ type }) => type === "float"));
}
