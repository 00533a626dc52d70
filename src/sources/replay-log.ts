import { directly } from "../series/around.js";
import { judgeFor } from "../series/judge.js";
import type { ReplayOptions } from "../series/replay.js";
import type { Result } from "../series/result.js";
import { selectsShader, selectsStep } from "../series/selection.js";
import type { Compiled, Failed, Step } from "../series/series.js";
import { judgeSpan, type Span } from "../series/span.js";
import { Follower, type FollowedDump, type LoggedShader } from "../nir/logs/follow.js";
import type { Dump } from "../nir/logs/log.js";
import { entryFor } from "./files.js";
import type { Ledger } from "./ledger.js";
import { LogPipelines } from "./log-pipelines.js";
import { isStep, stepOf } from "./pass-log.js";

/** How far the log is read ahead of the checker: enough to feed a pool, yet little enough to hold in memory. */
const AHEAD = { steps: 512, characters: 1 << 25 };
/** The dumps of one pipeline must lie within so many characters of a step that links it. */
export const PIPELINE_REACH = 1 << 24;
/** So many dumps keep their entry, and with it their parsed shader, for their next step. */
const WARM = 16;

interface Progress {
  steps: Step[];
  /** After a damaged dump the shader is compared with its last whole one, so that no change is lost. */
  lastGood?: { index: number; dump: Dump };
}

/** The results that `replay` gives for `passLogSeries`, in the log's order, without ever holding the log. */
export async function replayLog(
  log: AsyncIterable<Dump[]>,
  options: ReplayOptions = {},
  ledger?: Ledger,
): Promise<Result[]> {
  const judge = judgeFor(options);
  const [follower, spans] = [new Follower(), new Spans(options)];
  const pipelines = new LogPipelines(PIPELINE_REACH);
  // Each promise gives way to its result, which is smaller.
  const results: (Result | Promise<Result>)[] = [];
  const pending: { judged: Promise<unknown>; size: number }[] = [];
  let characters = 0;

  for await (const dumps of log) {
    for (const dump of dumps) {
      const followed = follower.add(dump);
      ledger?.add(followed);
      // A step of linking waits for later dumps, so reading must not wait for it.
      let judgeStep: Compiled["judgeStep"];
      const waitsForLog = new Promise<void>((resolve) => (judgeStep = pipelines.add(followed, resolve)));
      const found = spans.next(followed, judgeStep);
      if (!found) continue;
      const { span, steps } = found;
      const subject = { ...span, steps: steps.slice(span.from, span.to) };
      const result = (options.around ?? directly)(subject, () => judgeSpan(judge, { steps }, span, options.deliberate));
      if (!result) continue;
      const at = results.push(result) - 1;
      const kept = result.then((found) => (results[at] = found));
      pending.push({ judged: Promise.race([kept, waitsForLog]), size: dump.text.length });
      characters += dump.text.length;
      while (pending.length > AHEAD.steps || characters > AHEAD.characters) {
        const oldest = pending.shift()!;
        characters -= oldest.size;
        await oldest.judged;
      }
    }
  }
  pipelines.end();
  await Promise.all(results.filter((result) => result instanceof Promise));
  return results as Result[];
}

class Spans {
  /** Weak, so that a shader is forgotten when the follower forgets it. */
  private readonly shaders = new WeakMap<LoggedShader, Progress>();
  private readonly warm = new Map<Dump, Compiled | Failed>();

  constructor(private readonly options: ReplayOptions) {}

  next(followed: FollowedDump, judgeStep: Compiled["judgeStep"]): { span: Span; steps: Step[] } | undefined {
    if (!isStep(followed)) return undefined;
    const { shader, dump, previous = dump } = followed;
    const progress = this.shaders.get(shader) ?? { steps: [] };
    this.shaders.set(shader, progress);
    const { steps } = progress;
    const to = steps.push(stepOf(followed));
    if (!selectsShader(this.options, shader.id, shader.stage) || !selectsStep(this.options, steps[to - 1], to)) {
      progress.lastGood = undefined;
      return undefined;
    }
    const good = previous.damage ? progress.lastGood : { index: to - 1, dump: previous };
    progress.lastGood = dump.damage && good;
    const older = good && !dump.damage ? good : { index: to - 1, dump: previous };
    const [before, after] = [this.entryFor(older.dump), Object.assign(this.entryFor(dump), { judgeStep })];
    if (older.index === 0 && before.kind === "compiled") before.mustParse = true;
    return { span: { id: shader.id, from: older.index, to, before, after }, steps };
  }

  private entryFor(dump: Dump): Compiled | Failed {
    const entry = this.warm.get(dump) ?? entryFor(dump);
    this.warm.set(dump, entry);
    if (this.warm.size > WARM) this.warm.delete(this.warm.keys().next().value!);
    return entry;
  }
}
