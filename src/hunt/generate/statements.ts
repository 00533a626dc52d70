import { ATOMICS, type AtomicName } from "../program/operators.js";
import { assign, branch, construct, indexed, leavesOf, literal, operation, pinned } from "../program/tree.js";
import type { Expression, Statement, Variable } from "../program/tree.js";
import { BOOL, INT, isInteger, scalarOf, typesWithin, UINT, type Type, type Vector } from "../program/types.js";
import { combined, digestOf, drawVector, expression, leaf, partWithType, place } from "./expressions.js";
import { storable, tautology, withConstant } from "./expressions.js";
import { exit, loop } from "./loops.js";
import { chance, times, weighted, type StatementKind } from "./profile.js";
import { fresh, freshName, narrowed, withRoots, type Root, type Scope } from "./scope.js";

/** Undefined where the scope has nothing to make it from. */
type Make = (scope: Scope) => Statement[] | undefined;

export function drawType(scope: Scope, element: () => Vector = () => drawVector(scope)): Type {
  const { random, profile } = scope;
  if (!chance(random, profile.aggregates)) return element();
  const array = (of: Type): Type => ({ kind: "array", element: of, length: 2 + random.below(3) });
  if (!random.oneIn(3)) return array(element());
  const struct: Type = { kind: "struct", name: freshName(scope, "S"), fields: [element(), array(element())] };
  return random.oneIn(3) ? { kind: "array", element: struct, length: 2 } : struct;
}

export function declaration(scope: Scope, type: Type): Statement & { variable: Variable } {
  return { kind: "declare", variable: fresh(scope, "v", type), value: storable(scope, type) };
}

function target(scope: Scope, role: Root["role"]): Expression | undefined {
  const { random } = scope;
  const { roots } = narrowed(scope, role);
  if (roots.length === 0) return undefined;
  const root = random.pick(roots).place;
  return partWithType(scope, root, random.pick(typesWithin(root.type)));
}

function store(scope: Scope, role: Root["role"]): Statement[] | undefined {
  const to = target(scope, role);
  if (!to) return undefined;
  const value = storable(scope, to.type);
  const updates = to.type.kind === "vector" && isInteger(to.type.scalar) && scope.random.oneIn(4);
  return [assign(to, updates ? operation(scope.random.pick(["add", "subtract", "xor"]), to.type, to, value) : value)];
}

/** Leaves a trace of the value, and of having run, in a local variable. */
function accumulate(scope: Scope, value: Expression): Statement[] | undefined {
  const sum = place(scope, INT, narrowed(scope, "local"));
  return sum && [assign(sum, combined([sum, digestOf(scope.random.pick(leavesOf(value)))]))];
}

/** Indexes an array by a bare counter, under a test of its range. */
function element(scope: Scope): Statement[] | undefined {
  const { random } = scope;
  const counters = narrowed(scope, "counter").roots.filter((it) => ["int", "uint"].includes(scalarOf(it.place.type)));
  const arrays = scope.roots.filter((it) => it.place.type.kind === "array");
  if (counters.length === 0 || arrays.length === 0) return undefined;
  const [index, { place: array, role }] = [random.pick(counters).place, random.pick(arrays)];
  const { length } = array.type as Type & { kind: "array" };
  const inner = { ...scope, indices: [{ index, below: length }] };
  const at = indexed(array, index);
  const access = role === "input" || random.oneIn(2) ? accumulate(inner, at) : [assign(at, storable(inner, at.type))];
  return access && [pinned(branch(operation("less", BOOL, construct(UINT, index), literal(UINT, length)), access))];
}

function atomic(scope: Scope): Statement[] | undefined {
  const { random } = scope;
  const memory = narrowed(scope, "memory");
  const cell = place(scope, random.pick([INT, UINT]), memory) ?? place(scope, INT, memory);
  if (!cell) return undefined;
  const name = random.pick(Object.keys(ATOMICS) as AtomicName[]);
  const operands = times(name === "atomicCompSwap" ? 2 : 1, () => expression(scope, cell.type));
  if (random.oneIn(4)) return [{ kind: "atomic", name, target: cell, operands }];
  const result = fresh(scope, "v", cell.type);
  const body: Statement[] = [
    { kind: "declare", variable: result, value: literal(cell.type as Vector, 0) },
    { kind: "atomic", name, target: cell, operands, result },
  ];
  return [...body, ...(accumulate(scope, result) ?? [])];
}

function call(scope: Scope): Statement[] | undefined {
  if (scope.routines.length === 0) return undefined;
  const { name, returns, parameters } = scope.random.pick(scope.routines);
  const [changed, result] = [declaration(scope, parameters[0].type), declaration(scope, returns)];
  const operands = [changed.variable, ...parameters.slice(1).map(({ type }) => storable(scope, type))];
  const traces = [changed, result].flatMap(({ variable }) => accumulate(scope, variable) ?? []);
  return [changed, result, { kind: "call", name, operands, result: result.variable }, ...traces];
}

function switchStatement(scope: Scope): Statement[] {
  const { random } = scope;
  const inner: Scope = { ...scope, depth: scope.depth - 1, jumps: [...scope.jumps, "break"] };
  const labels: (number | "default")[] = [0, 1, 2, 3, "default"];
  const cases = times(2 + random.below(2), () => {
    const body: Statement[] = [{ kind: "block", body: block(inner, 1) }];
    if (!random.oneIn(3)) body.push({ kind: "jump", jump: "break" });
    return { label: labels.splice(random.below(labels.length), 1)[0], body };
  });
  return [{ kind: "switch", selector: withConstant("and", expression(scope, INT, 1), 3), cases }];
}

function ifStatement(scope: Scope): Statement[] {
  const { random, profile } = scope;
  const inner = { ...scope, depth: scope.depth - 1 };
  const condition = chance(random, profile.disguises / 4) ? tautology(scope) : expression(scope, BOOL);
  return [branch(condition, block(inner, 1 + random.below(2)), block(inner, random.below(2)))];
}

const nesting =
  (make: Make): Make =>
  (scope) =>
    scope.depth > 0 ? make(scope) : undefined;

const MAKERS: Record<StatementKind, Make> = {
  assign: (scope) => store(scope, "local"),
  store: (scope) => store(scope, "memory"),
  accumulate: (scope) => accumulate(scope, leaf(scope, drawVector(scope))),
  declare: (scope) => [declaration(scope, drawType(scope))],
  if: nesting(ifStatement),
  switch: nesting(switchStatement),
  loop: nesting((scope) => (scope.loops > 0 ? loop(scope, block) : undefined)),
  jump: nesting((scope) =>
    scope.jumps.length > 0 ? [exit(scope, expression(scope, BOOL), scope.random.pick(scope.jumps), block)] : undefined,
  ),
  fence: (scope) => (scope.features.has("compute") ? [{ kind: "barrier", name: "memoryBarrierBuffer" }] : undefined),
  element,
  atomic,
  call,
};

/** The scope after a statement. */
export function after(scope: Scope, statement: Statement): Scope {
  return statement.kind === "declare"
    ? withRoots(scope, statement.isPinned ? "counter" : "local", [statement.variable])
    : scope;
}

export function block(start: Scope, count: number): Statement[] {
  const statements: Statement[] = [];
  let scope = start;
  for (let made = 0, tries = 0; made < count && tries < 10 * count; tries++) {
    const more = MAKERS[weighted(scope.random, scope.profile.statements)](scope);
    if (!more) continue;
    made++;
    statements.push(...more);
    scope = more.reduce(after, scope);
  }
  return statements;
}
