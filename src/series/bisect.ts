import pMap from "p-map";
import { isSuspectedHang } from "../check/outcome.js";
import type { Subject } from "./around.js";
import { blame } from "./blame.js";
import { entryOf, type Entry } from "./compare.js";
import type { DeliberatePasses } from "./deliberate.js";
import { judgeFor, type Judge } from "./judge.js";
import { EVERY_SHADER, shaderIds, type ReplayOptions } from "./replay.js";
import { stepRef, type Result, type StepRef } from "./result.js";
import { rememberRevisions, type RememberedSeries } from "./revisions.js";
import { selectedSteps, selectsShader } from "./selection.js";
import type { Series } from "./series.js";
import { declaredChange, judgeSpan, type Span } from "./span.js";

export interface Bisection {
  /** For each changed shader its first unexpected step, or, if it has none, its first declared change. */
  results: Result[];
  /** Steps that could not be cleared, up to each shader's first unexpected one. */
  undecided: Result[];
  /** The commits that the search met and could not use, as they did not build. */
  skipped: { step: StepRef; reason: string }[];
  /** How many shaders were searched. */
  shaders: number;
  /** How many of them had NIR on both sides of some comparison. */
  compared: number;
  /** How many revisions that took, and how many there are between the ends, inclusive. */
  evaluated: number;
  revisions: number;
}

const SHADERS_AT_ONCE = 64;

export type BisectOptions = ReplayOptions & {
  /** Given each finding, and the comparison of the ends for each shader without one, while its NIR is at hand. */
  record?(subject: Subject, result: Result): Promise<void>;
};

export async function bisect(source: Series, options: BisectOptions = {}): Promise<Bisection> {
  const steps = selectedSteps(options, source);
  if (steps.length === 0)
    return { results: [], undecided: [], skipped: [], shaders: 0, compared: 0, evaluated: 0, revisions: 0 };
  const [first, last] = [steps[0] - 1, steps.at(-1)!];
  const series = rememberRevisions(source);
  const judge = judgeFor(options);

  const ends = [await series.revision(first), await series.revision(last)];
  const ids = shaderIds(ends, series.steps.slice(first, last))
    .filter((id) => !ends[1].mended?.has(id))
    .filter(
      (id) =>
        id === EVERY_SHADER || selectsShader(options, id, ends.map((end) => entryOf(end, id)?.stage).find(Boolean)),
    );
  const searches = ids.map((id) => new Search(judge, series, id, options.deliberate));
  const found = await pMap(searches, (search) => search.between(first, last), { concurrency: SHADERS_AT_ONCE });
  const firsts = found.flatMap((list) => list.find(isUnexpected) ?? list.find(isDeclaredChange) ?? []);
  const results = await pMap(firsts, (result) => blameFound(judge, series, result), { concurrency: SHADERS_AT_ONCE });
  const undecided = await pMap(
    found.flat().filter((result) => result.status === "undecided"),
    (result) => (isSuspectedHang(result) ? blameFound(judge, series, result) : result),
    { concurrency: SHADERS_AT_ONCE },
  );
  if (options.record) {
    const clear = searches.filter((_, i) => found[i].length === 0);
    for (const result of [...results, ...undecided, ...(await pMap(clear, (search) => search.compare(first, last)))]) {
      const span = await spanOf(series, result);
      await options.record({ ...span, steps: series.steps.slice(span.from, span.to) }, result);
    }
  }
  return {
    results,
    skipped: await skippedSteps(series),
    undecided,
    shaders: ids.length,
    compared: searches.filter((search) => search.hasCompared).length,
    evaluated: series.evaluated().length,
    revisions: last - first + 1,
  };
}

async function blameFound(judge: Judge, series: Series, result: Result): Promise<Result> {
  return blame(judge, series, await spanOf(series, result), result);
}

async function spanOf(series: Series, result: Result): Promise<Span> {
  const [id, from, to] = [result.shader, (result.firstStep ?? result.step!).index - 1, result.step!.index];
  const [before, after] = [entryOf(await series.revision(from), id), entryOf(await series.revision(to), id)];
  return { id, from, to, before, after };
}

async function skippedSteps(series: RememberedSeries): Promise<Bisection["skipped"]> {
  const skipped: Bisection["skipped"] = [];
  for (const index of series.evaluated()) {
    const { failure } = await series.revision(index);
    if (index > 0 && failure !== undefined) skipped.push({ step: stepRef(series, index), reason: failure });
  }
  return skipped;
}

/** Every healthy log has passes that bake in the API's state, so those are not what a search is for. */
function isDeclaredChange({ status, declared }: Result): boolean {
  return status === "as-declared" && !declared?.isApiState;
}

export function isUnexpected(result: Result): boolean {
  return result.status === "unexpected";
}

