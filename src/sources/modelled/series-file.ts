import { stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, type Document } from "yaml";
import { z } from "zod";
import { InputError } from "../../nir/tree/input-error.js";
import { readText } from "../bytes.js";
import { seriesSchema, type SeriesSpec } from "./schema.js";
import { unknownName } from "./suggest.js";
import { MAX_ALIASES, parseYaml } from "./yaml.js";

/** Keys and indices from the top of the YAML document. */
export type Path = PropertyKey[];

export interface SeriesFile<Spec = SeriesSpec> {
  file: string;
  folder: string;
  document: Document;
  spec: Spec;
  /** An error at the line of the given key or item. */
  error(path: Path, problem: string): InputError;
}

/** Reads and schema-checks a series.yaml, given it or its folder. */
export function readSeriesFile(path: string): Promise<SeriesFile> {
  return readSeriesAs(seriesSchema, path);
}

export async function readSeriesAs<Spec>(schema: z.ZodType<Spec>, path: string): Promise<SeriesFile<Spec>> {
  const isFolder = (await stat(path).catch(() => undefined))?.isDirectory();
  const file = isFolder ? join(path, "series.yaml") : path;
  const text = await readText(file);

  const lineCounter = new LineCounter();
  const document = parseYaml(text, file, lineCounter);
  const error = (at: Path, problem: string): InputError =>
    new InputError(problem, file, lineCounter.linePos(offsetOf(document, at)).line);

  let data: unknown;
  try {
    data = document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch (cause) {
    const { message } = cause as Error;
    throw error([], /alias count/.test(message) ? `its aliases expand past the limit of ${MAX_ALIASES}` : message);
  }
  const parsed = schema.safeParse(data, { reportInput: true });
  if (!parsed.success) throw error(...explain(schema, parsed.error.issues, []));
  return { file, folder: dirname(file), document, spec: parsed.data, error };
}

/** Where the deepest part of the path that exists begins. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const key of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find((it) => isScalar(it.key) && String(it.key.value) === key) : undefined;
    const marker = pair ? pair.key : isSeq(node) ? node.items[key as number] : undefined;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
    node = pair ? pair.value : marker;
  }
  return offset;
}

/** The one issue most worth telling. A misspelt key comes first, since it also shows up as a missing one. */
function explain(root: z.ZodType, issues: z.core.$ZodIssue[], base: Path): [Path, string] {
  const issue = issues.find((it) => it.code === "unrecognized_keys") ?? issues[0];
  const path = [...base, ...issue.path];
  const subject = String(path.findLast((key) => typeof key === "string") ?? "series.yaml");

  if (issue.code === "unrecognized_keys") {
    const [key] = issue.keys;
    const known = schemasAt(root, path).flatMap((it) => (it instanceof z.ZodObject ? Object.keys(it.shape) : []));
    if (known.includes(key)) return [[...path, key], `"${key}" cannot be combined with the keys beside it`];
    return [[...path, key], unknownName("key", key, new Set(known))];
  }
  if (issue.code === "invalid_key") return [path, `${subject}: ${issue.issues[0].message}`];
  if (issue.code === "invalid_union") {
    const fitting = issue.errors.filter((branch) => !branch.some(isWrongKind));
    const [best] = fitting.sort((a, b) => misfit(a) - misfit(b));
    if (best) return explain(root, best, path);
    const forms = new Set(schemasAt(root, path).map(describe));
    return [path, `${subject}: expected ${[...forms].join(" or ")}, not ${JSON.stringify(issue.input)}`];
  }
  if (issue.input === undefined && issue.code === "invalid_type") return [path, `"${subject}" is missing`];
  return [path, `${subject}: ${issue.message.replace(/^Invalid input: /, "")}`];
}

function isWrongKind(issue: z.core.$ZodIssue): boolean {
  return issue.path.length === 0 && ["invalid_type", "invalid_value", "invalid_union"].includes(issue.code);
}

function misfit(issues: z.core.$ZodIssue[]): number {
  return issues.reduce((sum, issue) => sum + (issue.code === "unrecognized_keys" ? 10 * issue.keys.length : 1), 0);
}

function describe(schema: z.core.$ZodType): string {
  if (schema instanceof z.ZodLiteral) return String(schema.value);
  if (schema instanceof z.ZodObject) return `{${Object.keys(schema.shape).join(", ")}}`;
  return schema instanceof z.ZodArray ? "a list" : schema instanceof z.ZodNull ? "null" : `a ${schema._zod.def.type}`;
}

/** Every form that the value at a path may take. */
function schemasAt(root: z.ZodType, path: Path): z.core.$ZodType[] {
  const forms = (schema: z.core.$ZodType): z.core.$ZodType[] => {
    if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) return forms(schema.unwrap());
    return schema instanceof z.ZodUnion ? schema.options.flatMap(forms) : [schema];
  };
  const inside = (schema: z.core.$ZodType, key: PropertyKey): z.core.$ZodType[] => {
    if (schema instanceof z.ZodObject) return Object.hasOwn(schema.shape, key) ? [schema.shape[key as string]] : [];
    if (schema instanceof z.ZodRecord) return [schema.valueType];
    return schema instanceof z.ZodArray ? [schema.element] : [];
  };
  return path.reduce<z.core.$ZodType[]>(
    (schemas, key) => schemas.flatMap((schema) => inside(schema, key)).flatMap(forms),
    [root],
  );
}
