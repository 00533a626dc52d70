import { Memo } from "../nir/tree/memo.js";

/**
 * What an instruction states besides the values that it moves. Neither the prover nor the executor compares these;
 * `link/annotations.ts` does, between each statement and those that it stands for in the other program.
 */
export interface Annotations {
  /** By topic, such as `interpolation`. Where both sides state a topic, they must agree. */
  readonly state: Readonly<Record<string, string>>;
  /** What *after* must keep, such as `coherent`. */
  readonly guarantees: readonly string[];
  /** What *after* may add only with a ground, such as `readonly`. */
  readonly promises: readonly string[];
  /** Promises that follow from those of the whole instruction, and that a part of it may therefore make. */
  readonly implied: readonly string[];
  /** Of a load: it may fault, so it must not run where the source would not have run it. */
  readonly mayFault: boolean;
  /** Of a store: a zero may take either sign. */
  readonly ignoresZeroSign: boolean;
  /** Of an identity: what its operand is, which must be the same in all active lanes. */
  readonly uniformOperand: string;
}

const NOTHING_STATED: Annotations = {
  state: {},
  guarantees: [],
  promises: [],
  implied: [],
  mayFault: false,
  ignoresZeroSign: false,
  uniformOperand: "",
};

const known = new Memo<Annotations>();

const listed = (words: readonly string[] | undefined): string => (words?.length ? words.join() : "");

/** Equal annotations are usually one object, which makes most comparisons of them trivial. */
export function annotations(stated: Partial<Annotations>): Annotations {
  const { state, guarantees, promises, implied, uniformOperand = "" } = stated;
  let key = `${listed(guarantees)};${listed(promises)};${listed(implied)};${uniformOperand}`;
  if (stated.mayFault) key += ";may fault";
  if (stated.ignoresZeroSign) key += ";ignores zero sign";
  for (const topic in state) key += `;${topic}=${state[topic]}`;
  return known.get(key) ?? known.keep(key, { ...NOTHING_STATED, ...stated });
}
