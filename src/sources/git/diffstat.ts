import { changesIn, diffStart } from "../modelled/import/patch.js";

const SUMMARY = /^ (\d+) files? changed(?:, (\d+) insertions?\(\+\))?(?:, (\d+) deletions?\(-\))?$/;

/** What a mail's diffstat counts and its diff lacks. Git applies a patch that was cut between two files or hunks. */
export function shortfall(lines: string[]): string | undefined {
  const start = diffStart(lines);
  const message = start < 0 ? lines : lines.slice(0, start);
  if (!message.includes("---")) return undefined;
  const summary = message.slice(message.lastIndexOf("---")).findLast((line) => SUMMARY.test(line));
  if (summary === undefined) return undefined;
  const [, files, insertions = 0, deletions = 0] = SUMMARY.exec(summary)!;
  const changes = start < 0 ? [] : changesIn(lines.slice(start));
  const counts = [
    ["files", Number(files), changes.length],
    ["insertions", Number(insertions), changes.flatMap(({ added }) => added).length],
    ["deletions", Number(deletions), changes.flatMap(({ removed }) => removed).length],
  ] as const;
  const [what, stated, found] = counts.find(([, stated, found]) => found < stated) ?? [];
  return what && `its diff has ${found} of the ${stated} ${what} that its diffstat counts`;
}
