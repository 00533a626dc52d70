import type { Shader } from "../ir/types.js";
import { lowerPair, USUAL_READING, type Pair, type Reading } from "../machine/lower/index.js";
import { conclude, unknown } from "./conclude.js";
import { interfaceChanges, type InterfaceChanges } from "./interface.js";
import type { CheckOptions, Outcome } from "./outcome.js";
import { analyse, type Analysis } from "./prove/analyse.js";
import { changedBlocks } from "./test/changed-blocks.js";
import type { Correspondence } from "./test/correspondence.js";
import { Tester } from "./test/tester.js";

/** Two shaders under one reading of what their text leaves open. */
export class Inquiry {
  readonly pair: Pair;
  readonly changes: InterfaceChanges;
  private analysed?: Analysis;

  constructor(
    readonly shaders: [before: Shader, after: Shader],
    readonly options: CheckOptions,
    reading: Partial<Reading> = {},
  ) {
    this.pair = lowerPair(...shaders, { ...USUAL_READING, assume: options.assume ?? {}, ...reading });
    this.changes = interfaceChanges(this.pair, options.linked);
  }

  get analysis(): Analysis {
    return (this.analysed ??= analyse(this.pair));
  }

  /** Whether the programs hold all of the shaders' meaning, so that a proof about them is one about the shaders. */
  get isProvable(): boolean {
    return !this.changes.unmodelled && this.pair.before.caveats.length + this.pair.after.caveats.length === 0;
  }

  /** For each side, the blocks that testing must reach. */
  changedBlocks(): [Set<number>, Set<number>] {
    const changed = changedBlocks(this.shaders, [this.pair.before, this.pair.after]);
    const { before, after } = this.analysis.unreachable;
    [before, after].forEach((unreachable, side) => unreachable.forEach((block) => changed[side].delete(block)));
    return changed;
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
