import { mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { InputError } from "../nir/tree/input-error.js";
import { messageOf } from "../series/judge.js";

export async function readTextFile(file: string): Promise<string> {
  try {
    return new TextDecoder().decode(await readFile(file));
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
    throw new InputError(isMissing ? "no such file" : `cannot read it: ${messageOf(error)}`, file);
  }
}

/** Runs something that writes `file`, after making its folder. */
export async function writing(file: string, action: () => Promise<unknown>): Promise<void> {
  try {
    await mkdir(path.dirname(file), { recursive: true });
    await action();
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`cannot write it: ${messageOf(error)}`, file);
  }
}

export function writeTextFile(
  file: string,
  text: string,
  write: (file: string, text: string) => Promise<void> = writeFile,
): Promise<void> {
  return writing(file, () => write(file, text));
}
