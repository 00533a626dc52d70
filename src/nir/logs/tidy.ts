/** Undoes what terminals, loggers and mail programs do to lines, so that a dump reads as Mesa printed it. */
import { stripVTControlCharacters } from "node:util";
import { startsQuotedLines, unquoted } from "./strings.js";

export const DUMP_START = "shader: MESA_SHADER_";

const ISO_TIME = String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.]*(?:Z|[+-]\d\d:?\d\d)?`;
const LOGCAT_TIME = String.raw`(?:\d{4}-)?\d\d-\d\d \d\d:\d\d:\d\d\.\d+`;
const JOURNAL_TIME = String.raw`(?:[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d[\d.]*|${ISO_TIME}|\[ *\d+\.\d+\])`;

/** Each captures who is speaking. They come in the order in which they nest. */
const PREFIXES = [
  // A quoted mail.
  String.raw`(?:> ?){1,20}`,
  // GitLab, with its stream; `+` continues the line before.
  String.raw`${ISO_TIME} ([\da-f]{2}[OE])(?: |(?<joins>\+)|$)`,
  // logcat's `threadtime`, `time` and `brief`.
  String.raw`${LOGCAT_TIME} +(\d+ +\d+) [VDIWEF] [^:]{0,80}:(?: |$)`,
  String.raw`(?:${LOGCAT_TIME} )?[VDIWEF]/[^(:]{0,80}\( *(\d+)\):(?: |$)`,
  // journalctl and syslog.
  String.raw`${JOURNAL_TIME} \S+ ([^\s:]+):(?: |$)`,
];
const PREFIX = new RegExp(`^${PREFIXES.map((prefix) => `(?:${prefix})?`).join("")}`);

/** A logger's own lines that may fall inside a dump, and say nothing about it. */
const LOGGER_NOISE = /^-{9} (?:beginning of|switch to) \w+$/;
/** Another speaker's lines that count: a pass about to print, a failed validation, and the journal's admission that it lost some. */
const WORTH_HEARING = /^[a-z\d]+_\w+$|^NIR validation failed|^Suppressed \d+ messages/;
const LONGEST_PREFIX = 200;

export function withoutPrefix(line: string): string {
  return line.replace(PREFIX, "");
}

/** Output that lacked its newline may precede a dump; a longer word or a comment may not. */
export function mayPrecedeDump(before: string): boolean {
  return !(before.endsWith("_") && /\w_/.test(before.slice(-2))) && !before.trimStart().startsWith("//");
}

/** Takes whole lines, and returns as many, though perhaps not at once. What precedes `shader:` says what to strip. */
export class Tidier {
  /** Who printed the latest dump, if it had a known prefix. */
  private speaker: string | undefined;
  /** Any other prefix that it had. It may be stray output, so it stands only if the next line has it too. */
  private learned: { pattern: RegExp; confirmed: boolean } | undefined;
  /** The last line, which the next may continue, and how many have. */
  private held: { line: string; joined: number } | undefined;
  /** Whether the latest dump is written as a C string to a line. */
  private isQuoted = false;

  push(lines: string): string {
    const text = withoutDecoration(lines);
    if (this.speaker === undefined && !this.learned && !this.isQuoted && !hasPrefixedDump(text))
      return this.end() + text;
    let tidy = "";
    for (const raw of text.slice(0, -1).split("\n")) {
      const { line, joins } = this.strip(raw);
      if (joins && this.held) this.held = { line: this.held.line + line, joined: this.held.joined + 1 };
      else {
        tidy += this.end();
        this.held = { line, joined: 0 };
      }
    }
    return tidy;
  }

  end(): string {
    const { held } = this;
    this.held = undefined;
    return held ? held.line + "\n".repeat(1 + held.joined) : "";
  }

  private strip(raw: string): { line: string; joins?: boolean } {
    const startsQuoted = raw.includes(DUMP_START) && startsQuotedLines(raw);
    const inString = startsQuoted ? unquoted(raw.slice(raw.indexOf(DUMP_START) - 1)) : this.isQuoted && unquoted(raw);
    this.isQuoted = typeof inString === "string";
    if (typeof inString === "string") return { line: inString };
    const startsDump = raw.includes(DUMP_START) && mayPrecedeDump(withoutPrefix(raw).split(DUMP_START, 1)[0]);
    if (this.speaker === undefined && !startsDump) return { line: this.stripLearned(raw) };
    const found = PREFIX.exec(raw)!;
    const [prefix, stream, joins, ...process] = found;
    const speaker = [stream, ...process].join();
    const line = raw.slice(prefix.length);
    if (startsDump) {
      this.speaker = prefix ? speaker : undefined;
      return { line: this.learn(line) };
    }
    const isForeign = prefix ? speaker !== this.speaker && !WORTH_HEARING.test(line) : LOGGER_NOISE.test(line);
    return isForeign ? { line: "" } : { line: joins ? line : this.stripLearned(line), joins: joins !== undefined };
  }

  private learn(line: string): string {
    const known = this.learned?.confirmed ? line.replace(this.learned.pattern, "") : line;
    if (known !== line && known.startsWith(DUMP_START)) return known;
    const before = line.slice(0, line.indexOf(DUMP_START));
    const isPrefix = before.length <= LONGEST_PREFIX && /\W$/.test(before);
    this.learned = isPrefix ? { pattern: patternFor(before), confirmed: false } : undefined;
    return line;
  }

  private stripLearned(line: string): string {
    const { learned } = this;
    if (!learned) return line;
    learned.confirmed ||= learned.pattern.test(line);
    if (!learned.confirmed) this.learned = undefined;
    return line.replace(learned.pattern, "");
  }
}

/** Numbers and their padding vary from line to line, and a blank line loses the prefix's last spaces. */
function patternFor(prefix: string): RegExp {
  const body = prefix.trimEnd();
  const shape = body.replace(/\s*\d+|\s+|\W/g, (part) =>
    /\d/.test(part) ? String.raw`\s*\d+` : /\s/.test(part) ? String.raw`\s+` : `\\${part}`,
  );
  return new RegExp(`^${shape}\\s{0,${prefix.length - body.length}}`);
}

function hasPrefixedDump(text: string): boolean {
  for (let at = text.indexOf(DUMP_START, 1); at >= 0; at = text.indexOf(DUMP_START, at + 1)) {
    if (text.charCodeAt(at - 1) !== 10) return true;
  }
  return false;
}

/** Looking first is several times faster than replacing nothing. */
function withoutDecoration(lines: string): string {
  let text = lines;
  if (text.includes("\x1b")) text = text.replace(/[^\n]+/g, (line) => stripVTControlCharacters(line));
  if (text.includes("\r")) text = text.replace(/\r{1,4}\n/g, "\n");
  if (text.includes("\ufeff")) text = text.replaceAll("\ufeff", "");
  // Browsers and mail programs keep indentation with no-break spaces.
  if (text.includes("\u00a0")) text = text.replaceAll("\u00a0", " ");
  return text;
}
