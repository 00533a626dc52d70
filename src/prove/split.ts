import { range } from "../nir/spec/alu/idioms.js";
import { isCommutative } from "../core/primitives/signatures.js";
import type { Goal } from "./goals.js";
import { Interpretation } from "./sampling.js";
import { casesOf } from "./terms/cases.js";
import { bigValue, cone, GiveUp, isConstant, type Graph, type Term } from "./terms/graph.js";
import { linearOf } from "./terms/linear.js";
import { and, atomsOf, forcedAtoms, topAtom, xor } from "./terms/logic.js";
import { Substitution } from "./terms/simplify.js";

/** An index with no more values than this is tried with each. */
const MAX_INDEX = 256n;
const MAX_DEPTH = 200;
const SAMPLES = 8;

type Assignment = [term: Term, value: Term][];

const isRange = ({ op, args }: Term): boolean => op === "ult" && isConstant(args[1]) && bigValue(args[1]) <= MAX_INDEX;

/** The operands that would have to be equal for two terms to be, if they have the same shape. */
function operandPairs(g: Graph, a: Term, b: Term): [Term, Term][] | undefined {
  if (a.op !== b.op || a.name !== b.name || a.args.length !== b.args.length || a.args.length === 0) return undefined;
  if (a.op === "cases") {
    const others = new Map(casesOf(g, b));
    const pairs = casesOf(g, a).map(([guard, value]) => [value, others.get(guard)]);
    return pairs.every(([, other]) => other) ? (pairs as [Term, Term][]) : undefined;
  }
  if (a.op === "branch") return undefined;
  const rest = [...b.args];
  const take = (matches: (other: Term) => boolean): Term | undefined => {
    // Only the first two operands of an ffma commute.
    const at = isCommutative(a.op) && a.op !== "ffma" ? rest.findIndex(matches) : -1;
    return at < 0 ? undefined : rest.splice(at, 1)[0];
  };
  const pairs = a.args
    .filter((arg) => !take((other) => other === arg))
    .map((arg) => [arg, take((other) => other.op === arg.op && other.name === arg.name)])
    .map(([arg, other]) => [arg, other ?? rest.shift()] as [Term, Term]);
  return pairs.every(([x, y]) => x.width === y.width) ? pairs : undefined;
}

/** Proves goals by cases: it fixes a condition or an index, normalises again, and goes on until both sides are one. */
export class Splitter {
  private readonly results = new Map<string, boolean>();
  private readonly substitutions = new Map<string, Substitution>();

  private drawn?: Interpretation[];

  constructor(private readonly g: Graph) {}

  /** False if it fails, or would take more than `budget` steps. */
  proves(goal: Goal, budget: number): boolean {
    const { g } = this;
    const outer = g.limit;
    g.limit = Math.min(outer, g.work + budget);
    try {
      return !this.isRefuted(goal) && this.holds(goal, 0, true);
    } catch (error) {
      if (error instanceof GiveUp) return false;
      throw error;
    } finally {
      g.limit = outer;
    }
  }

  isRefuted(goal: Goal): boolean {
    return this.samples.some((sample) => sample.refutes(goal));
  }

  /** A dearer `isRefuted`, which also tries samples that are made to meet the premise. */
  isFalse(goal: Goal): boolean {
    const refutes = (sample: Interpretation): boolean =>
      sample.valueOf(goal.left) !== sample.valueOf(goal.right) && sample.meeting(goal.given).refutes(goal);
    return this.isRefuted(goal) || this.samples.some(refutes);
  }

  /** A hastier `proves`, for very many goals of which most are false, under premises that samples seldom meet. */
  provesQuickly(goal: Goal, budget: number): boolean {
    const isUnlikely = this.samples
      .slice(1, 3)
      .every((sample) => sample.valueOf(goal.left) !== sample.valueOf(goal.right));
    return !isUnlikely && this.proves(goal, budget);
  }

  private get samples(): Interpretation[] {
    return (this.drawn ??= range(SAMPLES).map((seed) => new Interpretation(this.g, seed)));
  }

  private holds(goal: Goal, depth: number, mayDescend: boolean): boolean {
    const { g } = this;
    const { given, left, right } = goal;
    if (left === right || given === g.false) return true;
    if (left.width === 1 && and(g, given, xor(g, left, right)) === g.false) return true;
    if (depth > MAX_DEPTH) return false;
    const key = `${given.id} ${left.id} ${right.id}`;
    let result = this.results.get(key);
    if (result === undefined) this.results.set(key, (result = this.search(goal, depth + 1, mayDescend)));
    return result;
  }

