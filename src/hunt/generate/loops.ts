/** Loops of every shape. Each has one exit that every iteration tests, and that its counters are sure to take. */
import type { OperatorName } from "../program/operators.js";
import { assign, branch, literal, operation, pinned } from "../program/tree.js";
import type { Expression, Jump, Statement, Variable } from "../program/tree.js";
import { BOOL, INT, SCALARS, vector, type Vector } from "../program/types.js";
import { ONE } from "../program/values.js";
import { COMPARISONS, converted, expression, place, storable, tautology, withConstant } from "./expressions.js";
import { drawEdge } from "./numbers.js";
import { chance, times, weighted } from "./profile.js";
import { fresh, narrowed, withRoots, type Scope } from "./scope.js";

/** Makes about so many statements. */
export type Fill = (scope: Scope, count: number) => Statement[];

interface Counter {
  variable: Variable;
  start: Expression;
  step: Statement;
  /** Holds after a few steps, and for at least `LONGEST` more. */
  passed(): Expression;
  /** Holds after exactly one number of steps, which is not 0. */
  arrived?(): Expression;
  /** The greatest value that fails `passed`, if it counts up from 0 or more to a constant. */
  last?: number;
}

/** More than drivers unroll. */
const LONGEST = 36;

const INVERSE: Partial<Record<OperatorName, OperatorName>> = {
  less: "greaterOrEqual",
  greaterOrEqual: "less",
  greater: "lessOrEqual",
  lessOrEqual: "greater",
  equal: "notEqual",
  notEqual: "equal",
};

const MIRROR: Partial<Record<OperatorName, OperatorName>> = {
  less: "greater",
  greater: "less",
  lessOrEqual: "greaterOrEqual",
  greaterOrEqual: "lessOrEqual",
};

function compared({ random }: Scope, operator: OperatorName, left: Expression, right: Expression): Expression {
  return random.oneIn(4)
    ? operation(MIRROR[operator] ?? operator, BOOL, right, left)
    : operation(operator, BOOL, left, right);
}

function negated(scope: Scope, condition: Expression): Expression {
  if (condition.kind !== "operation" || scope.random.oneIn(4)) return operation("not", BOOL, condition);
  const { operator, operands } = condition;
  const inverse = INVERSE[operator];
  if (inverse) return operation(inverse, BOOL, ...operands);
  if ((operator !== "both" && operator !== "either") || scope.random.oneIn(2)) return operation("not", BOOL, condition);
  return operation(operator === "both" ? "either" : "both", BOOL, ...operands.map((it) => negated(scope, it)));
}

/** From 0 to 7, and the same in every iteration. */
function smallInput(scope: Scope, { scalar }: Vector): Expression {
  const inputs = { ...narrowed(scope, "input"), indices: [] };
  const word = place(inputs, INT) ?? literal(INT, 3);
  const isClamped = scope.random.oneIn(4);
  const small = isClamped ? withConstant("min", withConstant("max", word, 0), 5) : withConstant("and", word, 7);
  return converted(small, scalar);
}

function drawCounter(scope: Scope): Counter {
  const { random, profile } = scope;
  const type = random.oneIn(2) ? INT : vector(random.pick(profile.scalars.filter((it) => it !== "bool")));
  const { family, bits } = SCALARS[type.scalar];
  const variable = fresh(scope, "i", type);
  const unit = family === "float" ? ONE : 1n;
  const constant = (value: bigint): Expression => literal(type, value * unit);
  const isRoomy = bits >= 32 && family !== "float";
  const stride = BigInt(random.pick([1, 1, 1, 2, 3])) * (family !== "unsigned" && random.oneIn(5) ? -1n : 1n);
  const trips = BigInt(isRoomy && scope.loops > 1 && random.oneIn(30) ? LONGEST : 1 + random.below(5));
  const step = assign(
    variable,
    withConstant(stride < 0n ? "subtract" : "add", variable, (stride < 0n ? -stride : stride) * unit),
  );
  const beyond = (limit: Expression, value: Expression = variable): Expression =>
    compared(scope, random.pick(stride < 0n ? ["less", "lessOrEqual"] : ["greater", "greaterOrEqual"]), value, limit);

  const kinds = { constant: 5, limited: 3, started: 1, offset: 1, extreme: isRoomy ? 0.5 : 0 };
  const first = BigInt(random.pick([0, 0, 0, 1, 2])) + (stride < 0n ? 6n : 0n);
  const end = first + stride * trips;
  const from = (start: bigint) => (): Expression =>
    compared(scope, "equal", variable, constant(start + stride * trips));
  switch (weighted(random, kinds)) {
    case "constant": {
      const limit = end - (stride > 1n ? BigInt(random.below(2)) : 0n);
      const last = stride > 0n && type.scalar === "int" ? Number(limit) : undefined;
      return {
        variable,
        step,
        start: constant(first),
        passed: () => beyond(constant(limit)),
        arrived: from(first),
        last,
      };
    }
    case "limited":
      return { variable, step, start: constant(first), passed: () => beyond(smallInput(scope, type)) };
    case "started":
      return { variable, step, start: smallInput(scope, type), passed: () => beyond(constant(end)) };
    case "offset": {
      const passed = (): Expression =>
        beyond(constant(end), withConstant("add", variable, BigInt(1 + random.below(2)) * unit));
      return { variable, step, start: constant(first), passed, arrived: from(first) };
    }
    case "extreme": {
      // It may wrap, so it has passed once the distance from its start is great enough.
      const start = drawEdge(random, bits) - stride * BigInt(random.below(4));
      const passed = (): Expression => beyond(constant(stride * trips), withConstant("subtract", variable, start));
      return { variable, step, start: constant(start), passed, arrived: from(start) };
    }
  }
}

