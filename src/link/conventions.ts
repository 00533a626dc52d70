import type { Survey } from "../lower/survey.js";
import { TARGETS } from "../targets/index.js";

/** The conventions that the targets recognise in a pair. */
export interface BoundConventions {
  /** For the older and the newer shader, the facts of each convention by its name. */
  facts: [Map<string, unknown>, Map<string, unknown>];
  assumptions: string[];
  doubt: string | undefined;
}

export function bindConventions(before: Survey, after: Survey): BoundConventions {
  const bound: BoundConventions = { facts: [new Map(), new Map()], assumptions: [], doubt: undefined };
  for (const { conventions = [] } of TARGETS) {
    for (const convention of conventions) {
      const found = convention.recognise(before, after);
      if (!found) continue;
      if (found.before !== undefined) bound.facts[0].set(convention.name, found.before);
      if (found.after !== undefined) bound.facts[1].set(convention.name, found.after);
      if (found.assumption) bound.assumptions.push(found.assumption);
      bound.doubt ??= found.doubt;
    }
  }
  return bound;
}
