import type { Shader } from "../ir/types.js";
import { lowerPair, type Pair, type Reading } from "../machine/lower/index.js";
import { conclude, unknown } from "./conclude.js";
import { interfaceChanges, type InterfaceChanges } from "./interface.js";
import type { CheckOptions, Outcome } from "./outcome.js";
import { changedBlocks } from "./test/changed-blocks.js";
import type { Correspondence } from "./test/correspondence.js";
import { Tester } from "./test/tester.js";

/** Two shaders under one reading of what their text leaves open. */
export class Inquiry {
  readonly pair: Pair;
  readonly changes: InterfaceChanges;

  constructor(
    readonly shaders: [before: Shader, after: Shader],
    readonly options: CheckOptions,
    uniformUnit: Reading["uniformUnit"] = 16,
  ) {
    this.pair = lowerPair(...shaders, { assume: options.assume ?? {}, uniformUnit });
    this.changes = interfaceChanges(this.pair, options.linked);
  }

  changedBlocks(): [Set<number>, Set<number>] {
    return changedBlocks(this.shaders, [this.pair.before, this.pair.after]);
  }

  test(correspondence?: Correspondence): Tester {
    return new Tester(
      [this.pair],
      this.changes,
      this.changedBlocks(),
      this.options.seed ?? 0,
      correspondence,
    ).explore();
  }

  conclude(tester: Tester, note?: string): Outcome {
    const outcome = conclude(tester, this.pair, note);
    const { unmodelled } = this.changes;
    return unmodelled && outcome.verdict !== "unknown" ? unknown("interface-changed", unmodelled) : outcome;
  }
}
