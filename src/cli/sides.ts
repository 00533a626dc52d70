import { InputError } from "../nir/tree/input-error.js";
import { entryOf } from "../series/compare.js";
import type { Counterparts } from "../series/pairs.js";
import { stepRef, type StepRef } from "../series/result.js";
import { selectedSteps, selectsShader } from "../series/selection.js";
import { pairInputs } from "../sources/files.js";
import { pairCommits } from "./commits.js";
import { areCommits } from "./git-options.js";
import type { CommonOptions } from "./options.js";
import { openSource } from "./source.js";

export interface Sides extends Counterparts {
  step?: StepRef;
  /** They were read from logs or dumps, and not compiled by a series. */
  areFiles: boolean;
}

/** The selected pairs of two inputs, or of each selected step of one source. */
export async function* sidesOf(
  first: string,
  second: string | undefined,
  options: CommonOptions,
): AsyncGenerator<Sides> {
  const isSelected = ({ id, before, after }: Sides): boolean => selectsShader(options, id, (after ?? before)?.stage);
  if (second !== undefined) {
    if (options.step) throw new InputError("--step picks from one log or series, and two inputs were given");
    const areFiles = !areCommits(first, second, options);
    const { pairs } = await (areFiles ? pairInputs(first, second) : pairCommits(first, second, options));
    return yield* pairs.map((pair) => ({ ...pair, areFiles })).filter(isSelected);
  }
  const source = await openSource(first, options);
  const areFiles = source.kind === "passes";
  for (const series of source.series) {
    for (const index of selectedSteps(options, series)) {
      const [older, newer] = [await series.revision(index - 1), await series.revision(index)];
      const step = { step: stepRef(series, index), steps: [series.steps[index - 1]] };
      const ids = new Set([...older.shaders.keys(), ...newer.shaders.keys()]);
      yield* [...ids]
        .map((id) => ({ id, before: entryOf(older, id), after: entryOf(newer, id), ...step, areFiles }))
        .filter(isSelected);
    }
  }
}
