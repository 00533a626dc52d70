import { HEADER_FIELD, isZeroHash, stageOf } from "./header.js";

/** One shader as printed in a log, not yet parsed: `parseShader(dump.text, dump)` does that. */
export interface Dump {
  text: string;
  file?: string;
  /** The line of its `shader:`. */
  line: number;
  stage: string;
  name?: string;
  label?: string;
  /** The source's hash, unless it is absent or zero. */
  hash?: string;
  /** The pass names printed since the previous dump, in order; `NAME (finished)` stays as it is. */
  passes: string[];
  /** Whether the last of `passes` is directly above the dump, with no other output between. */
  labelled: boolean;
  /** `torn`: printed at the same time as another dump. `cut`: the log ends inside it. */
  damage?: "torn" | "cut";
}

const START = "shader: MESA_SHADER_";
const PASS_NAME = /^[A-Za-z_]\w*(?:::\w+)*(?: \(finished\))?$/;
/** Body lines count too: after a stray `}` they must reach the parser, which reports them, and not be lost. */
const CONTINUES_DUMP = /^(?:(?:decl_function|decl_var|impl)\s|\}$|block b\w+:|@\w+ \(|\d+(?:x\d+)? +%\d+ = )/;
/** The messages of Mesa and its test runner. They go to another stream, so they can land inside a line of NIR. */
const MESSAGE = /(?:PIGLIT|MESA|Mesa|Mesa warning|libEGL warning|WARNING): [^\n]*\n/g;

interface OpenDump {
  dump: Dump;
  /** Its text from earlier chunks. */
  earlier: string;
  /** Where it starts in the current chunk. */
  start: number;
  inHeader: boolean;
  depth: number;
  /** The length of its text up to the last line that could end it; 0 while more must follow. */
  complete: number;
}

/** Finds the dumps in a log that arrives in chunks of any size, holding only the dump that is still open. */
export class LogSplitter {
  private partialLine = "";
  private line = 0;
  /** The start of a line that messages broke into, and how many did. */
  private broken = { start: "", messages: 0 };
  private passes: string[] = [];
  private labelled = false;
  private open: OpenDump | undefined;
  private found: Dump[] = [];

  constructor(private readonly file?: string) {}

  /** Returns the dumps that this chunk completes. */
  push(chunk: string): Dump[] {
    const whole = chunk.lastIndexOf("\n") + 1;
    if (whole > 0) {
      this.scanAroundMessages(this.partialLine + chunk.slice(0, whole));
      this.partialLine = "";
    }
    this.partialLine += chunk.slice(whole);
    return this.found.splice(0);
  }

  /** Returns the last dump, if one was open. */
  end(): Dump[] {
    if (this.partialLine) this.scanAroundMessages(`${this.partialLine}\n`);
    this.partialLine = "";
    this.close("", "cut");
    return this.found.splice(0);
  }

  private scanAroundMessages(text: string): void {
    let from = 0;
    for (const { index, 0: message } of text.matchAll(MESSAGE)) {
      const lineStart = text.lastIndexOf("\n", index) + 1;
      this.scan(this.mend(text.slice(from, lineStart)));
      from = lineStart;
      if (this.open?.complete !== 0 || /^(?:name|label): /.test(text.slice(lineStart, index))) continue;
      this.broken.start += text.slice(lineStart, index);
      this.broken.messages++;
      from = index + message.length;
    }
    this.scan(this.mend(text.slice(from)));
  }

  /** Joins a broken line to its rest. Blank lines stand in for the messages, so that line numbers hold. */
  private mend(text: string): string {
    const { start, messages } = this.broken;
    if (messages === 0 || text === "") return text;
    this.broken = { start: "", messages: 0 };
    return "\n".repeat(messages) + start + text;
  }

