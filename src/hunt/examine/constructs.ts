import { TAUTOLOGIES } from "../program/operators.js";
import type { Expression, Program, Statement } from "../program/tree.js";
import { codeOf, expressionsIn, operandsOf, statementsIn } from "../program/walk.js";

const ALIKE: Record<string, string> = { either: "both", notEqual: "equal" };
const EXITS: Record<string, string> = {
  both: "exit on two conditions",
  equal: "exit on equality",
  min: "exit on a minimum",
};

function operatorsOf(expression: Expression): string[] {
  const own = expression.kind === "operation" ? [expression.operator] : [];
  return own.some((it) => it in TAUTOLOGIES) ? [] : [...own, ...operandsOf(expression).flatMap(operatorsOf)];
}

function constructOf(it: Statement): string[] {
  const exits = (condition: Expression): string[] =>
    operatorsOf(condition).flatMap((name) => EXITS[ALIKE[name] ?? name] ?? []);
  switch (it.kind) {
    case "loop":
      return ["loop", ...exits(it.condition)];
    case "if":
      return statementsIn([it]).some((inner) => inner.kind === "jump" && inner.jump === "break")
        ? exits(it.condition)
        : [];
    case "jump":
      return it.jump === "break" ? [] : [it.jump];
    case "atomic":
    case "barrier":
    case "switch":
    case "call":
      return [it.kind];
    case "assign":
    case "block":
    case "declare":
      return [];
  }
}

const isIndirect = (it: Expression): boolean => it.kind === "index" && it.operands[1].kind !== "literal";

/** Its control flow, effects and indexing. Two reduced programs that differ in these likely have different causes. */
export function constructsOf(program: Program): string[] {
  const code = codeOf(program);
  const indexing = expressionsIn(code).some(isIndirect) ? ["indirect index"] : [];
  return [...new Set([...statementsIn(code).flatMap(constructOf), ...indexing])].sort();
}

/** What tells a reduced program's cause from others in the same pass. Operators count only in plain arithmetic. */
export function signatureOf(program: Program): string[] {
  const constructs = constructsOf(program);
  if (constructs.length > 0) return constructs;
  const operators = expressionsIn(codeOf(program)).flatMap((it) => (it.kind === "operation" ? it.operator : []));
  return [...new Set(operators)].sort();
}