  private search(goal: Goal, depth: number, mayDescend: boolean): boolean {
    const narrowed = this.narrowed(goal);
    if (narrowed) return this.holds(narrowed, depth, mayDescend);

    const parts = mayDescend ? this.differingParts(goal) : undefined;
    const hopeful = parts?.every((part) => !this.isRefuted(part));
    if (hopeful && parts?.every((part) => this.holds(part, depth, true))) return true;

    const cases = this.cases(goal);
    return !!cases?.every((each) => this.holds(this.under(each, goal), depth, mayDescend && !hopeful));
  }

  /** The goal with the conditions that its premise decides filled in, if that changes it. */
  private narrowed(goal: Goal): Goal | undefined {
    const { g } = this;
    const forced = [...forcedAtoms(g, goal.given)];
    // A range stays in the premise, where `cases` finds it.
    const known = forced.flatMap(([atom, value]) => (isRange(atom) && value === g.true ? [] : this.fix(atom, value)));
    if (known.length === 0) return undefined;
    const { given, left, right } = this.under(known, goal);
    return given === goal.given && left === goal.left && right === goal.right ? undefined : { given, left, right };
  }

  /** Goes down both terms for as long as they have the same shape. */
  private differingParts({ given, left, right }: Goal): Goal[] | undefined {
    const pending = operandPairs(this.g, left, right);
    const [parts, seen] = [[] as Goal[], new Set<string>()];
    for (const [a, b] of pending ?? []) {
      this.g.spend();
      if (a === b || seen.has(`${a.id} ${b.id}`)) continue;
      seen.add(`${a.id} ${b.id}`);
      const deeper = operandPairs(this.g, a, b);
      if (deeper?.every(([x, y]) => !this.isRefuted({ given, left: x, right: y }))) pending?.push(...deeper);
      else parts.push({ given, left: a, right: b });
    }
    return pending && parts;
  }

  /** Assignments that cover every input between them, chosen from what the two sides do not have in common. */
  private cases({ given, left, right }: Goal): Assignment[] | undefined {
    const { g } = this;
    const cones = [left, right, given].map((root) => {
      const terms = cone([root]);
      g.spend(terms.length >> 1);
      return terms;
    });
    const [ours, theirs, premise] = [new Set(cones[0]), new Set(cones[1]), cones[2]];
    const unshared = [...ours, ...theirs].filter((term) => ours.has(term) !== theirs.has(term));
    const isSettled = isConstant(left) && isConstant(right);
    const relevant = new Set(isSettled ? premise : unshared.flatMap((term) => [term, ...term.args]));

    const ranges = [...premise, ...ours, ...theirs].filter(isRange);
    const [bound] = ranges
      .filter(({ args: [index] }) => relevant.has(this.fixIndex(index, 0n)[0]))
      .sort((a, b) => a.args[0].id - b.args[0].id || Number(bigValue(b.args[1]) - bigValue(a.args[1])));
    if (bound) return this.eachIndex(bound);

    const isChoice = (term: Term): boolean => term.width === 1 && !isConstant(term) && term.op !== "select";
    const atoms = [...relevant].filter(isChoice).map(topAtom).filter(isChoice);
    const atom = atoms.reduce<Term | undefined>((a, b) => (a && a.id < b.id ? a : b), undefined) ?? atomsOf(given)[0];
    if (!atom) return undefined;
    return isRange(atom) ? this.eachIndex(atom) : [this.fix(atom, g.true), this.fix(atom, g.false)];
  }

  private eachIndex(bound: Term): Assignment[] {
    const [index, limit] = bound.args;
    const inside = range(Number(limit.value)).map((i): Assignment => [
      this.fixIndex(index, BigInt(i)),
      [bound, this.g.true],
    ]);
    return [...inside, [[bound, this.g.false]]];
  }

  /** What follows from `index` having a value: for `i + 2`, the value of `i`. */
  private fixIndex(index: Term, value: bigint): Assignment[number] {
    const { factors, constant } = linearOf([[index, 1n]], index.width);
    const [[term, factor] = [index, 0n], ...more] = factors;
    const isOffset = factor === 1n && more.length === 0;
    return [isOffset ? term : index, this.g.constant(isOffset ? value - constant : value, index.width)];
  }

  private fix(atom: Term, value: Term): Assignment {
    const [a, b] = atom.args;
    const pins = atom.op === "ieq" && value === this.g.true && isConstant(b);
    return pins ? [[atom, value], this.fixIndex(a, bigValue(b))] : [[atom, value]];
  }

  private under(assignment: Assignment, { given, left, right }: Goal): Goal {
    const key = assignment.map(([term, value]) => `${term.id}=${value.id}`).join();
    let known = this.substitutions.get(key);
    if (!known) this.substitutions.set(key, (known = new Substitution(this.g, new Map(assignment))));
    const premise = known.of(given);
    return premise === this.g.false
      ? { given: premise, left, right }
      : { given: premise, left: known.of(left), right: known.of(right) };
  }
}
