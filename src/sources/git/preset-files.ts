/** Presets are data: the bundled ones are in assets/presets.yaml, and a user's have the same form. */
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { readSeriesAs } from "../modelled/series-file.js";

const text = z.string().min(1);
const word = z.union([z.string(), z.number()]).transform(String);
const format = z.literal(1, { error: "this nirvet reads presets of `format: 1`" });
const runnerName = z.enum(["gl", "vulkan", "spirv2dxil"]);

export const mesonOptions = z.record(text, z.union([z.boolean(), word, z.array(text)]));

export const presetSchema = z.strictObject({
  runner: runnerName,
  paths: z.array(text).optional(),
  meson: mesonOptions.optional(),
  meson_without: z.record(text, mesonOptions).optional(),
  libraries: z.array(text).optional(),
  shim: z.string().regex(/^\w+$/, "a shim is named as in libNAME_noop_drm_shim.so").optional(),
  needs: z.array(text).optional(),
  env: z.record(text, word).optional(),
  last_dumps: z.record(text, word).optional(),
  chips: z.strictObject({ variable: text, values: z.union([z.array(word).min(1), z.record(text, word)]) }).optional(),
});

export type MesonOptions = z.infer<typeof mesonOptions>;
export type PresetSpec = z.infer<typeof presetSchema>;
export type RunnerName = z.infer<typeof runnerName>;

const bundledSchema = z.strictObject({
  format,
  meson: mesonOptions,
  runners: z.record(runnerName, z.strictObject({ meson: mesonOptions, libraries: z.array(text) })),
  presets: z.record(text, presetSchema),
});

export type Bundled = z.infer<typeof bundledSchema>;

export const asset = (name: string): string => fileURLToPath(new URL(`../../../assets/${name}`, import.meta.url));

let bundled: Promise<Bundled> | undefined;

export function bundledPresets(): Promise<Bundled> {
  return (bundled ??= readSeriesAs(bundledSchema, asset("presets.yaml")).then(({ spec }) => spec));
}

export async function readPresetFile(file: string): Promise<PresetSpec> {
  return (await readSeriesAs(presetSchema.extend({ format }), file)).spec;
}
