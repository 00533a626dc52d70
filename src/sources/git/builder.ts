import { existsSync } from "node:fs";
import { open, readFile, rm } from "node:fs/promises";
import { availableParallelism } from "node:os";
import path from "node:path";
import pMap from "p-map";
import { digest, type Cache } from "./cache.js";
import { Capturer, type Capture } from "./capture.js";
import { describeEnding, mayBeTransient, type Run } from "./command.js";
import type { CorpusFile } from "./corpus.js";
import { requireTools } from "./doctor.js";
import { failure, type Failure } from "./failure.js";
import { Logs } from "./logs.js";
import type { Recipe } from "./recipe.js";
import { gitMessage, type Commit } from "./repository.js";
import type { Activity, GitSettings } from "./settings.js";
import type { Workspace } from "./workspace.js";

/** A capture for each corpus file, or the reason why there is none. */
export type Built = Map<CorpusFile, Capture> | Failure;

type Report = (activity: Omit<Activity, "revision">) => void;

const DEFAULTS = { timeout: 120, buildTimeout: 7200, repeat: 3 };

/** Turns commits into captures, building only those that the cache cannot answer for. */
export class Builder {
  readonly logs: Logs;
  private readonly capturer: Capturer;
  /** Results of this run. One that may be transient is kept only here. */
  private readonly fresh = new Map<string, unknown>();
  private toolsChecked?: Promise<void>;

  constructor(
    private readonly recipe: Recipe,
    private readonly workspace: Workspace,
    private readonly cache: Cache,
    private readonly settings: GitSettings,
  ) {
    this.logs = new Logs(cache);
    this.capturer = new Capturer(recipe, workspace, cache, this.logs, settings.repeat ?? DEFAULTS.repeat);
  }

  async captures(commit: Commit, report: Report): Promise<Built> {
    const isComplete = (built: Built): boolean =>
      !(built instanceof Map) || built.size === this.recipe.runner.corpus.length;
    const cached = await this.recall(commit);
    if (isComplete(cached)) {
      report({ phase: "done" });
      return cached;
    }
    await (this.toolsChecked ??= requireTools(this.settings, this.recipe.preset));

    const onBusy = (): void => report({ phase: "waiting" });
    return this.workspace.use(onBusy, async (lock) => {
      // The run that we waited for may have done this very commit.
      const known = await this.recall(commit);
      if (isComplete(known) || !(known instanceof Map)) return known;
      const building = new Stopwatch(this.workspace.runner(lock, this.settings.buildTimeout ?? DEFAULTS.buildTimeout));
      const capturing = new Stopwatch(this.workspace.runner(lock, this.settings.timeout ?? DEFAULTS.timeout));
      const broken = await this.build(commit, building.run, report);
      if (!broken) await this.captureRest(commit, known, capturing.run, report);
      report({ phase: "done", seconds: { build: building.seconds, capture: broken ? undefined : capturing.seconds } });
      return broken ?? known;
    });
  }

  private async recall(commit: Commit): Promise<Built> {
    const broken = await this.read<{ failure: Failure }>(this.resultFile(commit));
    if (broken) return broken.failure;
    const captures = new Map<CorpusFile, Capture>();
    const recallOne = async (file: CorpusFile): Promise<void> => {
      const capture = await this.read<Capture>(this.resultFile(commit, file));
      if (!capture || ("log" in capture && !(await this.logs.shaders(capture.log)))) return;
      captures.set(file, capture);
      await this.capturer.trust(file, capture);
    };
    await pMap(this.recipe.runner.corpus, recallOne, { concurrency: 16 });
    return captures;
  }

