import { InputError } from "../nir/tree/input-error.js";
import type { Shader } from "../nir/tree/types.js";
import type { Assumptions } from "../core/assumptions.js";
import { bridge } from "./bridge.js";
import { withSource } from "./common-source.js";
import { lessFree } from "./intrinsic-flags.js";
import { findingFor, messageOf, shaderOf, type Judge, type Pair, type Side } from "./judge.js";
import { gap, type Finding } from "./result.js";
import type { Compiled, Failed, Revision, Step } from "./series.js";

/** What a revision holds for one shader: undefined when it has no such shader. */
export type Entry = Compiled | Failed | undefined;

export function entryOf(revision: Revision, id: string): Entry {
  const entry = revision.shaders.get(id);
  if (entry || revision.failure === undefined) return entry;
  return { kind: "failed", reason: revision.failure, cause: revision.cause };
}

/** Compares two revisions of a shader. `steps` are those between them, whose migrations lift the older one. */
export async function compare(judge: Judge, id: string, before: Entry, after: Entry, steps: Step[]): Promise<Finding> {
  if (after?.kind === "failed" && after.isInvalid) return rejectedFinding(before, after);
  if (after?.kind === "failed") return failedFinding(after, "");
  if (!after) return gap("vanished", before ? "the shader is gone" : "there is no such shader");
  if (!before) return gap("appeared", "the shader is new, so there is nothing to compare it with");
  if (before.kind === "failed") return failedFinding(before, "there is no earlier NIR to compare with: ");
  const unmodelled = steps.find((step) => step.unmodelled !== undefined)?.unmodelled;
  if (unmodelled !== undefined) return gap("unmodelled", unmodelled);

  const broken = after.violations?.filter((violation) => !before.violations?.includes(violation));
  if (broken?.length) return { verdict: "invalid", reason: broken.join("; ") };
  if (discardChangedMeaning(before, after)) {
    return { verdict: "unknown", obstacle: "unsupported", reason: "discard demotes on one side only" };
  }

  const migrations = steps.filter((step) => step.migrate);
  if (migrations.length === 0 && before.text === after.text) return sameTextFinding(before);
  let older: Side = before;
  for (const step of migrations) {
    try {
      const shader = step.migrate!(shaderOf(older), id);
      older = { shader: () => shader };
    } catch (error) {
      if (error instanceof InputError) return findingFor(error);
      return gap("failed", `the migration of "${step.name}" threw: ${messageOf(error)}`);
    }
  }
  const setting = { assume: assumptionsFor(before, after), intrinsics: lessFree(before.intrinsics, after.intrinsics) };
  const pair = {
    ...setting,
    before: older,
    after,
    linked: steps.some((step) => step.mayLink),
    program: programOf(before, after, migrations),
    isSeparable: after.isSeparable,
  };
  const last = await (after.judgeStep?.(judge, pair) ?? judge(pair));
  if (migrations.length > 0) return last;
  const direct = await withSource(judge, last, pair, [before, after]).catch(findingFor);
  return bridge((dumps) => judge({ ...setting, ...dumps }), direct, before, after).catch(findingFor);
}

function sameTextFinding(side: Compiled): Finding {
  try {
    if (side.mustParse) side.shader();
    return { verdict: "identical", reason: "the same text" };
  } catch (error) {
    return findingFor(error);
  }
}

function rejectedFinding(before: Entry, { reason }: Failed): Finding {
  // A log's first dump stands on both sides of its step.
  const wasInvalid = before?.kind === "failed" && before.isInvalid && before.reason !== reason;
  return wasInvalid
    ? { verdict: "unknown", obstacle: "invalid-before", reason: before.reason }
    : { verdict: "invalid", reason };
}

function failedFinding({ reason, cause }: Failed, preface: string): Finding {
  return { ...gap("failed", preface + reason), ...(cause && { cause }) };
}

/** Both sides of each stage, if the shader was linked with the same stages in both revisions. */
function programOf({ program: older }: Compiled, { program: newer }: Compiled, migrations: Step[]): Pair["program"] {
  if (!older || !newer || String([...older.keys()]) !== String([...newer.keys()])) return undefined;
  return [...older].map(([id, stage]) => {
    const shader = (): Shader => migrations.reduce((lifted, step) => step.migrate!(lifted, id), shaderOf(stage));
    return [migrations.length > 0 ? { shader } : stage, newer.get(id)!];
  });
}

/** The checker takes one set of assumptions, so it cannot read `discard` in two ways. */
function discardChangedMeaning(before: Compiled, after: Compiled): boolean {
  const [was, is] = [before, after].map((side) => side.assume?.discardIsDemote);
  return was !== undefined && is !== undefined && was !== is && [before, after].every(usesDiscard);
}

function usesDiscard({ text }: Compiled): boolean {
  return /(@|intrinsic )discard(_if)?\b/.test(text);
}

/** The newer target's, except that `discard` means what it did on the side that has it. */
function assumptionsFor(before: Compiled, after: Compiled): Assumptions | undefined {
  if (!before.assume || !after.assume) return after.assume ?? before.assume;
  const assume = { ...before.assume, ...after.assume };
  if (usesDiscard(before)) assume.discardIsDemote = before.assume.discardIsDemote ?? assume.discardIsDemote;
  return assume;
}
