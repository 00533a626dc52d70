import { existsSync } from "node:fs";
import { isNode, LineCounter, parseDocument, stringify } from "yaml";
import { z } from "zod";
import { VERDICTS } from "../check/outcome.js";
import { InputError } from "../nir/tree/input-error.js";
import {
  applyBaseline,
  commitsIn,
  filesChecked,
  isUnsourced,
  placesIn,
  updatedBaseline,
  type Covers,
} from "../report/baseline.js";
import { ARROW, type BaselineEntry, type Report } from "../report/report.js";
import { readText } from "../sources/bytes.js";
import { notice } from "./checkout.js";
import { writeTextFile } from "./text-files.js";

const schema = z.strictObject({
  format: z.literal(1),
  accept: z.array(
    z.strictObject({
      source: z.string().optional(),
      shader: z.string(),
      step: z.string().optional(),
      verdict: z.enum(VERDICTS),
      cause: z.string().optional(),
      count: z.int().positive().optional(),
      note: z.string().optional(),
    }),
  ),
});

/** Reads the file now, so that a bad one costs no run, and returns what applies it to a report. */
export async function openBaseline(
  file: string,
  update: boolean,
): Promise<(report: Report, isNarrowed: boolean) => Promise<Report>> {
  if (!update && !existsSync(file)) throw new InputError("no such file; --update-baseline creates it", file);
  const old = existsSync(file) ? parseBaseline(await readText(file), file) : [];
  return async (report, isNarrowed) => {
    const covers = isNarrowed ? placesIn(report) : sourcesIn(report);
    const entries = update ? updatedBaseline(report, old, covers) : old;
    if (update) await writeTextFile(file, stringify({ format: 1, accept: entries }, { lineWidth: 0 }));
    if (filesChecked(report) !== undefined && entries.some(isUnsourced)) {
      notice(`${file} has entries without a source, which accept a fault in any files; --update-baseline adds it`);
    }
    return applyBaseline(report, file, entries, covers);
  };
}

/** A run says nothing about files that it was not given, unless they are gone. */
function sourcesIn(report: Report): Covers {
  const names = new Set(report.sources.map(({ name }) => name));
  const hasCommit = commitsIn(report);
  return (entry) => {
    if (entry.source === undefined)
      return hasCommit(entry) || (isUnsourced(entry) && filesChecked(report) !== undefined);
    const files = entry.step === undefined ? entry.source.split(ARROW) : [entry.source];
    return names.has(entry.source) || !files.every((file) => existsSync(file));
  };
}

function parseBaseline(text: string, file: string): BaselineEntry[] {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const refuse = (problem: string, offset = 0): InputError =>
    new InputError(`not a valid baseline: ${problem}`, file, lineCounter.linePos(offset).line);
  const [broken] = document.errors;
  if (broken) throw refuse(broken.message, broken.pos[0]);
  let data: unknown;
  try {
    data = document.toJS();
  } catch (error) {
    throw refuse((error as Error).message);
  }
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data.accept;
  const [{ path, message }] = parsed.error.issues;
  if (path.length === 0) throw refuse(`it needs "format: 1" and a list under "accept" (${message})`);
  const node = [path, path.slice(0, -1)].map((at) => document.getIn(at, true)).find(isNode);
  throw refuse(`${String(path.findLast((key) => typeof key === "string"))}: ${message}`, node?.range?.[0]);
}
