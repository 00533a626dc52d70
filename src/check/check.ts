import { perSealedShader, sealed } from "../nir/tree/sealed.js";
import type { Shader } from "../nir/tree/types.js";
import type { Problem } from "../nir/validate/index.js";
import { validate } from "../targets/index.js";
import { furtherEntryPoints, worstOf } from "./entry-points.js";
import { Unsupported } from "../core/program.js";
import { isCanonicallyEqual } from "../nir/diff/canonical.js";
import { unknown } from "./conclude.js";
import { explainDisagreement } from "./disagreement.js";
import { withBestPlan } from "./handover.js";
import { Inquiry } from "./inquiry.js";
import type { CheckOptions, Outcome } from "./outcome.js";
import { compareAsPlaced } from "./placed.js";
import { inProgram } from "./program.js";
import type { Tester } from "../search/tester.js";

const problemsOf = perSealedShader(validate);

const describe = ({ message, line }: Problem): string => (line === undefined ? message : `${message} (line ${line})`);

/** Does `after` do only what `before` was allowed to do? */
export async function check(older: Shader, newer: Shader, options: CheckOptions = {}): Promise<Outcome> {
  const [before, after] = [sealed(older), sealed(newer)];
  if (before.stage !== after.stage)
    return unknown("interface-changed", `a ${before.stage} shader became a ${after.stage} shader`);
  if (isCanonicallyEqual(before, after))
    return { verdict: "identical", reason: "the same but for numbering and layout" };

  const [old] = problemsOf(before);
  const broken = problemsOf(after).find(({ rule }) => !problemsOf(before).some((problem) => problem.rule === rule));
  if (broken) return { verdict: "invalid", reason: describe(broken) };
  if (old) return unknown("invalid-before", `before is not valid NIR: ${describe(old)}`);

  const outcome = await unlessUnsupported(async () =>
    inProgram(await compareMeanings(before, after, options), before, options),
  );
  const others: Outcome[] = [];
  for (const { name, shaders } of furtherEntryPoints(before, after)) {
    const found = shaders
      ? await unlessUnsupported(() => compareMeanings(...shaders, options))
      : unknown("interface-changed", "only one side has it");
    others.push({ ...found, reason: `in the entry point ${name}: ${found.reason}` });
  }
  return worstOf(outcome, others);
}

async function unlessUnsupported(decide: () => Promise<Outcome>): Promise<Outcome> {
  try {
    return await decide();
  } catch (error) {
    if (error instanceof Unsupported) return unknown("unsupported", `unsupported: ${error.message}`);
    throw error;
  }
}

async function compareMeanings(before: Shader, after: Shader, options: CheckOptions): Promise<Outcome> {
  const inquire = (shaders: [Shader, Shader], given = options): Inquiry =>
    withBestPlan(new Inquiry(shaders, given, undefined, "proof"));
  const inquiry = inquire([before, after]);
  if (inquiry.isProved) return sameNormalForm();
  // Under an assumption, the solver could not make it more than `tested`.
  const placed = await compareAsPlaced(before, after, (...shaders) =>
    compareDirectly(inquire(shaders, { ...options, solver: false })),
  );
  return placed ?? compareDirectly(inquiry);
}

const sameNormalForm = (): Outcome => ({ verdict: "proved", reason: "both reduce to the same normal form" });

async function compareDirectly(inquiry: Inquiry): Promise<Outcome> {
  const { options } = inquiry;
  if (inquiry.isProved) return sameNormalForm();
  const tester = inquiry.test();
  if (
    options.solver !== false &&
    !tester.finite &&
    !tester.doubtful &&
    !tester.dropped &&
    !tester.unmodelled &&
    (await consultSolver(inquiry, tester))
  ) {
    return { verdict: "proved", reason: "the solver shows that no input tells them apart" };
  }
  const mayBeRenumbered = tester.dropped !== undefined && inquiry.changes.doubts.has("outputs");
  return tester.agrees && !mayBeRenumbered ? inquiry.conclude(tester) : explainDisagreement(inquiry, tester);
}

/** Says whether the solver proves the pair. If not, the tester has tried its inputs and learned what is unreachable. */
async function consultSolver({ pair, analysis, isProvable }: Inquiry, tester: Tester): Promise<boolean> {
  const { solve } = await import("../prove/solver/index.js");
  // Once results have differed, however legally, there is no proof to be had, and any model would only repeat that.
  const solution = tester.inexact ? undefined : await solve(pair, analysis);
  if (solution?.kind === "proved" && isProvable && !tester.hang && !tester.hazard) return true;
  if (solution?.kind === "candidates") for (const pins of solution.pins) tester.tryPins(pins);

  const { reachChanges } = await import("./reach.js");
  await reachChanges(pair, analysis, tester);
  return false;
}
