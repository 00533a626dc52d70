import { learnPlacement } from "../link/placement/index.js";
import type { Shader } from "../nir/tree/types.js";
import { unknown } from "./conclude.js";
import type { Outcome } from "./outcome.js";

type Compare = (before: Shader, after: Shader) => Promise<Outcome>;

/** What an outcome that is no difference amounts to, given that it was reached on shaders edited by a placement. */
export function underPlacement(outcome: Outcome, placement: string): Outcome {
  const note = `taking ${placement}`;
  if (outcome.verdict === "proved")
    return { verdict: "tested", reason: `no difference on any input, ${note}`, assumption: note };
  if (outcome.verdict === "unknown") return { ...outcome, reason: `${outcome.reason}, ${note}` };
  const assumption = [outcome.assumption, note].filter(Boolean).join(", ");
  return { ...outcome, reason: `${outcome.reason}, ${note}`, assumption };
}

/**
 * Compares two shaders of which the newer may read from a driver's registers and tables what the older names. Where
 * those are is an assumption, so that even a proof under it gives only `tested`.
 */
export async function compareAsPlaced(before: Shader, after: Shader, compare: Compare): Promise<Outcome | undefined> {
  const placement = learnPlacement(before, after);
  if (!placement) return undefined;
  if ("conflict" in placement) return unknown("interface-changed", `the interface changed: ${placement.conflict}`);
  const outcome = await compare(...placement.shaders);
  if (outcome.verdict !== "differs") return underPlacement(outcome, placement.assumption);
  // The counterexample is one for the edited shaders, and the user could not replay it.
  const direct = await compare(before, after);
  return direct.verdict === "differs" ? direct : unknown("interface-changed", `even taking ${placement.assumption}, ${outcome.reason}`);
}
