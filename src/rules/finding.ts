/** Puts a rule's outcomes at all its sizes into words. */
import type { Instance } from "./claim.js";
import { decide, type Effort, type Latitude, type Outcome } from "./decide.js";
import { suggestRepair } from "./repair.js";
import { counterexampleOf, describeSizes, type RuleResult } from "./result.js";
import type { Rule } from "./rule.js";
import { shadowsOf } from "./shadow.js";

export type Finding = Omit<RuleResult, "rule" | "file" | "line" | "pass" | "status"> & { isShadowed?: boolean };
export type Decided = Outcome & { instance: Instance };
type Refuted = Extract<Decided, { verdict: "differs" }>;

export const XFAIL = "Mesa marks it as an expected failure (XFAIL)";

/** Most shaders compute in 32 bits, so that is the case to show. */
function mostUsual<Case extends { instance: Instance }>(cases: Case[]): Case {
  const unusual = ({ instance }: Case): number => [...instance.sizes.values()].filter((size) => size !== 32).length;
  return cases.reduce((best, other) => (unusual(other) < unusual(best) ? other : best));
}

const ofAll = (some: number, count: number): string =>
  count === 1 ? "at its one bit size" : `at ${some === count ? "all" : `${some} of`} its ${count} choices of bit sizes`;

/** For a rule that no size refutes. */
export function passing(decided: Decided[]): Finding {
  const unknown = decided.find((it) => it.verdict === "unknown");
  if (unknown) {
    const { obstacle, failure, instance } = unknown;
    const reason =
      obstacle === "nothing-defined" ? `for ${describeSizes(instance)}, ${unknown.reason}` : unknown.reason;
    return { verdict: "unknown", reason, obstacle, counterexample: failure && counterexampleOf(instance, failure) };
  }
  const proofs = decided.filter((it) => it.verdict === "proved");
  const inexact = decided.filter((it) => it.verdict === "inexact");
  const inputs = decided.reduce((sum, it) => sum + ("inputs" in it ? it.inputs : 0), 0);
  if (inexact.length > 0) {
    const { instance, failure } = mostUsual(inexact);
    const evidence = inexact.every((it) => it.holdsOverReals)
      ? "holds over the reals"
      : `agrees over the reals on ${inputs} inputs`;
    return {
      verdict: "inexact",
      reason: `it ${evidence}, but not bit for bit`,
      counterexample: counterexampleOf(instance, failure),
    };
  }
  if (proofs.length < decided.length) {
    const proved = proofs.length > 0 ? `; proved ${ofAll(proofs.length, decided.length)}` : "";
    return { verdict: "tested", reason: `no difference on ${inputs} inputs${proved}` };
  }
  const methods = [...new Set(proofs.map(({ method }) => method))];
  const overReals = methods.includes("the solver, over the reals") || undefined;
  const how = overReals ? "over the reals" : `by ${methods.join(" and ")}`;
  return { verdict: "proved", reason: `it holds ${ofAll(proofs.length, decided.length)}, ${how}`, overReals };
}

/** The failures that are left once earlier rules have taken their cases, and the first rule that took any. */
async function withoutShadows(
  refuted: Refuted[],
  earlier: Rule[],
  latitude: Latitude,
  effort: Effort,
): Promise<{ left: Decided[]; shadow?: Rule }> {
  const left: Decided[] = [];
  let shadow: Rule | undefined;
  for (const each of refuted) {
    let current: Decided = each;
    for (const { rule, takes } of shadowsOf(each.instance, earlier)) {
      if (current.verdict !== "differs") break;
      const instance: Instance = { ...current.instance, excluded: [...(current.instance.excluded ?? []), takes] };
      current = { ...(await decide(instance, latitude, effort)), instance };
      if (current.verdict === "proved" || current.verdict === "tested") shadow ??= rule;
    }
    left.push(current.verdict === "unknown" ? each : current);
  }
  return { left, shadow };
}

export async function refutation(
  all: Decided[],
  earlier: Rule[],
  latitude: Latitude,
  effort: Effort,
): Promise<Finding> {
  const found = all.filter((it) => it.verdict === "differs");
  const { left, shadow } = await withoutShadows(found, earlier, latitude, effort);
  const open = left.filter((it) => it.verdict === "differs");
  const refuted = open.length > 0 ? open : found;
  const { instance, failure } = mostUsual(refuted);
  const { rule } = instance;
  const holding = all.filter(({ verdict }) => verdict === "proved");
  const bySize =
    holding.length > 0
      ? `limit its bit sizes; it is proved for ${describeSizes(mostUsual(holding).instance)}`
      : undefined;
  const notes = [
    `the results differ${latitude === "none" || failure.flushes ? "" : " by more than rounding"} ${ofAll(refuted.length, all.length)}`,
    ...(shadow
      ? [`the earlier rule at line ${shadow.line} shadows ${open.length > 0 ? "other" : "the"} failing cases`]
      : []),
    ...(rule.expectedToFail ? [XFAIL] : []),
  ];
  return {
    verdict: "differs",
    reason: notes.join("; "),
    counterexample: counterexampleOf(instance, failure),
    suggestion: failure.flushes
      ? "pass the operand through fcanonicalize"
      : (bySize ?? (await suggestRepair(instance, latitude, effort))),
    shadowedBy: shadow && { rule: shadow.text, line: shadow.line },
    isShadowed: open.length === 0,
  };
}
