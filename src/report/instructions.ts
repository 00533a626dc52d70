import { byShader, type Counts, type Reported } from "./report.js";

/** In shader-db's terms: a program is shared if both sides have it, and affected if its count changed. */
export interface Totals {
  shared: [before: number, after: number];
  affected: [before: number, after: number];
  helped: number;
  hurt: number;
}

export function totalsOf(counts: (Counts | undefined)[]): Totals {
  const totals: Totals = { shared: [0, 0], affected: [0, 0], helped: 0, hurt: 0 };
  for (const each of counts) {
    const { before, after } = each ?? {};
    if (before === undefined || after === undefined) continue;
    for (const sums of before === after ? [totals.shared] : [totals.shared, totals.affected]) {
      sums[0] += before;
      sums[1] += after;
    }
    if (after < before) totals.helped++;
    if (after > before) totals.hurt++;
  }
  return totals;
}

/** From before each shader's first result to after its last. */
export function endToEnd(results: Reported[]): Totals {
  return totalsOf(
    byShader(results).map((row) => ({ before: row[0].evidence?.before, after: row.at(-1)!.evidence?.after })),
  );
}

function change([before, after]: [number, number]): string {
  if (before === 0) return `${before} -> ${after}`;
  const percent = (100 * (after - before)) / before;
  return `${before} -> ${after} (${percent !== 0 && Math.abs(percent) < 0.01 ? "<.01" : percent.toFixed(2)}%)`;
}

export function shaderDbLines({ shared, affected, helped, hurt }: Totals): string[] {
  return [
    `total instructions in shared programs: ${change(shared)}`,
    `instructions in affected programs: ${change(affected)}`,
    `helped: ${helped}`,
    `HURT: ${hurt}`,
  ];
}
