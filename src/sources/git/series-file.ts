import { existsSync } from "node:fs";
import path from "node:path";
import { z } from "zod";
import { InputError } from "../../nir/tree/input-error.js";
import { renameOperations } from "../../nir/edit/rewrite.js";
import { applyRules } from "../modelled/rules/apply.js";
import { parseRule } from "../modelled/rules/parse.js";
import { implementation, optionValue, renames, type PartSpec } from "../modelled/schema.js";
import { readSeriesAs, type Path } from "../modelled/series-file.js";
import { transformLoader } from "../modelled/index.js";
import type { Transform } from "../modelled/transform.js";
import { unknownName } from "../modelled/suggest.js";
import { renaming } from "./migrations.js";
import type { Note, Plan } from "./plan.js";
import { mesonOptions, presetSchema } from "./preset-files.js";
import { knownPresets } from "./presets.js";

const text = z.string().min(1);
const seconds = z.int().positive();

const schema = z.strictObject({
  format: z.literal(1, { error: "this nirvet reads series of `format: 1`" }),
  name: text.optional(),
  snapshots: text.optional(),
  git: z.strictObject({
    repo: text.optional(),
    range: text.optional(),
    patches: text.optional(),
    base: text.optional(),
    preset: text.optional(),
    presets: z.record(text, presetSchema).optional(),
    chip: text.optional(),
    meson: mesonOptions.optional(),
    build: text.optional(),
    capture: text.optional(),
    corpus: text.optional(),
    piglit: text.optional(),
    shader_db: text.optional(),
    timeout: seconds.optional(),
    build_timeout: seconds.optional(),
    repeat: z.int().positive().optional(),
  }),
  options: z.record(text, optionValue).optional(),
  commits: z
    .array(
      z.strictObject({
        subject: text,
        rename: renames.optional(),
        migration: implementation.optional(),
        declares: z
          .union([z.literal("preserves"), z.strictObject({ changes: z.array(text).min(1), reason: text })])
          .optional(),
      }),
    )
    .optional(),
});

/** Reads a series.yaml that has a `git` section. Its paths are relative to itself. */
export async function readGitSeriesFile(source: string): Promise<Plan> {
  const { spec, folder, error } = await readSeriesAs(schema, source);
  const { range, patches, shader_db: shaderDb, build_timeout: buildTimeout, ...git } = spec.git;
  if ((range === undefined) === (patches === undefined)) throw error(["git"], 'git: give one of "range" and "patches"');
  const presets = await knownPresets(git);
  if (git.preset !== undefined && !presets.has(git.preset)) {
    throw error(["git", "preset"], unknownName("preset", git.preset, presets.keys()));
  }
  const near = (place: string | undefined): string | undefined => place && path.resolve(folder, place);
  const loader = transformLoader();

  const transformOf = async (part: PartSpec, at: Path): Promise<Transform> => {
    if (typeof part === "string") {
      if (existsSync(near(part)!)) return loader.load(near(part)!);
      throw error(at, `there is no file ${part}`);
    }
    if ("rename" in part) return (shader) => renameOperations(shader, part.rename);
    try {
      const rules = part.rules.map((rule) => parseRule(rule));
      return (shader, options) => void applyRules(shader, rules, options);
    } catch (cause) {
      throw cause instanceof InputError ? error(at, cause.problem) : cause;
    }
  };
  const notes = (spec.commits ?? []).map(async ({ subject, rename, migration, declares }, index): Promise<Note> => {
    const parts = [migration ?? []].flat().map((part) => transformOf(part, ["commits", index, "migration"]));
    return {
      subject,
      migration: ((rename || migration) && [...renaming(rename ?? {}), ...(await Promise.all(parts))]) || undefined,
      declares:
        typeof declares === "object"
          ? { kind: "changes", shaders: declares.changes, reason: declares.reason }
          : declares && { kind: declares },
      error: (problem) => error(["commits", index, "subject"], problem),
    };
  });

  return {
    name: spec.name,
    commits: range === undefined ? { patches: near(patches)! } : { range },
    settings: {
      ...git,
      repo: near(git.repo ?? "."),
      corpus: near(git.corpus),
      piglit: near(git.piglit),
      shaderDb: near(shaderDb),
      buildTimeout,
    },
    snapshotFolder: near(spec.snapshots),
    options: spec.options,
    notes: await Promise.all(notes),
  };
}