  private scan(text: string): void {
    let nextStart = text.indexOf(START);
    for (let start = 0, end; start < text.length; start = end + 1) {
      end = text.indexOf("\n", start);
      this.line++;
      if (nextStart >= 0 && nextStart < end) {
        const before = text.slice(start, nextStart);
        const at = nextStart;
        nextStart = text.indexOf(START, end);
        // Output that lacked its newline may precede a dump; a longer word or a comment may not.
        if (!/\w_$|^\s*\/\//.test(before)) {
          this.begin(text, at, end, before.trim() !== "");
          continue;
        }
      }
      if (!this.open || !this.extend(this.open, text, start, end)) this.between(text.slice(start, end).trimEnd());
    }
    if (this.open) {
      this.open.earlier += text.slice(this.open.start);
      this.open.start = 0;
    }
  }

  private begin(text: string, start: number, end: number, midLine: boolean): void {
    const interrupts = this.open?.complete === 0;
    this.close(text.slice(0, start), "torn");
    const stage = stageOf(/^\w*/.exec(text.slice(start + "shader: ".length, end))![0]);
    const dump: Dump = { text: "", line: this.line, stage, passes: this.passes, labelled: this.labelled && !midLine };
    if (this.file !== undefined) dump.file = this.file;
    if (interrupts) dump.damage = "torn";
    this.open = { dump, earlier: "", start, inHeader: true, depth: 0, complete: 0 };
    this.passes = [];
    this.labelled = false;
  }

  /** Takes a line into the open dump, or closes the dump if the line is no part of it. */
  private extend(open: OpenDump, text: string, start: number, end: number): boolean {
    let first = start;
    let last = end - 1;
    while (first < end && text.charCodeAt(first) <= 32) first++;
    while (last > first && text.charCodeAt(last) <= 32) last--;
    if (first === end || text.charCodeAt(first) === 47) return true;

    const length = open.earlier.length + end + 1 - open.start;
    const opens = text.charCodeAt(last) === 123 || opensBeforeComment(text, first, last);
    if (open.depth > 0) {
      if (text.charCodeAt(first) === 125) open.depth--;
      if (opens) open.depth++;
      if (open.depth === 0) open.complete = length;
    } else if (open.complete > 0 && !CONTINUES_DUMP.test(text.slice(first, last + 1))) {
      this.close(text, "cut");
      return false;
    } else if (opens && text.startsWith("impl", first)) {
      Object.assign(open, { depth: 1, complete: 0, inHeader: false });
    } else if (open.complete > 0) open.complete = length;
    else if (text.startsWith("decl_", first)) open.inHeader = false;
    else if (open.inHeader) noteIdentity(open.dump, text.slice(first, last + 1));
    return true;
  }

  private between(line: string): void {
    if (line === "") return;
    this.labelled = PASS_NAME.test(line);
    if (this.labelled) this.passes.push(line);
  }

  private close(text: string, ifIncomplete: "torn" | "cut"): void {
    if (!this.open) return;
    const { dump, earlier, start, complete } = this.open;
    dump.text =
      complete > 0 ? (earlier + text.slice(start, start + complete)).slice(0, complete) : earlier + text.slice(start);
    if (complete === 0) dump.damage ??= ifIncomplete;
    this.found.push(dump);
    this.open = undefined;
  }
}

const OPENS_BEFORE_COMMENT = /(?:\}|if\s|loop\b|impl\s)[^\n/{]*\{/y;

/** Hand-written NIR may put a comment after the brace. */
function opensBeforeComment(text: string, first: number, last: number): boolean {
  const code = text.charCodeAt(first);
  if (first === last || (code !== 125 && code !== 105 && code !== 108)) return false;
  OPENS_BEFORE_COMMENT.lastIndex = first;
  return OPENS_BEFORE_COMMENT.test(text);
}

function noteIdentity(dump: Dump, line: string): void {
  if (!/^(?:name|label|source_)/.test(line)) return;
  const [, key, value = ""] = HEADER_FIELD.exec(line) ?? [];
  if (key === "name" || key === "label") dump[key] = value;
  else if ((key === "source_sha1" || key === "source_blake3") && !isZeroHash(value)) dump.hash = value;
}

/** Every dump in a log, whatever other output surrounds them. */
export function splitLog(text: string, file?: string): Dump[] {
  const splitter = new LogSplitter(file);
  return [...splitter.push(text), ...splitter.end()];
}
