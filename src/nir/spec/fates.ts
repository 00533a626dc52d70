/**
 * What becomes of a printed field. A field that no table lists is opaque: an instruction or variable that has one is
 * not executed, and a header field must be equal on both sides.
 */
export type Fate = typeof MODELLED | typeof NAMED | Inert;

/** The lowering executes it, or annotates the statements with it. */
export const MODELLED = "modelled";

/** Modelled, and kept as the word that is printed, such as `UBO`. */
export const NAMED = "named";

/** It cannot change what the shader does. */
export interface Inert {
  readonly inert: string;
}

export const inert = (reason: string): Inert => ({ inert: reason });

export type Fates = Readonly<Record<string, Fate>>;

/** Gives each of the words, which spaces separate, the same value. */
export function eachOf<Value>(words: string, value: Value): Record<string, Value> {
  return Object.fromEntries(wordsOf(words).map((word) => [word, value]));
}

export const wordsOf = (text: string): string[] => text.split(/\s+/).filter(Boolean);

export const modelled = (words: string): Fates => eachOf(words, MODELLED);

export const named = (words: string): Fates => eachOf(words, NAMED);

/** Ignores what every object inherits, since the keys come from a dump. */
export function lookUp<Value>(table: Readonly<Record<string, Value>>, key: string): Value | undefined {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}
