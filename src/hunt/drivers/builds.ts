import { cp, mkdtemp, open, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import type { FileExercise } from "../../series/exercise.js";
import { Builder } from "../../sources/git/builder.js";
import { changedCode } from "../../sources/git/changed-code.js";
import { runCommand, type Run } from "../../sources/git/command.js";
import { Coverage } from "../../sources/git/coverage.js";
import { requireTools } from "../../sources/git/doctor.js";
import type { Failure } from "../../sources/git/failure.js";
import { findGcov } from "../../sources/git/gcov.js";
import { openWorkspace } from "../../sources/git/open.js";
import { findPiglit } from "../../sources/git/piglit.js";
import type { Plan } from "../../sources/git/plan.js";
import { ambientEnvironment, type History } from "../../sources/git/repository.js";
import type { Progress } from "../../sources/git/settings.js";
import type { Notice } from "../../sources/intrinsic-flags.js";
import type { Driver } from "./driver.js";
import { GlDriver } from "./gl.js";
import { Installation } from "./installation.js";
import { VulkanDriver } from "./vulkan.js";

/** Says which changed lines a piece of work runs. Only runs with `counts` are seen, and only one may be measured at a time. */
export type LineMeter = (work: () => Promise<unknown>) => Promise<FileExercise[]>;

export interface Build {
  driver: Driver;
  /** Absent unless it was asked for, and some changed line can be measured. */
  meter?: LineMeter;
}

export interface Builds {
  history: History;
  /** Builds a commit, and lends it to `work`. Other runs wait for the workspace only while lines are measured. */
  use<T>(index: number, work: (build: Build | Failure) => Promise<T>, options?: { measures: boolean }): Promise<T>;
}

const SECONDS = { command: 120, build: 7200 };

export async function openBuilds(plan: Plan, progress: Progress, notice: Notice): Promise<Builds> {
  const { settings, recipe, cache, workspace, history, git } = await openWorkspace(plan, progress, notice);
  await requireTools(settings, recipe.preset).then(recipe.runner.prepare);
  const builder = new Builder(recipe, workspace, cache, settings, notice);
  const coverage = new Coverage(workspace);
  const last = history.length - 1;
  const mayMeasure = recipe.build.isWrapped && settings.coverage !== false;
  const changed = mayMeasure ? await changedCode(git, history[0], history[last]) : [];
  const gcov = changed.some(({ lines }) => lines) ? await findGcov() : undefined;
  const change = gcov ? changed : [];

  const meter: LineMeter = async (work) => {
    await coverage.reset();
    await work();
    return coverage.read(gcov!, change);
  };

  const driverIn = (folder: string, lock: number): Driver => {
    const [prefix, seconds] = [path.join(folder, "prefix"), settings.timeout ?? SECONDS.command];
    const run: Run = (command) => {
      const env = { ...ambientEnvironment(), NIRVET_PREFIX: prefix, ...command.env };
      return runCommand({ ...command, env, cwd: folder, seconds, lock });
    };
    const installation = new Installation(recipe, prefix, folder, run);
    if (recipe.preset!.runner !== "gl") return new VulkanDriver(installation);
    return new GlDriver(installation, path.join(findPiglit(settings)!, "bin/shader_runner"));
  };

  const install = async (index: number, folder: string, lock: number): Promise<Failure | undefined> => {
    const commit = history[index];
    const revision = { index, of: last, hash: commit.knownAs, subject: commit.subject };
    const run = workspace.runner(lock, settings.buildTimeout ?? SECONDS.build);
    const broken = await builder.build(commit, change, run, (activity) => progress({ ...activity, revision }));
    if (!broken) await cp(workspace.prefix, path.join(folder, "prefix"), { recursive: true, verbatimSymlinks: true });
    return broken;
  };

  const use: Builds["use"] = async (index, work, options) => {
    const folder = await realpath(await mkdtemp(path.join(tmpdir(), "nirvet-hunt-")));
    const handle = await open(folder);
    try {
      const driver = driverIn(folder, handle.fd);
      const onBusy = (): void => progress({ phase: "waiting" });
      const rest = await workspace.use(onBusy, async (lock) => {
        const broken = await install(index, folder, lock);
        if (broken || !options?.measures || !(await coverage.isMeasurable(change)))
          return () => work(broken ?? { driver });
        const result = await work({ driver, meter });
        return async () => result;
      });
      return await rest();
    } finally {
      await handle.close();
      await rm(folder, { recursive: true, force: true });
    }
  };
  return { history, use };
}
