import { choose, select, type Case } from "./cases.js";
import { isFloatOp } from "./float-heads.js";
import { simplifyFloat } from "./float.js";
import { fold } from "./fold.js";
import { cone, headFor, type Graph, type Head, type Term } from "./graph.js";
import { simplifyInteger } from "./integer.js";

/** An operation on terms, in normal form. */
export function apply(g: Graph, head: Head, args: readonly Term[]): Term {
  const { op, width } = head;
  if (op === "unknown") return g.node(head, args);
  if (op === "branch" || op === "select") return select(g, args[0], args[1], args[2]);
  if (op === "cases") {
    const cases = args.flatMap((guard, i): Case[] => (i % 2 ? [] : [[guard, args[i + 1]]]));
    return choose(g, cases, width);
  }
  // Folding would keep only the first of its two allowed results.
  if (op === "feither") return g.node(head, args);

  return fold(g, head, args) ?? (isFloatOp(op) ? simplifyFloat(g, head, args) : simplifyInteger(g, head, args));
}

/** Rewrites terms for the case in which some of their parts have known values. */
export class Substitution {
  private readonly done: Map<Term, Term>;
  private readonly oldest: number;

  constructor(
    private readonly g: Graph,
    private readonly known: ReadonlyMap<Term, Term>,
  ) {
    this.done = new Map(known);
    this.oldest = [...known.keys()].reduce((least, term) => Math.min(least, term.id), Infinity);
  }

  of(root: Term): Term {
    const { g, done, known } = this;
    for (const term of cone([root], (each) => each.id < this.oldest || done.has(each))) {
      g.spend();
      const args = term.args.map((arg) => done.get(arg) ?? arg);
      const rebuilt = args.some((arg, i) => arg !== term.args[i]) ? apply(g, headOf(term), args) : term;
      done.set(term, known.get(rebuilt) ?? rebuilt);
    }
    return done.get(root) ?? root;
  }
}

/** A term is uniform if its operation and operands are, so an unknown one must say which of the two made it vary. */
function headOf(term: Term): Head {
  const { op, width, name, rules } = term;
  return headFor(op, width, name, rules, op !== "unknown" || term.uniform);
}
