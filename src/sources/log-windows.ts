import { Follower, type LoggedShader } from "../nir/logs/follow.js";
import type { Dump } from "../nir/logs/log.js";
import type { Series, Step } from "../series/series.js";
import type { Ledger } from "./ledger.js";
import { LogPipelines } from "./log-pipelines.js";
import { isStep, seriesOf, type History } from "./pass-log.js";
import { PIPELINE_REACH } from "./replay-log.js";

/** The part of a shader's history that no window has had. A position counts the characters of the log up to a dump. */
interface Pending extends History {
  start: number;
  later: (History["later"][number] & { position: number })[];
  /** Absent until a window has had the shader. */
  earlier?: Step[];
}

/**
 * The series of `passLogSeries`, without ever holding the log. Each window ends `reach` characters behind the reader,
 * so that a step of linking finds its pipeline. A log of less than twice that is one window.
 */
export async function* logWindows(
  log: AsyncIterable<Dump[]>,
  ledger: Ledger,
  reach = PIPELINE_REACH,
): AsyncGenerator<Series[]> {
  const [follower, pipelines] = [new Follower(), new LogPipelines(reach)];
  // Weak, so that a shader is forgotten when the follower forgets it.
  const histories = new WeakMap<LoggedShader, Pending>();
  const waiting = new Set<Pending>();
  let [position, done] = [0, 0];

  for await (const dumps of log) {
    for (const dump of dumps) {
      const followed = follower.add(dump);
      const { shader, previous = dump } = followed;
      const judgeStep = pipelines.add(followed);
      ledger.add(followed);
      position += dump.text.length;
      const history = histories.get(shader) ?? { id: shader.id, first: previous, start: position, later: [] };
      histories.set(shader, history);
      waiting.add(history);
      if (isStep(followed)) history.later.push({ ...followed, judgeStep, position });
      if (position - done > 2 * reach) yield windowBefore((done = position - reach), waiting);
    }
  }
  pipelines.end();
  yield [...waiting].map((history) => take(history, history.later.length));
}

function windowBefore(end: number, waiting: Set<Pending>): Series[] {
  return [...waiting].flatMap((history) => {
    if (history.start >= end) return [];
    // A damaged dump waits for the next whole one, which is compared with the last whole one.
    const count = history.later.findLastIndex(({ position, dump }) => position < end && !dump.damage) + 1;
    if (count === history.later.length) waiting.delete(history);
    return count > 0 || !history.earlier ? take(history, count) : [];
  });
}

function take(history: Pending, count: number): Series {
  const { id, first, earlier } = history;
  const later = history.later.splice(0, count);
  const series = seriesOf({ id, first, later }, earlier);
  history.first = later.at(-1)?.dump ?? first;
  history.earlier = series.steps;
  return { ...series, resumesAt: earlier && earlier.length + 1 };
}
