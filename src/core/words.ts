import type { Location } from "./resources.js";

const halves = (word: number): string => String.fromCharCode(word & 0xffff, word / 0x10000);

/** Tells the words of one space apart. The usual cases make no string, and the most usual a small integer. */
export function keyOf(keys: number[], address: number, element = 0): number | string {
  const key = keys.length === 0 ? 0 : keys[0];
  if (keys.length <= 1) {
    if (key < 32 && element < 1024 && address < 32768) return ~((key << 25) | (element << 15) | address);
    if (key < 256) return (key * 8192 + element) * 2 ** 32 + address;
    if (element === 0 && address < 2 ** 20) return -(2 ** 31 + key * 2 ** 20 + address);
  }
  let text = String.fromCharCode(element, address & 0xffff, address / 0x10000);
  for (let i = 0; i < keys.length; i++) text += halves(keys[i]);
  return text;
}

/** A map by location. Spaces of one name are one space. */
export class WordMap<Item> {
  private readonly bySpace = new Map<string, Map<number | string, Item>>();

  get({ space, keys, address }: Location): Item | undefined {
    return this.bySpace.get(space.name)?.get(keyOf(keys, address));
  }

  set({ space, keys, address }: Location, item: Item): void {
    let words = this.bySpace.get(space.name);
    if (!words) this.bySpace.set(space.name, (words = new Map()));
    words.set(keyOf(keys, address), item);
  }
}

export function hasSameKeys({ keys: a }: Location, { keys: b }: Location): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

export const isSameWord = (a: Location, b: Location): boolean =>
  a.address === b.address && a.space.name === b.space.name && hasSameKeys(a, b);
