/** Folds one more number into a 32-bit hash. */
export function mix(hash: number, value: number): number {
  let x = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) + Math.imul(value | 0, 0x9e3779b1) + 0x7f4a7c15;
  x = Math.imul(x ^ (x >>> 16), 0x45d9f3b);
  x = Math.imul(x ^ (x >>> 16), 0x45d9f3b);
  return (x ^ (x >>> 16)) >>> 0;
}

export function hashText(text: string): number {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash, 31) + text.charCodeAt(i);
  return hash >>> 0;
}

/** A short, repeatable stream of choices. */
export class Random {
  constructor(private state: number) {}

  word(): number {
    return (this.state = mix(this.state, 1));
  }

  /** From 0 to `count - 1`. */
  below(count: number): number {
    return Math.floor(this.fraction() * count);
  }

  fraction(): number {
    return this.word() / 2 ** 32;
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }
}
