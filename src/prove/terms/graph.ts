import type { Primitive } from "../../nir/spec/alu/op.js";
import { wrapBits } from "../../core/primitives/integer.js";
import type { Bits, FloatRules } from "../../core/program.js";

/**
 * - `unknown`: a function of its operands about which only the name is known. An input is one.
 * - `branch`: a node of a decision diagram, `[atom, ifTrue, ifFalse]`. Any other boolean is an atom.
 * - `cases`: `[guard, value, guard, value, ...]`, where exactly one guard holds.
 * - `f2i_fits`, `f2u_fits`: whether the conversion to `name` bits is in range.
 */
export type Op = Primitive | "const" | "unknown" | "branch" | "cases" | "f2i_fits" | "f2u_fits";

/** Terms are interned, so equal terms are one object. Operands have lower ids than their users. */
export interface Term {
  readonly id: number;
  readonly op: Op;
  readonly width: number;
  readonly args: readonly Term[];
  /** What else tells two operations apart. */
  readonly name: string;
  readonly value?: Bits;
  readonly rules?: FloatRules;
  /** Whether every lane of a subgroup sees the same value. */
  readonly uniform: boolean;
  /** The next term with the same hash. */
  readonly chain?: Term;
}

export type Head = Pick<Term, "op" | "width"> & Partial<Pick<Term, "name" | "rules" | "uniform">>;

/** The frequent heads are made here, so that they have one shape. */
export function headFor(op: Op, width: number, name = "", rules?: FloatRules, uniform = true): Head {
  return { op, width, name, rules, uniform };
}

/** Thrown when the budget is spent, or the programs hold something that the encoding does not cover. */
export class GiveUp extends Error {}

/** Made once: taking a stack trace costs more than a small attempt does. */
const SPENT = new GiveUp("the budget is spent");

const NO_ARGS: readonly Term[] = [];

function areSame(a: readonly Term[], b: readonly Term[]): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

export type Key = number | string;

/** Tells triples of terms apart. Only in a huge graph does it make a string. */
export function keyOf(a: Term, b: Term, c: Term): Key {
  const ids = a.id | b.id | c.id;
  if (ids < 2 ** 10) return (a.id << 20) | (b.id << 10) | c.id;
  return ids < 2 ** 17 ? -((a.id * 2 ** 17 + b.id) * 2 ** 17 + c.id) : `${a.id},${b.id},${c.id}`;
}

/** The terms of both programs of a pair. */
export class Graph {
  /** Steps taken so far. Budgets count these, never time. */
  work = 0;
  limit = Infinity;
  readonly true: Term;
  readonly false: Term;
  /** Results of `ite`, by `keyOf` its operands. */
  readonly decisions = new Map<Key, Term>();
  private readonly interned = new Map<number, Term>();
  private readonly nameNumbers = new Map<string, number>();
  private readonly constants: Map<Bits, Term>[] = [];
  private count = 0;

  constructor() {
    this.false = this.constant(0, 1);
    this.true = this.constant(1, 1);
  }

  spend(steps = 1): void {
    this.work += steps;
    if (this.work > this.limit) throw SPENT;
  }

  constant(bits: Bits, width: number): Term {
    const value = wrapBits(bits, width);
    const known = (this.constants[width] ??= new Map());
    let term = known.get(value);
    if (!term) {
      term = {
        id: this.count++,
        op: "const",
        width,
        args: NO_ARGS,
        name: "",
        value,
        rules: undefined,
        uniform: true,
        chain: undefined,
      };
      known.set(value, term);
    }
    return term;
  }

  /** Interns a term as it is, without simplifying it. */
  node({ op, width, name = "", rules, uniform = true }: Head, args: readonly Term[]): Term {
    this.spend();
    let hash = width + op.length * 128 + op.charCodeAt(op.length - 1) * 4096;
    if (name !== "") hash ^= Math.imul(this.numberOf(name), 0x9e3779b1);
    let everywhere = uniform;
    for (let i = 0; i < args.length; i++) {
      hash = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) + args[i].id;
      everywhere &&= args[i].uniform;
    }
    hash &= 0x3fffffff;
    const chain = this.interned.get(hash);
    for (let known = chain; known; known = known.chain)
      if (known.op === op && known.width === width && known.name === name && areSame(known.args, args)) return known;
    const term = { id: this.count++, op, width, args, name, value: undefined, rules, uniform: everywhere, chain };
    this.interned.set(hash, term);
    return term;
  }

  private numberOf(name: string): number {
    let number = this.nameNumbers.get(name);
    if (number === undefined) this.nameNumbers.set(name, (number = this.nameNumbers.size + 1));
    return number;
  }

  unknown(name: string, width: number, args: readonly Term[] = [], uniform = false): Term {
    return this.node(headFor("unknown", width, name, undefined, uniform), args);
  }
}

export const isConstant = (term: Term): boolean => term.value !== undefined;
export const bigValue = (term: Term): bigint => BigInt(term.value ?? 0);
export const allOnes = (width: number): bigint => (1n << BigInt(width)) - 1n;
export const byId = (a: Term, b: Term): number => a.id - b.id;

/** The terms that `roots` are made of, operands first, without those that `skip` names and what only they use. */
export function cone(roots: readonly Term[], skip?: (term: Term) => boolean): Term[] {
  const seen = new Set<Term>();
  const pending = [...roots];
  for (let term = pending.pop(); term; term = pending.pop()) {
    if (seen.has(term) || skip?.(term)) continue;
    seen.add(term);
    for (const arg of term.args) pending.push(arg);
  }
  return [...seen].sort(byId);
}
