import { GiveUp } from "../terms/graph.js";

/** A persistent array. Copies share what they have not changed, so a branch costs only what it writes. */
export type Slots<T> = readonly (Slots<T> | T | undefined)[] | undefined;

const BITS = 4;
const TOP_SHIFT = 16;
const MASK = 2 ** BITS - 1;

export function getSlot<T>(slots: Slots<T>, index: number): T | undefined {
  let node = slots;
  for (let shift = TOP_SHIFT; shift > 0; shift -= BITS) node = node?.[(index >> shift) & MASK] as Slots<T>;
  return node?.[index & MASK] as T | undefined;
}

export function withSlot<T>(slots: Slots<T>, index: number, entry: T | undefined, shift = TOP_SHIFT): Slots<T> {
  if (index >> TOP_SHIFT > MASK) throw new GiveUp("too many variables");
  const copy = slots ? slots.slice() : [];
  const at = (index >> shift) & MASK;
  copy[at] = shift === 0 ? entry : withSlot(copy[at] as Slots<T>, index, entry, shift - BITS);
  return copy;
}

export function differingSlots<T>(a: Slots<T>, b: Slots<T>): number[] {
  const found: number[] = [];
  const visit = (x: Slots<T>, y: Slots<T>, first: number, shift: number): void => {
    for (let i = 0; i <= MASK; i++) {
      if (x?.[i] === y?.[i]) continue;
      if (shift === 0) found.push(first + i);
      else visit(x?.[i] as Slots<T>, y?.[i] as Slots<T>, first + (i << shift), shift - BITS);
    }
  };
  if (a !== b) visit(a, b, 0, TOP_SHIFT);
  return found;
}
