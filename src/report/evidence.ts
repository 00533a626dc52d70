import { InputError } from "../nir/tree/input-error.js";
import { instrsOf } from "../nir/tree/traverse.js";
import type { Shader } from "../nir/tree/types.js";
import { drawPair } from "../explain/picture.js";
import type { Around, Subject } from "../series/around.js";
import type { Entry } from "../series/compare.js";
import { messageOf } from "../series/judge.js";
import type { Result } from "../series/result.js";
import { alignedDiff, hunksOf } from "../nir/diff/diff.js";
import { renumberingFor } from "./renumber.js";
import type { Evidence, ImageName, Reported } from "./report.js";

/** A result that needs a look gets more of its diff. */
const DIFF = { passing: { context: 3, rows: 400 }, other: { context: 5, rows: 5000 } };
/** One wrong commit can change every shader, and a picture takes a good part of a second. */
const MAX_PICTURES = 100;

/** Adds instruction counts to each result, and with `all` the diff and pictures too. */
export function gatherEvidence(depth: "counts" | "all"): Around {
  const counts = new WeakMap<object, number | undefined>();
  const countOf = (entry: Entry, shader: () => Shader | undefined): number | undefined => {
    if (!entry) return undefined;
    if (!counts.has(entry)) {
      const parsed = shader();
      counts.set(entry, parsed && instrsOf(parsed).length);
    }
    return counts.get(entry);
  };
  let pictures = 0;

  const evidenceFor = (subject: Subject, result: Result): Evidence => {
    const { before, after } = subject;
    if (before?.kind === "compiled" && after?.kind === "compiled" && before.text === after.text) {
      const count = countOf(before, () => parsed(before));
      counts.set(after, count);
      return { before: count, after: count };
    }
    const wantsDiff = depth === "all" && result.verdict !== "identical";
    const [older, newer] = wantsDiff ? [parsed(before), parsed(after)] : [];
    const evidence = {
      before: countOf(before, () => older ?? parsed(before)),
      after: countOf(after, () => newer ?? parsed(after)),
    };
    if (!older || !newer) return evidence;
    const drawn = result.stage === "fragment" && result.counterexample && pictures++ < MAX_PICTURES;
    const numbers = renumberingFor(result, older, newer);
    return {
      ...evidence,
      numbers,
      ...diffOf(older, newer, result),
      ...(drawn && picturesOf(older, newer, subject, result)),
    };
  };

  return async (subject, judge): Promise<Reported> => {
    const result = await judge();
    try {
      return { ...result, evidence: evidenceFor(subject, result) };
    } catch (error) {
      return { ...result, evidence: { trouble: `internal error: ${messageOf(error)}` } };
    }
  };
}

/** Malformed NIR is for the result to report. */
function parsed(entry: Entry): Shader | undefined {
  try {
    return entry?.kind === "compiled" ? entry.shader() : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function diffOf(before: Shader, after: Shader, { status }: Result): Evidence {
  const limits = status === "preserved" ? DIFF.passing : DIFF.other;
  let room = limits.rows;
  const hunks = hunksOf(alignedDiff(before, after), limits.context).map(({ rows }) => {
    const kept = rows.slice(0, Math.max(0, room));
    room -= rows.length;
    return kept;
  });
  return { hunks: hunks.filter((rows) => rows.length > 0), ...(room < 0 && { omitted: -room }) };
}

function picturesOf(before: Shader, after: Shader, { id, steps }: Subject, { counterexample }: Result): Evidence {
  const migrated = steps.reduce((shader, step) => step.migrate?.(shader, id) ?? shader, before);
  const drawn = drawPair(migrated, after, counterexample!);
  if (!drawn) return {};
  const encode = (name: ImageName): string => Buffer.from(drawn[name]).toString("base64");
  return { pictures: { ...drawn, before: encode("before"), after: encode("after"), difference: encode("difference") } };
}
