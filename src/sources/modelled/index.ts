import { basename, resolve } from "node:path";
import type { Declaration, Series, Step } from "../../series/series.js";
import { Compiler } from "./compiler.js";
import { readCorpus } from "./corpus.js";
import { historyOf } from "./history.js";
import { checkReferences } from "./references.js";
import type { CommitSpec } from "./schema.js";
import { readSeriesFile } from "./series-file.js";
import { TransformLoader } from "./transform-loader.js";

/** A loader whose transforms see all of the library as "nirvet". */
export function transformLoader(): TransformLoader {
  return new TransformLoader({ loadModelledSeries });
}

/** Loads a series.yaml, given it or its folder. Anything wrong with the file or its shaders is an InputError. */
export async function loadModelledSeries(path: string): Promise<Series> {
  const file = await readSeriesFile(path);
  const { spec, folder } = file;
  const jobs = await readCorpus(file);
  checkReferences(file, jobs);
  const states = historyOf(file);
  const compiler = new Compiler(states, transformLoader());
  await compiler.prepare(0);

  return {
    name: spec.name ?? basename(resolve(folder)),
    snapshotFolder: resolve(folder, spec.snapshots ?? "snapshots"),
    steps: spec.commits.map((commit, index): Step => {
      const migration = compiler.migration(index + 1);
      return {
        name: commit.subject,
        commit: commit.commit,
        declares: declarationOf(commit),
        unmodelled: commit.unmodelled,
        migrate: migration && ((shader, id) => migration(shader, id.split("/")[0])),
      };
    }),
    async revision(index) {
      if (!states[index]) throw new RangeError(`the series has revisions 0 to ${states.length - 1}, not ${index}`);
      await compiler.prepare(index);
      return { shaders: new Map(jobs.map((job) => [job.id, compiler.compile(job, index)])) };
    },
  };
}

function declarationOf({ declares }: CommitSpec): Declaration | undefined {
  if (declares === undefined) return undefined;
  if (declares === "preserves") return { kind: "preserves" };
  const { reason } = declares;
  if ("fixes" in declares) return { kind: "fixes", shaders: declares.fixes, reason };
  return { kind: "changes", shaders: declares.changes, reason };
}
