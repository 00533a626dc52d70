import type { Bits } from "../../core/program.js";
import { choose, overTables, select, type Case } from "./cases.js";
import { compute } from "./compute.js";
import { isFloatOp, simplifyFloat } from "./float.js";
import { cone, headFor, isConstant, type Graph, type Head, type Term } from "./graph.js";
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
  // Two allowed results stay two, even when both are constant.
  if (op === "feither") return g.node(head, args);

  if (args.every(isConstant)) return fold(g, head, args);
  const folded = args.every(mayBeTable) && overTables(g, args, width, (constants) => fold(g, head, constants));
  return folded || (isFloatOp(op) ? simplifyFloat(g, head, args) : simplifyInteger(g, head, args));
}

const mayBeTable = (term: Term): boolean => term.op === "cases" || isConstant(term);

function fold(g: Graph, head: Head, constants: readonly Term[]): Term {
  g.spend();
  const widths = constants.map((arg) => arg.width);
  const operands = constants.map((arg) => arg.value as Bits);
  return g.constant(compute(head, widths, operands), head.width);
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
