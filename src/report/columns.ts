import stringWidth from "fast-string-width";

/** An indented row for each label and its value. After a label wider than `limit`, the value goes on the next line. */
export function columns(rows: string[][], limit: number): string[] {
  const widths = rows.map(([label]) => stringWidth(label));
  const width = widths.reduce((widest, each) => (each > limit ? widest : Math.max(widest, each)), 0);
  return rows.map(([label, value], i) =>
    widths[i] > limit
      ? `  ${label}\n  ${" ".repeat(width)}  ${value}`
      : `  ${label}${" ".repeat(width - widths[i])}  ${value}`,
  );
}
