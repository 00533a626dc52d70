import { InputError } from "../tree/input-error.js";
import { HEADER_FIELD, isZeroHash, stageOf } from "../dialects/header.js";
import { inferStage } from "../dialects/stage.js";
import { Callees, declaredFunctions, definedFunctions } from "../syntax/function-names.js";
import { inMiB, MAX_DUMP, MAX_LINE } from "../syntax/limits.js";
import { ExcerptFinder } from "./excerpts.js";
import { STRING_END } from "./strings.js";
import { DUMP_START as START, mayPrecedeDump, Tidier, withoutPrefix } from "./tidy.js";

/** One shader as printed in a log, not yet parsed: `parseShader(dump.text, dump)` does that. */
export interface Dump {
  text: string;
  file?: string;
  /** The line of its `shader:`, or the first of an excerpt that has none. */
  line: number;
  stage: string;
  name?: string;
  label?: string;
  /** The source's hash, unless it is absent or zero. */
  hash?: string;
  /** The pass names printed since the previous dump, in order; `NAME (finished)` stays as it is. */
  passes: string[];
  /** Whether the last of `passes` is directly above the dump, or in a log of passes has only other output below it. */
  labelled: boolean;
  /**
   * `torn`: printed at the same time as another dump. `cut`: the log ends inside it. `headless`: the log starts inside
   * it, or its start is lost. `unreadable`: data that is not text stands here. `oversized`: past the limit.
   * `forgotten`: too far back to be held. `rejected`: Mesa's own validator failed it.
   */
  damage?: "torn" | "cut" | "headless" | "unreadable" | "oversized" | "forgotten" | "rejected";
}

const PASS_NAME = /^[A-Za-z_]\w*(?:::\w+)*(?: \(finished\))?$/;
/** How Mesa's functions are named, unlike a word that the application prints. */
const FUNCTION_NAME = /^_*[a-z][a-z\d]*_|::/;
const PROGRESS_DOTS = /^\.+(?=\w+_\w)/;
/** UTF-16 or packed data in UTF-8 has zero bytes. Anything else in UTF-16 comes out without any ASCII. */
const NOT_TEXT = /\0|[\x80-\uffff]{256}/;
const HTML_ESCAPE = "deref_var &amp;";
/** Body lines count too: after a stray `}` they must reach the parser, which reports them, and not be lost. */
const CONTINUES_DUMP = /^(?:(?:decl_function|decl_var|impl)\s|\}$|block b\w+:|@\w+ \(|\d+(?:x\d+)? +%\d+ = )/;
/** The messages of Mesa and its test runner. They go to another stream, so they can land inside a line of NIR. */
const MESSAGE = /(?:PIGLIT|MESA|Mesa|Mesa warning|libEGL warning|WARNING): [^\n]*\n/g;

/** Only a cut leaves a dump's last line like this: part of a keyword, of a signature or of an `impl` line. */
const UNFINISHED = /^(?:decl_function .*[^)]|impl .*)$/;
/** What Mesa prints before it aborts: this, the number of errors, and the shader with the errors written into it. */
const REJECTION = /^NIR validation failed\b(?: after (\S+)(?: in \S+)?$)?/;
const ERROR_COUNT = /^\d+ errors:$/;
/** Every function ends with an empty block and a brace, which no other output does. */
const END_BLOCK = /^\s*block (?:b|block_)\d+:/;
/** Only the latest say anything about a dump. */
const MAX_PASSES = 4096;

/** A copy. A slice would keep its whole chunk in memory for as long as any result names it. */
export const detached = (text: string): string => ` ${text}`.slice(1);

