import { check } from "../../src/check/check.js";
import { Inquiry } from "../../src/check/inquiry.js";
import type { Verdict } from "../../src/check/outcome.js";
import { Unsupported } from "../../src/core/program.js";
import { isCanonicallyEqual } from "../../src/nir/diff/canonical.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { InputError } from "../../src/nir/tree/input-error.js";
import { seal } from "../../src/nir/tree/sealed.js";
import type { Shader } from "../../src/nir/tree/types.js";
import { validate } from "../../src/targets/index.js";
import { differenceBetween } from "../prove/cross-examine.js";
import { changesBetween, type Change } from "./changes.js";
import { whyInert } from "./inert.js";
import type { Mutant } from "./mutations.js";
import { REASONS } from "./reasons.js";
import { Setting } from "./setting.js";
import { whyUnread } from "./spelling.js";

/** What is under test. The tests of the oracle itself pass broken ones. */
export interface Checker {
  parse(text: string): Shader;
  /** It may give undefined for any verdict but `identical` and `proved`, unless `isThorough`. */
  verdict(before: Shader, after: Shader, isThorough: boolean): Promise<Verdict | undefined>;
}

/** Saves the search for a counterexample, which is most of the cost of a mutant that is not proved. */
function mayBeProved(before: Shader, after: Shader): boolean {
  if (isCanonicallyEqual(before, after)) return true;
  if (before.stage !== after.stage || validate(after).length > 0) return false;
  try {
    return new Inquiry([before, after], {}, undefined, "proof").isProved;
  } catch (error) {
    if (error instanceof Unsupported) return false;
    throw error;
  }
}

export const NIRVET: Checker = {
  parse: (text) => seal(parseShader(text)),
  verdict: async (before, after, isThorough) =>
    isThorough || mayBeProved(before, after) ? (await check(before, after, { solver: false })).verdict : undefined,
};

export interface Original {
  lines: readonly string[];
  shader: Shader;
}

export interface Ruling {
  result: "unreadable" | "noticed" | "inert" | "excused" | "failed";
  /** The table's reason, the stated reason, or what went wrong. */
  why: string;
}

function describe(change: Change): string {
  const { of, field } = change;
  if (of === "variable") return `${field} of a variable (${change.variable.mode})`;
  if (of !== "instruction") return `${field} of the ${of}`;
  const { instr } = change;
  return `${field} of ${"op" in instr ? instr.op : "name" in instr ? instr.name : instr.kind}`;
}

function justify({ lines, shader: before }: Original, mutant: Mutant, after: Shader): Ruling {
  const changes = changesBetween(before, after);
  if (changes.length === 0) {
    // Equal trees run alike, so the executor has nothing to add.
    const why = whyUnread(mutant, lines);
    return why
      ? { result: "excused", why }
      : { result: "failed", why: `the parser skips a ${mutant.token.slot} (${mutant.token.part}, ${mutant.edit})` };
  }
  const significant = changes.filter((change) => !whyInert(change));
  if (significant.length === 0) return { result: "inert", why: whyInert(changes[0])! };

  const setting = new Setting(before, after);
  const reasons = significant.map((change) => Object.keys(REASONS).find((name) => REASONS[name](change, setting)));
  const unexplained = significant[reasons.indexOf(undefined)];
  if (unexplained) return { result: "failed", why: `no reason covers ${describe(unexplained)}` };
  const difference = differenceBetween(before, after);
  return difference
    ? { result: "failed", why: `the executor disagrees: ${difference}` }
    : { result: "excused", why: reasons[0]! };
}

export async function judge(
  original: Original,
  mutant: Mutant,
  checker: Checker,
  isThorough: boolean,
): Promise<Ruling> {
  let after: Shader | undefined;
  try {
    after = checker.parse(mutant.lines.join("\n"));
    const verdict = await checker.verdict(original.shader, after, isThorough);
    return verdict === "identical" || verdict === "proved"
      ? justify(original, mutant, after)
      : { result: "noticed", why: "" };
  } catch (error) {
    if (!after && error instanceof InputError) return { result: "unreadable", why: "" };
    return { result: "failed", why: `a crash: ${(error as Error).stack?.split("\n").slice(0, 2).join(" ")}` };
  }
}
