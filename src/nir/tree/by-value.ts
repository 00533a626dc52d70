import type { ValueId } from "./types.js";

/** A map from a function's values. Mesa numbers them densely, which makes an array several times faster than a `Map`. */
export class ByValue<T extends object> {
  private readonly items: (T | undefined)[] = [];

  get(id: ValueId): T | undefined {
    return id < this.items.length ? this.items[id] : undefined;
  }

  has(id: ValueId): boolean {
    return this.get(id) !== undefined;
  }

  set(id: ValueId, item: T): void {
    this.items[id] = item;
  }
}
