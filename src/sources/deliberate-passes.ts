/** Reads declarations of the passes that bake in the API's state. The bundled ones have the form that a user's have. */
import { z } from "zod";
import { IGNORABLE } from "../core/neutral.js";
import { floatBits } from "../core/primitives/float-format.js";
import type { DeliberatePass } from "../series/deliberate.js";
import { readSeriesAs } from "./modelled/series-file.js";

const text = z.string().min(1);
const wordsOf = (bits: (value: number) => number, value: z.ZodNumber): z.ZodType<Record<string, number[]>> =>
  z.record(text, z.array(value.transform(bits)).min(1)).default({});

const neutralSchema = z
  .strictObject({
    floats: wordsOf((value) => Number(floatBits(value, 32)), z.number()),
    integers: wordsOf((value) => value >>> 0, z.number().int()),
    ignoring: z.array(z.enum(IGNORABLE)).default([]),
  })
  .transform(({ floats, integers, ignoring }) => ({ given: { ...floats, ...integers }, ignoring }));

const schema = z.strictObject({
  format: z.literal(1, { error: "this nirvet reads declared passes of `format: 1`" }),
  passes: z.array(
    z.strictObject({ names: z.array(text).min(1), state: text, neutral: z.array(neutralSchema).default([]) }),
  ),
});

/** A later file's entry replaces an earlier one's. */
export async function readDeliberatePasses(files: string[]): Promise<Map<string, DeliberatePass>> {
  const passes = new Map<string, DeliberatePass>();
  for (const file of files) {
    const { spec } = await readSeriesAs(schema, file);
    for (const { names, ...pass } of spec.passes) for (const name of names) passes.set(name, pass);
  }
  return passes;
}