  private async build(commit: Commit, run: Run, report: Report): Promise<Failure | undefined> {
    const { workspace, cache } = this;
    report({ phase: "building" });
    try {
      await workspace.checkOut(commit.hash);
    } catch (error) {
      const hint = "in a partial clone, its files must have been fetched";
      const reason = `the commit cannot be checked out (${hint}): ${gitMessage(error)}`;
      const broken: Failure = { reason, cause: { kind: "build" } };
      await this.write(this.resultFile(commit), { failure: broken, transient: true });
      return broken;
    }
    const log = path.join(workspace.folder, "build.log");
    const script = await this.recipe.build.script(workspace.tree);
    let isRunning = true;
    const ticker = setInterval(async () => {
      const counts = await ninjaCounts(log).catch(() => ({}));
      if (isRunning) report({ phase: "building", ...counts });
    }, 1000);
    const ending = await run({ script, env: {}, stdout: log, stderr: log }).finally(() => {
      isRunning = false;
      clearInterval(ticker);
    });

    const hasBuilt = path.join(workspace.folder, "has-built.json");
    if (ending.kind === "exited" && ending.status === 0) return void (await cache.write(hasBuilt, true));
    const output = await readFile(log);
    const kind = ending.kind === "timed-out" ? "timeout" : "build";
    const broken = await failure(cache, kind, `the commit does not build: the build ${describeEnding(ending)}`, output);
    // Until something has built here, a missing package is likelier than a bad commit.
    const isStarved = ["No space left on device", "Killed signal"].some((message) => output.includes(message));
    const transient = mayBeTransient(ending) || isStarved || !existsSync(hasBuilt);
    await this.write(this.resultFile(commit), { failure: broken, transient });
    return broken;
  }

  private async captureRest(commit: Commit, known: Map<CorpusFile, Capture>, run: Run, report: Report): Promise<void> {
    const missing = this.recipe.runner.corpus.filter((file) => !known.has(file));
    let done = 0;
    const captureOne = async (file: CorpusFile): Promise<void> => {
      const capture = await this.capturer.capture(file, run);
      await this.write(this.resultFile(commit, file), capture);
      known.set(file, capture);
      report({ phase: "capturing", done: ++done, total: missing.length });
    };
    report({ phase: "capturing", done, total: missing.length });
    await pMap(missing, captureOne, { concurrency: this.settings.jobs ?? availableParallelism() });
  }

  /** By tree, so that a commit which was only reworded is the same commit. */
  private resultFile({ tree }: Commit, file?: CorpusFile): string {
    return this.cache.file("results", digest([tree, this.recipe.digest, file?.name, file?.digest]), "json");
  }

  private async read<T extends Capture>(file: string): Promise<T | undefined> {
    if (this.fresh.has(file)) return this.fresh.get(file) as T;
    const result = await this.cache.read<T>(file);
    if (!result || !("failure" in result)) return result;
    if (!this.settings.retry) return result;
    await rm(file, { force: true });
    return undefined;
  }

  private async write(file: string, result: Capture): Promise<void> {
    if ("failure" in result) this.fresh.set(file, result);
    if (!("failure" in result && result.transient)) await this.cache.write(file, result);
  }
}

/** Adds up the time during which at least one command runs. */
class Stopwatch {
  seconds = 0;
  private running = 0;
  private since = 0;

  constructor(private readonly untimed: Run) {}

  readonly run: Run = (command) => {
    if (this.running++ === 0) this.since = performance.now();
    return this.untimed(command).finally(() => {
      if (--this.running === 0) this.seconds += (performance.now() - this.since) / 1000;
    });
  };
}

/** The last `[done/total]` in a log. */
async function ninjaCounts(log: string): Promise<Pick<Activity, "done" | "total">> {
  const file = await open(log);
  try {
    const { buffer, bytesRead } = await file.read({ position: Math.max(0, (await file.stat()).size - 4096) });
    const last = [...buffer.toString("latin1", 0, bytesRead).matchAll(/^\[(\d+)\/(\d+)\]/gm)].at(-1);
    return last ? { done: Number(last[1]), total: Number(last[2]) } : {};
  } finally {
    await file.close();
  }
}
