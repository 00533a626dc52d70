/** Mesa prints a function's name as the front end gave it: mangled, with spaces and brackets, `(null)`, or empty. */

export interface Signature {
  name: string;
  /** What stands between the parentheses. */
  params: string;
  attributes: string[];
}

const PARAMS = /^\s*(?:$|\d+(?:x\d+)?(?:[\s,]|$))/;
const IMPL_LINE = /^[ \t]*impl[ \t](.*)$/gm;
const DECLARATION_LINE = /^[ \t]*decl_function[ \t](.*)$/gm;

function withoutComment(text: string): string {
  const starts = [text.indexOf("//"), text.indexOf("/*")].filter((at) => at >= 0);
  return text.slice(0, Math.min(text.length, ...starts)).trim();
}

/** The parenthesis that the one just before `end` closes, or -1. */
function openingOf(text: string, end: number): number {
  if (text[end - 1] !== ")") return -1;
  for (let at = end - 1, depth = 0; at >= 0; at--) {
    if (text[at] === ")") depth++;
    else if (text[at] === "(" && --depth === 0) return at;
  }
  return -1;
}

/** Reads what follows `decl_function` from its end, since only the name's end is certain. */
export function splitSignature(line: string): Signature | undefined {
  const attributes: string[] = [];
  for (let text = withoutComment(line); ;) {
    const open = openingOf(text, text.length);
    if (open < 0) return undefined;
    const group = text.slice(open + 1, -1);
    text = text.slice(0, open).trimEnd();
    if (PARAMS.test(group)) return { name: text, params: group.trim(), attributes: attributes.reverse() };
    attributes.push(group);
  }
}

/** Reads what follows `impl`. */
export function implName(line: string): string | undefined {
  const text = withoutComment(line);
  return text.endsWith("{") ? text.slice(0, -1).trimEnd() : undefined;
}

/** The name of each function with a body, as often as it occurs. */
export function definedFunctions(dump: string): string[] {
  return Array.from(dump.matchAll(IMPL_LINE)).flatMap(([, line]) => implName(line) ?? []);
}

export function declaredFunctions(dump: string): string[] {
  return Array.from(dump.matchAll(DECLARATION_LINE)).flatMap(([, line]) => splitSignature(line)?.name ?? []);
}

/** Nothing marks where the name in a call ends, so it is looked for among those that are known. */
export class Callees {
  private readonly names: Set<string>;
  private readonly lengths: number[];

  constructor(names: string[]) {
    this.names = new Set(names);
    this.lengths = [...new Set(names.map((name) => name.length))].sort((a, b) => b - a);
  }

  /** The longest known name with which `call` starts, or else its first word. */
  nameIn(call: string): string {
    const endsWord = (length: number): boolean => length === 0 || /^\s?$/.test(call.charAt(length));
    const length = this.lengths.find((it) => endsWord(it) && this.names.has(call.slice(0, it)));
    return length === undefined ? /^[^\s,]*/.exec(call)![0] : call.slice(0, length);
  }
}
