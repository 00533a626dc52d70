import type { Pair } from "../core/program.js";
import { counterexampleOf } from "../explain/counterexample.js";
import type { Tester, Witness } from "../search/tester.js";
import type { Obstacle, Outcome } from "./outcome.js";

export function unknown(obstacle: Obstacle, reason: string): Outcome {
  return { verdict: "unknown", obstacle, reason };
}

const HANGS = {
  endless: { verdict: "differs", reason: "after never ends on an input on which before does" },
  outlasting: unknown("budget-spent", "after did not finish on an input on which before did"),
} as const;

/** A run that only outlasts its budget is no proof of a difference, and is `unknown` with its input. */
export function differs(witness: Witness): Outcome {
  const counterexample = counterexampleOf(witness);
  if (witness.difference.hang) return { ...HANGS[witness.difference.hang], counterexample };
  const { observable, before, after } = counterexample;
  return { verdict: "differs", reason: `${observable} was ${before} and is now ${after}`, counterexample };
}

function unreachedBlock(tester: Tester, pair: Pair): string | undefined {
  for (const [i, side] of (["before", "after"] as const).entries()) {
    const [number] = tester.unreached[i];
    if (number === undefined) continue;
    const { id, instrs } = pair[side].blocks[number];
    return `block b${id} of ${side}${instrs[0]?.line === undefined ? "" : ` (line ${instrs[0].line})`}`;
  }
  return undefined;
}

function hiddenResult({ coverage: { watches } }: Tester): string | undefined {
  for (const [side, { missing }] of watches.entries()) {
    if (missing.length === 0) continue;
    const { line } = missing[missing.length - 1].stmt;
    return `an instruction of ${side ? "after" : "before"}${line === undefined ? "" : ` (line ${line})`}`;
  }
  return undefined;
}

/** What a tester that found no difference is entitled to say. `note` tells how the resources were matched. */
export function conclude(tester: Tester, pair: Pair, note = ""): Outcome {
  const outcome = verdictOf(tester, pair, note);
  if (!tester.leftFree) return outcome;
  const freedom = `${tester.leftFree} differs only where the builds' common source leaves it undefined, which is no miscompile`;
  return { ...outcome, reason: `${freedom}; otherwise ${outcome.reason}` };
}

function verdictOf(tester: Tester, pair: Pair, note: string): Outcome {
  if (tester.unmodelled) return unknown("unsupported", `unsupported: ${tester.unmodelled}`);
  if (tester.hazard) return unknown("new-hazard", tester.hazard);
  if (tester.dropped)
    return unknown("interface-changed", `after no longer has ${tester.dropped}; the other outputs agree`);
  if (tester.racyDisagreements > tester.orderly)
    return unknown("nothing-defined", "invocations race on memory, and the results depend on their order");
  if (tester.informative === 0) {
    return tester.beforeUnfinished * 2 > tester.runs
      ? unknown("budget-spent", "before did not finish on the inputs tried")
      : unknown("nothing-defined", "before does nothing defined on the inputs tried");
  }
  if (tester.plainGross * 2 > tester.plain) {
    return unknown("float-latitude", "most results are far apart, but the float rules leave before's results open");
  }
  const forced = tester.tryForcing() ? ", and on others with a condition forced on both sides" : "";
  const block = unreachedBlock(tester, pair);
  if (block) return unknown("not-reached", `no input reached ${block}, which changed`);
  const hidden = hiddenResult(tester);
  if (hidden) return unknown("not-reached", `no input made the result of ${hidden} observable, and it changed`);
  const inputs = `${tester.informative} input${tester.informative === 1 ? "" : "s"}${forced}`;
  const assumed = note ? { assumption: note.replace(/^, /, "") } : {};
  return tester.inexact
    ? { verdict: "inexact", reason: `differs only as the float rules allow, on ${inputs}${note}`, ...assumed }
    : { verdict: "tested", reason: `no difference on ${inputs}${note}`, ...assumed };
}
