import type { Shader } from "../nir/tree/types.js";
import { lowerForProof, lowerPair, USUAL_READING, type Pair, type Reading } from "../lower/index.js";
import type { Code } from "../core/program.js";
import { conclude, unknown } from "./conclude.js";
import { interfaceChanges, unmodelledChange, type InterfaceChanges } from "../link/doubts.js";
import type { CheckOptions, Outcome } from "./outcome.js";
import { analyse, isPlainlyRefined, type Analysis } from "../prove/analyse.js";
import { changedBlocks } from "../search/changed-blocks.js";
import type { Correspondence } from "../link/learned.js";
import { Tester } from "../search/tester.js";

/** Two shaders under one reading of what their text leaves open. */
export class Inquiry {
  /** A change of state that the machine does not model. */
  readonly unmodelled?: string;
  private readonly reading: Reading;
  private readonly code: Pair<Code>;
  private programs?: Pair;
  private interface?: InterfaceChanges;
  private analysed?: Analysis;
  private changed?: [Set<number>, Set<number>];

  /** Throws `Unsupported`. Most checks end in a proof, which needs less of a lowering than a test does. */
  constructor(
    readonly shaders: [before: Shader, after: Shader],
    readonly options: CheckOptions,
    reading?: Partial<Reading>,
    purpose: "proof" | "test" = "test",
  ) {
    const { assume } = options;
    this.reading = assume || reading ? { ...USUAL_READING, assume: assume ?? {}, ...reading } : USUAL_READING;
    this.code = purpose === "proof" ? lowerForProof(shaders[0], shaders[1], this.reading) : this.pair;
    this.unmodelled = unmodelledChange(this.code);
  }

  get pair(): Pair {
    return (this.programs ??= lowerPair(...this.shaders, this.reading));
  }

  get changes(): InterfaceChanges {
    return (this.interface ??= interfaceChanges(this.pair, this.options.linked));
  }

  get analysis(): Analysis {
    return (this.analysed ??= analyse(this.code));
  }

  /** Whether the programs hold all of the shaders' meaning, so that a proof about them is one about the shaders. */
  get isProvable(): boolean {
    return !this.unmodelled && this.code.before.caveats.length + this.code.after.caveats.length === 0;
  }

  get isProved(): boolean {
    return this.isProvable && (isPlainlyRefined(this.code) || this.analysis.proved);
  }

  /** For each side, the blocks that testing must reach. */
  changedBlocks(): [Set<number>, Set<number>] {
    if (this.changed) return this.changed;
    const changed = (this.changed = changedBlocks(this.shaders, [this.pair.before, this.pair.after]));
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
    const { unmodelled } = this;
    return unmodelled && outcome.verdict !== "unknown" ? unknown("interface-changed", unmodelled) : outcome;
  }
}
