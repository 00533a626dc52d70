/** Which lines of code a commit changes, comments and layout aside. */
import { diffArrays } from "diff";
import pMap from "p-map";
import type { SimpleGit } from "simple-git";
import { filesChanged, readAt, type Commit } from "./repository.js";

export interface ChangedCode {
  file: string;
  /** For a file that gcov can measure: the lines that are new in it. */
  lines?: number[];
}

const DOCUMENT =
  /^(?:docs|\.gitlab-ci)\/|\/ci\/[^/]+\.(?:txt|toml)$|\.(?:rst|md|png)$|gitlab-ci[^/]*\.yml$|^\.mailmap$/;
const COMPILED = /\.(?:c|cc|cpp)$/;
const C_LIKE = /\.(?:c|cc|cpp|h|hpp|cl)$/;
const LITERAL_OR_COMMENT = /"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\.)*'|\/\*[^]*?\*\/|\/\/.*/g;
/** Beyond this a file counts as rewritten, since a diff's time grows with the square of it. */
const MAX_EDITS = 3000;

export async function changedCode(git: SimpleGit, parent: Commit, commit: Commit): Promise<ChangedCode[]> {
  const files = (await filesChanged(git, parent, commit)).filter((file) => !DOCUMENT.test(file));
  const changeOf = async (file: string): Promise<ChangedCode[]> => {
    if (!C_LIKE.test(file)) return [{ file }];
    const lines = newLines(await readAt(git, parent, file), await readAt(git, commit, file));
    return lines ? [{ file, ...(COMPILED.test(file) && lines.length > 0 && { lines }) }] : [];
  };
  return (await pMap(files, changeOf, { concurrency: 4 })).flat();
}

/** Undefined if the code is the same, and empty if some was only removed. */
export function newLines(before: string, after: string): number[] | undefined {
  const [older, newer] = [codeLines(before), codeLines(after)];
  const parts = diffArrays(older, newer, { comparator: (a, b) => a.text === b.text, maxEditLength: MAX_EDITS });
  if (parts?.every(({ added, removed }) => !added && !removed)) return undefined;
  return (parts?.flatMap(({ added, value }) => (added ? value : [])) ?? newer).map(({ number }) => number);
}

function codeLines(source: string): { number: number; text: string }[] {
  const code = source.replace(LITERAL_OR_COMMENT, (token) =>
    token[0] === "/" ? token.replace(/[^\n]+/g, " ") : token,
  );
  return code.split("\n").flatMap((line, i) => (line.trim() ? { number: i + 1, text: line.trim() } : []));
}
