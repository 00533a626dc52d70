import { fileURLToPath } from "node:url";
import { Option } from "commander";
import type { DeliberatePass, DeliberatePasses } from "../series/deliberate.js";
import { collect } from "./options.js";

export interface DeclareOptions {
  declare?: string[];
}

export const declareOption = (): Option =>
  new Option("--declare <file>", "more passes that bake in API state on purpose (repeatable)").argParser(collect);

const BUNDLED = fileURLToPath(new URL("../../assets/declared-passes.yaml", import.meta.url));

/** A user's files are read now, so that a bad one costs no run. Many logs never need the bundled one. */
export async function deliberatePasses({ declare = [] }: DeclareOptions): Promise<DeliberatePasses> {
  let passes: Promise<Map<string, DeliberatePass>> | undefined;
  const read = (): Promise<Map<string, DeliberatePass>> =>
    (passes ??= import("../sources/deliberate-passes.js").then((it) => it.readDeliberatePasses([BUNDLED, ...declare])));
  if (declare.length > 0) await read();
  return async (name) => (await read()).get(name);
}
