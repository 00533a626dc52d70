import { InputError } from "../tree/input-error.js";

export interface Origin {
  file?: string;
  /** The line of the file on which the text starts. */
  line?: number;
}

export const isDigit = (code: number): boolean => code >= 48 && code <= 57;
export const isLower = (code: number): boolean => code >= 97 && code <= 122;
const isWordChar = (code: number): boolean =>
  isLower(code) || isDigit(code) || code === 95 || (code >= 65 && code <= 90);
const isSpace = (code: number): boolean => code === 32 || code === 9 || code === 13;

/** Reads text a line at a time, and a line a token at a time. Every token skips the spaces after it. */
export class Cursor {
  /** The current line, without its indentation. */
  text = "";
  /** Where that is in the source. */
  start = 0;
  at = 0;
  line: number;
  /** How many lines of function bodies have been read. */
  statements = 0;
  private next = 0;
  private length = 0;

  constructor(
    readonly source: string,
    private readonly origin: Origin,
  ) {
    this.line = (origin.line ?? 1) - 1;
    if (source.charCodeAt(0) === 0xfeff) this.next = 1;
  }

  /** Moves to the next line that is neither blank nor a comment. */
  nextLine(): boolean {
    const { source } = this;
    while (this.next < source.length) {
      let start = this.next;
      let end = source.indexOf("\n", start);
      if (end < 0) end = source.length;
      this.next = end + 1;
      this.line++;
      while (start < end && isSpace(source.charCodeAt(start))) start++;
      while (start < end && isSpace(source.charCodeAt(end - 1))) end--;
      if (start === end) continue;
      if (source.charCodeAt(start) === 47) {
        const second = source.charCodeAt(start + 1);
        if (second === 47 || (second === 42 && source.indexOf("*/", start) === end - 2)) continue;
      }
      this.text = source.slice(start, end);
      this.start = start;
      this.length = end - start;
      this.at = 0;
      return true;
    }
    this.text = "";
    this.length = this.at = 0;
    return false;
  }

  /** Passes over so many whole lines, and moves to the line at `offset`. */
  skipTo(offset: number, lines: number): void {
    this.next = offset;
    this.line += lines;
    this.nextLine();
  }

  /** The next character's code, or 0 at the end of the line. */
  peek(ahead = 0): number {
    const at = this.at + ahead;
    // A slice is slower to read than the string that it was cut from.
    return at < this.length ? this.source.charCodeAt(this.start + at) : 0;
  }

  /** Skips spaces and block comments. */
  skipSpace(): void {
    let code = this.peek();
    for (; code === 32 || code === 9; code = this.peek()) this.at++;
    if (code === 47) this.skipComments();
  }

  private skipComments(): void {
    while (this.sees("/*")) {
      const end = this.text.indexOf("*/", this.at + 2);
      if (end < 0) this.fail("this comment is not closed");
      this.at = end + 2;
      while (this.peek() === 32 || this.peek() === 9) this.at++;
    }
  }

  sees(token: string): boolean {
    return this.peek() === token.charCodeAt(0) && (token.length === 1 || this.text.startsWith(token, this.at));
  }

  take(token: string): boolean {
    if (!this.sees(token)) return false;
    this.at += token.length;
    this.skipSpace();
    return true;
  }

  takeWord(word: string): boolean {
    return this.sees(word) && !isWordChar(this.peek(word.length)) && this.take(word);
  }

  expect(token: string): void {
    if (!this.take(token)) this.expected(`'${token}'`);
  }

  word(what: string): string {
    const start = this.at;
    while (isWordChar(this.peek())) this.at++;
    if (this.at === start) this.expected(what);
    const word = this.text.slice(start, this.at);
    this.skipSpace();
    return word;
  }

  /** Unlike the other tokens, digits leave the spaces after them. */
  digits(what: string): number {
    const start = this.at;
    let value = 0;
    for (let code = this.peek(); isDigit(code); code = this.peek()) {
      value = value * 10 + code - 48;
      this.at++;
    }
    if (this.at === start) this.expected(what);
    if (value > 0xffffffff) this.fail(`${this.text.slice(start, this.at)} is too large for ${what}`);
    return value;
  }

  number(what: string): number {
    const value = this.digits(what);
    this.skipSpace();
    return value;
  }

  /** The text up to `end`, which is consumed too. */
  until(end: string): string {
    const found = this.text.indexOf(end, this.at);
    if (found < 0) this.fail(`expected '${end}' before the end of the line`);
    const text = this.text.slice(this.at, found);
    this.at = found + end.length;
    this.skipSpace();
    return text;
  }

  /** Consumes what a sticky pattern matches here. */
  match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text);
    if (found) {
      this.at = pattern.lastIndex;
      this.skipSpace();
    }
    return found;
  }

  rest(): string {
    return this.text.slice(this.at);
  }

  /** Whether at most a comment remains. */
  atEnd(): boolean {
    return this.at >= this.length || this.sees("//");
  }

  expectEnd(): void {
    if (!this.atEnd()) this.expected("the end of the line");
  }

  expected(what: string): never {
    const rest = this.rest();
    const shown = JSON.stringify(rest.length > 40 ? `${rest.slice(0, 40)}...` : rest);
    this.fail(`expected ${what}, found ${rest ? shown : "the end of the line"}`);
  }

  fail(problem: string, line = this.line): never {
    throw new InputError(problem, this.origin.file, Math.max(line, this.origin.line ?? 1));
  }
}
