import pc from "picocolors";

export type Colours = ReturnType<typeof pc.createColors>;

/** How a report looks on the terminal. */
export interface Style {
  colours: Colours;
  /** Lifts the limits that keep lists to a screenful. */
  all: boolean;
}

export function styleOf({ colour = false, all = false }: { colour?: boolean; all?: boolean }): Style {
  return { colours: pc.createColors(colour), all };
}

/** Control characters, line separators, and the marks that reorder text. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** One line of text that a terminal shows and does not obey. Everything from an input passes through here. */
export function plain(text: string): string {
  return text.replace(UNPRINTABLE, (char) => (char === "\t" ? " " : unicodeEscape(char)));
}

export function plainLines(text: string): string[] {
  return text.trimEnd().split(/\r?\n/).map(plain);
}

export function unicodeEscape(char: string): string {
  return `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

export function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

export function indent(lines: string[]): string[] {
  return lines.map((line) => line && `  ${line}`);
}

/** The lines for the first `limit` items, and one that says how many were left out. */
export function screenful<T>(items: T[], limit: number, style: Style, show: (item: T) => string | string[]): string[] {
  if (style.all || items.length <= limit + 1) return items.flatMap(show);
  return [...items.slice(0, limit).flatMap(show), style.colours.dim(`... ${items.length - limit} more (--all)`)];
}

/** Joins the paragraphs that are not empty. */
export function page(paragraphs: string[][]): string {
  const texts = paragraphs.filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
  return `${texts.join("\n\n")}\n`;
}

/** Groups in order of first appearance. */
export function groupBy<T>(items: T[], key: (item: T) => unknown): T[][] {
  const groups = new Map<unknown, T[]>();
  for (const item of items) {
    const group = groups.get(key(item));
    if (group) group.push(item);
    else groups.set(key(item), [item]);
  }
  return [...groups.values()];
}
