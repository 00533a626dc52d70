import type { Expression, Program, Statement } from "./tree.js";

export const operandsOf = (expression: Expression): Expression[] =>
  "operands" in expression ? expression.operands : [];

// These walks add to `found`, since joining a list at every node took most of a search's time.
export function subexpressions(expression: Expression, found: Expression[] = []): Expression[] {
  found.push(expression);
  if ("operands" in expression) for (const operand of expression.operands) subexpressions(operand, found);
  return found;
}

/** A copy of one statement, with the functions applied to its own expressions and blocks. */
function mapStatement(
  statement: Statement,
  expression: (it: Expression) => Expression,
  block: (it: Statement[]) => Statement[],
): Statement {
  const it = statement;
  switch (it.kind) {
    case "declare":
      return { ...it, value: expression(it.value) };
    case "assign":
      return { ...it, target: expression(it.target), value: expression(it.value) };
    case "block":
      return { ...it, body: block(it.body) };
    case "if":
      return { ...it, condition: expression(it.condition), then: block(it.then), otherwise: block(it.otherwise) };
    case "loop":
      return { ...it, condition: expression(it.condition), body: block(it.body), steps: block(it.steps) };
    case "switch": {
      const selector = expression(it.selector);
      return { ...it, selector, cases: it.cases.map(({ label, body }) => ({ label, body: block(body) })) };
    }
    case "jump":
      return { ...it, value: it.value && expression(it.value) };
    case "atomic": {
      const [target, operands] = [expression(it.target), it.operands.map(expression)];
      return { ...it, target, operands, result: it.result && expression(it.result) };
    }
    case "call":
      return { ...it, operands: it.operands.map(expression), result: expression(it.result) };
    case "barrier":
      return { ...it };
  }
}

export function childrenOf(it: Statement): { expressions: Expression[]; blocks: Statement[][] } {
  switch (it.kind) {
    case "declare":
    case "jump":
      return { expressions: it.value ? [it.value] : [], blocks: [] };
    case "assign":
      return { expressions: [it.target, it.value], blocks: [] };
    case "block":
      return { expressions: [], blocks: [it.body] };
    case "if":
      return { expressions: [it.condition], blocks: [it.then, it.otherwise] };
    case "loop":
      return { expressions: [it.condition], blocks: [it.body, it.steps] };
    case "switch":
      return { expressions: [it.selector], blocks: it.cases.map(({ body }) => body) };
    case "atomic":
      return { expressions: [it.target, ...it.operands, ...(it.result ? [it.result] : [])], blocks: [] };
    case "call":
      return { expressions: [...it.operands, it.result], blocks: [] };
    case "barrier":
      return { expressions: [], blocks: [] };
  }
}

export function statementsIn(block: Statement[], found: Statement[] = []): Statement[] {
  for (const it of block) {
    found.push(it);
    for (const inner of childrenOf(it).blocks) statementsIn(inner, found);
  }
  return found;
}

export function expressionsIn(block: Statement[]): Expression[] {
  const found: Expression[] = [];
  for (const it of statementsIn(block)) for (const each of childrenOf(it).expressions) subexpressions(each, found);
  return found;
}

/** The statements of every function, as one block. */
export function codeOf({ stages }: Pick<Program, "stages">): Statement[] {
  return stages.flatMap(({ routines, body }) => [...routines.flatMap((it) => it.body), ...body]);
}

export function namesIn(block: Statement[]): Set<string> {
  const variables = expressionsIn(block).filter((it) => it.kind === "variable");
  return new Set(variables.map(({ name }) => name));
}

/** What to put in the place of some nodes. Replacements are rewritten in their turn. */
export interface Edits {
  statements?: ReadonlyMap<Statement, Statement[]>;
  expressions?: ReadonlyMap<Expression, Expression>;
}

/** A copy in which no node stands in two places. */
export function rewrite(program: Program, { statements, expressions }: Edits = {}): Program {
  const expression = (it: Expression): Expression => {
    const replacement = expressions?.get(it);
    if (replacement) return expression(replacement);
    return ("operands" in it ? { ...it, operands: it.operands.map(expression) } : { ...it }) as Expression;
  };
  const block = (body: Statement[]): Statement[] =>
    body.flatMap((it) => (statements?.has(it) ? block(statements.get(it)!) : mapStatement(it, expression, block)));
  const stages = program.stages.map((stage) => ({
    ...stage,
    routines: stage.routines.map((it) => ({ ...it, body: block(it.body) })),
    body: block(stage.body),
  }));
  return { ...program, stages };
}
