import type { Shader } from "../ir/types.js";
import { validate, type Problem } from "../ir/validate.js";
import { Unsupported } from "../machine/program.js";
import { canonicalText } from "../text/canonical.js";
import { unknown } from "./conclude.js";
import { explainDisagreement } from "./disagreement.js";
import { Inquiry } from "./inquiry.js";
import type { CheckOptions, Outcome } from "./outcome.js";
import { inProgram } from "./program.js";

/** Each dump of a log takes part in two checks. */
function remembered<T>(compute: (shader: Shader) => T): (shader: Shader) => T {
  const known = new WeakMap<Shader, T>();
  return (shader) => {
    if (!known.has(shader)) known.set(shader, compute(shader));
    return known.get(shader) as T;
  };
}

const canonical = remembered(canonicalText);
const problemsOf = remembered(validate);

const describe = ({ message, line }: Problem): string => (line === undefined ? message : `${message} (line ${line})`);

/**
 * Does `after` do only what `before` was allowed to do? What is learned about a shader is kept, so pass a copy rather
 * than changing one that has been checked.
 */
export async function check(before: Shader, after: Shader, options: CheckOptions = {}): Promise<Outcome> {
  if (before.stage !== after.stage)
    return unknown("interface-changed", `a ${before.stage} shader became a ${after.stage} shader`);
  if (canonical(before) === canonical(after))
    return { verdict: "identical", reason: "the same but for numbering and layout" };

  const [old] = problemsOf(before);
  const broken = problemsOf(after).find(({ rule }) => !problemsOf(before).some((problem) => problem.rule === rule));
  if (broken) return { verdict: "invalid", reason: describe(broken) };
  if (old) return unknown("invalid-before", `before is not valid NIR: ${describe(old)}`);

  try {
    return inProgram(await compareMeanings(before, after, options), before, options);
  } catch (error) {
    if (error instanceof Unsupported) return unknown("unsupported", `unsupported: ${error.message}`);
    throw error;
  }
}

async function compareMeanings(before: Shader, after: Shader, options: CheckOptions): Promise<Outcome> {
  const inquiry = new Inquiry([before, after], options);
  const tester = inquiry.test();
  const mayBeRenumbered = tester.dropped !== undefined && inquiry.changes.doubts.has("outputs");
  return tester.agrees && !mayBeRenumbered ? inquiry.conclude(tester) : explainDisagreement(inquiry, tester);
}
