import type { Random } from "../../src/core/random.js";
import { IO_FLAGS, FUNCTION_ATTRIBUTES, VARIABLE_QUALIFIERS } from "../../src/nir/spec/qualifiers.js";
import { VOCABULARY } from "../../src/targets/index.js";
import type { Token } from "./tokens.js";

/** A word that no release of Mesa prints. */
const INVENTED = "future";

export const EDITS = ["replace", "delete", "invent"] as const;
export type Edit = (typeof EDITS)[number];

export interface Mutant {
  token: Token;
  edit: Edit;
  lines: string[];
}

/** The words that each slot can hold: those of the tables, and those seen in dumps. */
export class Lexicon {
  private readonly words = new Map<string, Set<string>>();

  constructor() {
    const access = [...VOCABULARY.accessFlags.keys()];
    this.add("access=", access);
    this.add("qualifier", [...access, ...Object.keys(VARIABLE_QUALIFIERS)]);
    this.add("io flag", Object.keys(IO_FLAGS));
    this.add("attribute", Object.keys(FUNCTION_ATTRIBUTES));
    this.add("field", [...VOCABULARY.headerFields.keys()]);
    this.add("INTERP_MODE_", [
      "INTERP_MODE_NONE",
      "INTERP_MODE_SMOOTH",
      "INTERP_MODE_FLAT",
      "INTERP_MODE_NOPERSPECTIVE",
    ]);
    this.add("texture flag", ["texture non-uniform", "sampler non-uniform", "skip_helpers", "implicit lod", "sparse"]);
  }

  learn(tokens: readonly Token[]): void {
    for (const { slot, text } of tokens) if (slot !== "name") this.add(slot, [text]);
  }

  /** Mostly a real word. Where there are many, it prefers one that starts or ends alike, which is likelier to fit. */
  other(slot: string, text: string, random: Random): string {
    const others = [...(this.words.get(slot) ?? [])].filter((word) => word !== text);
    if (others.length === 0 || random.oneIn(6)) return INVENTED;
    const alike = others.filter((word) => word.startsWith(text.slice(0, -3)) || word.endsWith(text.slice(-3)));
    return random.pick(others.length > 30 && alike.length > 0 && random.oneIn(2) ? alike : others);
  }

  private add(slot: string, words: readonly string[]): void {
    if (!this.words.has(slot)) this.words.set(slot, new Set());
    for (const word of words) this.words.get(slot)!.add(word);
  }
}

function otherNumber(text: string, random: Random): string {
  const value = BigInt(text);
  const bits = text.startsWith("0x") ? 4 * (text.length - 2) : 5;
  const choices = [value + 1n, value - 1n, value * 2n, 0n, value ^ (1n << BigInt(random.below(bits)))];
  const other = random.pick(choices.filter((each) => each !== value && each >= 0n));
  return text.startsWith("0x") ? `0x${other.toString(16).padStart(text.length - 2, "0")}` : `${other}`;
}

function otherLetters(text: string, random: Random): string {
  const at = random.below(text.length);
  return text.slice(0, at) + random.pick([..."xyzw"].filter((letter) => letter !== text[at])) + text.slice(at + 1);
}

function replacement(token: Token, tokens: readonly Token[], lexicon: Lexicon, random: Random): string {
  const { text, slot, row } = token;
  if (/^(?:0x[\da-f]+|\d+)$/.test(text) && slot !== "size") return otherNumber(text, random);
  if (text === "true" || text === "false") return `${text === "false"}`;
  if (slot === "decimal") return (Number(text) + 1).toFixed(6);
  if (slot === "swizzle" || slot === "wrmask=") return otherLetters(text, random);
  if (slot !== "value" && slot !== "block" && slot !== "name") return lexicon.other(slot, text, random);
  const earlier = tokens.filter((each) => each.slot === slot && each.text !== text && each.row <= row);
  return earlier.length === 0 || random.oneIn(8) ? `${text}9` : random.pick(earlier.slice(-12)).text;
}

