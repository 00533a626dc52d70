/** What float arithmetic would compute without rounding. */
import { FORMATS, isDenormal } from "../../core/primitives/float-format.js";
import { tableOf } from "../terms/cases.js";
import { floatHead } from "../terms/float-heads.js";
import { fold } from "../terms/fold.js";
import { cone, type Graph, type Op, type Term } from "../terms/graph.js";

export interface Field<T> {
  constant(value: number): T;
  plus(a: T, b: T): T;
  times(a: T, b: T): T;
  /** The value of an operand. */
  of(term: Term): T;
  reciprocalOf(term: Term): T;
}

const ARITHMETIC = new Set<Op>(["fadd", "fmul", "ffma", "fneg", "fdiv", "feither"]);

export const isArithmetic = ({ op }: Term): boolean => ARITHMETIC.has(op);

/** Undefined unless the term is a constant that is zero or a normal number. */
export function ordinaryValue({ value, width }: Term): number | undefined {
  const number = value === undefined ? NaN : FORMATS[width]?.decode(value);
  return Number.isFinite(number) && !isDenormal(number, FORMATS[width]) ? number : undefined;
}

/** Negating a choice among constants makes another such choice. The older of the two stands for both. */
function operandValue<T>(g: Graph, field: Field<T>, term: Term): T {
  const opposite = term.op === "cases" && tableOf(g, term) && fold(g, floatHead("fneg", term.width), [term]);
  return opposite && opposite.id < term.id ? field.times(field.constant(-1), field.of(opposite)) : field.of(term);
}

/** An arithmetic term as a function of its operands. Of the two that `feither` allows, it takes the first. */
export function realValue<T>(g: Graph, field: Field<T>, { op, args }: Term): T {
  const operand = (i: number): T => operandValue(g, field, args[i]);
  if (op === "feither") return operand(0);
  if (op === "fneg") return field.times(field.constant(-1), operand(0));
  if (op === "fadd") return field.plus(operand(0), operand(1));
  const product = field.times(operand(0), op === "fdiv" ? field.reciprocalOf(args[1]) : operand(1));
  return op === "ffma" ? field.plus(product, operand(2)) : product;
}

/** Adds the arithmetic in `root` that `values` lacks, operands first, so that `field.of` can read those from it. */
export function addValues<T>(g: Graph, field: Field<T>, values: Map<Term, T>, root: Term): void {
  for (const term of cone([root], (each) => !isArithmetic(each) || values.has(each)))
    values.set(term, realValue(g, field, term));
}
