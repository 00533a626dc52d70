import { mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { outputOf } from "./doctor.js";

/** The command that reads a compiler's counts. GCC and clang each have their own, for each version. */
export type Gcov = string[];

/** Builds and runs a program with `--coverage`, and finds the command that sees it run. */
export async function findGcov(): Promise<Gcov | undefined> {
  const folder = await mkdtemp(path.join(tmpdir(), "nirvet-gcov-"));
  try {
    await writeFile(path.join(folder, "probe.c"), "int main(void) { return 0; }\n");
    const script =
      "${CC:-cc} --coverage -c probe.c && ${CC:-cc} --coverage probe.o && ./a.out && ${CC:-cc} -dumpversion";
    const major = (await outputOf("sh", ["-c", script], folder))?.split(".")[0];
    if (major === undefined) return undefined;
    const usual = [[`gcov-${major}`], [`llvm-cov-${major}`, "gcov"], ["gcov"], ["llvm-cov", "gcov"]];
    for (const gcov of process.env.GCOV ? [process.env.GCOV.split(" ")] : usual) {
      const source = path.join(folder, "probe.c");
      if ((await linesRun(gcov, { source, cwd: folder, output: "probe.o" })).get(1)) return gcov;
    }
    return undefined;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** One command that compiled a source with `--coverage`. */
export interface Compilation {
  source: string;
  cwd: string;
  output: string;
}

/** Compilers name these after the object, or after the program and the source. */
export async function filesOf({ source, cwd, output }: Compilation, extension: "gcno" | "gcda"): Promise<string[]> {
  const folder = path.dirname(path.resolve(cwd, output));
  const stems = [output, source].map((file) => path.parse(file).name);
  const isOurs = (name: string): boolean =>
    stems.some((stem) => name === `${stem}.${extension}` || name.endsWith(`-${stem}.${extension}`));
  return (await readdir(folder).catch(() => [])).filter(isOurs).map((name) => path.join(folder, name));
}

/** For each line of the source that has code, whether it ran. */
export async function linesRun([program, ...args]: Gcov, compilation: Compilation): Promise<Map<number, boolean>> {
  const { source, cwd } = compilation;
  const lines = new Map<number, boolean>();
  for (const notes of await filesOf(compilation, "gcno")) {
    const listing = (await outputOf(program, [...args, "-t", notes], cwd)) ?? "";
    let isOurs = false;
    for (const [, count, number, text] of listing.matchAll(/^ *([-#=\d*]+): *(\d+):(.*)/gm)) {
      if (number === "0" && text.startsWith("Source:")) isOurs = path.resolve(cwd, text.slice(7)) === source;
      else if (isOurs && count !== "-") lines.set(Number(number), lines.get(Number(number)) || /^[1-9]/.test(count));
    }
  }
  return lines;
}
