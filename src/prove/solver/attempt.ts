import type { Pair } from "../../core/program.js";
import type { Pins } from "../../execute/world.js";
import type { Encoding } from "../encode.js";
import type { Goal } from "../goals.js";
import { Interpretation } from "../sampling.js";
import { isFloatOp } from "../terms/float-heads.js";
import { cone, isConstant, type Op, type Term } from "../terms/graph.js";
import { all, and } from "../terms/logic.js";
import { apply } from "../terms/simplify.js";
import { pinsOf } from "./pins.js";
import { ask, termsOf, type Query } from "./query.js";

/** In Z3's units, of which a million take most of a second. No query starts once an attempt has used its share. */
const LIMITS = { query: 2_000_000, floatQuery: 1_000_000, attempt: 2_000_000, leastCharge: 20_000 };
const SAMPLES = { real: 40, opaque: 8 };
/** A goal with fewer terms is sent whole. */
const SMALL_GOAL = 150;
const SMALL_INPUT = 2048;
const MAX_TERMS = 6000;
const MAX_IEEE_OPERATIONS = 10;

/** An empty list of inputs on which a goal may fail means that nothing was learned. */
export type Finding = "holds" | Pins[];

/** The float results and texels that the goal's two sides agree on, or do not use at all. */
function commonParts(goal: Goal, terms: Term[], isLoad: (term: Term) => boolean): Set<Term> {
  const [left, right] = [new Set(cone([goal.left])), new Set(cone([goal.right]))];
  const isOpaque = (term: Term): boolean =>
    isFloatOp(term.op) || (term.op === "unknown" && term.args.length > 0 && !isLoad(term));
  return new Set(terms.filter((term) => isOpaque(term) && left.has(term) === right.has(term)));
}

const CHEAP_FLOAT_OPS = new Set<Op>([
  "fneg", "fabs", "fmin", "fmax", "ffloor", "fceil", "ftrunc", "fround_even", "feq", "flt", "fge",
  "f2f", "f2f_rtne", "f2f_rtz", "f2fmp", "f2i", "f2u", "f2i_fits", "f2u_fits", "i2f", "u2f",
]); // prettier-ignore

/** Whether the IEEE theory turns the operation into few enough gates to get anywhere. */
function isCheap({ op, width, args }: Term): boolean {
  if (op === "fadd" || op === "fmul") return width <= 32 && (op === "fadd" || isConstant(args[1]));
  return CHEAP_FLOAT_OPS.has(op);
}

/** The IEEE theory knows nothing of latitude, so it may only compare operations that have the same. */
function suitsIeee(terms: Term[], { left, right }: Goal): boolean {
  const floats = terms.filter((term) => isFloatOp(term.op));
  const rules = new Set(floats.flatMap((term) => (term.rules ? [term.name] : [])));
  const hasLatitude = (side: Term): boolean => cone([side]).some((term) => term.rules);
  const isSmall = floats.length > 0 && floats.length <= MAX_IEEE_OPERATIONS && floats.every(isCheap);
  return isSmall && rules.size <= 1 && (hasLatitude(left) || !hasLatitude(right));
}

/** Decides goals of one pair, under one budget. Z3 is asked only what cheaper means leave open. */
export class Attempt {
  private budget = LIMITS.attempt;
  private readonly real: Interpretation[];
  private readonly opaque: Interpretation[];

  constructor(
    private readonly pair: Pair,
    private readonly encoding: Encoding,
  ) {
    const { graph } = encoding;
    this.real = Array.from({ length: SAMPLES.real }, (_, seed) => new Interpretation(graph, seed));
    this.opaque = Array.from({ length: SAMPLES.opaque }, (_, seed) => new Interpretation(graph, seed, true));
  }

  get isSpent(): boolean {
    return this.budget <= 0;
  }

