/** Splits a dump into tokens without the parser's help, so that what the parser skips is still seen. */

export type Part = "header" | "variable" | "function" | "struct" | "control flow" | "instruction";

export interface Token {
  text: string;
  /** Counted from 0. */
  row: number;
  column: number;
  part: Part;
  /** Tokens of one slot can stand in for each other: `opcode`, `access=`, `INTERP_MODE_`, ... */
  slot: string;
  /** What sampling tells apart: the operation or field, the slot, and the word itself where it is a keyword. */
  kind: string;
}

const TOKEN =
  /0x[\da-f]+|(?:%|ssa_)\d+|\d+x\d+|\d+\.\d+|[123]D[\w-]*|\d+|[A-Za-z_]\w*(?:-[A-Za-z]\w*)*|[!~]|-(?=ssa_|r\d|abs|\d)/g;
const COMMENT = /\/\*.*?\*\/|\/\/.*/g;
/** The constant that follows a use, and the decimal readings that follow a constant's bits. */
const ECHO = /(?<=%\d+ )\((?:-?\d|-?nan|-?inf|true|false)[^)]*\)|(?<=load_const \([^=]*)=.*/g;
const TYPE = /^(?:(?:[biud]|[fiu]\d+)?(?:vec|mat)\d\w*|float|double|u?int|bool|\w+\d+_t)$/;
const HANDLE = /^[iu]?(?:sampler|image|texture)(?:[123]D|Cube|Buffer)\w*$/;
const NAMED_SLOTS = new Set(["name", "value", "block", "number", "decimal", "swizzle", "comment", "echo", "size"]);

function partOf(line: string, previous: Part): Part {
  if (/^\s*decl_var\b/.test(line)) return "variable";
  if (/^\s*(?:decl_function|impl|preamble)\b/.test(line)) return "function";
  if (/^struct\b/.test(line) || (previous === "struct" && /^[\s}]/.test(line))) return "struct";
  if (previous === "header") return "header";
  return /^\s*(?:(?:con |div )?(?:block|if|loop)\b|[}/])/.test(line) ? "control flow" : "instruction";
}

/** The header field, the variable's mode or the operation. */
function headOf(line: string, part: Part): string {
  if (part === "header") return line.split(":")[0];
  if (part === "variable") return `decl_var ${/(\w*) +INTERP_MODE/.exec(line)?.[1]}`;
  if (part !== "instruction") return /[a-z_]+/.exec(line)?.[0] ?? part;
  return /(?:@|intrinsic |= (?!intrinsic)(?:\(\w+\))?)(\w+)/.exec(line)?.[1] ?? /\w+/.exec(line)?.[0] ?? part;
}

function slotOf(text: string, left: string, right: string, part: Part, head: string): string {
  if (part === "header") return left.includes(":") ? `${head}:` : "field";
  if (head === "if" && left.includes("//")) return "hint";
  if (/^(?:%|ssa_|r)\d+$/.test(text)) return "value";
  if (/^(?:b|block_)\d+$/.test(text)) return "block";
  const prefix = /^(?:INTERP_MODE|VARYING_SLOT|VERT_ATTRIB|FRAG_RESULT|SYSTEM_VALUE)_/.exec(text)?.[0];
  if (prefix) return prefix;
  if (right.startsWith("=")) return "index";
  const key = /(\w+)=[\w|-]*$/.exec(left)?.[1];
  if (key) return `${key}=`;
  if (/^[1-9]\d*x\d+$/.test(text) || (/^\s*(?:con |div )?$/.test(left) && /^(?:vec)?\d/.test(text))) return "size";
  if (/^\d+\.\d/.test(text)) return "decimal";
  if (/^(?:0x|\d+$)/.test(text)) return "number";
  if (left.endsWith(".") && /^[xyzwa-p]+$/.test(text)) return "swizzle";
  if (TYPE.test(text)) return "type";
  if (HANDLE.test(text)) return "handle";
  if (/(?:@|intrinsic )$/.test(left)) return "intrinsic";
  if (part === "variable") return /^\S*(?: \(.*| = .*)?$/.test(right) ? "name" : "qualifier";
  if (part === "function") return left.endsWith("(") ? "attribute" : "name";
  if (/[&>]$/.test(left)) return "name";
  if (/= \(\w+\)$/.test(left)) return "texture operation";
  if (left.endsWith("= ")) return "opcode";
  if (/= \($/.test(left)) return "dest_type=";
  if (/= \(\w+\)/.test(left)) return left.endsWith("(") ? "role" : "texture flag";
  return /\bio /.test(left) ? "io flag" : head.startsWith("deref_") ? "qualifier" : "word";
}

/** Mesa prints float rules, branch hints and, in 22.3, a cast's layout as comments. */
function isMeantInComment(line: string, right: string, head: string): boolean {
  if (head === "if") return line.endsWith("{");
  if (head === "deref_cast") return /ptr_stride/.test(line) && /^[\w=, ]*\*\/$/.test(right);
  return (
    !/^(?:deref_|load_const)/.test(head) &&
    /= [a-z].*\/\/ (?:exact|no-|preserve:)/.test(line) &&
    !line.includes("intrinsic ")
  );
}

export function tokenise(lines: readonly string[]): Token[] {
  const tokens: Token[] = [];
  let part: Part = "header";
  lines.forEach((line, row) => {
    part = partOf(line, part);
    const head = headOf(line, part);
    const [comments, echoes] = [COMMENT, ECHO].map((pattern) => [...line.matchAll(pattern)]);
    for (const { 0: text, index: column } of line.matchAll(TOKEN)) {
      const holdsIt = ({ 0: all, index }: RegExpExecArray): boolean => column >= index && column < index + all.length;
      const [left, right] = [line.slice(0, column), line.slice(column + text.length)];
      const isRemark = comments.some(holdsIt) && !isMeantInComment(line, right, head);
      const slot = isRemark ? "comment" : echoes.some(holdsIt) ? "echo" : slotOf(text, left, right, part, head);
      const isKeyword = !NAMED_SLOTS.has(slot) && !/^(?:0x|\d+$)/.test(text) && slot !== "name:" && slot !== "label:";
      // The places of a declaration's numbers, and of an intrinsic's operands, mean different things.
      const place = slot === "value" || (slot === "number" && part === "variable") ? left.split(",").length : "";
      const word = isKeyword ? text.replace(/\d+$/, "") : Math.min(Number(place), 5);
      tokens.push({ text, row, column, part, slot, kind: `${head} ${slot} ${word}` });
    }
  });
  return tokens;
}
