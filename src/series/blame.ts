import { isAlarm, isSuspectedHang } from "../check/outcome.js";
import { compare, type Entry } from "./compare.js";
import type { Judge } from "./judge.js";
import { statusOf, type DivergingPass, type Result, type Status, type StepRef } from "./result.js";
import type { Series } from "./series.js";
import type { Span } from "./span.js";

/** Adds to an unexpected change or a hang the pass at which it arises, and to a change the trailer that cites it. */
export async function blame(judge: Judge, series: Series, span: Span, result: Result): Promise<Result> {
  const isCertain = result.status === "unexpected" && isAlarm(result.verdict);
  if (!isCertain && !isSuspectedHang(result)) return result;
  const pass = await divergingPass(judge, series, span);
  const fixes = result.firstStep || !isCertain ? undefined : fixesLine(result.step!);
  return { ...result, ...(pass && { pass }), ...(fixes && { fixes }) };
}

export function fixesLine({ commit, name }: Omit<StepRef, "index">): string | undefined {
  return commit && commit.length >= 12 ? `Fixes: ${commit.slice(0, 12)} ("${name}")` : undefined;
}

/** The same moment of two compilations, as a revision of each log, and the pass that led to it. */
interface Moment {
  older: number;
  newer: number;
  pass?: string;
}

/** Halves the two pass logs side by side, for a moment at which they behave alike and a next at which they do not. */
async function divergingPass(judge: Judge, series: Series, span: Span): Promise<DivergingPass | undefined> {
  const { id, from, to, before, after } = span;
  if (before?.kind !== "compiled" || after?.kind !== "compiled") return undefined;
  const [older, newer] = [await before.passes?.(), await after.passes?.()];
  if (!older || !newer || older.steps.length + newer.steps.length === 0) return undefined;

  const moments = await align(older, newer);
  const dump = async (log: Series, index: number): Promise<Entry> => {
    const { intrinsics } = log === older ? before : after;
    const [entry] = (await log.revision(index)).shaders.values();
    return entry.kind === "compiled" ? { ...entry, assume: after.assume, intrinsics } : entry;
  };
  // Linking prints nothing, so at any moment it may have happened on one side only.
  const steps = series.steps.slice(from, to).map((step) => ({ ...step, mayLink: true }));
  const [first, twin] = [await dump(older, 0), await dump(newer, 0)];
  const isCommon = first?.kind === "compiled" && twin?.kind === "compiled" && first.text === twin.text;
  const withSource: Judge = (pair) => judge(isCommon ? { ...pair, sources: [first] } : pair);
  const statuses = new Map<number, Status>();
  const statusAt = async (index: number): Promise<Status> => {
    if (!statuses.has(index)) {
      const sides = [await dump(older, moments[index].older), await dump(newer, moments[index].newer)] as const;
      const finding = await compare(withSource, id, ...sides, steps);
      statuses.set(index, isSuspectedHang(finding) ? "unexpected" : statusOf(finding.verdict));
    }
    return statuses.get(index)!;
  };

  let [alike, unlike] = [-1, moments.length - 1];
  for (let next; (next = await decidedBetween(alike, unlike, statusAt)) !== undefined;) {
    if ((await statusAt(next)) === "preserved") alike = next;
    else unlike = next;
  }
  if (unlike === 0) return { ...(await dump(newer, 0))?.origin };
  const { pass: name, ...at } = moments[unlike];
  const onlyBefore = at.newer === moments[unlike - 1].newer;
  return {
    name,
    ...(unlike - alike > 1 && { firstName: moments[alike + 1].pass ?? "the first dump" }),
    ...(onlyBefore && { onlyBefore }),
    ...(await (onlyBefore ? dump(older, at.older) : dump(newer, at.newer)))?.origin,
  };
}

/** The moment nearest the middle that the checker can decide. */
async function decidedBetween(
  low: number,
  high: number,
  statusAt: (index: number) => Promise<Status>,
): Promise<number | undefined> {
  const middle = (low + high) / 2;
  const inside = Array.from({ length: high - low - 1 }, (_, i) => low + 1 + i);
  for (const index of inside.sort((a, b) => Math.abs(a - middle) - Math.abs(b - middle))) {
    if ((await statusAt(index)) !== "undecided") return index;
  }
  return undefined;
}

/** Matches the logs by the names of their passes. One that printed a dump on one side only moves that side alone. */
async function align(older: Series, newer: Series): Promise<Moment[]> {
  const { diffArrays } = await import("diff");
  const names = ({ steps }: Series): string[] => steps.map(({ name }) => name);
  const moments: Moment[] = [{ older: 0, newer: 0 }];
  for (const { value, added, removed } of diffArrays(names(older), names(newer))) {
    for (const pass of value) {
      const last = moments.at(-1)!;
      moments.push({ older: last.older + Number(!added), newer: last.newer + Number(!removed), pass });
    }
  }
  return moments;
}
