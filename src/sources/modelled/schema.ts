import { z } from "zod";

const name = z.string().regex(/^\w[\w.-]*$/, "a name holds only letters, digits, _, . and -");
const text = z.string().min(1);
const operation = z.string().regex(/^\w+$/, "expected the name of an operation");
const operations = z.array(
  z.string().regex(/^\w+(@(1|8|16|32|64))?$/, "expected an operation, such as urol or urol@8"),
);
export const renames = z.record(operation, operation);
const rules = z
  .array(z.string())
  .describe("Rules in the notation of nir_opt_algebraic: (('imul', a, 2), ('ishl', a, 1))");
export const optionValue = z
  .union([z.boolean(), z.number(), z.string()])
  .refine((value) => !/^false$/i.test(typeof value === "string" ? value : ""), "in quotes, false would count as true");
const optionChanges = z.record(name, optionValue.nullable()).describe("Options to set; null unsets one");
const pipeline = z.array(name).describe("Stages in the order they run; one that does not exist yet is skipped");
const illegal = operations.describe("Operations that must not reach the end of the pipeline, such as urol@8");

const part = z.union([
  text.describe("A .ts or .js file that exports one transform, relative to this file"),
  z.strictObject({ rules }),
  z.strictObject({ rename: renames }),
]);
export const implementation = z.union([...part.options, z.array(part).min(1)]);

const change = { reason: text.describe("Why behaviour changes") };
const shaderIds = z.array(text).min(1).describe("Shaders as TARGET/PATH, without .nir");
const declaration = z.union([
  z.literal("preserves"),
  z.strictObject({ changes: shaderIds, ...change }),
  z.strictObject({ fixes: shaderIds, ...change }),
]);

const target = z.strictObject({
  shaders: z.array(text).min(1).describe("Globs for the .nir files that this target compiles, relative to the corpus"),
  options: z.record(name, optionValue).optional().describe("Compiler options, which transforms and rules can read"),
  pipeline,
  illegal: illegal.optional(),
});

const commit = z.strictObject({
  subject: text,
  author: text.optional(),
  commit: z
    .string({ error: "expected a hash, in quotes if YAML would take it for a number" })
    .regex(/^[0-9a-f]{7,64}$/, "expected a hash of at least 7 hex digits")
    .optional(),
  merge_request: z.int().positive().optional(),
  release: text.optional(),
  fixes: z.array(text).optional().describe("The commit's Fixes: trailers"),
  files: z.array(text).optional().describe("The files that the commit touches"),
  stages: z
    .record(name, z.union([...implementation.options, z.strictObject({ add_rules: rules }), z.null()]))
    .optional()
    .describe("New versions of stages; null removes a stage"),
  options: optionChanges.optional(),
  targets: z
    .record(
      name,
      z.strictObject({ options: optionChanges.optional(), pipeline: pipeline.optional(), illegal: illegal.optional() }),
    )
    .optional()
    .describe("Changes to single targets"),
  rename: renames.optional().describe("Renames operations in the corpus and in every stage; it is its own migration"),
  retires: operations.optional().describe("Operations that are illegal on every target from here on"),
  migration: implementation.optional().describe("Lifts NIR from before this commit into its vocabulary"),
  declares: declaration.optional().describe("What the commit does to behaviour"),
  unmodelled: text.optional().describe("Why the commit has no model; every shader is then unknown at this step"),
});

export const seriesSchema = z
  .strictObject({
    format: z.literal(1, { error: "this nirvet reads series of `format: 1`" }),
    name: text.optional().describe("By default, the folder's name"),
    corpus: text.optional().describe("The folder of shaders, relative to this file; by default, shaders"),
    snapshots: text.optional().describe("Where --update records, relative to this file; by default, snapshots"),
    stages: z.record(name, implementation).optional().describe("The stages as they are before the first commit"),
    targets: z.record(name, target),
    commits: z.array(commit),
  })
  .meta({ title: "nirvet series" });

export type SeriesSpec = z.infer<typeof seriesSchema>;
export type CommitSpec = SeriesSpec["commits"][number];
export type PartSpec = z.infer<typeof part>;
export type ImplementationSpec = z.infer<typeof implementation>;

/** The JSON Schema of series.yaml, for editors. */
export function seriesJsonSchema(): object {
  return z.toJSONSchema(seriesSchema, { target: "draft-7" });
}
