import { z } from "zod";
import { InputError } from "../nir/tree/input-error.js";
import type { Saved } from "../explain/given.js";
import { messageOf } from "../series/judge.js";
import { readText } from "../sources/bytes.js";

const word = z.int().min(0).max(0xffffffff);
const lanes = z.int().min(1).max(64);

const side = z.object({
  digest: z.string(),
  aliases: z.record(z.string(), z.string()),
  unwritten: z.object({ name: z.string(), cell: z.string() }).optional(),
});

const replay = z.object({
  stage: z.string(),
  uniformUnit: z.literal([16, 4, 1]),
  assume: z.looseObject({ subgroupSize: lanes.optional() }),
  dispatch: z.looseObject({
    crossLane: z.enum(["none", "quad", "subgroup"]),
    cooperates: z.boolean(),
    isPermuted: z.boolean().optional(),
    mayRunApart: z.boolean().optional(),
    isBatched: z.boolean().optional(),
    groupSize: z.int().min(1),
    subgroupSizes: z.array(lanes).min(1),
    perSample: z.boolean(),
    seesSamples: z.boolean(),
    emitsPoints: z.boolean(),
  }),
  others: z.record(z.string(), word),
  before: side,
  after: side,
});

const counterexample = z.object({
  format: z.literal(1, "this version of nirvet reads format 1"),
  seed: z.int().min(0),
  inputs: z.array(
    z.object({
      name: z.string(),
      cell: z.string(),
      bits: z.string().regex(/^0x([\da-f]{1,8}|[\da-f]{16})$/i, "must be 0x and up to 8 hex digits, or 16"),
      value: z.string(),
    }),
  ),
  observable: z.string(),
  before: z.string(),
  after: z.string(),
  replay: replay.optional(),
});

/** A saved file, or a result of `--json`. */
const wrapped = z.object({
  format: counterexample.shape.format.optional(),
  shader: z.string().optional(),
  counterexample,
});

export interface SavedFile {
  shader?: string;
  counterexample: Saved & { observable: string; before: string; after: string };
}

/** Reads what `--save` wrote, or a result or a counterexample cut from `--json`. */
export async function readSaved(file: string): Promise<SavedFile> {
  const text = await readText(file);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw new InputError(`not JSON: ${messageOf(error)}`, file);
  }
  const isBare = typeof json === "object" && json !== null && "inputs" in json;
  const { data, error } = wrapped.safeParse(isBare ? { counterexample: json } : json);
  if (data) return data;
  const [{ path, message }] = error.issues;
  throw new InputError(`not a saved counterexample: ${path.length > 0 ? `${path.join(".")}: ` : ""}${message}`, file);
}
