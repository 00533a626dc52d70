import { closest, distance } from "fastest-levenshtein";

/** Whether one letter was added, dropped or mistyped, or two neighbours were swapped. Digits tell real names apart. */
export function isSlipFor(word: string, name: string): boolean {
  if (Math.abs(word.length - name.length) > 1) return false;
  if (word.replace(/\d/g, "") === name.replace(/\d/g, "")) return false;
  const at = [...word].findIndex((letter, i) => letter !== name[i]);
  return distance(word, name) === 1 || word.slice(0, at) + word[at + 1] + word[at] + word.slice(at + 2) === name;
}

const LONGEST_GUESS = 200;

function nearest(word: string, candidates: string[]): string | undefined {
  if (word.length > LONGEST_GUESS) return undefined;
  const best = candidates.find((name) => isSlipFor(word, name)) ?? closest(word, candidates);
  return best !== undefined && distance(word, best) <= Math.max(2, word.length / 3) ? best : undefined;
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
