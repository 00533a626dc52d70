import pMap from "p-map";
import { bisect, isUnexpected, type BisectOptions, type Bisection } from "./bisect.js";
import { selectedSteps } from "./selection.js";
import type { Series, Windows } from "./series.js";

/** A bisection for each series that has a selected shader, however many windows it comes in. */
export async function bisectWindows(
  windows: Windows,
  options: BisectOptions,
  concurrency: number,
): Promise<Bisection[]> {
  const found = new Map<string, Bisection>();
  const search = async (series: Series): Promise<void> => {
    const earlier = found.get(series.name);
    if (earlier?.results.some(isUnexpected)) return void (earlier.revisions += selectedSteps(options, series).length);
    const part = await bisect(series, options);
    if (part.shaders > 0) found.set(series.name, earlier ? joined(earlier, part) : part);
  };
  for await (const window of windows) await pMap(window, search, { concurrency });
  return [...found.values()];
}

/** Only a log's series, of one shader, has several windows. Neighbours share a revision. */
function joined(earlier: Bisection, later: Bisection): Bisection {
  return {
    ...earlier,
    results: earlier.results.length === 0 || later.results.some(isUnexpected) ? later.results : earlier.results,
    undecided: [...earlier.undecided, ...later.undecided],
    compared: Math.max(earlier.compared, later.compared),
    evaluated: earlier.evaluated + later.evaluated - 1,
    revisions: earlier.revisions + later.revisions - 1,
  };
}
