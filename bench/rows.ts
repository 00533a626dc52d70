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
  /** Logs of game shaders from hardware drivers. */
  games: string[];
  scratch: string;
  /** Shrinks the generated inputs, for a quick look. */
  scale: number;
}

/** What an unoptimised Mesa spends running tests with printing on, in units of `gzip -6` on what it prints. */
const MESA_IN_GZIPS = { softpipe: 37, games: 2.7 };
const MOST_GROWTH = 15;
const LEAST_SPEED_UP = 1.7;
const GROWTHS: ["shaders" | "steps" | "size", Shape][] = [
  ["shaders", { shaders: 100, steps: 5, size: 30 }],
  ["steps", { shaders: 5, steps: 100, size: 30 }],
  ["size", { shaders: 1, steps: 20, size: 500 }],
  ["size", { shaders: 1, steps: 20, size: 500, floats: true }],
];

const seconds = (value: number): string => `${value.toPrecision(3)} s`;

function ratio(work: string, measured: number, name: string, baseline: number, most: number, unit = "s"): Figure {
  const shown = (value: number): string => (unit === "s" ? seconds(value) : `${Math.round(value)} ${unit}`);
  return {
    work,
    measured: shown(measured),
    baseline: `${name}: ${shown(baseline)}`,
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
export function rowsFor({ logs, games, scratch, scale }: Settings): Record<string, () => Promise<Figure[]>> {
  const cost = (run: Run): Promise<Cost> => measure(run, scratch);
  const at = (name: string): string => path.join(scratch, name);
  const written = (name: string, text: string): string => (writeFileSync(at(name), text), at(name));
  const steps = once(() => stepsOf(logs));
  const gzipOf = async (files: string[]): Promise<number> =>
    (await medians([{ command: ["gzip", "-6", "-c", ...files] }], 3, scratch))[0].cpu;
  const mesa = once(async () => MESA_IN_GZIPS.softpipe * (await gzipOf(logs)));
  const replayOf = (jobs: number): Run => nirvet("replay", ...logs, "--jobs", `${jobs}`);
  const oneJob = once(() => cost(replayOf(1)));

  return {
    async games() {
      if (games.length === 0) return [];
      const { cpu } = await cost(nirvet("replay", ...games, "--jobs", "1"));
      return [ratio("replay of game shaders, CPU", cpu, "Mesa", MESA_IN_GZIPS.games * (await gzipOf(games)), 4)];
    },

    async solver() {
      return [ratio("replay, CPU", (await oneJob()).cpu, "Mesa", await mesa(), 0.5)];
    },

    async replay() {
      const { cpu } = await cost(nirvet("replay", ...logs, "--no-solver", "--jobs", "1"));
      return [ratio("replay --no-solver, CPU", cpu, "Mesa", await mesa(), 0.5)];
    },

    async folders() {
      const [count, sides] = [Math.ceil(20_000 * scale), [at("before"), at("after")]];
      writeFolders(steps(), count, sides);
      const diff = { command: ["diff", "-rq", ...sides], statuses: [1] };
      const [ours, theirs] = await medians([nirvet("check", ...sides), diff], 3, scratch);
      return [ratio(`check of two folders of ${count} dumps`, ours.wall, "diff -rq", theirs.wall, 10)];
    },

    async workers() {
      const two = (await cost(replayOf(2))).wall;
      const against = (name: string, one: number): Figure => ({
        ...ratio("replay in two workers", two, name, one, 1),
        result: `${(one / two).toFixed(2)} times faster`,
        target: `at least ${LEAST_SPEED_UP}`,
        holds: one >= LEAST_SPEED_UP * two,
      });
      // One job compiles and collects garbage on any idle core, which two jobs on two cores cannot.
      const core = /^Cpus_allowed_list:\s*(\d+)/m.exec(readFileSync("/proc/self/status", "utf8"))![1];
      const { command, statuses } = replayOf(1);
      const pinned = await cost({ command: ["taskset", "-c", core, ...command], statuses });
      return [against("one", (await oneJob()).wall), against("one, held to one core", pinned.wall)];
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
        const work = `ten times the ${what}${shape.floats ? ", fusing floats" : ""}`;
        figures.push(ratio(`${work}, CPU`, grown.cpu, "once", base.cpu, MOST_GROWTH));
        if (what === "size")
          figures.push(ratio(`${work}, memory`, grown.memory, "once", base.memory, MOST_GROWTH, "MB"));
      }
      return figures;
    },

    async memory() {
      const [bytes, file] = [2e9 * scale, at("huge.log")];
      const figure = async (work: string, run: Run): Promise<Figure> => {
        const { memory, wall } = await cost({ ...run, command: [...run.command, "--jobs", "2"] });
        return {
          work: `${work}, a ${bytes / 1e9} GB log`,
          measured: seconds(wall),
          baseline: "",
          result: `${Math.round(memory)} MB`,
          target: "under 700",
          holds: memory < 700,
        };
      };
      const piped = await figure("replay from a pipe", { ...nirvet("replay", "-"), input: hugeLog(steps(), bytes) });
      await pipeline(hugeLog(steps(), bytes), createWriteStream(file));
      const snapshots = ["--snapshots", at("snapshots")];
      const figures = [
        piped,
        await figure("replay", nirvet("replay", file)),
        await figure("bisect", nirvet("bisect", file)),
        await figure("replay --update", nirvet("replay", file, ...snapshots, "--update")),
        await figure("replay --snapshots", nirvet("replay", file, ...snapshots)),
      ];
      rmSync(file);
      return figures;
    },
  };
}
