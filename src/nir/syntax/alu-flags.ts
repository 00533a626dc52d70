import { interned, memoized } from "../tree/memo.js";

const ORDER = ["exact", "no_contract", "no_reassoc", "no_transform", "preserve_sz", "preserve_inf", "preserve_nan"];
const LAST = ["nsw", "nuw"];
const WORD_LIST = /^[a-z][\w:-]*(?:,\s*[a-z][\w:-]*)*,?$/;
const LIKE_A_RULE = /(?:^|[\s,])(?:exact(?:,|$)|no-|preserve:)/;

/**
 * Mesa 26.1 prints float rules as a comment: `// exact, preserve:sz,inf,nan`. A list of words gives a flag for each,
 * known or not, if one looks like a rule or if the text `isPrinted`. Any other comment is a reader's remark.
 */
export function flagsInComment(comment: string, isPrinted: boolean): readonly string[] {
  const { flags, isLikeRules } = readComment(comment);
  return isLikeRules || isPrinted ? flags : [];
}

const readComment = memoized((comment): { flags: string[]; isLikeRules: boolean } => {
  const list = comment
    .slice(2)
    .split(/\/\/|\(pass_flags/, 1)[0]
    .trim();
  if (!WORD_LIST.test(list)) return { flags: [], isLikeRules: false };
  const flags: string[] = [];
  let group = "";
  for (const [, space, key, word] of list.matchAll(/(\s*)(?:([\w-]+):)?([\w:-]+)/g)) {
    // No space precedes the further members of `preserve:sz,inf`.
    if (key) group = `${key}_`;
    else if (space && !/^(?:sz|inf|nan)$/.test(word)) group = "";
    flags.push(interned((group + word).replace(/\W/g, "_")));
  }
  return { flags, isLikeRules: LIKE_A_RULE.test(list) };
});

export function sortFlags(flags: string[]): string[] {
  if (
    flags.every(
      (flag, i) => i === 0 || (ORDER.indexOf(flag) > ORDER.indexOf(flags[i - 1]) && ORDER.includes(flags[i - 1])),
    )
  )
    return flags;
  return [...new Set([...[...ORDER, ...LAST].filter((flag) => flags.includes(flag)), ...flags])];
}

/** What follows the opcode, and what ends the line. */
export function printFlags(flags: string[]): { suffix: string; comment: string } {
  const suffix = flags.map((flag) => (ORDER.includes(flag) ? "" : `.${flag}`)).join("");
  const rules = ORDER.filter((flag) => flags.includes(flag));
  const preserved = rules.filter((flag) => flag.startsWith("preserve_")).map((flag) => flag.slice("preserve_".length));
  const parts = rules.filter((flag) => !flag.startsWith("preserve_")).map((flag) => flag.replace("_", "-"));
  if (preserved.length > 0) parts.push(`preserve:${preserved.join(",")}`);
  return { suffix, comment: parts.length > 0 ? ` // ${parts.join(", ")}` : "" };
}
