import { createWriteStream, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { generatedLog, hugeLog, stepsOf, writeFolders, type Shape } from "./inputs.js";
import { measure, medians, nirvet, type Cost, type Run } from "./measure.js";

export interface Figure {
  work: string;
  measured: string;
  baseline: string;
  result: string;
  target: string;
  holds: boolean;
}

export interface Settings {
  logs: string[];
  scratch: string;
  /** Shrinks the generated inputs, for a quick look. */
  scale: number;
}

/** What an unoptimised Mesa spends running tests with printing on, in units of `gzip -6` on what it prints. */
const MESA_IN_GZIPS = 37;
const SOLVER_ALLOWANCE = 4;
const GROWTHS: [keyof Shape, Shape][] = [
  ["shaders", { shaders: 100, steps: 5, size: 30 }],
  ["steps", { shaders: 5, steps: 100, size: 30 }],
  ["size", { shaders: 1, steps: 20, size: 500 }],
];

const seconds = (value: number): string => `${value.toPrecision(3)} s`;

function ratio(work: string, measured: number, name: string, baseline: number, most: number): Figure {
  return {
    work,
    measured: seconds(measured),
    baseline: `${name}: ${seconds(baseline)}`,
    result: `${(measured / baseline).toFixed(1)} times`,
    target: `at most ${most}`,
    holds: measured <= most * baseline,
  };
}

function once<T>(make: () => T): () => T {
  let made: T;
  return () => (made ??= make());
}

/** Each row of the table, by the name that selects it. Rows share the runs that they have in common. */
export function rowsFor({ logs, scratch, scale }: Settings): Record<string, () => Promise<Figure[]>> {
  const cost = (run: Run): Promise<Cost> => measure(run, scratch);
  const at = (name: string): string => path.join(scratch, name);
  const written = (name: string, text: string): string => (writeFileSync(at(name), text), at(name));
  const steps = once(() => stepsOf(logs));
  const gzip = once(async () => (await medians([{ command: ["gzip", "-6", "-c", ...logs] }], 3, scratch))[0]);
  const replayOf = (jobs: number): Run => nirvet("replay", ...logs, "--no-solver", "--jobs", `${jobs}`);
  const [oneWorker, twoWorkers] = [once(() => cost(replayOf(1))), once(() => cost(replayOf(2)))];

  return {
    async replay() {
      const baseline = (await gzip()).cpu;
      return [
        ratio("replay --no-solver --jobs 1, CPU", (await oneWorker()).cpu, "gzip -6", baseline, MESA_IN_GZIPS),
        ratio("replay --no-solver --jobs 2, CPU", (await twoWorkers()).cpu, "gzip -6", baseline, MESA_IN_GZIPS),
      ];
    },

    async solver() {
      const { cpu } = await cost(nirvet("replay", ...logs, "--jobs", "2"));
      return [
        ratio("replay with the solver, CPU", cpu, "gzip -6", (await gzip()).cpu, SOLVER_ALLOWANCE * MESA_IN_GZIPS),
      ];
    },

    async folders() {
      const [count, sides] = [Math.ceil(20_000 * scale), [at("before"), at("after")]];
      writeFolders(steps(), count, sides);
      const diff = { command: ["diff", "-rq", ...sides], statuses: [1] };
      const [ours, theirs] = await medians([nirvet("check", ...sides), diff], 3, scratch);
      return [ratio(`check of two folders of ${count} dumps`, ours.wall, "diff -rq", theirs.wall, 10)];
    },

    async workers() {
      const two = (await twoWorkers()).wall;
      const against = (name: string, one: number): Figure => ({
        ...ratio("replay --no-solver in two workers", two, name, one, 1),
        result: `${(one / two).toFixed(2)} times faster`,
        target: "at least 1.6",
        holds: one >= 1.6 * two,
      });
      // One job compiles and collects garbage on any idle core, which two jobs on two cores cannot.
      const core = /^Cpus_allowed_list:\s*(\d+)/m.exec(readFileSync("/proc/self/status", "utf8"))![1];
      const { command, statuses } = replayOf(1);
      const pinned = await cost({ command: ["taskset", "-c", core, ...command], statuses });
      return [against("one", (await oneWorker()).wall), against("one, held to one core", pinned.wall)];
    },

    async small() {
      const [, before, after] = generatedLog({ shaders: 1, steps: 1, size: 10 }).split("nir_pass\n");
      const check = nirvet("check", written("before.nir", before), written("after.nir", after));
      const [ours, theirs] = await medians([check, { command: [process.execPath, "-e", "0"] }], 15, scratch);
      return [ratio("check of one small pair", ours.wall, "node -e 0", theirs.wall, 4)];
    },

    async growth() {
      const figures: Figure[] = [];
      for (const [what, shape] of GROWTHS) {
        const [small, large] = [1, 10].map((factor) => {
          const log = generatedLog({ ...shape, [what]: factor * Math.ceil(shape[what] * scale) });
          return nirvet("replay", written(`${what}-${factor}.log`, log), "--jobs", "1");
        });
        const [base, grown] = await medians([small, large], 1, scratch);
        figures.push(ratio(`ten times the ${what}, CPU`, grown.cpu, "once", base.cpu, 13));
      }
      return figures;
    },

    async memory() {
      const [bytes, file] = [2e9 * scale, at("huge.log")];
      const figure = (from: string, { memory, wall }: Cost): Figure => ({
        work: `a ${bytes / 1e9} GB log from ${from}`,
        measured: seconds(wall),
        baseline: "",
        result: `${Math.round(memory)} MB`,
        target: "under 1000",
        holds: memory < 1000,
      });
      const piped = await cost({ ...nirvet("replay", "-", "--jobs", "2"), input: hugeLog(steps(), bytes) });
      await pipeline(hugeLog(steps(), bytes), createWriteStream(file));
      const read = await cost(nirvet("replay", file, "--jobs", "2"));
      rmSync(file);
      return [figure("a pipe", piped), figure("a file", read)];
    },
  };
}
