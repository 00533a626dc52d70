/** The ways to make a program smaller. Unlike a mutation, an edit may make it undefined, which the interpreter then sees. */
import { interpret } from "../program/interpret.js";
import { TAUTOLOGIES } from "../program/operators.js";
import {
  filled,
  leavesOf,
  literal,
  type Expression,
  type Input,
  type Program,
  type Statement,
} from "../program/tree.js";
import { sameType } from "../program/types.js";
import { flatten, type Value } from "../program/values.js";
import { childrenOf, codeOf, expressionsIn, operandsOf, statementsIn, subexpressions } from "../program/walk.js";

export type Edit = { saves: number } & (
  { statement: Statement; by: Statement[] } | { expression: Expression; by: Expression }
);

export const sizeOf = (block: Statement[]): number => 3 * statementsIn(block).length + expressionsIn(block).length;

export function sectionEdits({ stages }: Program): Edit[] {
  const sections = stages.flatMap(({ body }) => body.filter(({ kind }) => kind === "block"));
  return sections.map((statement) => ({ statement, by: [], saves: sizeOf([statement]) }));
}

export function statementEdits(program: Program): Edit[] {
  return statementsIn(codeOf(program)).flatMap((statement) => {
    const { blocks } = childrenOf(statement);
    const inner =
      statement.kind === "loop"
        ? [statement.body.filter(({ kind }) => kind !== "jump")]
        : blocks.filter((block) => block.length > 0);
    const unused: Statement[][] =
      statement.kind === "atomic" && statement.result ? [[{ ...statement, result: undefined }]] : [];
    return [[], ...inner, ...unused].map((by) => ({ statement, by, saves: sizeOf([statement]) - sizeOf(by) }));
  });
}

export function writtenPlaces(it: Statement): Expression[] {
  const places = ["target" in it && it.target, "result" in it && it.result, it.kind === "call" && it.operands[0]];
  return places.filter((place) => typeof place === "object");
}

/** The expressions that a statement reads. Of a place that it writes, those are the indices. */
function valuesOf(statement: Statement): Expression[] {
  const indices = (place: Expression): Expression[] =>
    operandsOf(place).flatMap((it, i) => (i === 0 ? indices(it) : it));
  const written = writtenPlaces(statement);
  return childrenOf(statement).expressions.flatMap((it) => (written.includes(it) ? indices(it) : it));
}

export function expressionEdits(program: Program, input: Input): Edit[] {
  const seen = new Map<Expression, Value>();
  interpret(program, input, seen);
  const uniforms = program.uniforms.flatMap(leavesOf);
  const editsOf = (expression: Expression): Edit[] => {
    if (expression.kind === "literal") return [];
    const { type } = expression;
    const [, ...inside] = subexpressions(expression);
    const value = flatten(seen.get(expression) ?? 0n)[0];
    const constant = type.kind === "vector" ? literal(type, value) : filled(type, 0n);
    const parts = inside.filter((it) => it.kind !== "literal" && sameType(it.type, type)).slice(0, 3);
    const uniform = uniforms
      .filter((it) => it.kind === "variable" && sameType(it.type, type))
      .slice(0, inside.length > 2 ? 1 : 0);
    const own = [constant, ...parts, ...uniform.map((it) => ({ ...it }))].flatMap((by) => {
      const saves = 1 + inside.length - subexpressions(by).length;
      return saves > 0 || by.kind === "literal" ? { expression, by, saves } : [];
    });
    const isWhole = expression.kind === "operation" && expression.operator in TAUTOLOGIES;
    const isAccess = ["index", "field", "swizzle"].includes(expression.kind);
    const operands = operandsOf(expression).filter(
      (it, i) => !isWhole && !(isAccess && i === 0 && it.kind === "variable"),
    );
    return [...own, ...operands.flatMap(editsOf)];
  };
  return statementsIn(codeOf(program)).flatMap(valuesOf).flatMap(editsOf);
}
