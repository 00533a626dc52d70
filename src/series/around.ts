import { memoized } from "../nir/tree/memo.js";
import type { Entry } from "./compare.js";
import type { Result, StepRef } from "./result.js";
import type { Step } from "./series.js";

/** What one result is about. */
export interface Subject {
  id: string;
  before: Entry;
  after: Entry;
  /** The steps between the two sides. */
  steps: Step[];
}

/**
 * Called for each comparison, in order, while its NIR is still at hand. It may add to the result that `judge` gives,
 * or return undefined to leave the comparison out.
 */
export type Around = (subject: Subject, judge: () => Promise<Result>) => Promise<Result> | undefined;

export const directly: Around = (_, judge) => judge();

/** The shaders of a log take much the same steps. Their results share the objects that name those, to save memory. */
export function sharingSteps(around: Around): Around {
  const refs = memoized((): StepRef[] => []);
  const share = (result: Result): Result => {
    if (result.step) result.step = refs(result.step.name)[result.step.index] ??= result.step;
    return result;
  };
  return (subject, judge) => around(subject, judge)?.then(share);
}
