import type { Dump } from "./log.js";

/** The least and the most, as the header has them. */
export function subgroupSizesOf({ text }: Dump): [number, number] {
  const header = text.slice(0, HEADER_LENGTH);
  const [least, most] = [/\nmin_subgroup_size: (\d+)/.exec(header), /\nmax_subgroup_size: (\d+)/.exec(header)];
  return [Number(least?.[1] ?? 1), Number(most?.[1] ?? 128)];
}

const HEADER_LENGTH = 2000;
const MAX_FORKS = 4;
const SYSTEM_VALUES = /@load_\w+(?= *$)/gm;
const OPERATIONS = /= @?(?:\(\w+\))?\w+| @\w+/g;

const operationsOf = ({ text }: Dump): string[] => text.match(OPERATIONS) ?? [];
const constantsOf = ({ text }: Dump): string => text.match(/load_const \(\w+/g)?.join() ?? "";

/** Whether the only change to the operations is that constants have taken the place of a system value. */
function inlinesValue(before: Dump, after: Dump): boolean {
  const values = new Set(before.text.match(SYSTEM_VALUES));
  if ([...values].every((value) => after.text.includes(value))) return false;
  const [was, is] = [operationsOf(before), operationsOf(after)];
  const isKeptOrInlined = (each: string, i: number): boolean =>
    each === is[i] || (is[i] === "= load_const" && values.has(each.slice(2)));
  return was.length === is.length && was.every(isKeptOrInlined);
}

/**
 * The steps at which a shader was specialised. A driver may go back to the dump before one and specialise it in another
 * way: for another subgroup size, or for another value of a system value.
 */
export class Forks {
  private beforeNarrowing: Dump | undefined;
  private readonly inlinings: { origin: Dump; result: Dump }[] = [];

  note(before: Dump, after: Dump): void {
    if (!after.labelled || before.damage || after.damage || before.text === after.text) return;
    const [[least, most], [newLeast, newMost]] = [subgroupSizesOf(before), subgroupSizesOf(after)];
    if (least < most && newLeast === newMost) this.beforeNarrowing = before;
    else if (inlinesValue(before, after) && this.inlinings.push({ origin: before, result: after }) > MAX_FORKS)
      this.inlinings.shift();
  }

  /** The dump that `dump` was made from, if that is not `last`. */
  originOf(dump: Dump, last: Dump): Dump | undefined {
    if (!dump.labelled || dump.damage) return undefined;
    if (this.beforeNarrowing) {
      const [[size], [least, most]] = [subgroupSizesOf(last), subgroupSizesOf(dump)];
      if (least === most && least !== size) return this.beforeNarrowing;
    }
    return this.inlinings.findLast(
      ({ origin, result }) =>
        result.passes.at(-1) === dump.passes.at(-1) &&
        inlinesValue(origin, dump) &&
        !inlinesValue(last, dump) &&
        constantsOf(result) !== constantsOf(dump),
    )?.origin;
  }
}
