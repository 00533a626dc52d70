/** Why a change of the text may leave the syntax tree as it was. This goes by the text alone. */
import type { Mutant } from "./mutations.js";

const COMMENT = "a comment";
const REPEAT = "a statement that another one repeats";
const DEFAULT = "a default left out or spelled out";
const RENAMING = "a consistent renaming";

/** Words that say that there is nothing to say. */
const NOTHING = /^(?:none|0|(?:src_|dst_)?access|xfb2?|vec1|shader_temp|function_temp)$/;
/** Each old spelling, with today's. */
const SPELLINGS = new Map([
  ["ubos", "num_ubos"],
  ["shared", "shared_size"],
  ["shared-size", "shared_size"],
  ["workgroup-size", "workgroup_size"],
  ["needs_quad_helper_invocations", "needs_coarse_quad_helper_invocations"],
  ["scoped_barrier", "barrier"],
  ["control_barrier", "barrier"],
]);

const wordsIn = (line: string): string[] => (line.match(/[\w-]+/g) ?? []).map((word) => SPELLINGS.get(word) ?? word);

function inHeader(was: string, is: string, original: readonly string[]): string | undefined {
  const [, added] = is.split("\n");
  const line = added ?? was;
  if (line.startsWith("divergence_analysis_run")) return "the result of an analysis that Mesa reruns";
  if (/: (?:0|0x0+)$|^source_\w+: [^1-9a-f]*$/.test(line.replaceAll("0x00000000", "0"))) return DEFAULT;
  if (`${wordsIn(was)}` === `${wordsIn(is)}`) return RENAMING;
  const isStated = (each: string): boolean => `${wordsIn(each)}` === `${wordsIn(line)}`;
  const repeats = original.filter(isStated).length > (added === undefined ? 1 : 0);
  // 25.0 says by a number what 26.1 says by a flag.
  const isUniform = line === "subgroup_size: 1" || line === "api_subgroup_size_draw_uniform: true";
  return repeats || (added !== undefined && isUniform) ? REPEAT : undefined;
}

export function whyUnread({ token, lines, edit }: Mutant, original: readonly string[]): string | undefined {
  const { slot, text, row, column, part } = token;
  const [was, is] = [original[row], lines[row]];
  // Only where Mesa 26.1 or nirvet printed the dump is every comment after an operation a flag.
  const isRemark = is === `${was} // future` && !original.some((line) => line.includes("// preds:"));
  if (slot === "comment" || isRemark || (/ \/\/ (?:don't )?flatten \{$/.test(is) && !was.includes("//")))
    return COMMENT;
  if (slot === "echo") return REPEAT;
  if (part === "header") return inHeader(was, is, original);
  if (text === "con" || text === "div") return "the result of an analysis that Mesa reruns";
  if (part === "control flow" && slot === "block") return RENAMING;
  if (/^\s*call |^decl_function/.test(was) && (slot === "word" || slot === "name")) return RENAMING;
  // A deref repeats its variable's precision, and a cast its own type.
  if (/= deref_/.test(was) && (/^(?:high|medium|low)p$/.test(text) || /deref_cast \([^*]*$/.test(was.slice(0, column))))
    return REPEAT;
  // A system value's name gives its location, a sampler's type that of a lookup, and a value's size the whole swizzle.
  if (edit === "delete" && (/^(?:SYSTEM_VALUE_|swizzle)$/.test(slot) || was.includes(`= (${text})`))) return REPEAT;

  const [older, newer] = [wordsIn(was), wordsIn(is)];
  const differing = [...older.filter((it) => !newer.includes(it)), ...newer.filter((it) => !older.includes(it))];
  if (differing.length > 0)
    return slot !== "number" && differing.every((word) => NOTHING.test(word)) ? DEFAULT : undefined;
  // The same words, with one more or less of them: a flag twice, `!` beside `exact`, or `none` for the access and the format.
  return slot !== "number" && slot !== "value" && edit !== "replace"
    ? REPEAT
    : slot === "intrinsic"
      ? RENAMING
      : undefined;
}
