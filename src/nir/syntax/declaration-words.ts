/** In `QUALIFIER... TYPE NAME` any word may play any part, a type or name may hold spaces, and a name may be empty. */
import { ACCESS_WORDS } from "../dialects/names.js";
import { parseType, withoutArrays } from "../tree/glsl-type.js";

export const PRECISIONS = new Set(["highp", "mediump", "lowp"]);
export const RENAMED_ACCESS = new Map([
  ["stream-cache-policy", "non-temporal"],
  ["in-bounds-agx", "in-bounds"],
]);
export const QUALIFIER = /^[a-z\d_-]*$/;
const IMAGE_FORMAT = /^[a-z]\d\w*$/;

/** Splits at the spaces outside brackets, or at all spaces if the brackets do not pair. */
export function wordsOf(text: string): string[] {
  const plain = text.match(/\S+/g) ?? [];
  if (!/[<(]/.test(text)) return plain;
  const words: string[] = [];
  let depth = 0;
  for (const word of plain) {
    if (depth > 0) words[words.length - 1] += ` ${word}`;
    else words.push(word);
    for (const character of word) {
      if (character === "<" || character === "(") depth++;
      else if (depth > 0 && (character === ">" || character === ")")) depth--;
    }
  }
  return depth === 0 ? words : plain;
}

const isBuiltIn = (word: string): boolean => withoutArrays(parseType(word)).kind !== "struct";
const isKnownQualifier = (word: string): boolean =>
  word === "none" || ACCESS_WORDS.includes(word) || RENAMED_ACCESS.has(word) || PRECISIONS.has(word);

/** Which word is the type, or -1. `mayBeNameless` says that the line around them allows for a block without a name. */
export function indexOfType(words: string[], mayBeNameless: boolean): number {
  const last = words.length - 1;
  if (last <= 0) return last === 0 && !isKnownQualifier(words[0]) ? 0 : -1;
  const before = words.slice(0, last);
  const isNameless = isBuiltIn(words[last])
    ? before.every((word) => isKnownQualifier(word) || (IMAGE_FORMAT.test(word) && /image|Input/.test(words[last])))
    : before.every(isKnownQualifier) && (mayBeNameless || (last === 1 && words[0] === "none"));
  if (isNameless) return last;
  const first = before.findIndex((word) => isBuiltIn(word) || !QUALIFIER.test(word));
  return first >= 0 ? first : last - 1;
}
