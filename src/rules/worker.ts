import type { Effort } from "./decide.js";
import type { RuleResult } from "./result.js";
import type { RuleFile } from "./rule.js";
import { checkRule } from "./verdict.js";

export interface Share {
  file: RuleFile;
  indices: number[];
  effort: Effort;
}

export default async function checkShare({ file, indices, effort }: Share): Promise<RuleResult[]> {
  const results: RuleResult[] = [];
  for (const index of indices) results.push(await checkRule(file, index, effort));
  return results;
}
