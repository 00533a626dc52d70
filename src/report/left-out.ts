import type { FailingFile } from "../series/series.js";
import { count, groupBy, indent, plain, plainLines, screenful, type Style } from "./style.js";

/** Corpus files that no commit is to blame for, by cause. `--all` adds the end of each one's output. */
export function failingAtBaseLines(files: FailingFile[] = [], style: Style): string[] {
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
