import type { Revision, Series } from "./series.js";

export interface RememberedSeries extends Series {
  /** The revisions that have been asked for, in the series' order. */
  evaluated(): number[];
}

/** Evaluates each revision at most once, and one at a time, since builds share a folder. */
export function rememberRevisions(series: Series): RememberedSeries {
  const revisions = new Map<number, Promise<Revision>>();
  let last: Promise<unknown> = Promise.resolve();
  return {
    name: series.name,
    steps: series.steps,
    resumesAt: series.resumesAt,
    snapshotFolder: series.snapshotFolder,
    failingAtBase: () => series.failingAtBase?.() ?? [],
    evaluated: () => [...revisions.keys()].sort((a, b) => a - b),
    revision(index) {
      let revision = revisions.get(index);
      if (!revision) {
        last = revision = last.then(() => series.revision(index));
        revisions.set(index, revision);
      }
      return revision;
    },
  };
}
