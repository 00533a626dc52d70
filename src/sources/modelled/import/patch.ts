/** A commit as far as a text tells it. */
export interface Patch {
  subject: string;
  /** What stood before the subject, such as `[PATCH v2 3/7]`. */
  tags?: string;
  author?: string;
  commit?: string;
  /** The message, with its trailers. */
  message: string;
  files: FileChange[];
}

export interface FileChange {
  path: string;
  removed: string[];
  added: string[];
}

const GIT_HEADER = /^diff --git "?a\/.* "?b\/(.*?)"?$/;

/** The line at which a text's diff begins, or -1. */
export function diffStart(lines: string[]): number {
  return lines.findIndex((line, i) => GIT_HEADER.test(line) || isFileHeader(lines, i));
}

function isFileHeader(lines: string[], i: number): boolean {
  return lines[i].startsWith("--- ") && /^\+\+\+ /.test(lines[i + 1] ?? "") && /^@@ /.test(lines[i + 2] ?? "");
}

/**
 * The lines that a diff removes and adds. A diff copied from a web page has lost the space before its context lines,
 * and often its blank lines, which a real patch parser refuses; so hunk lengths are ignored.
 */
export function changesIn(lines: string[]): FileChange[] {
  const files: FileChange[] = [];
  let inHunks = true;
  for (let i = 0; i < lines.length; i++) {
    const line = lines[i];
    // A mail's signature, which holds git's version.
    if (/^-- *$/.test(line) && /^\d+\.\d+/.test(lines[i + 1] ?? "")) break;
    const named = GIT_HEADER.exec(line.trimEnd())?.[1];
    if (named !== undefined) {
      files.push({ path: named, removed: [], added: [] });
      inHunks = false;
    } else if (isFileHeader(lines, i)) {
      const path = (lines[i + 1].startsWith("+++ /dev/null") ? line : lines[i + 1]).slice(4).split("\t")[0].trimEnd();
      if (inHunks) files.push({ path: path.replace(/^[ab]\//, ""), removed: [], added: [] });
      inHunks = true;
      i++;
    } else if (inHunks && /^[-+]/.test(line)) {
      files.at(-1)?.[line[0] === "-" ? "removed" : "added"].push(line.slice(1));
    }
  }
  return files;
}
