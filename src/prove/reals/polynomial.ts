/** Polynomials over numbered atoms, which keep what a forward error bound needs besides their value. */

export interface Monomial {
  /** Sorted, with an atom once for each power. */
  atoms: readonly number[];
  coefficient: number;
  /** The sum of the magnitudes of all that was added into the coefficient. Rounding errors are relative to it. */
  weight: number;
  /** The octaves, up or down, of all the constants that were multiplied into it. An intermediate may stray so far. */
  swing: number;
}

/** By the monomial's atoms, joined. A monomial that has cancelled stays, for its weight. */
export type Polynomial = ReadonlyMap<string, Monomial>;

function collect(monomials: Iterable<Monomial>): Polynomial {
  const sum = new Map<string, Monomial>();
  for (const { atoms, coefficient, weight, swing } of monomials) {
    const key = atoms.join();
    const known = sum.get(key);
    if (weight === 0) continue;
    sum.set(key, {
      atoms,
      coefficient: coefficient + (known?.coefficient ?? 0),
      weight: weight + (known?.weight ?? 0),
      swing: Math.max(swing, known?.swing ?? 0),
    });
  }
  return sum;
}

export const octaves = (value: number): number => Math.abs(Math.log2(Math.abs(value)));

export const constant = (value: number): Polynomial =>
  collect([{ atoms: [], coefficient: value, weight: Math.abs(value), swing: octaves(value) }]);

export const atom = (number: number): Polynomial => collect([{ atoms: [number], coefficient: 1, weight: 1, swing: 0 }]);

export const plus = (a: Polynomial, b: Polynomial): Polynomial => collect([...a.values(), ...b.values()]);

export function times(a: Polynomial, b: Polynomial): Polynomial {
  const product = (x: Monomial, y: Monomial): Monomial => ({
    atoms: [...x.atoms, ...y.atoms].sort((i, j) => i - j),
    coefficient: x.coefficient * y.coefficient,
    weight: x.weight * y.weight,
    swing: x.swing + y.swing,
  });
  return collect([...a.values()].flatMap((x) => [...b.values()].map((y) => product(x, y))));
}

/** Undefined if that would make more than `limit` monomials. */
export function substitute(
  within: Polynomial,
  number: number,
  value: Polynomial,
  limit: number,
): Polynomial | undefined {
  const parts: Monomial[] = [];
  for (const monomial of within.values()) {
    const atoms = monomial.atoms.filter((each) => each !== number);
    let part = collect([{ ...monomial, atoms }]);
    for (let power = atoms.length; power < monomial.atoms.length && part.size <= limit; power++)
      part = times(part, value);
    parts.push(...part.values());
    if (parts.length > limit) return undefined;
  }
  return collect(parts);
}
