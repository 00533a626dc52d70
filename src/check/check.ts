import { perSealedShader, sealed } from "../nir/tree/sealed.js";
import type { Shader } from "../nir/tree/types.js";
import type { Problem } from "../nir/validate/index.js";
import { validate } from "../targets/index.js";
import { furtherEntryPoints, worstOf } from "./entry-points.js";
import { Unsupported } from "../core/program.js";
import { isCanonicallyEqual } from "../nir/diff/canonical.js";
import { differs, unknown } from "./conclude.js";
import { explainDisagreement } from "./disagreement.js";
import { withBestPlan } from "./handover.js";
import { Inquiry } from "./inquiry.js";
import { checkAtNeutral } from "./neutral.js";
import { passes, type CheckOptions, type Outcome } from "./outcome.js";
import { provedWithPackedUniforms } from "./packed-uniforms.js";
import { compareAsPlaced } from "./placed.js";
import type { Stages } from "./pipeline.js";
import { inProgram, mayBeLinking, wholeOutcome } from "./program.js";
import { requalified } from "./unjustified.js";
import { isLargeWithLoops } from "../prove/analyse.js";
import type { Tester } from "../search/tester.js";

const problemsOf = perSealedShader(validate);

const describe = ({ message, line }: Problem): string => (line === undefined ? message : `${message} (line ${line})`);

/** Does `after` do only what `before` was allowed to do? */
export async function check(older: Shader, newer: Shader, options: CheckOptions = {}): Promise<Outcome> {
  if (options.together && options.program) return checkTogether(sealedProgram(options.program()), options);
  const [before, after] = [sealed(older), sealed(newer)];
  if (before.stage !== after.stage)
    return unknown("interface-changed", `a ${before.stage} shader became a ${after.stage} shader`);
  if (isCanonicallyEqual(before, after))
    return { verdict: "identical", reason: "the same but for numbering and layout" };

  const [old] = problemsOf(before);
  const broken = problemsOf(after).find(({ rule }) => !problemsOf(before).some((problem) => problem.rule === rule));
  if (broken) return { verdict: "invalid", reason: describe(broken) };
  if (old) return unknown("invalid-before", `before is not valid NIR: ${describe(old)}`);

  const { neutral } = options;
  if (neutral) return unlessUnsupported(async () => checkAtNeutral([before, after], neutral, options));

  const outcome = await unlessUnsupported(async () => {
    const alone = await compareMeanings(before, after, options);
    if (options.findsLinking && mayBeLinking(alone, [before, after], options)) return { ...alone, mayLink: true };
    const program = options.program && ((): Stages => sealedProgram(options.program!()));
    return inProgram(alone, [before, after], { ...options, program }, isValid);
  });
  const others: Outcome[] = [];
  for (const { name, shaders } of furtherEntryPoints(before, after)) {
    const found = shaders
      ? await unlessUnsupported(() => compareMeanings(...shaders, options))
      : unknown("interface-changed", "only one side has it");
    others.push({ ...found, reason: `in the entry point ${name}: ${found.reason}` });
  }
  return worstOf(outcome, others);
}

const isValid = (shader: Shader): boolean => problemsOf(shader).length === 0;

/** A stage that did not change stays one shader. */
function sealedProgram(stages: Stages): Stages {
  return stages.map(([older, newer]) => {
    const before = sealed(older);
    return [before, older === newer ? before : sealed(newer)];
  });
}

async function checkTogether(stages: Stages, options: CheckOptions): Promise<Outcome> {
  if (!stages.flat().every(isValid)) return unknown("invalid-before", "a stage of the pipeline is not valid NIR");
  return unlessUnsupported(async () => wholeOutcome(stages, options));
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
  const plain = new Inquiry([before, after], options, undefined, "proof");
  const packed = provedWithPackedUniforms(plain);
  if (packed) return packed;
  if (options.onlyProves)
    return plain.isProved ? sameNormalForm(plain) : unknown("budget-spent", "only a proof was tried");
  const inquiry = withBestPlan(plain);
  if (inquiry.isProved) return sameNormalForm(inquiry);
  // Under an assumption, the solver could not make it more than `tested`.
  const placed = await compareAsPlaced(before, after, (...shaders) =>
    compareDirectly(withBestPlan(new Inquiry(shaders, { ...options, solver: false }, undefined, "proof"))),
  );
  return placed ?? compareDirectly(inquiry);
}

const sameNormalForm = (inquiry: Inquiry): Outcome => inquiry.proof("both reduce to the same normal form");

async function compareDirectly(inquiry: Inquiry): Promise<Outcome> {
  const { options } = inquiry;
  if (inquiry.isProved) return sameNormalForm(inquiry);
  if (inquiry.holdsAsAssumed) return inquiry.asAssumed();
  if (inquiry.unmodelled && inquiry.isCodeRefined) {
    // Tests could only agree, unless they execute what changed.
    const witness = requalified(inquiry);
    return witness ? differs(witness) : inquiry.unmodelled;
  }
  const tester = inquiry.test();
  const needsSolver =
    options.solver !== false &&
    !(options.isOneOfMany && isLargeWithLoops(inquiry.code.before)) &&
    !tester.finite &&
    !tester.doubtful &&
    !tester.dropped &&
    !tester.unmodelled;
  const consulted = needsSolver ? await consultSolver(inquiry, tester) : undefined;
  if (consulted === "proved") return inquiry.proof("the solver shows that no input tells them apart");
  const outcome = testedOutcome(inquiry, tester);
  // The lost answer may have been the input that shows a difference.
  return consulted === "failed" && passes(outcome)
    ? unknown("budget-spent", `the solver crashed or hung, so only tests were run: ${outcome.reason}`)
    : outcome;
}

function testedOutcome(inquiry: Inquiry, tester: Tester): Outcome {
  const witness = tester.agrees ? requalified(inquiry) : undefined;
  if (witness) return differs(witness);
  const mayBeRenumbered = tester.dropped !== undefined && inquiry.changes.doubts.has("outputs");
  return tester.agrees && !mayBeRenumbered ? inquiry.conclude(tester) : explainDisagreement(inquiry, tester);
}

/** Says whether the solver proves the pair. If not, the tester has tried its inputs and learned what is unreachable. */
async function consultSolver(
  { pair, analysis, isProvable }: Inquiry,
  tester: Tester,
): Promise<"proved" | "open" | "failed"> {
  const { solve } = await import("../prove/solver/index.js");
  const { z3 } = await import("../prove/solver/z3.js");
  const { lostAnswers } = z3;
  // Once results have differed, however legally, there is no proof to be had, and any model would only repeat that.
  const solution = tester.inexact ? undefined : await solve(pair, analysis);
  if (solution?.kind === "proved" && isProvable && !tester.hang && !tester.hazard) return "proved";
  if (solution?.kind === "candidates") for (const pins of solution.pins) tester.tryPins(pins);

  const { reachChanges } = await import("./reach.js");
  await reachChanges(pair, analysis, tester);
  return z3.lostAnswers > lostAnswers ? "failed" : "open";
}