/** The search for one shader. Its lists of results are in order, and end at the first unexpected one. */
class Search {
  hasCompared = false;
  private readonly judged = new Map<string, Promise<Result>>();

  constructor(
    private readonly judge: Judge,
    private readonly series: Series,
    private readonly id: string,
    private readonly deliberate?: DeliberatePasses,
  ) {}

  /**
   * A declared or unmodelled step is judged alone, lest it hide what the steps around it do. So is one that may link,
   * since only then are the other stages looked at.
   */
  async between(first: number, last: number): Promise<Result[]> {
    const cuts = new Set([first]);
    for (let index = first + 1; index <= last; index++) {
      const step = this.series.steps[index - 1];
      const isDeclared = declaredChange(step, this.id) ?? (await this.deliberate?.(step.name));
      if (step.unmodelled !== undefined || isDeclared || step.mayLink || step.isDoubtful)
        cuts.add(index - 1).add(index);
    }
    const bounds = [...cuts.add(last)];
    const found: Result[] = [];
    for (let i = 1; i < bounds.length && !found.some(isUnexpected); i++) {
      found.push(...(await this.search(bounds[i - 1], bounds[i])));
    }
    return found;
  }

  private async search(from: number, to: number): Promise<Result[]> {
    const whole = await this.compare(from, to);
    if (whole.status === "preserved") return [];
    const middle = await this.split(from, to);
    if (middle === undefined) return [whole];

    // An unknown is split too: its halves are often decidable, as on either side of a change of interface.
    const found = await this.searchHalf(from, middle);
    if (!found.some(isUnexpected)) found.push(...(await this.searchHalf(middle, to)));
    if (isSuspectedHang(whole) && !found.some((result) => isUnexpected(result) || isSuspectedHang(result)))
      return [...found, whole];
    if (!isUnexpected(whole) || found.some(isUnexpected)) return found;
    const range = await this.narrow(from, to);
    return [...found.filter((result) => result.step!.index < (range.firstStep ?? range.step!).index), range];
  }

  /** A half with no NIR at either end only continues a gap that the other half reports. */
  private async searchHalf(from: number, to: number): Promise<Result[]> {
    return (await this.isCompiled(from)) || (await this.isCompiled(to)) ? this.search(from, to) : [];
  }

  /** The ends differ, yet neither half does. Moves each end inwards for as long as the difference still shows. */
  private async narrow(from: number, to: number): Promise<Result> {
    const boundary = async (shows: number, hides: number, at: (i: number) => Promise<Result>): Promise<number> => {
      while (Math.abs(shows - hides) > 1) {
        const middle = midpoint(Math.min(shows, hides), Math.max(shows, hides));
        if (isUnexpected(await at(middle))) shows = middle;
        else hides = middle;
      }
      return shows;
    };
    const end = await boundary(to, from, (index) => this.compare(from, index));
    const start = await boundary(from, end, (index) => this.compare(index, end));
    return this.compare(start, end);
  }

  /**
   * Where to cut a range, if anywhere. Between two good ends this steps around failed revisions. With one failed end
   * any revision serves, since the search is then also for the step at which the failure starts or stops.
   */
  private async split(from: number, to: number): Promise<number | undefined> {
    if (to - from < 2) return undefined;
    const middle = midpoint(from, to);
    const goodEnds = Number(await this.isCompiled(from)) + Number(await this.isCompiled(to));
    if (goodEnds < 2) return goodEnds === 1 ? middle : undefined;
    if (await this.isCompiled(middle)) return middle;
    // The roundest revision may lie far to one side, and its neighbours have no advantage.
    const centre = Math.ceil((from + to) / 2);
    for (let distance = 0; distance < to - from; distance++) {
      for (const index of [centre - distance, centre + distance]) {
        if (index > from && index < to && (await this.isCompiled(index))) return index;
      }
    }
    return undefined;
  }

  compare(from: number, to: number): Promise<Result> {
    const key = `${from}..${to}`;
    if (!this.judged.has(key)) this.judged.set(key, this.judgeBetween(from, to));
    return this.judged.get(key)!;
  }

  private async judgeBetween(from: number, to: number): Promise<Result> {
    const [before, after] = [await this.entry(from), await this.entry(to)];
    this.hasCompared ||= before?.kind === "compiled" && after?.kind === "compiled";
    return judgeSpan(this.judge, this.series, { id: this.id, from, to, before, after }, this.deliberate);
  }

  private async isCompiled(index: number): Promise<boolean> {
    return (await this.entry(index))?.kind === "compiled";
  }

  private async entry(index: number): Promise<Entry> {
    return entryOf(await this.series.revision(index), this.id);
  }
}

/** The roundest number strictly between two others, so that searches over different ranges meet at the same revisions. */
function midpoint(low: number, high: number): number {
  const unit = 2 ** (31 - Math.clz32(low ^ (high - 1)));
  return Math.floor((high - 1) / unit) * unit;
}
