/** Expressions that are defined for every value of their variables. */
import { OPERATORS, TAUTOLOGIES, TEXTURE_SIZE, type Guard, type OperatorName } from "../program/operators.js";
import { construct, indexed, literal, operation, part, type Expression } from "../program/tree.js";
import {
  BOOL,
  INT,
  isInteger,
  partsOf,
  sameType,
  SCALARS,
  scalarOf,
  typeName,
  UINT,
  vector,
} from "../program/types.js";
import type { Scalar, Type, Vector } from "../program/types.js";
import { ONE } from "../program/values.js";
import { drawNumber } from "./numbers.js";
import { chance, times } from "./profile.js";
import { narrowed, type Scope } from "./scope.js";

export const COMPARISONS = ["less", "lessOrEqual", "greater", "greaterOrEqual", "equal", "notEqual"] as const;

/** An operation whose operands and result have one type. */
export function withConstant(operator: OperatorName, value: Expression, constant: bigint | number): Expression {
  return operation(operator, value.type, value, literal(value.type as Vector, constant));
}

export function drawVector({ random, profile }: Scope): Vector {
  return vector(random.pick(profile.scalars), chance(random, profile.vectors) ? 2 + random.below(3) : 1);
}

function holds(whole: Type, wanted: Type): boolean {
  if (whole.kind === "vector")
    return wanted.kind === "vector" && whole.scalar === wanted.scalar && whole.size >= wanted.size;
  return sameType(whole, wanted) || partsOf(whole).some((it) => holds(it, wanted));
}

function indexBelow(scope: Scope, length: number): Expression {
  const { random } = scope;
  const known = scope.indices.filter(({ below }) => below <= length);
  if (known.length > 0 && !random.oneIn(4)) return random.pick(known).index;
  if (random.oneIn(2)) return literal(INT, random.below(length));
  const scalars = { ...scope, roots: scope.roots.filter(({ place }) => partsOf(place.type).length === 0) };
  const any = leaf(scalars, INT);
  if (random.oneIn(3)) return withConstant("min", withConstant("max", any, 0), length - 1);
  return length & (length - 1)
    ? withConstant("remainder", construct(UINT, any), length)
    : withConstant("and", any, length - 1);
}

/** A part of `whole` that has the type. No component is named twice, so it can be assigned. */
export function partWithType(scope: Scope, whole: Expression, wanted: Type): Expression {
  const { random } = scope;
  const { type } = whole;
  if (sameType(type, wanted)) return whole;
  switch (type.kind) {
    case "array":
      return partWithType(scope, indexed(whole, indexBelow(scope, type.length)), wanted);
    case "struct": {
      const fields = type.fields.flatMap((field, at) => (holds(field, wanted) ? at : []));
      return partWithType(scope, part(whole, random.pick(fields)), wanted);
    }
    case "vector": {
      const { size } = wanted as Vector;
      if (size === 1 && random.oneIn(4)) return indexed(whole, indexBelow(scope, type.size));
      const unused = times(type.size, (at) => at);
      const components = times(size, () => unused.splice(random.below(unused.length), 1)[0]);
      return { kind: "swizzle", type: wanted, operands: [whole], components };
    }
  }
}

export function place(scope: Scope, type: Type, among: Scope = scope): Expression | undefined {
  const roots = among.roots.filter((root) => holds(root.place.type, type));
  if (roots.length === 0) return undefined;
  // The later of two draws, since inner variables come last.
  const { random } = scope;
  return partWithType(scope, roots[Math.max(random.below(roots.length), random.below(roots.length))].place, type);
}

/** Keeps a float small and in range on the way. */
export function converted(value: Expression, to: Scalar): Expression {
  const { scalar: from, size } = value.type as Vector;
  if (from === to) return value;
  if (to === "float" && isInteger(from)) return construct(vector(to, size), withConstant("and", value, 7));
  if (from === "float" && isInteger(to) && to !== "int") return converted(converted(value, "int"), to);
  return construct(vector(to, size), value);
}

export function leaf(scope: Scope, type: Vector): Expression {
  const { random } = scope;
  if (random.oneIn(4)) return literal(type, drawNumber(random, type.scalar));
  const found = place(scope, type);
  if (found) return found;
  if (type.size > 1) return construct(type, ...times(type.size, () => leaf(scope, vector(type.scalar))));
  if (type.scalar === "bool") return comparison(scope, 0);
  const word = place(scope, INT);
  if (!word) return literal(type, drawNumber(random, type.scalar));
  const value = converted(word, type.scalar);
  return SCALARS[type.scalar].bits === 64 && random.oneIn(2)
    ? operation("shiftLeft", type, value, literal(INT, random.pick([16, 31, 32])))
    : value;
}

function comparison(scope: Scope, depth: number): Expression {
  const { random, profile } = scope;
  const type = vector(random.pick(profile.scalars.filter((it) => it !== "bool")));
  const left = depth > 0 ? expression(scope, type, depth) : (place(scope, type) ?? leaf(scope, type));
  return operation(random.pick(COMPARISONS), BOOL, left, leaf(scope, type));
}

