import { existsSync } from "node:fs";
import { open, readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import path from "node:path";
import pMap from "p-map";
import type { FileExercise } from "../../series/exercise.js";
import type { Notice } from "../intrinsic-flags.js";
import type { Cache } from "./cache.js";
import { Capturer, type Capture } from "./capture.js";
import type { ChangedCode } from "./changed-code.js";
import { describeEnding, isStarved, mayBeTransient, type Run } from "./command.js";
import type { CorpusFile } from "./corpus.js";
import { Coverage } from "./coverage.js";
import { requireTools } from "./doctor.js";
import { failure, type Failure } from "./failure.js";
import { findGcov, type Gcov } from "./gcov.js";
import { installedDigest } from "./installed.js";
import { LastDumps } from "./last-dumps.js";
import { Logs } from "./logs.js";
import { lastDumpsEnvironment } from "./presets.js";
import type { Recipe } from "./recipe.js";
import { gitMessage, type Commit } from "./repository.js";
import { Results } from "./results.js";
import type { Activity, GitSettings } from "./settings.js";
import type { Workspace } from "./workspace.js";

type Captures = Map<CorpusFile, Capture>;

export interface Captured {
  /** One for each corpus file. */
  captures: Captures;
  /** A digest of the build, where the captures depend on nothing else of the commit. */
  installed?: string;
  /** Which of its changed lines ran, if that was measured. */
  coverage?: FileExercise[];
}

export type Built = Captured | Failure;

type Report = (activity: Omit<Activity, "revision">) => void;

/** What to measure, and with what. */
interface Measurement {
  change: ChangedCode[];
  gcov: Gcov;
}

const DEFAULTS = { timeout: 120, buildTimeout: 7200, repeat: 3 };

/** Turns commits into captures, building only those that the cache cannot answer for. */
export class Builder {
  readonly logs: Logs;
  private readonly capturer: Capturer;
  private readonly results: Results;
  private readonly coverage: Coverage;
  private readonly lastDumps?: LastDumps;
  private toolsChecked?: Promise<unknown>;
  private gcov?: Promise<Gcov | undefined>;

  constructor(
    private readonly recipe: Recipe,
    private readonly workspace: Workspace,
    private readonly cache: Cache,
    private readonly settings: GitSettings,
    private readonly notice: Notice,
  ) {
    this.logs = new Logs(cache);
    this.capturer = new Capturer(recipe, workspace, cache, this.logs, settings.repeat ?? DEFAULTS.repeat);
    this.results = new Results(cache, recipe, settings.retry);
    this.coverage = new Coverage(workspace);
    const preset = settings.lastDumps && settings.capture === undefined ? recipe.preset : undefined;
    const variables = preset && lastDumpsEnvironment(preset);
    if (variables) this.lastDumps = new LastDumps(variables, this.capturer, this.logs, this.results);
  }

  /** Whether a file that ends as in the base may be given the base's pass log. */
  get sparesLogs(): boolean {
    return this.lastDumps !== undefined;
  }

  /** With `change`, it also measures which of those lines run, where the build allows. */
  async captures(commit: Commit, report: Report, change: ChangedCode[] = []): Promise<Built> {
    const built = await this.recallOrBuild(commit, report, change);
    if ("captures" in built) await this.lastDumps?.note(built.captures);
    return built;
  }

  private async recallOrBuild(commit: Commit, report: Report, change: ChangedCode[]): Promise<Built> {
    const { recipe, settings, workspace } = this;
    const isMeasured = recipe.build.isWrapped && settings.coverage !== false && change.some(({ lines }) => lines);
    const cached = await this.recall(commit, isMeasured ? change : undefined);
    const gcov = isMeasured && "captures" in cached && !cached.coverage ? await this.findGcov() : undefined;
    const isComplete = ({ captures, coverage }: Captured): boolean =>
      captures.size === recipe.runner.corpus.length && (!gcov || coverage !== undefined);
    if (!("captures" in cached) || isComplete(cached)) {
      report({ phase: "done" });
      return cached;
    }
    await (this.toolsChecked ??= requireTools(settings, recipe.preset).then(recipe.runner.prepare));

    const onBusy = (): void => report({ phase: "waiting" });
    return workspace.use(onBusy, async (lock) => {
      // The run that we waited for may have done this very commit.
      const known = await this.recall(commit, isMeasured ? change : undefined);
      if (!("captures" in known) || isComplete(known)) return known;
      const building = new Stopwatch(workspace.runner(lock, settings.buildTimeout ?? DEFAULTS.buildTimeout));
      const capturing = new Stopwatch(workspace.runner(lock, settings.timeout ?? DEFAULTS.timeout));
      const broken = await this.build(commit, gcov ? change : [], building.run, report);
      const built = broken ?? (await this.captureBuilt(commit, known, gcov && { change, gcov }, capturing.run, report));
      report({ phase: "done", seconds: { build: building.seconds, capture: broken ? undefined : capturing.seconds } });
      return built;
    });
  }

  private findGcov(): Promise<Gcov | undefined> {
    return (this.gcov ??= findGcov().then((gcov) => {
      if (!gcov) this.notice("the compiler's --coverage or its gcov does not work, so no lines are measured");
      return gcov;
    }));
  }

  private async recall({ tree }: Commit, change: ChangedCode[] | undefined): Promise<Built> {
    const { results } = this;
    const broken = await results.capture(tree);
    if (broken && "failure" in broken) return broken.failure;
    const coverage = change && (await results.coverage(tree, change));
    return { captures: await this.recallCaptures(tree), installed: await results.installed(tree), coverage };
  }

  private async recallCaptures(origin: string): Promise<Captures> {
    const captures: Captures = new Map();
    const recallOne = async (file: CorpusFile): Promise<void> => {
      const capture = (await this.results.capture(origin, file)) ?? (await this.lastDumps?.recall(origin, file));
      if (!capture || ("log" in capture && !(await this.logs.shaders(capture.log)))) return;
      captures.set(file, capture);
      await this.capturer.trust(file, capture);
    };
    await pMap(this.recipe.runner.corpus, recallOne, { concurrency: 16 });
    return captures;
  }

  /** The caller holds the workspace. */
  async build(commit: Commit, change: ChangedCode[], run: Run, report: Report): Promise<Failure | undefined> {
    const { workspace, cache } = this;
    report({ phase: "building" });
    try {
      await workspace.checkOut(commit.hash);
    } catch (error) {
      const hint = "in a partial clone, its files must have been fetched";
      const reason = `the commit cannot be checked out (${hint}): ${gitMessage(error)}`;
      const broken: Failure = { reason, cause: { kind: "build" } };
      await this.results.addCapture(commit.tree, undefined, { failure: broken, transient: true });
      return broken;
    }
    const log = path.join(workspace.folder, "build.log");
    const script = await this.recipe.build.script(workspace.tree);
    const { isWrapped } = this.recipe.build;
    if (isWrapped) await this.coverage.instrument(change, this.settings.coverage !== false);
    await this.coverage.reset();
    const env = isWrapped ? this.coverage.environment() : {};
    let isRunning = true;
    const ticker = setInterval(async () => {
      const counts = await ninjaCounts(log).catch(() => ({}));
      if (isRunning) report({ phase: "building", ...counts });
    }, 1000);
    const ending = await run({ script, env, stdout: log, stderr: log }).finally(() => {
      isRunning = false;
      clearInterval(ticker);
    });

    const hasBuilt = path.join(workspace.folder, "has-built.json");
    if (ending.kind === "exited" && ending.status === 0) return void (await cache.write(hasBuilt, true));
    const output = await readFile(log);
    const kind = ending.kind === "timed-out" ? "timeout" : "build";
    const broken = await failure(cache, kind, `the commit does not build: the build ${describeEnding(ending)}`, output);
    // Until something has built here, a missing package is likelier than a bad commit.
    const transient = mayBeTransient(ending) || isStarved(output) || !existsSync(hasBuilt);
    await this.results.addCapture(commit.tree, undefined, { failure: broken, transient });
    return broken;
  }

  /** Captures what is not known of this commit, or of another that installed the same files. */
  private async captureBuilt(
    { tree }: Commit,
    known: Captured,
    measurement: Measurement | undefined,
    run: Run,
    report: Report,
  ): Promise<Captured> {
    const { recipe, results, settings, workspace } = this;
    // A capture command of the user's own may read anything in the tree.
    const installed = settings.capture === undefined ? await installedDigest(workspace.prefix) : undefined;
    if (installed) await results.addInstalled(tree, installed);
    const mustRunAll = measurement && (await this.coverage.isMeasurable(measurement.change));
    const alike = installed && !mustRunAll ? await this.recallCaptures(installed) : [];
    for (const [file] of alike) await results.copy(installed!, tree, file);
    const captures: Captures = new Map(mustRunAll ? [] : [...known.captures, ...alike]);

    await this.coverage.reset();
    const missing = recipe.runner.corpus.filter((file) => !captures.has(file));
    const origins = installed ? [tree, installed] : [tree];
    let done = 0;
    const captureOne = async (file: CorpusFile): Promise<void> => {
      const whole = async (): Promise<Capture> => {
        const capture = await this.capturer.capture(file, run);
        for (const origin of origins) await results.addCapture(origin, file, capture);
        return capture;
      };
      captures.set(file, await (this.lastDumps?.capture(origins, file, run, whole) ?? whole()));
      report({ phase: "capturing", done: ++done, total: missing.length });
    };
    report({ phase: "capturing", done, total: missing.length });
    await pMap(missing, captureOne, { concurrency: settings.jobs ?? availableParallelism() });

    if (!measurement) return { ...known, captures, installed };
    const coverage = await this.coverage.read(measurement.gcov, measurement.change);
    const isWhole = [...captures.values()].every((capture) => !("failure" in capture && capture.transient));
    if (isWhole) await results.addCoverage(tree, measurement.change, coverage);
    return { captures, installed, coverage };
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
