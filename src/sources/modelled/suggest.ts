import { closest, distance } from "fastest-levenshtein";

/** The candidate that `word` is most likely a misspelling of, if any is within `slips` edits. */
export function nearest(
  word: string,
  candidates: Iterable<string>,
  slips = Math.max(2, Math.floor(word.length / 3)),
): string | undefined {
  const all = [...candidates];
  if (all.length === 0) return undefined;
  const best = closest(word, all);
  return distance(word, best) <= slips ? best : undefined;
}

const FEW = 12;

/** `unknown stage "lowr"; did you mean "lower"?` */
export function unknownName(what: string, word: string, candidates: Iterable<string>): string {
  const all = [...candidates];
  const guess = nearest(word, all);
  const problem = `unknown ${what} ${JSON.stringify(word)}`;
  if (guess !== undefined) return `${problem}; did you mean "${guess}"?`;
  return all.length > 0 && all.length <= FEW ? `${problem}; expected one of ${all.join(", ")}` : problem;
}
