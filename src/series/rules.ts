import type { RuleOptions } from "../rules/check.js";
import type { RuleResult } from "../rules/result.js";
import type { StepRef } from "./result.js";
import { selectedSteps, type Selection } from "./selection.js";
import type { Series } from "./series.js";

export interface StepRule extends RuleResult {
  step?: StepRef;
}

/** The algebraic rules that the selected steps add or change. Undefined if there are none. */
export async function rulesOfSteps(series: Series, options: Selection & RuleOptions): Promise<StepRule[] | undefined> {
  if (!series.checkRules) return undefined;
  const results: StepRule[] = [];
  for (const index of selectedSteps(options, series)) {
    const { name, commit } = series.steps[index - 1];
    for (const result of await series.checkRules(index, options))
      results.push({ ...result, step: { index, name, commit } });
  }
  return results.length > 0 ? results : undefined;
}
