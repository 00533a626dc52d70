/** Functions pasted without the header of their dump, as in a commit message. */
import { implName } from "../syntax/function-names.js";
import { MAX_DUMP } from "../syntax/limits.js";

export interface Excerpt {
  text: string;
  line: number;
  isCut: boolean;
}

const DECLARATION = /^decl_(?:var|function)\s/;
/** Tells NIR from Rust, which has `impl` too. */
const STARTS_BODY = /^(?:(?:con |div )?(?:block b\w+:|(?:vec)?\d[\dx ]*(?:%|ssa_)\d)|decl_(?:var|reg) |preamble |@\w)/;
const OPENS = /^(?:\}|(?:con |div )?(?:if|loop)\b).*\{/;

interface OpenExcerpt {
  lines: string[];
  line: number;
  depth: number;
  functions: Set<string>;
  /** How many of its lines run up to the end of a function. */
  complete: number;
  /** Whether a body was seen to be NIR. */
  isNir: boolean;
}

/** Takes the lines of a file in which no dump has started. */
export class ExcerptFinder {
  private readonly found: Excerpt[] = [];
  private open: OpenExcerpt | undefined;
  private size = 0;
  /** The file starts inside a function, so whatever follows is only the rest of a dump. */
  private isHeadless = false;

  /** Blank lines may be left out. */
  add(raw: string, line: number): void {
    const text = raw.trim();
    const name = /^impl\s/.test(text) ? implName(text.slice("impl".length)) : undefined;
    const startsItem = name !== undefined || DECLARATION.test(text);
    if (this.open?.depth === 0 && this.endsBefore(this.open, text, name)) this.close();
    if (!this.open && !startsItem) {
      this.isHeadless ||= this.found.length === 0 && /^block b\w+:/.test(text);
      return;
    }
    const open = (this.open ??= { lines: [], line, depth: 0, functions: new Set(), complete: 0, isNir: false });
    if (open.depth > 0 && !open.isNir && !text.startsWith("/")) {
      open.isNir = STARTS_BODY.test(text);
      if (!open.isNir) return this.close();
    }
    if ((this.size += raw.length + line - open.line - open.lines.length) > MAX_DUMP) return this.close();

    while (open.lines.length < line - open.line) open.lines.push("");
    open.lines.push(raw);
    if (open.depth === 0) {
      if (name === undefined) return;
      open.depth = 1;
      open.functions.add(name);
      return;
    }
    if (text.startsWith("}")) open.depth--;
    if (OPENS.test(text)) open.depth++;
    if (open.depth > 0) return;
    // A quote or a fence may close on the same line.
    open.complete = open.lines.length;
    open.lines[open.complete - 1] = raw.slice(0, raw.indexOf("}") + 1);
  }

  end(): Excerpt[] {
    this.close();
    return this.isHeadless ? [] : this.found;
  }

  /** A second `main`, or variables after a function, belong to another shader. */
  private endsBefore({ functions, complete, lines }: OpenExcerpt, text: string, name: string | undefined): boolean {
    if (text.startsWith("decl_var")) return complete > 0;
    if (/^decl_function\s+main\b/.test(text)) return functions.has("main");
    if (name !== undefined) return functions.has(name) && lines.length === complete;
    return !DECLARATION.test(text) && !text.startsWith("/");
  }

  private close(): void {
    if (this.open?.isNir) {
      const { lines, line, depth } = this.open;
      this.found.push({ text: `${lines.join("\n")}\n`, line, isCut: depth > 0 });
    }
    this.open = undefined;
  }
}
