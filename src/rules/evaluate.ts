/** Terms on concrete inputs. */
import { doubtOfFloat, FIRM, LOOSE, TINY, type Doubt } from "../core/primitives/doubt.js";
import { FloatEvaluation } from "../core/primitives/float-evaluation.js";
import { FORMATS, isDenormal } from "../core/primitives/float-format.js";
import { FLOAT_RULES, type FloatArithmetic } from "../core/primitives/float.js";
import { integerFunction, isIntegerPrimitive } from "../core/primitives/integer.js";
import type { Bits } from "../core/program.js";
import { NO_FLOAT_FLAGS } from "../nir/decode/float-rules.js";
import { compute } from "../prove/terms/compute.js";
import { cone, type Term } from "../prove/terms/graph.js";

export type Assignment = ReadonlyMap<Term, Bits>;

const isArithmetic = (op: string): op is FloatArithmetic => Object.hasOwn(FLOAT_RULES, op);

/** Sums and products of a few such numbers are exact in a double. */
const isShort = (value: number): boolean => Math.abs(value) <= 4096 && Number.isInteger(value * 4096);

/** Computes all that some terms are made of, again for each assignment. An input that is not assigned is zero. */
export class Evaluator {
  private readonly terms: Term[];
  private readonly inputs: Term[];
  private readonly steps: (() => void)[];
  /** By the term's id. */
  private readonly values: Bits[];
  private readonly floats = new Map<Term, FloatEvaluation>();

  constructor(roots: Term[]) {
    this.terms = cone(roots);
    this.values = new Array<Bits>((this.terms.at(-1)?.id ?? 0) + 1).fill(0);
    for (const term of this.terms) this.values[term.id] = term.value ?? 0;
    this.inputs = this.terms.filter((term) => term.op === "unknown");
    this.steps = this.terms.filter((term) => term.args.length > 0).map((term) => this.stepFor(term));
  }

  run(assignment: Assignment): this {
    for (const input of this.inputs) this.values[input.id] = assignment.get(input) ?? (input.width === 64 ? 0n : 0);
    for (const step of this.steps) step();
    return this;
  }

  valueOf(term: Term): Bits {
    return this.values[term.id];
  }

  allHold(conditions: Term[]): boolean {
    return conditions.every((condition) => this.values[condition.id]);
  }

  /** For the last run, how far each term may be from its value over the reals. `LOOSE` where it has none. */
  doubts(): Map<Term, Doubt> {
    const doubts = new Map<Term, Doubt>();
    for (const term of this.terms) {
      const operands = term.args.map((arg) => doubts.get(arg)!);
      doubts.set(term, this.doubtOf(term, operands));
    }
    return doubts;
  }

  private stepFor(term: Term): () => void {
    const { values } = this;
    const { op, id, width, args, rules = NO_FLOAT_FLAGS } = term;
    const [a, b = a, c = a] = args.map((arg) => arg.id);
    if (op === "branch" || op === "select") return () => (values[id] = values[a] ? values[b] : values[c]);
    if (op === "cases") return () => (values[id] = values[args[this.caseTaken(term)].id]);
    if (isIntegerPrimitive(op) && args.length <= 2) {
      const operation = integerFunction(op, args[0].width, width);
      return () => (values[id] = operation(values[a], values[b]));
    }
    if (isArithmetic(op)) {
      const evaluation = new FloatEvaluation(op, args[0].width, width, rules);
      this.floats.set(term, evaluation);
      return () => (values[id] = evaluation.evaluate(values[a], values[b], values[c]));
    }
    const widths = args.map((arg) => arg.width);
    return () =>
      (values[id] = compute(
        term,
        widths,
        args.map((arg) => values[arg.id]),
      ));
  }

  private caseTaken({ args }: Term): number {
    let guard = 0;
    while (guard < args.length - 2 && !this.values[args[guard].id]) guard += 2;
    return guard + 1;
  }

  private doubtOf(term: Term, operands: Doubt[]): Doubt {
    const { op, args } = term;
    if (op === "branch" || op === "select") return operands[0] ? LOOSE : operands[this.valueOf(args[0]) ? 1 : 2];
    if (op === "cases")
      return operands.some((doubt, i) => i % 2 === 0 && doubt) ? LOOSE : operands[this.caseTaken(term)];
    const evaluation = this.floats.get(term);
    if (evaluation) return floatDoubt(evaluation, operands.map(doubtOfFloat));
    if (/^f2[iu]/.test(op)) return doubtOfFloat(operands[0]) ? LOOSE : FIRM;
    if (operands.some(Boolean)) return LOOSE;
    if (op !== "i2f" && op !== "u2f") return FIRM;
    const format = FORMATS[term.width];
    const magnitude = Math.abs(format.decode(this.valueOf(term)));
    return magnitude < 2 ** format.precision ? FIRM : magnitude * 2 ** -format.precision;
  }
}

function floatDoubt(x: FloatEvaluation, [da, db = FIRM, dc = FIRM]: Doubt[]): Doubt {
  const { rule, result, source, format } = x;
  const operands = [x.a, x.b, x.c];
  const isReal = (value: number): boolean => Number.isFinite(value) && !isDenormal(value, source);
  if (da + db + dc === LOOSE || !(rule.discrete ? !operands.some(Number.isNaN) : operands.every(isReal))) return LOOSE;
  // Rounding toward zero hides an overflow in the largest number.
  if (!(Math.abs(result) < format.largest) || (!rule.discrete && isDenormal(result, format))) return LOOSE;
  Object.assign(x, { da, db, dc });
  const isFirm = da + db + dc === FIRM;
  const isExact = isFirm && rule.exactOnShort?.(x) && operands.every(isShort) && result === unrounded(x);
  const own = isExact ? 0 : (rule.magnitude?.(x, result) ?? 0) * 2 ** (1 - Math.min(format.precision, 24));
  const doubt = own + (isFirm ? 0 : rule.spread(x, result));
  // Over the reals a zero has no sign, so its bits are in doubt.
  return Number.isNaN(doubt) ? LOOSE : doubt || (result === 0 && !rule.discrete ? TINY : FIRM);
}

const unrounded = ({ rule, a, b, c }: FloatEvaluation): number =>
  rule.value({ a, b, c, da: 0, db: 0, dc: 0, format: FORMATS[64], rounding: "rte" });
