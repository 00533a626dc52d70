/** Decides a rule at one choice of sizes. */
import { Unsupported } from "../core/program.js";
import { GiveUp } from "../prove/terms/graph.js";
import { carriedOver, claimOf, type Claim, type Instance } from "./claim.js";
import { findUnflushed } from "./denormals.js";
import type { Assignment } from "./evaluate.js";
import { holdsAtSight, proveBits, type Method } from "./prove-bits.js";
import { proveReals } from "./prove-reals.js";
import { isReplacementUndefined, testBits, testReals, type Failure } from "./refute.js";
import { samplesOf } from "./samples.js";

/**
 * How closely the replacement must follow the search:
 *
 * - `none`: bit for bit, but for what its marks and conditions allow.
 * - `marked`: over the reals, because the rule says so.
 * - `implied`: over the reals, because it lowers an operation, or searches for one whose bits Mesa does not pin.
 */
export type Latitude = "none" | "marked" | "implied";

export interface Effort {
  seed: number;
  solver: boolean;
}

export type Outcome =
  | { verdict: "proved"; method: Method }
  | { verdict: "tested"; inputs: number }
  /** The failure is one of bits alone. */
  | { verdict: "inexact"; inputs: number; failure: Failure; holdsOverReals: boolean }
  | { verdict: "differs"; failure: Failure }
  | {
      verdict: "unknown";
      obstacle: "unsupported" | "budget-spent" | "nothing-defined" | "new-hazard";
      reason: string;
      failure?: Failure;
    };

const SAMPLES = { beforeProof: 48, withoutProof: 2000 };

const NOTHING_COMPARED: Outcome = {
  verdict: "unknown",
  obstacle: "nothing-defined",
  reason: "no input was found that meets its conditions and gives results that can be compared",
};

async function decideBits(claim: Claim, { seed, solver }: Effort): Promise<Outcome> {
  const differs = (input: Assignment): Outcome => ({ verdict: "differs", failure: { claim, input } });
  if (holdsAtSight(claim)) return { verdict: "proved", method: "normal forms" };
  const first = testBits(claim, samplesOf(claim, SAMPLES.beforeProof, seed));
  if (first.failure) return differs(first.failure);
  const decision = await proveBits(claim, solver);
  if (decision) return "proof" in decision ? { verdict: "proved", method: decision.proof } : differs(decision.failure);
  const { failure, compared } = testBits(claim, samplesOf(claim, SAMPLES.withoutProof, seed));
  return failure ? differs(failure) : compared > 0 ? { verdict: "tested", inputs: compared } : NOTHING_COMPARED;
}

async function decideReals(instance: Instance, latitude: Latitude, effort: Effort): Promise<Outcome> {
  const claim = claimOf(instance, "reals");
  const trial = (count: number): ReturnType<typeof testReals> => testReals(claim, samplesOf(claim, count, effort.seed));
  const first = trial(SAMPLES.beforeProof);
  if (first.failure) return { verdict: "differs", failure: { claim, input: first.failure } };
  const exact = claimOf(instance, "bits");
  if (holdsAtSight(exact)) return { verdict: "proved", method: "normal forms" };
  // With no real input that meets the conditions, a proof over the reals would say nothing.
  const holdsOverReals = effort.solver && first.compared > 0 && (await proveReals(claim));
  if (holdsOverReals && latitude === "marked") return { verdict: "proved", method: "the solver, over the reals" };

  const bits = await decideBits(exact, effort);
  if (bits.verdict !== "differs") return bits;
  const found = holdsOverReals ? undefined : testReals(claim, [carriedOver(bits.failure.input, exact, claim)]).failure;
  const { failure = found, compared } = holdsOverReals ? first : trial(SAMPLES.withoutProof);
  if (failure) return { verdict: "differs", failure: { claim, input: failure } };
  return compared > 0
    ? { verdict: "inexact", inputs: compared, failure: bits.failure, holdsOverReals }
    : NOTHING_COMPARED;
}

async function decideValues(instance: Instance, latitude: Latitude, effort: Effort): Promise<Outcome> {
  const outcome = await (latitude === "none"
    ? decideBits(claimOf(instance, "bits"), effort)
    : decideReals(instance, latitude, effort));
  if (outcome.verdict !== "differs" || instance.grantsPreconditions || !isReplacementUndefined(outcome.failure))
    return outcome;
  const granting = await decideValues({ ...instance, grantsPreconditions: true }, latitude, effort);
  if (granting.verdict === "differs") return granting;
  const reason = "the replacement gives an operation an operand outside its range, where drivers may differ";
  return { verdict: "unknown", obstacle: "new-hazard", reason, failure: outcome.failure };
}

export async function decide(instance: Instance, latitude: Latitude, effort: Effort): Promise<Outcome> {
  try {
    const outcome = await decideValues(instance, latitude, effort);
    const failure =
      outcome.verdict === "differs" || latitude === "implied" ? undefined : findUnflushed(instance, effort.seed);
    return failure ? { verdict: "differs", failure } : outcome;
  } catch (error) {
    if (error instanceof Unsupported)
      return { verdict: "unknown", obstacle: "unsupported", reason: `there is no model of ${error.message}` };
    if (error instanceof GiveUp) return { verdict: "unknown", obstacle: "budget-spent", reason: "it is too large" };
    throw error;
  }
}