/** Only `NIR_DEBUG=print` names one of Mesa's functions above a dump. */
export const isFromPass = ({ labelled, passes }: Dump): boolean => labelled && FUNCTION_NAME.test(passes.at(-1)!);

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
  private readonly tidier = new Tidier();
  private partialLine = "";
  private line = 0;
  /** The start of a line that messages broke into, and how many did. */
  private broken = { start: "", messages: 0 };
  private passes: string[] = [];
  private labelled = false;
  private open: OpenDump | undefined;
  private found: Dump[] = [];
  private latest: Dump | undefined;
  private hasPasses = false;
  /** Whether the line before this one could be the last block of a dump whose start was not seen. */
  private followsBlock = false;
  /** The first sign, since the latest dump, that one was lost. */
  private loss: { line: number; damage: "headless" | "unreadable" } | undefined;
  /** The line of a failed validation whose dump has yet to come. */
  private rejectedAt: number | undefined;
  /** Dropped at the first sign that the file is a log, in which a function alone is the rest of a damaged dump. */
  private excerpts: ExcerptFinder | undefined = new ExcerptFinder();

  constructor(private readonly file?: string) {}

  /** Returns the dumps that this chunk completes. */
  push(chunk: string): Dump[] {
    const whole = chunk.lastIndexOf("\n") + 1;
    if (whole > 0) {
      this.scanAroundMessages(this.tidier.push(this.partialLine + chunk.slice(0, whole)));
      this.partialLine = "";
    }
    this.partialLine += chunk.slice(whole);
    if (this.partialLine.length > MAX_LINE) this.refuseLine(this.line + 1);
    return this.found.splice(0);
  }

  /** Returns the last dump, if one was open. `isCut` says that the log is known to have had more. */
  end({ isCut = false } = {}): Dump[] {
    // A file without a single line feed may end its lines with carriage returns.
    const rest = this.line === 0 ? this.partialLine.replaceAll("\r", "\n") : this.partialLine;
    this.scanAroundMessages(this.tidier.end());
    const unfinished = this.open && isUnfinished(withoutPrefix(rest).trim()) ? this.open.dump : undefined;
    const endsInStart = rest.length > 2 && START.startsWith(withoutPrefix(rest) || "\n");
    if (rest) this.scanAroundMessages(this.tidier.push(`${rest}\n`) + this.tidier.end());
    this.partialLine = "";
    if (unfinished) unfinished.damage ??= "cut";
    if (this.open && (isCut || (this.latest && lacksFunctions(this.open, this.latest))))
      this.open.dump.damage ??= "cut";
    this.close("", "cut");
    this.rejectWithoutDump();
    if (this.latest) this.takeLoss();
    this.takeExcerpts();
    if ((isCut || endsInStart) && this.latest && this.latest.damage !== "cut") {
      this.found.push({ ...this.latest, text: "", line: this.line, passes: [], labelled: false, damage: "cut" });
    }
    return this.found.splice(0);
  }

  private takeLoss(): void {
    if (this.loss) this.found.push(this.standIn(this.loss.line, this.loss.damage));
    this.loss = undefined;
  }

  private noteLoss(line: string): void {
    // A damaged dump has been reported, and what follows may be its rest.
    if (this.followsBlock && line.trim() === "}" && !this.latest?.damage)
      this.loss ??= { line: this.latest ? this.line : 1, damage: "headless" };
    else if (NOT_TEXT.test(line)) this.loss ??= { line: this.line, damage: "unreadable" };
    this.followsBlock = END_BLOCK.test(line);
  }

  private takeExcerpts(): void {
    for (const { text, line, isCut } of this.excerpts?.end() ?? []) {
      this.latest = { ...this.standIn(line, isCut ? "cut" : undefined), text, stage: inferStage(text) };
      this.found.push(this.latest);
    }
    this.excerpts = undefined;
  }

  private refuseLine(line: number): never {
    throw new InputError(`this line is longer than the limit of ${inMiB(MAX_LINE)}`, this.file, line);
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
      if (end - start > MAX_LINE) this.refuseLine(this.line);
      if (nextStart >= 0 && nextStart < end) {
        const before = text.slice(start, nextStart);
        const at = nextStart;
        nextStart = text.indexOf(START, end);
        if (mayPrecedeDump(before)) {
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
    this.excerpts = undefined;
    const interrupts = this.open?.complete === 0;
    this.close(text.slice(0, start), "torn");
    this.takeLoss();
    const stage = detached(stageOf(/^\w*/.exec(text.slice(start + "shader: ".length, end))![0]));
    const dump: Dump = { text: "", line: this.line, stage, passes: this.passes, labelled: this.labelled && !midLine };
    dump.labelled ||= this.hasPasses && FUNCTION_NAME.test(this.passes.at(-1) ?? "");
    this.hasPasses ||= isFromPass(dump);
    if (this.file !== undefined) dump.file = this.file;
    if (interrupts) dump.damage = "torn";
    if (this.rejectedAt !== undefined) dump.damage = "rejected";
    this.rejectedAt = undefined;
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
    if (length > MAX_DUMP) {
      open.dump.damage = "oversized";
      this.close("", "cut");
      return false;
    }
    const opens = text.charCodeAt(last) === 123 || opensBeforeComment(text, first, last);
    if (open.depth > 0) {
      if (text.charCodeAt(first) === 125) open.depth--;
      if (opens) open.depth++;
      if (open.depth > 0) return true;
      const endsString = STRING_END.test(text.slice(first + 1, end));
      open.complete = endsString ? length - (end - first) : length;
      if (endsString) this.close(text, "cut");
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
    // The tidier learns of a prefix from a dump's first line, which comes after its label.
    const name = (this.latest ? line : withoutPrefix(line)).replace(PROGRESS_DOTS, "");
    this.excerpts?.add(name, this.line);
    this.noteLoss(name);
    if (this.rejectedAt !== undefined && ERROR_COUNT.test(name)) return;
    this.rejectWithoutDump();
    const rejection = REJECTION.exec(name);
    if (rejection) {
      this.rejectedAt = this.line;
      this.passes.push(detached(rejection[1] ?? "(validation)"));
      this.labelled = true;
      return;
    }
    const followsFunction = (this.labelled || this.hasPasses) && FUNCTION_NAME.test(this.passes.at(-1) ?? "");
    this.labelled = PASS_NAME.test(name);
    if (followsFunction && !FUNCTION_NAME.test(name)) return;
    if (!this.labelled) return;
    if (this.passes.push(detached(name)) === 2 * MAX_PASSES) this.passes.splice(0, MAX_PASSES);
  }

  /** Without its dump, a failed validation is taken to be about the shader that was printed last. */
  private rejectWithoutDump(): void {
    if (this.rejectedAt === undefined) return;
    const { stage = "unknown", name, label, hash } = this.latest ?? {};
    const identity = { stage, name, label, hash };
    this.found.push({ ...this.standIn(this.rejectedAt, "rejected"), ...identity, passes: this.passes, labelled: true });
    this.passes = [];
    this.labelled = false;
    this.rejectedAt = undefined;
  }

  /** For a dump of which nothing can be read. */
  private standIn(line: number, damage: Dump["damage"]): Dump {
    return { text: "", file: this.file, line, stage: "unknown", passes: [], labelled: false, damage };
  }

  private close(text: string, ifIncomplete: "torn" | "cut"): void {
    if (!this.open) return;
    const { dump, earlier, start, complete } = this.open;
    const whole = complete > 0 ? (earlier + text.slice(start, start + complete)).slice(0, complete) : undefined;
    const kept = dump.damage === "oversized" ? "" : (whole ?? earlier + text.slice(start));
    if (kept.includes(HTML_ESCAPE)) {
      const problem = "this dump is HTML-escaped, with &amp; for &. Save the raw log, and not the page that shows it.";
      throw new InputError(problem, this.file, dump.line);
    }
    dump.text = kept === this.latest?.text ? this.latest.text : detached(kept);
    this.latest = dump;
    if (complete === 0) dump.damage ??= ifIncomplete;
    this.found.push(dump);
    this.open = undefined;
  }
}

function isUnfinished(line: string): boolean {
  return line !== "" && (["decl_function", "impl"].some((word) => word.startsWith(line)) || UNFINISHED.test(line));
}

/** A log that stops between two functions leaves a dump that looks whole, but for a missing callee or entry point. */
function lacksFunctions({ dump, earlier }: OpenDump, previous: Dump): boolean {
  const declared = declaredFunctions(earlier);
  if (declared.length === 0 || previous.hash !== dump.hash || previous.stage !== dump.stage) return false;
  const [has, had] = [new Set(definedFunctions(earlier)), definedFunctions(previous.text)];
  const callees = new Callees([...declared, ...had]);
  const calls = Array.from(earlier.matchAll(/^[ \t]*call (.*)/gm), ([, call]) => callees.nameIn(call));
  const needed = new Set(["main", ...calls]);
  return had.some((name) => needed.has(name) && !has.has(name));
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
  const [, key, value = ""] = HEADER_FIELD.exec(detached(line)) ?? [];
  if (key === "name" || key === "label") dump[key] = value;
  else if ((key === "source_sha1" || key === "source_blake3") && !isZeroHash(value)) dump.hash = value;
}

/** Every dump in a log, whatever other output surrounds them. */
export function splitLog(text: string, file?: string): Dump[] {
  const splitter = new LogSplitter(file);
  return [...splitter.push(text), ...splitter.end()];
}
