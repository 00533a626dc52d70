/**
 * Offers all the items at once, then each half of whatever is refused, down to single items. With few items that
 * must stay, that takes far fewer offers than there are items. Returns those that were not accepted.
 */
export function offerInHalves<T>(items: T[], accept: (some: T[]) => boolean, mayGoOn: () => boolean): T[] {
  if (items.length === 0 || !mayGoOn()) return items;
  if (accept(items)) return [];
  if (items.length === 1) return items;
  const half = items.length >> 1;
  return [items.slice(0, half), items.slice(half)].flatMap((some) => offerInHalves(some, accept, mayGoOn));
}
