import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { VERDICTS } from "../check/outcome.js";
import { InputError } from "../nir/tree/input-error.js";
import type { Report } from "./report.js";
import type { ShardReport } from "./shard.js";

const whole = z.int().nonnegative();
const step = z.object({ index: whole, name: z.string(), commit: z.string().optional() });
const finding = z.object({
  verdict: z.enum(VERDICTS),
  reason: z.string(),
  counterexample: z
    .object({
      observable: z.string(),
      before: z.string(),
      after: z.string(),
      inputs: z.array(z.object({ name: z.string(), bits: z.string(), value: z.string() })),
    })
    .optional(),
});

const shardSchema = z.object({
  command: z.enum(["check", "replay"]),
  sources: z.array(z.object({ name: z.string(), kind: z.enum(["passes", "commits", "pairs"]) })).min(1),
  shard: z
    .object({
      index: whole.min(1),
      count: whole.max(1024),
      version: z.string(),
      options: z.record(z.string(), z.unknown()),
      flags: z.array(z.string()).optional(),
      input: z.string(),
      results: whole,
    })
    .refine(({ index, count }) => index <= count, "its index is beyond its count"),
  results: z.array(
    finding.extend({
      shader: z.string(),
      stage: z.string(),
      status: z.enum(["preserved", "as-declared", "unexpected", "undecided"]),
      step: step.optional(),
      position: whole,
    }),
  ),
  failingAtBase: z.array(z.object({ file: z.string(), reason: z.string() })).optional(),
  notCompared: z.array(z.object({ file: z.string(), line: whole.optional(), reason: z.string() })).optional(),
  exercise: z
    .array(
      z.object({
        step,
        state: z.enum(["exercised", "partly-exercised", "not-exercised", "no-sign", "no-code", "not-run"]),
        reason: z.string(),
        files: z.array(z.object({ file: z.string(), missed: z.array(whole).optional() })),
      }),
    )
    .optional(),
  rules: z
    .array(z.object({ rule: z.string(), file: z.string(), verdict: z.enum(VERDICTS), reason: z.string() }))
    .optional(),
  snapshots: z.array(z.object({ source: z.string(), file: z.string(), state: z.string() })).optional(),
});

export interface ShardFile {
  file: string;
  report: ShardReport;
}

export function parseShard(text: string, file: string): ShardFile {
  let document;
  try {
    document = JSON.parse(text);
  } catch (error) {
    const cause = text.trim() ? `not JSON (${(error as Error).message})` : "empty";
    throw new InputError(`${cause}; did the job that wrote it finish?`, file);
  }
  if (document?.format !== undefined && document.format !== 1) {
    throw new InputError(`it has format ${JSON.stringify(document.format)}, and this nirvet reads format 1`, file);
  }
  if (!document?.format || !document.shard) {
    throw new InputError("not a shard: write one with check or replay, --shard I/N and --json", file);
  }
  const [issue] = shardSchema.safeParse(document).error?.issues ?? [];
  if (issue) throw new InputError(`a damaged shard: ${issue.path.join(".")}: ${issue.message}`, file);
  return { file, report: document };
}

/** The report that one machine would have given. It throws unless these are all the shards of one run, each once. */
export function mergeShards(shards: ShardFile[]): Report {
  const [first] = shards;
  const { command, sources, shard } = first.report;
  const files = new Map<number, string>();
  for (const { file, report } of shards) {
    const mismatch = mismatchOf(report, first.report);
    if (mismatch) throw new InputError(`not from the same run as ${first.file}: ${mismatch}`, file);
    const { index } = report.shard;
    if (files.has(index))
      throw new InputError(`shard ${index}/${shard.count} is repeated from ${files.get(index)}`, file);
    files.set(index, file);
  }
  const missing = Array.from({ length: shard.count }, (_, i) => i + 1).filter((index) => !files.has(index));
  if (missing.length > 0) {
    throw new InputError(`missing shard${missing.length > 1 ? "s" : ""} ${missing.join(", ")} of ${shard.count}`);
  }

  const ranks = new Map<unknown, number>(sources.map(({ name }, i) => [name, i]));
  const bySource = (a: { source?: string }, b: { source?: string }): number =>
    (ranks.get(a.source) ?? 0) - (ranks.get(b.source) ?? 0);
  const results = shards
    .flatMap(({ report }) => report.results)
    .sort((a, b) => bySource(a, b) || a.position - b.position);
  if (results.length !== shard.results) {
    throw new InputError(`the shards hold ${results.length} results, but their run had ${shard.results}`);
  }
  const rules = shards.flatMap(({ report }) => report.rules ?? []);
  const snapshots = shards.flatMap(({ report }) => report.snapshots ?? []).sort(bySource);
  return {
    command,
    sources,
    results: results.map((result) => ({ ...result, position: undefined })),
    ...(command === "replay" && { snapshots }),
    failingAtBase: first.report.failingAtBase,
    notCompared: first.report.notCompared,
    exercise: first.report.exercise,
    rules: rules.length > 0 ? rules : undefined,
  };
}

function mismatchOf(a: ShardReport, b: ShardReport): string | undefined {
  const options = Object.keys({ ...a.shard.options, ...b.shard.options });
  const facts: [string, (report: ShardReport) => unknown][] = [
    ["command", ({ command }) => command],
    ["version of nirvet", ({ shard }) => shard.version],
    ["number of shards", ({ shard }) => shard.count],
    ["sources", ({ sources }) => sources.map(({ name }) => name)],
    ...options.map((name): (typeof facts)[number] => [`option ${name}`, ({ shard }) => shard.options[name]]),
  ];
  for (const [name, of] of facts) {
    const [ours, theirs] = [a, b].map((report) => JSON.stringify(of(report)) ?? "none");
    if (!isDeepStrictEqual(of(a), of(b))) return `${name} ${ours} against ${theirs}`;
  }
  return a.shard.input === b.shard.input ? undefined : "it saw other shaders, steps or NIR";
}