function anyCondition(scope: Scope, counters: Counter[]): Expression {
  const { random } = scope;
  if (random.oneIn(2)) return expression(scope, BOOL, 1);
  const { variable } = random.pick(counters);
  const type = variable.type as Vector;
  const limit = random.oneIn(3)
    ? smallInput(scope, type)
    : literal(type, BigInt(random.below(6)) * (type.scalar === "float" ? ONE : 1n));
  return compared(scope, random.pick(COMPARISONS), variable, limit);
}

function joined({ random }: Scope, operator: "both" | "either", a: Expression, b: Expression): Expression {
  return random.oneIn(2) ? operation(operator, BOOL, a, b) : operation(operator, BOOL, b, a);
}

/** A condition that some iteration meets. */
function sureCondition(scope: Scope, counters: Counter[]): Expression {
  const { random } = scope;
  const [first, second] = counters;
  if (second && random.oneIn(2)) return joined(scope, "both", first.passed(), second.passed());
  const alone = first.arrived && random.oneIn(3) ? first.arrived() : first.passed();
  return random.oneIn(5) ? joined(scope, "either", alone, anyCondition(scope, counters)) : alone;
}

export function jumpStatement(scope: Scope, jump: Jump): Statement {
  const value = jump === "return" && scope.returns ? storable(scope, scope.returns) : undefined;
  return { kind: "jump", jump, value };
}

/** Jumps if the condition holds, from either arm of an `if`. */
export function exit(scope: Scope, condition: Expression, jump: Jump, fill: Fill): Statement {
  const { random, profile } = scope;
  const inner = { ...scope, depth: scope.depth - 1, jumps: scope.jumps.filter((it) => it !== "continue") };
  let leaving = pinned(jumpStatement(scope, jump));
  if (chance(random, profile.disguises)) leaving = pinned(branch(tautology(scope), [leaving]));
  const [taken, other] = [[...fill(inner, random.pick([0, 0, 1])), leaving], fill(inner, random.pick([0, 1]))];
  return pinned(random.oneIn(2) ? branch(condition, taken, other) : branch(negated(scope, condition), other, taken));
}

export function loop(outer: Scope, fill: Fill): Statement[] {
  const { random } = outer;
  const counters = times(random.oneIn(3) ? 2 : 1, () => drawCounter(outer));
  const variables = counters.map(({ variable }) => variable);
  const leaves = outer.jumps.filter((it) => it === "return" || it === "discard");
  const scope: Scope = {
    ...withRoots(outer, "counter", variables),
    jumps: [...leaves, "break"],
    depth: outer.depth - 1,
    loops: outer.loops - 1,
  };
  const someExit = (): Jump => (leaves.length > 0 && random.oneIn(12) ? random.pick(leaves) : "break");

  const form = weighted(random, { counted: 2, header: 2, footer: 1, body: 5 });
  const { last } = counters[0];
  const sure = form === "counted" ? counters[0].passed() : sureCondition(scope, counters);
  if (form === "counted" && last !== undefined)
    scope.indices = [...scope.indices, { index: variables[0], below: last + 1 }];
  const steps = counters.map(({ step }) => pinned(step));
  const stepsInHeader = form === "counted" || (form !== "footer" && random.oneIn(2));

  // What every iteration must run. A `continue` may come only after all of it.
  const required = stepsInHeader ? [] : [...steps];
  if (form === "body") required.splice(random.oneIn(3) ? required.length : 0, 0, exit(scope, sure, someExit(), fill));
  const body = required.flatMap((it) => [...fill(scope, random.below(2)), it]);
  if (random.oneIn(6)) body.push(exit(scope, anyCondition(scope, counters), "continue", fill));
  body.push(
    ...fill(
      { ...scope, jumps: [...scope.jumps, "continue"] },
      required.length > 1 ? random.below(2) : 1 + random.below(2),
    ),
  );
  if (random.oneIn(3)) {
    const [one, other] = times(2, () => anyCondition(scope, counters));
    const condition = random.oneIn(2) ? one : joined(scope, random.pick(["both", "either"]), one, other);
    body.splice(random.oneIn(2) ? 0 : body.length, 0, exit(scope, condition, someExit(), fill));
  }

  const condition = form === "body" ? literal(BOOL, 1) : negated(scope, sure);
  return [
    ...counters.map(({ variable, start }) => pinned({ kind: "declare", variable, value: start })),
    { kind: "loop", testsLast: form === "footer", condition, steps: stepsInHeader ? steps : [], body },
  ];
}
