import { mix } from "../../core/random.js";
import type { Graph, Term } from "../terms/graph.js";
import { addValues, ordinaryValue, type Field } from "./real-value.js";

/** Small enough that a double holds the product of two residues exactly. */
const PRIME = 2 ** 26 - 5;
const HALF = (PRIME + 1) / 2;

const times = (a: number, b: number): number => (a * b) % PRIME;

function inverse(value: number): number {
  let result = 1;
  for (let exponent = PRIME - 2, square = value; exponent > 0; exponent >>= 1, square = times(square, square))
    if (exponent & 1) result = times(result, square);
  return result;
}

function residueOf(value: number): number {
  let [whole, scale] = [value, 1];
  while (!Number.isInteger(whole)) [whole, scale] = [2 * whole, times(scale, HALF)];
  return times(((whole % PRIME) + PRIME) % PRIME, scale);
}

/**
 * One program's float results, by their value modulo a prime at one arbitrary point. Unlike a real value, that never
 * overflows, but a folded constant changes it altogether. It too only suggests a match.
 */
export class Residues {
  private readonly values = new Map<Term, number>();
  private readonly results = new Map<number, Term>();
  private readonly field: Field<number> = {
    constant: residueOf,
    plus: (a, b) => (a + b) % PRIME,
    times,
    of: (term) => {
      const known = this.values.get(term);
      if (known !== undefined) return known;
      const constant = ordinaryValue(term);
      return constant === undefined ? (mix(term.id, 1) >>> 0) % PRIME : residueOf(constant);
    },
    reciprocalOf: (term) => inverse(this.field.of(term)),
  };

  constructor(
    private readonly g: Graph,
    results: Iterable<Term>,
  ) {
    for (const term of results) this.results.set(this.valueOf(term), term);
  }

  /** The last result that seems to be the same polynomial. */
  twinOf(term: Term): Term | undefined {
    const twin = this.results.get(this.valueOf(term));
    return twin !== term && twin?.width === term.width ? twin : undefined;
  }

  private valueOf(root: Term): number {
    addValues(this.g, this.field, this.values, root);
    return this.field.of(root);
  }
}
