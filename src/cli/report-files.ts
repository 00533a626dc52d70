import { access, constants, open, stat } from "node:fs/promises";
import path from "node:path";
import { InputError } from "../nir/tree/input-error.js";
import type { Report } from "../report/report.js";
import type { ReportOptions } from "./options.js";
import { writeTextFile, writing } from "./text-files.js";

interface Format {
  /** How a file in this format starts. */
  start: RegExp;
  render(report: Report, options: ReportOptions, flags: string[]): Promise<string>;
}

const FORMATS = {
  html: {
    start: /^<!doctype html>/i,
    render: async (report, _, flags) => (await import("../report/html/document.js")).htmlReport(report, flags),
  },
  junit: { start: /^<\?xml/, render: async (report) => (await import("../report/junit.js")).junitReport(report) },
  markdown: {
    start: /^nirvet: /,
    render: async (report, options) => (await import("../report/markdown.js")).markdownReport(report, options),
  },
} satisfies Record<string, Format>;

function requested(options: ReportOptions): [flag: string, file: string, format: Format][] {
  return Object.entries(FORMATS).flatMap(([flag, format]) => {
    const file = options[flag as keyof typeof FORMATS];
    return file === undefined ? [] : [[flag, file, format] as const];
  });
}

/** Fails before the run rather than after it, and keeps `replay --html *.log` from destroying the first log. */
export async function checkReportFiles(options: ReportOptions): Promise<void> {
  const taken = new Set(options.baseline === undefined ? [] : [path.resolve(options.baseline)]);
  for (const [flag, file, { start }] of requested(options)) {
    if (!file || file.startsWith("-")) throw new InputError(`--${flag} needs the name of a file to write`);
    if (taken.has(path.resolve(file))) throw new InputError("two options name this file", file);
    taken.add(path.resolve(file));
    await writing(file, async () => {
      const found = await stat(file).catch(() => undefined);
      if (found?.isDirectory()) throw new InputError("this is a folder, and a file is needed", file);
      await access(found ? file : path.dirname(file), constants.W_OK);
      if (found?.isFile() && found.size > 0 && !start.test(await startOf(file))) {
        throw new InputError(`this is not an earlier report, so --${flag} will not replace it`, file);
      }
    });
  }
}

async function startOf(file: string): Promise<string> {
  const handle = await open(file);
  const { buffer } = await handle.read(Buffer.alloc(64)).finally(() => handle.close());
  return buffer.toString();
}

/** Returns what went wrong: a file that cannot be written must not cost the others, or the answer. */
export async function writeReportFiles(report: Report, options: ReportOptions, flags: string[]): Promise<string[]> {
  const problems: string[] = [];
  for (const [, file, { render }] of requested(options)) {
    await writeTextFile(file, await render(report, options, flags)).catch((error: InputError) =>
      problems.push(error.message),
    );
  }
  return problems;
}