function guarded(scope: Scope, type: Vector, guard: Guard, over: Scalar, depth: number): Expression {
  const { random } = scope;
  const any = (): Expression => expression(scope, type, random.oneIn(2) ? depth : 0);
  const below = (limit: number): Expression =>
    random.oneIn(2) ? literal(type, random.below(limit)) : withConstant("and", any(), limit - 1);
  const constant = drawNumber(random, type.scalar);
  switch (guard) {
    case "shift":
      return below(SCALARS[over].bits);
    case "nibble":
      return random.oneIn(3) ? literal(type, random.pick([8, 16])) : below(16);
    case "texel":
      return below(TEXTURE_SIZE);
    case "natural":
      return SCALARS[over].family === "signed" ? withConstant("max", any(), 0) : any();
    case "divisor":
    case "positive":
      if (constant > 0n || (guard === "divisor" && constant < -1n)) return literal(type, constant);
      return withConstant("max", any(), 1);
    case "factor":
      if (random.oneIn(2)) return literal(type, random.pick([-ONE, ONE / 2n, 0n, ONE, 2n * ONE, 3n * ONE]));
      return construct(type, withConstant("and", leaf(scope, vector("int", type.size)), random.pick([1, 3])));
  }
}

export function expression(scope: Scope, type: Type, depth = scope.profile.expressionDepth): Expression {
  const { random, profile } = scope;
  if (type.kind !== "vector") {
    const whole = random.oneIn(2) ? place(scope, type) : undefined;
    return whole ?? construct(type, ...partsOf(type).map((it) => expression(scope, it, 0)));
  }
  if (depth === 0 || random.oneIn(10)) return leaf(scope, type);
  const overloads = profile.overloads.get(typeName(type));
  if (type.scalar === "bool" && type.size === 1 && (!overloads || random.oneIn(2))) return comparison(scope, depth - 1);
  if (!overloads || random.oneIn(10)) return adapted(scope, type, depth);

  const { operator } = random.pick(overloads);
  const { operands, over } = random.pick(overloads.filter((it) => it.operator === operator));
  const made: Expression[] = [];
  for (const { type: wanted, guard } of operands) {
    // Many rules apply only where one value stands twice.
    const twin = made.find((it) => sameType(it.type, wanted));
    const inner = twin && "operands" in twin && twin.operands.find((it) => sameType(it.type, wanted));
    if (guard) made.push(guarded(scope, wanted, guard, over, depth - 1));
    else if (inner && twin.kind === "operation" && random.oneIn(6)) made.push(inner);
    else made.push(expression(scope, wanted, twin && random.oneIn(2) ? 0 : depth - 1));
  }
  if (made.length === 2 && /^T T ->/.test(OPERATORS[operator].signature) && random.oneIn(2)) made.reverse();
  return operation(operator, type, ...made);
}

/** A value of another type, which the profile has operators for, made to fit. */
function adapted(scope: Scope, type: Vector, depth: number): Expression {
  const { random, profile } = scope;
  const results = [...profile.overloads.values()].map(([{ result }]) => result);
  const sameSize = results.filter(({ size }) => size === type.size);
  const wider = results.filter(({ size }) => size >= type.size);
  const from = random.pick(sameSize.length > 0 && !random.oneIn(3) ? sameSize : [...wider, type]);
  const value = expression(scope, from, sameType(from, type) ? 0 : depth - random.below(2));
  return converted(partWithType(scope, value, vector(from.scalar, type.size)), type.scalar);
}

export function tautology(scope: Scope): Expression {
  const operator = scope.random.pick(Object.keys(TAUTOLOGIES) as OperatorName[]);
  return operation(operator, BOOL, place(scope, INT, narrowed(scope, "input")) ?? literal(INT, 0));
}

/** A value that may be stored. A float is cut down, so that no loop makes it grow. */
export function storable(scope: Scope, type: Type): Expression {
  const value = expression(scope, type);
  const mayGrow = type.kind === "vector" && type.scalar === "float" && value.kind === "operation";
  return mayGrow ? operation("modulo", type, value) : value;
}

/** An int that changes with every bit of a scalar. */
export function digestOf(value: Expression): Expression {
  const scalar = scalarOf(value.type);
  if (scalar === "float") return converted(withConstant("scale", value, 4n * ONE), "int");
  if (SCALARS[scalar].bits < 64) return converted(value, "int");
  const high = converted(operation("shiftRight", value.type, value, literal(INT, 32)), "int");
  return operation("add", INT, converted(value, "int"), withConstant("multiply", high, 7));
}

/** One int from several, in which their order counts. */
export function combined(values: Expression[]): Expression {
  return values.reduce((sum, it) => operation("add", INT, withConstant("multiply", sum, 3), it));
}
