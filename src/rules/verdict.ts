/** The policy: what a rule is held to, and when a failure counts against it. */
import type { FloatRules } from "../nir/decode/float-rules.js";
import { aluOp } from "../nir/spec/alu/index.js";
import type { Instance } from "./claim.js";
import { isKnownCondition } from "./conditions.js";
import { decide, type Effort, type Latitude } from "./decide.js";
import { passing, refutation, XFAIL, type Decided, type Finding } from "./finding.js";
import { readGuard, type Guard } from "./guard.js";
import type { RuleResult } from "./result.js";
import { hasFloats, operationsOf, partsOf, type Rule, type RuleFile, type Tree } from "./rule.js";
import { sizesOf } from "./sizes.js";

/** Hardware only approximates these, or may skip the conversion. */
const APPROXIMATE = /^(frcp|fdiv|fsqrt|frsq|fexp2|flog2|fpow|fsin|fcos|[fiu]2fmp|i2imp)$/;
const STATUSES = {
  proved: "preserved",
  tested: "preserved",
  inexact: "preserved",
  differs: "unexpected",
  unknown: "undecided",
} as const;
const WORST_FIRST = ["differs", "unknown", "shadowed", "inexact", "tested", "proved"];

function latitudeOf(rule: Rule, tree: Tree, guard: Guard): Latitude {
  const operations = operationsOf(rule.search);
  if (
    hasFloats(rule, tree) &&
    operations.some(({ isInexact, conditions }) => isInexact || conditions.includes("contract"))
  )
    return "marked";
  const isUnpinned = operations.some(({ opcode }) => APPROXIMATE.test(opcode) || aluOp(opcode)?.neverExact);
  return (guard.isLowering && hasFloats(rule, tree)) || (isUnpinned && !rule.expectedToFail) ? "implied" : "none";
}

function unknownConditions({ search }: Rule, guard: Guard): string[] {
  const names = partsOf(search).flatMap((part) => (part.kind === "constant" ? [] : part.conditions));
  return [...new Set([...names.filter((name) => !isKnownCondition(name)), ...guard.unknown])];
}

/** Once the solver has failed at one size, it is spared the larger ones. */
async function decideEach(instances: Instance[], latitude: Latitude, effort: Effort): Promise<Decided[]> {
  const decided: Decided[] = [];
  for (const instance of instances) {
    const solver = effort.solver && !decided.some(({ verdict }) => verdict === "tested");
    decided.push({ ...(await decide(instance, latitude, { ...effort, solver })), instance });
  }
  return decided;
}

async function findingUnder(
  mode: FloatRules,
  guard: Guard,
  { tree, rules }: RuleFile,
  index: number,
  effort: Effort,
): Promise<Finding> {
  const rule = rules[index];
  const sizes = sizesOf(rule, tree);
  if (!sizes) return { verdict: "unknown", obstacle: "unsupported", reason: "no bit sizes suit both its sides" };
  if (sizes.length === 0) return { verdict: "proved", reason: "it never applies: no bit size suits its search" };

  const latitude = latitudeOf(rule, tree, guard);
  const decided = await decideEach(
    sizes.map((each) => ({ rule, tree, mode, sizes: each })),
    latitude,
    effort,
  );
  if (!decided.some(({ verdict }) => verdict === "differs")) {
    const finding = passing(decided);
    return rule.expectedToFail && finding.verdict !== "proved"
      ? { ...finding, reason: `${finding.reason}; ${XFAIL}` }
      : finding;
  }
  const unknown = unknownConditions(rule, guard);
  if (unknown.length > 0) {
    const reason = `it depends on the condition ${unknown.join(" and ")}, whose meaning is not known`;
    return { verdict: "unknown", obstacle: "unsupported", reason };
  }
  if (operationsOf(rule.search).some(({ opcode }) => opcode === "amul")) {
    const reason = "it may depend on the range of the addresses that amul computes, which each driver decides";
    return { verdict: "unknown", obstacle: "unsupported", reason };
  }
  const earlier = rules.slice(0, index).filter(({ pass }) => pass === rule.pass);
  return refutation(decided, earlier, latitude, effort);
}

/** The worst among the modes in which the rule is tried. */
async function findingFor(file: RuleFile, index: number, effort: Effort): Promise<Finding> {
  const guard = readGuard(file.rules[index].guard);
  const findings: Finding[] = [];
  for (const mode of guard.modes) findings.push(await findingUnder(mode, guard, file, index, effort));
  const rank = ({ verdict, isShadowed }: Finding): number => WORST_FIRST.indexOf(isShadowed ? "shadowed" : verdict);
  findings.sort((a, b) => rank(a) - rank(b));
  return findings.at(0) ?? { verdict: "proved", reason: "it never applies: its condition cannot hold" };
}

export async function checkRule(file: RuleFile, index: number, effort: Effort): Promise<RuleResult> {
  const { text, line, pass, expectedToFail } = file.rules[index];
  const { isShadowed, ...finding } = await findingFor(file, index, effort);
  const isExcused = finding.verdict === "differs" && (isShadowed || expectedToFail);
  const status = isExcused ? "as-declared" : STATUSES[finding.verdict];
  return { rule: text, file: file.name, line, pass, ...finding, status, expectedToFail: expectedToFail || undefined };
}
