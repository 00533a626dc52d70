import type { Stage } from "../nir/tree/types.js";
import type { Series, Step } from "./series.js";

/** Narrows a run. A list that is absent or empty selects everything; otherwise any of its entries may match. */
export interface Selection {
  /** Parts of shader ids. */
  shader?: string[];
  stage?: string[];
  /** A step's number, a range such as `3..7`, the start of a commit's hash, or part of a name. */
  step?: string[];
  /** Collects the entries that have matched something. */
  matched?: Set<string>;
}

const LISTS = ["shader", "stage", "step"] as const;
type List = (typeof LISTS)[number];

/** After a run that kept `matched`: the other entries, each after the name of its list. */
export function unmatched({ matched, ...lists }: Selection): string[] {
  const entries = LISTS.flatMap((list) => lists[list]?.map((entry) => `${list} ${entry}`) ?? []);
  return matched ? entries.filter((entry) => !matched.has(entry)) : [];
}

export function isNarrowed({ shader, stage, step }: Selection): boolean {
  return [shader, stage, step].some((list) => list?.length);
}

/** A shader whose stage is not known, because it failed, stays selected: a failure is never filtered out by chance. */
export function selectsShader(selection: Selection, id: string, stage: Stage | undefined): boolean {
  return [
    anyOf(selection, "shader", (part) => id.includes(part)),
    anyOf(selection, "stage", (name) => stage === undefined || name === stage),
  ].every(Boolean);
}

/** Step numbers, counted from 1, in order. */
export function selectedSteps(selection: Selection, { steps, resumesAt = 1 }: Series): number[] {
  return steps
    .map((_, i) => i + 1)
    .slice(resumesAt - 1)
    .filter((index) => selectsStep(selection, steps[index - 1], index));
}

export function selectsStep(selection: Selection, { name, commit }: Step, index: number): boolean {
  return anyOf(selection, "step", (pattern) => {
    const range = /^(\d{1,6})(?:\.\.(\d+))?$/.exec(pattern);
    if (range) return index >= Number(range[1]) && index <= Number(range[2] ?? range[1]);
    return name.includes(pattern) || (pattern.length >= 4 && (commit?.startsWith(pattern) ?? false));
  });
}

function anyOf(selection: Selection, list: List, matches: (pattern: string) => boolean): boolean {
  if (!selection[list]?.length) return true;
  const matching = selection[list].filter(matches);
  for (const entry of matching) selection.matched?.add(`${list} ${entry}`);
  return matching.length > 0;
}
