import { mkdir } from "node:fs/promises";
import path from "node:path";
import { InputError } from "../nir/tree/input-error.js";
import { messageOf } from "../series/judge.js";
import { writeWhole } from "../series/write-file.js";

/** Runs something that writes `file`, after making its folder. */
export async function writing(file: string, action: () => Promise<unknown>): Promise<void> {
  try {
    await mkdir(path.dirname(file), { recursive: true });
    await action();
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`cannot write it: ${messageOf(error)}`, file);
  }
}

export function writeTextFile(file: string, text: string): Promise<void> {
  return writing(file, () => writeWhole(file, text));
}
