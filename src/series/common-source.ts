/** Two builds may resolve differently what their source leaves undefined. Their pass logs hold that source. */
import { isAlarm, isSuspectedHang } from "../check/outcome.js";
import { sharedDumps } from "./bridge.js";
import type { Judge, Pair } from "./judge.js";
import { statusOf, type Finding } from "./result.js";
import type { Compiled } from "./series.js";

/** Takes the verdict on two last dumps and, if they differ, judges them again with the dumps that their logs share. */
export async function withSource(
  judge: Judge,
  direct: Finding,
  pair: Pair,
  [before, after]: Compiled[],
): Promise<Finding> {
  if ((direct.verdict !== "differs" && !isSuspectedHang(direct)) || !before.passes || !after.passes) return direct;
  const setting = { assume: pair.assume, intrinsics: pair.intrinsics, linked: true };
  const judgeDumps: Judge = (dumps) => judge({ ...setting, ...dumps });
  const sources = await sharedDumps(judgeDumps, await before.passes(), await after.passes());
  if (sources.length === 0) return direct;
  const finding = await judge({ ...pair, sources });
  if (isAlarm(finding.verdict) || isSuspectedHang(finding)) return finding;

  // The solver's inputs for the pair tend to be those that the source leaves undefined. Its inputs against the source are not.
  const newer = await judgeDumps({ before: sources[0], after });
  if (newer.verdict !== "differs") return finding;
  const older = await judgeDumps({ before: sources[0], after: before });
  return statusOf(older.verdict) === "preserved"
    ? { ...newer, reason: `against a dump that both logs share, ${newer.reason}` }
    : finding;
}
