import { directly, type Around } from "./around.js";
import { blame } from "./blame.js";
import { entryOf } from "./compare.js";
import type { StepExercise } from "./exercise.js";
import type { DeliberatePasses } from "./deliberate.js";
import { judgeFor, type JudgeOptions } from "./judge.js";
import { stepRef, type Result } from "./result.js";
import { selectedSteps, selectsShader, type Selection } from "./selection.js";
import type { Compiled, Revision, Series, Step } from "./series.js";
import { judgeSpan, type Span } from "./span.js";

export type ReplayOptions = JudgeOptions & Selection & { around?: Around; deliberate?: DeliberatePasses };

/** How far revisions are read ahead of the checker: enough to feed a pool, yet few enough to hold in memory. */
const LOOKAHEAD = 256;

/** Stands for every shader when a revision failed before any shader was seen. */
export const EVERY_SHADER = "(every shader)";

/** A result for every shader at every step, in order of steps. */
export async function replay(series: Series, options: ReplayOptions = {}): Promise<Result[]> {
  const judge = judgeFor(options);
  const results: Promise<Result>[] = [];
  for await (const span of spans(series, options)) {
    const subject = { ...span, steps: series.steps.slice(span.from, span.to) };
    const result = (options.around ?? directly)(subject, async () =>
      blame(judge, series, span, await judgeSpan(judge, series, span, options.deliberate)),
    );
    if (result) results.push(result);
    if (results.length > LOOKAHEAD) await results[results.length - LOOKAHEAD];
  }
  return Promise.all(results);
}

/** After a replay of real commits: how far the shaders reached each. */
export async function exerciseOfSteps(series: Series, selection: Selection): Promise<StepExercise[] | undefined> {
  if (!series.exercise) return undefined;
  const steps: StepExercise[] = [];
  for (const index of selectedSteps(selection, series)) {
    steps.push({ step: stepRef(series, index), ...(await series.exercise(index)) });
  }
  return steps;
}

async function* spans(series: Series, selection: Selection): AsyncGenerator<Span> {
  // After a failure the shader is compared with its last NIR, so that a change made meanwhile is not lost.
  const lastGood = new Map<string, { index: number; compiled: Compiled }>();
  let previous: { index: number; revision: Revision } | undefined;

  for (const to of selectedSteps(selection, series)) {
    if (previous?.index !== to - 1) {
      previous = { index: to - 1, revision: await series.revision(to - 1) };
      lastGood.clear();
    }
    const older = previous.revision;
    const newer = await series.revision(to);
    const ids = shaderIds([older, newer], [series.steps[to - 1]], lastGood.keys());
    for (const id of ids) {
      const [before, after] = [entryOf(older, id), entryOf(newer, id)];
      if (before?.kind === "compiled") lastGood.set(id, { index: to - 1, compiled: before });
      const good = lastGood.get(id);
      if (!after) lastGood.delete(id);
      const stage = after?.stage ?? before?.stage ?? good?.compiled.stage;
      if (newer.mended?.has(id) || (id !== EVERY_SHADER && !selectsShader(selection, id, stage))) continue;
      if (after?.kind === "failed") yield { id, from: to - 1, to, before, after: { ...after, stage } };
      else yield { id, from: good?.index ?? to - 1, to, before: good?.compiled ?? before, after };
    }
    previous = { index: to, revision: newer };
  }
}

/** The shaders that these revisions hold, and those that these steps say they change. */
export function shaderIds(revisions: Revision[], steps: Step[], known: Iterable<string> = []): string[] {
  const ids = new Set([
    ...revisions.flatMap((revision) => [...revision.shaders.keys()]),
    ...known,
    ...steps.flatMap(({ declares }) => (declares && declares.kind !== "preserves" ? declares.shaders : [])),
  ]);
  if (ids.size === 0 && revisions.some((revision) => revision.failure !== undefined)) return [EVERY_SHADER];
  return [...ids];
}
