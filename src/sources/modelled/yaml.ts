import {
  Composer,
  isNode,
  isPair,
  isScalar,
  Lexer,
  LineCounter,
  Parser,
  visit,
  type CST,
  type Document,
  type YAMLError,
} from "yaml";
import { InputError } from "../../nir/tree/input-error.js";
import { unpasted } from "../pasted.js";

/** Uses of an anchor, times the aliases inside it. */
export const MAX_ALIASES = 1000;
const MAX_DEPTH = 32;
const MAX_LENGTH = 4 << 20;
/** What YAML 1.1 read as a boolean. */
const CHECKER_FLAGS = /^(?:discard_is_demote|has_base_workgroup_id|has_base_global_invocation_id)$/;
const OLD_BOOLEAN = /^(?:[yn]|yes|no|on|off)$/i;

/** One YAML document, or an InputError at the line of its first fault. */
export function parseYaml(source: string, file: string, lines = new LineCounter()): Document {
  // A browser copies indentation as no-break spaces.
  const text = unpasted(source).replace(/^[ \u00a0-]+|:\u00a0/gm, (gap) => gap.replaceAll("\u00a0", " "));
  const fault = (problem: string, offset: number): Error => new InputError(problem, file, lines.linePos(offset).line);
  if (text.length > MAX_LENGTH) throw new InputError(`it is larger than the limit of ${MAX_LENGTH >> 20} MiB`, file);
  if (text.includes("\0")) throw new InputError("this is a binary file, not a series; nirvet init writes one", file);
  if (text.trim() === "") throw new InputError("it is empty; nirvet init writes a series to start from", file);

  // The parser is fed a token at a time, since it and all that follows it recurse once for each level.
  const parser = new Parser(lines.addNewLine);
  const tokens: CST.Token[] = [];
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    if (parser.stack.length > MAX_DEPTH) throw fault(`it nests deeper than the limit of ${MAX_DEPTH}`, parser.offset);
  }
  tokens.push(...parser.end());

  const [document, second] = new Composer({ logLevel: "error" }).compose(tokens, true, text.length);
  const [broken] = document.errors;
  if (broken) throw fault(...explained(broken, document, text));
  if (second) throw fault("a series is one YAML document, and a second starts here", second.range[0]);
  visit(document, {
    Scalar(key, scalar, ancestors) {
      const owner = ancestors.at(-3);
      const isOption = key === "value" && isPair(owner) && isScalar(owner.key) && owner.key.value === "options";
      const pair = ancestors.at(-1);
      const isFlag = isOption && isPair(pair) && isScalar(pair.key) && CHECKER_FLAGS.test(String(pair.key.value));
      if (isFlag && typeof scalar.value === "string" && !/^true$/i.test(scalar.value))
        throw fault(
          `${scalar.source} is text here, and would count as true: write true or false, without quotes`,
          scalar.range![0],
        );
      if (!isOption || scalar.type !== "PLAIN" || !OLD_BOOLEAN.test(scalar.source ?? "")) return;
      const problem = `${scalar.source} is text here, and would count as true: write true or false, or put it in quotes`;
      throw fault(problem, scalar.range![0]);
    },
    Alias(_, alias, ancestors) {
      if (!alias.resolve(document)) throw fault(`no anchor &${alias.source} comes before this`, alias.range![0]);
      if (!ancestors.some((node) => isNode(node) && node.anchor === alias.source)) return;
      throw fault(`the alias *${alias.source} is inside what it stands for`, alias.range![0]);
    },
  });
  return document;
}

/** The parser reports where it gave up, which can be lines away from the slip. */
function explained({ code, message, pos: [start] }: YAMLError, document: Document, text: string): [string, number] {
  let offset = start;
  if (code === "MISSING_CHAR" && message.includes("quote")) {
    visit(document, { Scalar: (_, { range }) => void (range && range[0] < start && (offset = range[0])) });
  }
  if (code !== "BLOCK_AS_IMPLICIT_KEY") return [message, offset];
  const colon = start + text.slice(start).search(/:\s|:$/);
  if (text.slice(start, colon).includes("\n")) return ["this key is indented further than the one above it", colon];
  return [`a value with a colon in it needs quotes, as in subject: "nir: foo"`, start];
}
