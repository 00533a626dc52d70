import { chmod, copyFile, mkdir, readdir, readFile, rm, utimes, writeFile } from "node:fs/promises";
import path from "node:path";
import type { FileExercise } from "../../series/exercise.js";
import type { ChangedCode } from "./changed-code.js";
import { filesOf, linesRun, type Compilation, type Gcov } from "./gcov.js";
import { asset } from "./preset-files.js";
import type { Workspace } from "./workspace.js";

export const WRAPPER = "nirvet-cover";

/** Each one slows every capture a little. */
const MAX_INSTRUMENTED = 200;

/** Counts the lines that run in a few files of a build. Its compiler is wrapped in assets/nirvet-cover. */
export class Coverage {
  private readonly folder: string;

  constructor(private readonly workspace: Workspace) {
    this.folder = path.join(workspace.folder, "coverage");
  }

  /** For the build. */
  environment(): NodeJS.ProcessEnv {
    return { NIRVET_COVER: this.folder, PATH: [path.join(this.folder, "bin"), process.env.PATH].join(path.delimiter) };
  }

  /**
   * Has the next build instrument these files of the tree. Those of earlier commits stay instrumented, unless `keep` is
   * false, so that no file is compiled that would not have been anyway.
   */
  async instrument(change: ChangedCode[], keep: boolean): Promise<void> {
    const { folder, workspace } = this;
    for (const name of ["bin", "notes"]) await mkdir(path.join(folder, name), { recursive: true });
    await copyFile(asset(WRAPPER), path.join(folder, "bin", WRAPPER));
    await chmod(path.join(folder, "bin", WRAPPER), 0o755);

    const list = path.join(folder, "files");
    const old = (await readFile(list, "utf8").catch(() => "")).split("\n").filter(Boolean);
    const needed = change.filter(({ lines }) => lines).map(({ file }) => path.join(workspace.tree, file));
    const wanted = new Set([...(keep && old.length < MAX_INSTRUMENTED ? old : []), ...needed]);
    const switched = [...old.filter((file) => !wanted.has(file)), ...needed.filter((file) => !old.includes(file))];
    if (switched.length === 0) return;
    const now = new Date();
    for (const file of switched) await utimes(file, now, now).catch(() => {});
    // Otherwise the next checkout would take them for changed, and write them again.
    await workspace.git.raw(["update-index", "-q", "--refresh"]).catch(() => {});
    await writeFile(list, [...wanted].map((file) => `${file}\n`).join(""));
  }

  /** Whether the build compiles any of the changed lines. */
  async isMeasurable(change: ChangedCode[]): Promise<boolean> {
    const sources = new Set((await this.compilations()).map(({ source }) => source));
    return change.some(({ file, lines }) => lines && sources.has(path.join(this.workspace.tree, file)));
  }

  /** A build may run some of the code itself. Its counts are not the captures', and older ones would flood its log. */
  async reset(): Promise<void> {
    for (const compilation of await this.compilations()) {
      for (const counts of await filesOf(compilation, "gcda")) await rm(counts, { force: true });
    }
  }

  /** What has run since the last reset. */
  async read(gcov: Gcov, change: ChangedCode[]): Promise<FileExercise[]> {
    const compilations = await this.compilations();
    const files: FileExercise[] = [];
    for (const { file, lines } of change) {
      const own = compilations.filter(({ source }) => source === path.join(this.workspace.tree, file));
      // A driver compiles some files once for each generation.
      const counts: Map<number, boolean>[] = [];
      for (const compilation of lines ? own : []) counts.push(await linesRun(gcov, compilation));
      const ran = lines?.filter((line) => counts.some((it) => it.get(line))) ?? [];
      const missed = lines?.filter((line) => counts.some((it) => it.has(line)) && !ran.includes(line)) ?? [];
      if (lines && own.length === 0) files.push({ file, isNotBuilt: true });
      else files.push(ran.length + missed.length > 0 ? { file, ran, missed } : { file });
    }
    return files;
  }

  private async compilations(): Promise<Compilation[]> {
    const notes = path.join(this.folder, "notes");
    const names = await readdir(notes).catch(() => []);
    const texts = await Promise.all(names.map((name) => readFile(path.join(notes, name), "utf8")));
    return texts
      .map((text) => text.split("\n"))
      .flatMap(([source, cwd, output]) => (output ? { source, cwd, output } : []));
  }
}
