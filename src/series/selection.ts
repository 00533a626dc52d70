import type { Stage } from "../nir/tree/types.js";
import type { Series, Step } from "./series.js";

/** Narrows a run. A list that is absent or empty selects everything; otherwise any of its entries may match. */
export interface Selection {
  /** Parts of shader ids. */
  shader?: string[];
  stage?: string[];
  /** A step's number, a range such as `3..7`, the start of a commit's hash, or part of a name. */
  step?: string[];
}

export function isNarrowed({ shader, stage, step }: Selection): boolean {
  return [shader, stage, step].some((list) => list?.length);
}

/** A shader whose stage is not known, because it failed, stays selected: a failure is never filtered out by chance. */
export function selectsShader(selection: Selection, id: string, stage: Stage | undefined): boolean {
  return (
    anyOf(selection.shader, (part) => id.includes(part)) &&
    anyOf(selection.stage, (name) => stage === undefined || name === stage)
  );
}

/** Step numbers, counted from 1, in order. */
export function selectedSteps(selection: Selection, { steps }: Series): number[] {
  return steps.map((_, i) => i + 1).filter((index) => selectsStep(selection, steps[index - 1], index));
}

export function selectsStep(selection: Selection, { name, commit }: Step, index: number): boolean {
  return anyOf(selection.step, (pattern) => {
    const range = /^(\d{1,6})(?:\.\.(\d+))?$/.exec(pattern);
    if (range) return index >= Number(range[1]) && index <= Number(range[2] ?? range[1]);
    return name.includes(pattern) || (pattern.length >= 4 && (commit?.startsWith(pattern) ?? false));
  });
}

function anyOf(patterns: string[] | undefined, matches: (pattern: string) => boolean): boolean {
  return !patterns?.length || patterns.some(matches);
}
