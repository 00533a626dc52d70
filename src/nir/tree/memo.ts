const CAPACITY = 8192;

/** Remembers results by key. A log repeats the same declarations and index lists in every dump. */
export class Memo<T> {
  private readonly known = new Map<string, T>();

  get(key: string): T | undefined {
    return this.known.get(key);
  }

  keep(key: string, value: T): T {
    if (this.known.size >= CAPACITY) this.known.clear();
    this.known.set(key, value);
    return value;
  }
}

/** For a pure function whose results nobody changes. */
export function memoized<T>(compute: (key: string) => T): (key: string) => T {
  const memo = new Memo<T>();
  return (key) => memo.get(key) ?? memo.keep(key, compute(key));
}

/** The one copy of a text that V8 keeps for property names. Comparing two such copies does not read them. */
export const interned = (text: string): string => Object.keys({ [text]: true })[0];