/** What can follow the token, with its separator. */
function invention({ slot, text, part }: Token, lexicon: Lexicon, random: Random): string {
  const word = (of: string): string => lexicon.other(of, text, random);
  if (slot === "opcode") return random.pick(["!", ".nsw", ".nuw", ".sat", `.${INVENTED}`]);
  if (slot.endsWith("access=")) return `|${word("access=")}`;
  if (slot === "slots=" || slot === "io flag") return ` ${word("io flag")}`;
  if (slot.endsWith("=")) return random.oneIn(3) ? `|${word(slot)}` : `, ${word("index")}=1`;
  if (slot === "role") return `), ${word("texture flag")} (`;
  if (part === "function") return ` (${word("attribute")})`;
  return part === "variable" ? ` ${word("qualifier")}` : ` ${INVENTED}`;
}

function spliced(line: string, { column, text }: Token, replaced: string): string {
  return line.slice(0, column) + replaced + line.slice(column + text.length);
}

/** Takes a separator with it, and an index's name takes its value. */
function deleted(line: string, { column, text, slot }: Token): string {
  if (slot === "field") return "";
  let [left, right] = [line.slice(0, column), line.slice(column + text.length)];
  if (slot === "index") right = right.replace(/^=[^,) ]*/, "");
  if (left.endsWith("(") && right.startsWith(")")) [left, right] = [left.slice(0, -1), right.slice(1)];
  const separator = /(?:, ?|[|. ])$/;
  return separator.test(left) ? left.replace(separator, "") + right : left + right.replace(/^(?:, |[| ])/, "");
}

function invented(line: string, token: Token, lexicon: Lexicon, random: Random): string {
  const { slot, text, part } = token;
  if (part === "header") {
    const field = random.oneIn(8) ? line.split(":")[0] : lexicon.other("field", text, random);
    return `${line}\n${field}: ${random.pick(["true", "1", lexicon.other(`${field}:`, "", random)])}`;
  }
  if (text === "if" && !line.includes("/"))
    return line.replace("{", ` // ${random.pick(["flatten", "don't flatten", "divergent always taken", INVENTED])} {`);
  if (
    slot === "value" &&
    /= (?!load_const|undefined|phi|deref_|intrinsic)[a-z]/.test(line) &&
    !line.includes("/") &&
    random.oneIn(2)
  )
    return `${line} // ${random.pick(["exact", "preserve:sz", "no-contract", INVENTED])}`;
  return spliced(line, token, text + invention(token, lexicon, random)).replace(" ()", (all) =>
    slot === "role" ? "" : all,
  );
}

/** A variable's name, mode or type is repeated by its derefs, and a change to one of them alone is merely invalid. */
function replacedInUses(lines: string[], token: Token, word: string, tokens: readonly Token[]): void {
  const name = tokens.find(({ row, slot }) => row === token.row && slot === "name")?.text;
  const rows = new Set(tokens.filter(({ text }) => text === name).map(({ row }) => row));
  const uses = tokens.filter(({ row, text, part }) => part === "instruction" && rows.has(row) && text === token.text);
  for (const use of uses.reverse()) lines[use.row] = spliced(lines[use.row], use, word);
}

export function mutate(
  original: readonly string[],
  tokens: readonly Token[],
  token: Token,
  edit: Edit,
  lexicon: Lexicon,
  random: Random,
): Mutant {
  const lines = [...original];
  const line = lines[token.row];
  if (edit === "delete") lines[token.row] = deleted(line, token);
  else if (edit === "invent") lines[token.row] = invented(line, token, lexicon, random);
  else {
    const word = replacement(token, tokens, lexicon, random);
    lines[token.row] = spliced(line, token, word);
    if (token.part === "variable" && !/^\d/.test(token.text) && !random.oneIn(4))
      replacedInUses(lines, token, word, tokens);
  }
  return { token, edit, lines };
}
