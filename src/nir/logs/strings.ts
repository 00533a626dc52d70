/** Dumps inside a program's source, as in Mesa's unit tests. */

/** What ends a C++ raw string, a Python or JavaScript string or a Markdown fence right after a dump's last brace. */
export const STRING_END = /^\s*(?:\)[^\s()\\]{0,16}"|["'`])/;

const QUOTED_LINE = /^\s*"(.*?)(?:\\n)?"([\s;,)\\]*)$/;

/** Whether a dump's first line is a C string of its own, so that the others will be too. */
export function startsQuotedLines(line: string): boolean {
  return /"shader: \w+\\n"[\s\\]*$/.test(line);
}

/** The text of a line such as `"impl main {\n"`. The last keeps its quote, since the program's own braces follow. */
export function unquoted(line: string): string | undefined {
  const [, content, after] = QUOTED_LINE.exec(line) ?? [];
  if (content === undefined) return undefined;
  const text = content.replace(/\\([nt"\\])/g, (_, escaped: string) => (/[nt]/.test(escaped) ? " " : escaped));
  return text.trim() === "}" && /[;)]/.test(after) ? '}"' : text;
}
