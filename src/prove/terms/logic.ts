import { headFor, isConstant, keyOf, type Graph, type Key, type Term } from "./graph.js";

/** Booleans are ordered decision diagrams over atoms, the newest atom on top, so equivalent formulas are one term. */

/** An operation that takes more steps than this is left as an atom, which keeps the diagrams from exploding. */
const MAX_STEPS = 600;

const BRANCH = headFor("branch", 1);

export const topAtom = (term: Term): Term => (term.op === "branch" ? term.args[0] : term);

/** `term` with `atom`, which no atom of it is newer than, fixed. */
export function cofactor(g: Graph, term: Term, atom: Term, value: boolean): Term {
  if (term === atom) return value ? g.true : g.false;
  return term.op === "branch" && term.args[0] === atom ? term.args[value ? 1 : 2] : term;
}

function branch(g: Graph, atom: Term, ifTrue: Term, ifFalse: Term): Term {
  if (ifTrue === ifFalse) return ifTrue;
  return ifTrue === g.true && ifFalse === g.false ? atom : g.node(BRANCH, [atom, ifTrue, ifFalse]);
}

const newer = (a: Term, b: Term): Term => (b.id > a.id ? b : a);

function expand(g: Graph, c: Term, then: Term, otherwise: Term, fuel: { steps: number }): Term | undefined {
  if (isConstant(c)) return c.value ? then : otherwise;
  const a = then === c ? g.true : then;
  const b = otherwise === c ? g.false : otherwise;
  if (a === b) return a;
  if (a === g.true && b === g.false) return c;
  const key = keyOf(c, a, b);
  let result = g.decisions.get(key);
  if (result) return result;
  if (fuel.steps-- <= 0) return undefined;

  g.spend();
  const atom = newer(newer(topAtom(c), topAtom(a)), topAtom(b));
  const ifTrue = expand(g, cofactor(g, c, atom, true), cofactor(g, a, atom, true), cofactor(g, b, atom, true), fuel);
  const ifFalse =
    ifTrue && expand(g, cofactor(g, c, atom, false), cofactor(g, a, atom, false), cofactor(g, b, atom, false), fuel);
  if (!ifTrue || !ifFalse) return undefined;
  // A remembered result may be an atom that stands for a large diagram, and is then out of order here.
  if (topAtom(ifTrue).id >= atom.id || topAtom(ifFalse).id >= atom.id) return undefined;
  g.decisions.set(key, (result = branch(g, atom, ifTrue, ifFalse)));
  return result;
}

export function ite(g: Graph, c: Term, a: Term, b: Term): Term {
  if (isConstant(c)) return c.value ? a : b;
  if (a === c && b === g.false) return c;
  let result = expand(g, c, a, b, { steps: MAX_STEPS });
  if (!result) g.decisions.set(keyOf(c, a, b), (result = g.node({ op: "select", width: 1 }, [c, a, b])));
  return result;
}

export const not = (g: Graph, a: Term): Term => ite(g, a, g.false, g.true);
export const and = (g: Graph, a: Term, b: Term): Term => (a.id < b.id ? ite(g, a, b, g.false) : ite(g, b, a, g.false));
export const or = (g: Graph, a: Term, b: Term): Term => (a.id < b.id ? ite(g, a, g.true, b) : ite(g, b, g.true, a));
export const xor = (g: Graph, a: Term, b: Term): Term => (a === b ? g.false : ite(g, a, not(g, b), b));
export const andNot = (g: Graph, a: Term, b: Term): Term => (a === b ? g.false : ite(g, b, g.false, a));
export const implies = (g: Graph, a: Term, b: Term): Term => ite(g, a, b, g.true);
export const all = (g: Graph, terms: readonly Term[]): Term => terms.reduce((a, b) => and(g, a, b), g.true);

/** A formula, usually a smaller one, that agrees with `term` wherever `care` holds. */
export function restrict(g: Graph, term: Term, care: Term): Term {
  const done = new Map<Key, Term>();
  let steps = MAX_STEPS;
  const visit = (f: Term, c: Term): Term => {
    if (isConstant(f) || isConstant(c)) return f;
    if (f === c) return g.true;
    const key = keyOf(f, c, c);
    let result = done.get(key);
    if (result) return result;
    if (steps-- <= 0) return f;
    g.spend();
    const atom = topAtom(topAtom(c).id > topAtom(f).id ? c : f);
    const [c1, c0] = [cofactor(g, c, atom, true), cofactor(g, c, atom, false)];
    const [f1, f0] = [cofactor(g, f, atom, true), cofactor(g, f, atom, false)];
    if (c0 === g.false) result = visit(f1, c1);
    else if (c1 === g.false) result = visit(f0, c0);
    else result = f1 === f0 ? visit(f, or(g, c1, c0)) : ite(g, atom, visit(f1, c1), visit(f0, c0));
    done.set(key, result);
    return result;
  };
  return visit(term, care);
}

/** The nodes of a diagram, the atoms at its foot included, lowest first. */
function nodesOf(term: Term): Term[] {
  const nodes = new Set([term]);
  for (const node of nodes) if (node.op === "branch") nodes.add(node.args[1]).add(node.args[2]);
  return [...nodes].filter((node) => !isConstant(node)).sort((a, b) => a.id - b.id);
}

export const atomsOf = (term: Term): Term[] => [...new Set(nodesOf(term).map(topAtom))];

export function mapAtoms(g: Graph, term: Term, replace: (atom: Term) => Term): Term {
  const done = new Map<Term, Term>();
  const mapped = (node: Term): Term => done.get(node) ?? node;
  for (const node of nodesOf(term)) {
    const [atom, a, b] = node.op === "branch" ? node.args : [node, g.true, g.false];
    done.set(node, ite(g, replace(atom), mapped(a), mapped(b)));
  }
  return mapped(term);
}

/** The atoms that have one value wherever `term` holds. */
export function forcedAtoms(g: Graph, term: Term): Map<Term, Term> {
  const nodes = nodesOf(term).sort((a, b) => topAtom(b).id - topAtom(a).id);
  g.spend(nodes.length);
  const forced = new Map<Term, Term>();
  const free = new Set<Term>();
  // Some path has gone straight to the atom with this id, and so leaves open every newer one still to come.
  let skippedTo = Infinity;
  let [current, reached]: [Term?, number?] = [];
  for (const node of nodes) {
    const atom = topAtom(node);
    if (atom !== current) [current, skippedTo] = [atom, reached ?? Infinity];
    if (skippedTo < atom.id) free.add(atom);
    for (const value of [true, false]) {
      const next = cofactor(g, node, atom, value);
      if (next === g.false) continue;
      const bit = value ? g.true : g.false;
      if ((forced.get(atom) ?? bit) !== bit) free.add(atom);
      forced.set(atom, bit);
      reached = Math.min(reached ?? Infinity, topAtom(next).id);
    }
  }
  for (const atom of free) forced.delete(atom);
  return forced;
}
