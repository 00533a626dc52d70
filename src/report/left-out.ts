import type { FailingFile, NotCompared } from "../series/series.js";
import type { Report } from "./report.js";
import { count, groupBy, indent, plain, plainLines, screenful, type Style } from "./style.js";

export type LeftOut = Pick<Report, "failingAtBase" | "notCompared">;

/** Everything that was given and has no result. */
export function leftOutLines({ failingAtBase, notCompared }: LeftOut, style: Style): string[] {
  return [...failingAtBaseLines(failingAtBase, style), ...notComparedLines(notCompared, style)];
}

export const placeName = ({ file, line }: NotCompared): string => (line === undefined ? file : `${file}:${line}`);

function notComparedLines(entries: NotCompared[] = [], style: Style): string[] {
  if (entries.length === 0) return [];
  const groups = groupBy(entries, ({ reason }) => reason);
  const groupLines = (group: NotCompared[]): string[] => [
    plain(group[0].reason),
    ...indent(screenful(group, 3, style, (entry) => plain(placeName(entry)))),
  ];
  return [`Not compared: ${entries.length}`, ...indent(screenful(groups, 4, style, groupLines))];
}

/** Corpus files that no commit is to blame for, by cause. `--all` adds the end of each one's output. */
function failingAtBaseLines(files: FailingFile[] = [], style: Style): string[] {
  if (files.length === 0) return [];
  const groups = groupBy(files, ({ reason }) => (style.all ? reason : plainLines(reason)[0]));
  const groupLines = (group: FailingFile[]): string[] => {
    const [sentence, ...output] = plainLines(group[0].reason);
    const names = screenful(group, 3, style, ({ file }) => plain(file));
    return [sentence, ...indent([...names, ...(style.all ? output : output.slice(-1))])];
  };
  const title = `Left out while they fail as they do at the base: ${count(files.length, "file")}`;
  return [title, ...indent(screenful(groups, 4, style, groupLines))];
}
