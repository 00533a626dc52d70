import { InvalidArgumentError } from "commander";

/** Reads an option's value. */
export function integer(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = /^(?:\d+|0x[\da-f]+)$/i.test(text) ? Number(text) : NaN;
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };
}
