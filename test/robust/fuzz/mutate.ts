import { xoroshiro128plus, unsafeUniformIntDistribution } from "pure-rand";

/** A whole number below `limit`. */
export type Random = (limit: number) => number;

export function randomFrom(seed: number): Random {
  const generator = xoroshiro128plus(seed).jump!();
  return (limit) => unsafeUniformIntDistribution(0, Math.max(limit - 1, 0), generator);
}

const NUMBERS = "0 1 -1 3 7 17 33 65 255 65536 2147483648 4294967295 99999999999999999999 1e999 0x NaN".split(" ");
const ODD = [
  ...["\0", "\r", "\t", "\n", " ", "\ufeff", "\u2028", "\ud800", "é", "\x1b[31m", "\x1b[", "> ", "```"],
  ...["__proto__", "constructor", "toString", "../", "&a ", "*a", "<<: ", "!!binary ", "? ", "---\n", "//", "/*"],
  ..."{}[]()<>'\"%@#&*:,.=-!~|\\",
];
const LONGEST = 1 << 17;

/** A seed text after a few edits, which borrow words and lines from the other seeds. */
export function mutate(seeds: string[], random: Random): string {
  const pick = <T>(list: T[]): T => list[random(list.length)];
  const span = (text: string, pattern: RegExp): [number, number] => {
    pattern.lastIndex = random(text.length);
    const found = pattern.exec(text);
    return found ? [found.index, pattern.lastIndex] : [text.length, text.length];
  };
  const borrowed = (pattern: RegExp): string => {
    const seed = pick(seeds);
    return seed.slice(...span(seed, pattern));
  };
  const [number, word, line, lines, some] = [/\b\d+/g, /\b\w+/g, /^.*\n/gm, /^(?:.*\n){1,9}/gm, /[^]{1,6}/g];
  const edits: [RegExp, (old: string) => string][] = [
    [number, () => pick(NUMBERS)],
    [number, () => borrowed(number)],
    [word, () => borrowed(word)],
    [word, () => pick(ODD)],
    [line, () => ""],
    [line, (old) => old + borrowed(line)],
    [line, (old) => old.repeat(2 + random(3))],
    [lines, () => borrowed(lines)],
    [some, () => ""],
    [some, (old) => pick(ODD) + old],
    [some, (old) => old.repeat(2 ** random(14))],
    [some, (old) => pick(ODD).repeat(2 ** random(15)) + old],
    [/[^]*/g, () => ""],
  ];
  let text = pick(seeds);
  for (let left = 1 + random(1 + random(6)); left > 0; left--) {
    const [pattern, edit] = pick(edits);
    const [start, end] = span(text, pattern);
    text = (text.slice(0, start) + edit(text.slice(start, end)) + text.slice(end)).slice(0, LONGEST);
  }
  return text;
}
