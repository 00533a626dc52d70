import type { Matrix, Row } from "../model.js";

export const stepAt = (row: Row, column: number): number => row.steps?.[column] ?? column;

/** A cell matches if each word is in its shader's name, its step's name or its diverging pass, or starts its hash. */
export class Search {
  private readonly words: string[];
  /** By step: the words that it has. */
  private readonly inSteps: Set<string>[];

  constructor(query: string, { steps, kind }: Matrix) {
    this.words = query.toLowerCase().split(/\s+/).filter(Boolean);
    this.inSteps = steps.map(({ name, commit }) => {
      // Either may be abbreviated.
      const isHash = (word: string): boolean =>
        commit !== undefined && word.length >= 4 && (commit.startsWith(word) || word.startsWith(commit));
      return new Set(
        this.words.filter((word) => kind !== "pairs" && (name.toLowerCase().includes(word) || isHash(word))),
      );
    });
  }

  matchesStep(step: number): boolean {
    return this.words.every((word) => this.inSteps[step].has(word));
  }

  /** Which of a row's columns match, or true if its name alone does. */
  columnsOf(row: Row): true | ((column: number) => boolean) {
    const name = row.name.toLowerCase();
    const rest = this.words.filter((word) => !name.includes(word));
    if (rest.length === 0) return true;
    return (column) =>
      rest.every(
        (word) => this.inSteps[stepAt(row, column)]?.has(word) || row.passes?.[column]?.toLowerCase().includes(word),
      );
  }
}
