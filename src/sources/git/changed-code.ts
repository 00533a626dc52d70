/** Which lines of code a commit changes, comments and layout aside. */
import { diffArrays, type ArrayChange } from "diff";
import pMap from "p-map";
import type { SimpleGit } from "simple-git";
import { filesChanged, readAt, type Commit } from "./repository.js";

export interface ChangedCode {
  file: string;
  /** For a file that gcov can measure: the lines that are new in it. */
  lines?: number[];
}

interface Line {
  number: number;
  text: string;
}

const DOCUMENT =
  /^(?:docs|\.gitlab-ci)\/|\/ci\/[^/]+\.(?:txt|toml)$|\.(?:rst|md|png)$|gitlab-ci[^/]*\.yml$|^\.mailmap$/;
const COMPILED = /\.(?:c|cc|cpp)$/;
const C_LIKE = /\.(?:c|cc|cpp|h|hpp|cl)$/;
const LITERAL_OR_COMMENT = /"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\.)*'|\/\*[^]*?\*\/|\/\/(?:\\\r?\n|.)*/g;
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
  const added = parts?.flatMap((part, i) => (part.added ? withoutSliding(part.value, parts[i - 1]) : []));
  return (added ?? newer).map(({ number }) => number);
}

/** Where new lines end as the old ones before them do, either copy may be the new one, and the other may well run. */
function withoutSliding(added: Line[], previous: ArrayChange<Line> | undefined): Line[] {
  const kept = previous && !previous.removed ? previous.value : [];
  let alike = 0;
  while (alike < added.length - 1 && added.at(-1 - alike)!.text === kept.at(-1 - alike)?.text) alike++;
  return added.slice(0, added.length - alike);
}

function codeLines(source: string): Line[] {
  const code = source.replace(LITERAL_OR_COMMENT, (token) =>
    token[0] === "/" ? token.replace(/[^\n]+/g, " ") : token,
  );
  return code.split("\n").flatMap((line, i) => (line.trim() ? { number: i + 1, text: line.trim() } : []));
}
