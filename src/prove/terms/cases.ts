import { headFor, isConstant, type Graph, type Term } from "./graph.js";
import { and, ite, not, or } from "./logic.js";

export type Case = [guard: Term, value: Term];

/** Choices with more outcomes than this are nested, not flattened. */
const MAX_CASES = 24;

export function casesOf(g: Graph, term: Term): Case[] {
  if (term.op !== "cases") return [[g.true, term]];
  const cases: Case[] = [];
  for (let i = 0; i < term.args.length; i += 2) cases.push([term.args[i], term.args[i + 1]]);
  return cases;
}

const countOf = (term: Term): number => (term.op === "cases" ? term.args.length / 2 : 1);

/** One term for a choice, however its branches were nested. Exactly one guard must hold. */
export function choose(g: Graph, cases: Case[], width: number): Term {
  const live = cases.filter(([guard]) => guard !== g.false);
  if (width === 1) return live.reduce((sum, [guard, value]) => or(g, sum, and(g, guard, value)), g.false);
  const flatten = live.reduce((sum, [, value]) => sum + countOf(value), 0) <= 2 * MAX_CASES;
  const guards = new Map<Term, Term>();
  for (const [outer, nested] of live) {
    if (outer === g.true) return nested;
    for (const [inner, value] of flatten && countOf(nested) <= MAX_CASES ? casesOf(g, nested) : [[g.true, nested]]) {
      const guard = and(g, outer, inner);
      if (guard !== g.false) guards.set(value, or(g, guards.get(value) ?? g.false, guard));
    }
  }
  const values = [...guards].sort(([a], [b]) => a.id - b.id);
  if (values.length < 2) return values[0]?.[0] ?? g.constant(0, width);
  const args: Term[] = [];
  for (const [value, guard] of values) args.push(guard, value);
  return g.node(headFor("cases", width), args);
}

export function select(g: Graph, condition: Term, a: Term, b: Term): Term {
  if (a === b || isConstant(condition)) return condition.value ? a : b;
  if (a.width === 1) return ite(g, condition, a, b);
  const cases: Case[] = [
    [condition, a],
    [not(g, condition), b],
  ];
  return choose(g, cases, a.width);
}

/** The ways in which a term comes to a constant, if it always does. A 32-bit boolean is such a table. */
export function tableOf(g: Graph, term: Term): Case[] | undefined {
  if (isConstant(term)) return [[g.true, term]];
  if (term.op !== "cases") return undefined;
  return term.args.every((arg, i) => i % 2 === 0 || isConstant(arg)) ? casesOf(g, term) : undefined;
}

/** Applies an operation to each combination of constants, if all its operands are small tables. */
export function overTables(
  g: Graph,
  args: readonly Term[],
  width: number,
  apply: (constants: Term[]) => Term,
): Term | undefined {
  if (args.reduce((product, arg) => product * countOf(arg), 1) > MAX_CASES) return undefined;
  let rows: [Term, Term[]][] = [[g.true, []]];
  for (const table of args.map((arg) => tableOf(g, arg))) {
    if (!table) return undefined;
    rows = rows.flatMap(([outer, chosen]) =>
      table.map(([inner, value]): [Term, Term[]] => [and(g, outer, inner), [...chosen, value]]),
    );
  }
  return choose(
    g,
    rows.map(([guard, constants]) => [guard, apply(constants)]),
    width,
  );
}