  /** An input on which the goal fails, if one turns up among a few arbitrary ones. */
  guess(goal: Goal): Pins | undefined {
    const sample = this.real.find((each) => each.refutes(goal));
    return sample && this.pins(termsOf({ goal, cut: new Set() }), (term) => sample.valueOf(term));
  }

  async decide(bare: Goal): Promise<Finding> {
    const goal = this.withLaunch(bare);
    const found: Pins[] = [];
    for (const query of this.queries(goal)) {
      if (this.isSpent) break;
      const { result, cost } = await ask(query);
      this.budget -= Math.max(cost, LIMITS.leastCharge);
      if (result === "holds") return result;
      if (result === "undecided") break;
      found.unshift(this.pins(termsOf(query), (term) => result.get(term)));
    }
    return found;
  }

  /** Inputs that break the goal and are small, so that the loops they bound end soon enough to be run. */
  async smallInputs(goal: Goal): Promise<Pins[]> {
    const { graph: g, traces } = this.encoding;
    const limit = g.constant(SMALL_INPUT, 32);
    const bounds = termsOf({ goal, cut: new Set() })
      .filter((term) => term.width === 32 && traces.before.loads.has(term.name))
      .map((load) => apply(g, { op: "ult", width: 1 }, [load, limit]));
    const finding = bounds.length ? await this.decide({ ...goal, given: all(g, [goal.given, ...bounds]) }) : [];
    return finding === "holds" ? [] : finding;
  }

  /** Inputs that break the goal within the limits that most drivers have. Only those are believed. */
  async usualInputs(goal: Goal): Promise<Pins[]> {
    const { graph: g, traces } = this.encoding;
    const bounds = termsOf({ goal, cut: new Set() }).flatMap((term) => {
      const limits = (traces.before.loads.get(term.name) ?? traces.after.loads.get(term.name))?.space.usualLimits;
      const limit = limits?.[Number(term.args.at(-1)?.value) >> 2] ?? Infinity;
      return term.width === 32 && limit < 2 ** 31
        ? [apply(g, { op: "ult", width: 1 }, [term, g.constant(limit + 1, 32)])]
        : [];
    });
    const finding = bounds.length ? await this.decide({ ...goal, given: all(g, [goal.given, ...bounds]) }) : [];
    return finding === "holds" ? [] : finding;
  }

  private queries(goal: Goal): Query[] {
    const { loads } = this.encoding.traces.before;
    const whole = { goal, cut: new Set<Term>() };
    const terms = termsOf(whole);
    const sliced = { goal, cut: commonParts(goal, terms, (term) => loads.has(term.name)) };
    const slice = termsOf(sliced);
    if (slice.length > MAX_TERMS) return [];

    const queries: Query[] = [];
    if (!this.opaque.some((sample) => sample.refutes(goal)))
      queries.push({ ...(terms.length <= SMALL_GOAL ? whole : sliced), floats: "uninterpreted", limit: LIMITS.query });
    const exact =
      terms.length <= MAX_TERMS && suitsIeee(terms, goal) ? whole : suitsIeee(slice, goal) ? sliced : undefined;
    if (exact) queries.push({ ...exact, floats: "ieee", limit: LIMITS.floatQuery });
    return queries;
  }

  /** Adds to the premise that an invocation lies within its workgroup. */
  private withLaunch(goal: Goal): Goal {
    const { graph: g } = this.encoding;
    const { before, after } = this.pair;
    if (before.stage !== "compute" || before.caveats.length > 0) return goal;
    const size = g.constant(Math.max(before.dispatch.groupSize, after.dispatch.groupSize), 32);
    const inside = apply(g, { op: "ult", width: 1 }, [g.unknown("invocation", 32), size]);
    return { ...goal, given: and(g, goal.given, inside) };
  }

  private pins(terms: Term[], valueOf: Parameters<typeof pinsOf>[3]): Pins {
    return pinsOf(this.pair.before.stage, this.encoding.traces, terms, valueOf);
  }
}
