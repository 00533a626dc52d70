import { rm } from "node:fs/promises";
import type { FileExercise } from "../../series/exercise.js";
import { digest, type Cache } from "./cache.js";
import type { Capture } from "./capture.js";
import type { ChangedCode } from "./changed-code.js";
import type { CorpusFile } from "./corpus.js";
import type { Recipe } from "./recipe.js";
import { CAPTURE, COVERAGE, KEY } from "./records.js";

/**
 * What is known of a recipe's builds. `origin` is a commit's tree, so that one which was only reworded is the same
 * commit, or else the digest of what it installed.
 */
export class Results {
  /** Failures of this run. One that may be transient is kept only here. */
  private readonly fresh = new Map<string, Capture>();

  constructor(
    private readonly cache: Cache,
    private readonly recipe: Recipe,
    private readonly retry = false,
  ) {}

  /** Without a file, the failure of the build. */
  async capture(origin: string, file?: CorpusFile): Promise<Capture | undefined> {
    const place = this.placeOf(origin, file);
    if (this.fresh.has(place)) return this.fresh.get(place);
    const result = await this.cache.read<Capture>(place, CAPTURE);
    if (!result || !("failure" in result) || !this.retry) return result;
    await rm(place, { force: true });
    return undefined;
  }

  async addCapture(origin: string, file: CorpusFile | undefined, result: Capture): Promise<void> {
    const place = this.placeOf(origin, file);
    if ("failure" in result) this.fresh.set(place, result);
    if (!("failure" in result && result.transient)) await this.cache.write(place, result);
  }

  /** Makes what is known of a file at one origin known at another. */
  async copy(from: string, to: string, file: CorpusFile): Promise<void> {
    const [capture, ending] = [await this.capture(from, file), await this.ending(from, file)];
    if (capture) await this.addCapture(to, file, capture);
    if (ending) await this.addEnding(to, file, ending);
  }

  /** A digest of the last dumps in the file's pass log. `origin` may also be a digest of the driver's own last dumps. */
  ending(origin: string, file: CorpusFile): Promise<string | undefined> {
    return this.cache.read(this.factOf(origin, ["ending", file.name, file.digest]), KEY);
  }

  addEnding(origin: string, file: CorpusFile, ending: string): Promise<void> {
    return this.cache.write(this.factOf(origin, ["ending", file.name, file.digest]), ending);
  }

  installed(tree: string): Promise<string | undefined> {
    return this.cache.read(this.factOf(tree, "installed"), KEY);
  }

  addInstalled(tree: string, installed: string): Promise<void> {
    return this.cache.write(this.factOf(tree, "installed"), installed);
  }

  coverage(tree: string, change: ChangedCode[]): Promise<FileExercise[] | undefined> {
    return this.cache.read(this.coverageFile(tree, change), COVERAGE);
  }

  addCoverage(tree: string, change: ChangedCode[], files: FileExercise[]): Promise<void> {
    return this.cache.write(this.coverageFile(tree, change), files);
  }

  private placeOf(origin: string, file?: CorpusFile): string {
    return this.cache.file("results", digest([origin, this.recipe.digest, file?.name, file?.digest]), "json");
  }

  private coverageFile(tree: string, change: ChangedCode[]): string {
    return this.factOf(tree, [change, this.recipe.runner.corpus.map(({ name, digest }) => [name, digest])]);
  }

  /** Beside the logs, so that `nirvet cache` does not count it as a capture. */
  private factOf(tree: string, what: unknown): string {
    return this.cache.file("logs", digest([tree, this.recipe.digest, what]), "fact.json");
  }
}
