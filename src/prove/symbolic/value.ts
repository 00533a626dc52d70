import { select } from "../terms/cases.js";
import type { Graph, Term } from "../terms/graph.js";
import { ite } from "../terms/logic.js";

/** `bits` means something only where `defined` holds. Elsewhere it is whatever keeps the term small. */
export interface Value {
  bits: Term;
  defined: Term;
}

export const definite = (g: Graph, bits: Term): Value => ({ bits, defined: g.true });
export const nothing = (g: Graph, width: number): Value => ({ bits: g.constant(0, width), defined: g.false });

export function partial(g: Graph, bits: Term, defined: Term): Value {
  return defined === g.false ? nothing(g, bits.width) : { bits, defined };
}

export function either(g: Graph, condition: Term, a: Value, b: Value): Value {
  if (a === b || condition === g.true) return a;
  if (condition === g.false) return b;
  const bits = a.defined === g.false ? b.bits : b.defined === g.false ? a.bits : select(g, condition, a.bits, b.bits);
  return partial(g, bits, ite(g, condition, a.defined, b.defined));
}
