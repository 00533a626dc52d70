import { wrapBits } from "../../core/primitives/integer.js";
import type { Bits } from "../../core/program.js";
import type { Goal } from "../goals.js";
import { isFloatOp } from "../terms/float-heads.js";
import { cone, type Term } from "../terms/graph.js";
import { bitVectorExpression, holds, literal, sort } from "./bit-vectors.js";
import { floatExpression } from "./floats.js";
import { z3 } from "./z3.js";

export interface Query {
  goal: Goal;
  /** Terms to take as arbitrary values, whatever they are made of. */
  cut: ReadonlySet<Term>;
  floats: "uninterpreted" | "ieee";
  /** In Z3's own units, which count steps and not time. */
  limit: number;
}

/** The values of the unknowns and their operands in a model. */
export type Model = Map<Term, Bits>;

export interface Answer {
  result: "holds" | Model | "undecided";
  /** How much of the limit it took. */
  cost: number;
}

const MAX_MEGABYTES = 1024;

/** The terms that a query spells out, operands first. */
export function termsOf({ goal, cut }: Pick<Query, "goal" | "cut">): Term[] {
  return cone([goal.given, goal.left, goal.right], (term) => cut.has(term));
}

/** Names count from zero in each script, so that the components of a vector ask the same question and share its answer. */
class Script {
  readonly lines: string[] = [];
  private readonly names = new Map<Term, string>();
  private readonly functions = new Map<string, string>();

  constructor(private readonly floats: Query["floats"]) {}

  /** A term that was not defined is arbitrary. */
  nameOf(term: Term): string {
    if (term.value !== undefined) return literal(term.value, term.width);
    if (!this.names.has(term)) this.lines.push(`(declare-const ${this.assignName(term)} ${sort(term.width)})`);
    return this.names.get(term) as string;
  }

  define(term: Term): void {
    if (term.args.length === 0) return;
    const operands = term.args.map((arg) => this.nameOf(arg));
    const interpreted = isFloatOp(term.op)
      ? this.floats === "ieee" && floatExpression(term, operands)
      : bitVectorExpression(term, operands);
    const expression = interpreted || `(${this.functionFor(term)} ${operands.join(" ")})`;
    this.lines.push(`(define-const ${this.assignName(term)} ${sort(term.width)} ${expression})`);
  }

  private assignName(term: Term): string {
    return this.names.set(term, `t${this.names.size}`).get(term) as string;
  }

  private functionFor({ op, name, width, args }: Term): string {
    const signature = `(${args.map((arg) => sort(arg.width)).join(" ")}) ${sort(width)}`;
    const key = `${op} ${name} ${signature}`;
    if (!this.functions.has(key)) {
      this.functions.set(key, `f${this.functions.size}`);
      this.lines.push(`(declare-fun ${this.functions.get(key)} ${signature})`);
    }
    return this.functions.get(key) as string;
  }
}

/** A load at a constant address is a plain variable, unless a load at a computed address may be the same one. */
function plainInputs(terms: Term[]): Set<Term> {
  const unknowns = terms.filter((term) => term.op === "unknown");
  const isComputed = (term: Term): boolean => term.args.some((arg) => arg.value === undefined);
  const computed = new Set(unknowns.filter(isComputed).map((term) => term.name));
  return new Set(unknowns.filter((term) => !computed.has(term.name)));
}

/** Asks Z3 for an input on which the goal fails. */
export async function ask(query: Query): Promise<Answer> {
  const { given, left, right } = query.goal;
  const script = new Script(query.floats);
  const terms = termsOf(query);
  const plain = plainInputs(terms);
  for (const term of terms) if (!plain.has(term)) script.define(term);
  const wanted = terms.flatMap((term) => (term.op === "unknown" ? [term, ...term.args] : []));
  const shown = [...new Set([left, right, ...wanted])];
  const [premise, ...names] = [given, ...shown].map((term) => script.nameOf(term));
  const text = [
    `(set-option :memory_max_size ${MAX_MEGABYTES})`,
    ...script.lines,
    `(assert (and ${holds(premise)} (distinct ${script.nameOf(left)} ${script.nameOf(right)})))`,
    `(set-option :rlimit ${query.limit})`,
    "(check-sat)",
    "(set-option :rlimit 0)",
    "(get-info :rlimit)",
    `(get-value (${names.join(" ")}))`,
  ].join("\n");

  // The verdict must be the first line: an error before it means that part of the script was left out.
  const output = (await z3.run(text)) ?? "";
  const [, verdict, cost = query.limit] = /^(sat|unsat)\n\(:rlimit (\d+)\)/.exec(output) ?? [];
  const values = [...output.matchAll(/ #([xb][0-9a-f]+)\)/g)].map(([, digits]) => BigInt(`0${digits}`));
  if (verdict === "unsat") return { result: "holds", cost: Number(cost) };
  if (verdict !== "sat" || values.length !== shown.length) return { result: "undecided", cost: query.limit };
  return { result: new Map(shown.map((term, i) => [term, wrapBits(values[i], term.width)])), cost: Number(cost) };
}
