import type { Compiled, Revision, Series, Step } from "../series/series.js";
import { followDumps, type FollowedDump } from "../nir/logs/follow.js";
import type { Dump } from "../nir/logs/log.js";
import { memoized } from "../nir/tree/memo.js";
import { entryFor } from "./entries.js";
import { LogPipelines } from "./log-pipelines.js";

export interface History {
  id: string;
  first: Dump;
  later: (FollowedDump & Pick<Compiled, "judgeStep">)[];
}

/**
 * A series for each shader of a `NIR_DEBUG=print` log. Its steps are the passes that printed a dump. A variant starts
 * where it branches off, unless `repeatsSharedSteps` is set.
 */
export function passLogSeries(dumps: Dump[], { repeatsSharedSteps = false } = {}): Series[] {
  const histories = new Map<string, History>();
  const pipelines = new LogPipelines();
  for (const followed of followDumps(dumps)) {
    const judgeStep = pipelines.add(followed);
    const { shader, dump, previous } = followed;
    if (!histories.has(shader.id)) {
      const trunk = repeatsSharedSteps && shader.variantOf ? histories.get(shader.variantOf.id) : undefined;
      const later = trunk?.later.slice(0, trunk.later.findIndex((step) => step.dump === previous) + 1) ?? [];
      histories.set(shader.id, { id: shader.id, first: trunk?.first ?? previous ?? dump, later });
    }
    if (isStep(followed)) histories.get(shader.id)!.later.push({ ...followed, judgeStep });
  }
  pipelines.end();
  return [...histories.values()].map((history) => seriesOf(history));
}

/** A damaged dump is a step even when it comes first, so that it is reported. */
export function isStep({ dump, previous }: FollowedDump): boolean {
  return previous !== undefined || dump.damage !== undefined;
}

/** Every result names a pass, and there are few names. */
const shared = memoized((name) => name);

export function stepOf({ pass, afterGap, isDoubtful }: FollowedDump): Step {
  return { name: shared(pass ?? "(unnamed pass)"), mayLink: afterGap, ...(isDoubtful && { isDoubtful }) };
}

/** `first` is the revision after the `earlier` steps. */
export function seriesOf({ id, first, later }: History, earlier: Step[] = []): Series {
  const revision = async (index: number): Promise<Revision> => {
    const { dump = first, judgeStep } = later[index - earlier.length - 1] ?? {};
    return { shaders: new Map([[id, { ...entryFor(dump), judgeStep, mustParse: index === 0 }]]) };
  };
  return { name: id, steps: [...earlier, ...later.map(stepOf)], revision };
}

/** The fields by which a shader's last dump leads back to its log. */
export function passesIn(wholeLog: () => Promise<Series[]>, id: string): Pick<Compiled, "passes" | "wholeLog"> {
  return { wholeLog, passes: async () => (await wholeLog()).find(({ name }) => name === id) };
}
