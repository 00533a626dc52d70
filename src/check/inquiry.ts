import type { Shader } from "../nir/tree/types.js";
import type { Code, Pair } from "../core/program.js";
import { USUAL_READING, type Reading } from "../core/reading.js";
import { annotationConflict } from "../link/annotations.js";
import { usesHardwareInterface } from "../link/hardware-interface.js";
import { BoundPair } from "../link/pair.js";
import { stateChange } from "../link/state.js";
import { lostUniformity } from "../link/uniformity.js";
import type { OutputPlan } from "../lower/interface/output-plan.js";
import { conclude, unknown } from "./conclude.js";
import { findSource } from "./source.js";
import { adviceOf } from "./dismiss.js";
import { interfaceChanges, type InterfaceChanges } from "../link/doubts.js";
import type { CheckOptions, Outcome } from "./outcome.js";
import { analyse, isPlainlyRefined, type Analysis } from "../prove/analyse.js";
import { changedBlocks } from "../search/changed-blocks.js";
import type { LearnedBinding } from "../link/learned.js";
import { Tester } from "../search/tester.js";

/** The first of the obligations that are checked on the text and the code, without running either. */
function unmetObligation(bound: BoundPair, code: Pair<Code>): Outcome | undefined {
  // 1. Headers and declarations state the same.
  const state = stateChange(bound, code);
  if (state) return unknown("interface-changed", state);
  // 2. Each access states the same, keeps its guarantees, and adds no promise without a ground.
  const conflict = annotationConflict(code);
  if (conflict) return unknown(conflict.kind === "state" ? "interface-changed" : "new-hazard", conflict.reason);
  // 3. What must be uniform is as uniform as it was.
  const divergence = lostUniformity(code);
  if (divergence) return unknown("new-hazard", divergence);
  // 4. Each convention that the shaders are read under is known to apply.
  const { doubt } = bound.binding.conventions;
  if (doubt) return unknown("interface-changed", doubt);
  // 5. Where the hardware's outputs replace the API's, all of them are compared.
  const unchecked = bound.binding.before.outputs?.handover?.unchecked;
  return unchecked ? unknown("unsupported", `unsupported: ${unchecked}`) : undefined;
}

/** Two shaders under one reading of what their text leaves open. */
export class Inquiry {
  /** The verdict at best, if something that is compared and not executed has changed. */
  readonly unmodelled?: Outcome;
  readonly bound: BoundPair;
  readonly code: Pair<Code>;
  private programs?: Pair;
  private interface?: InterfaceChanges;
  private tested?: Tester;
  private analysed?: Analysis;
  private same?: boolean;
  private changed?: [Set<number>, Set<number>];

  /** Throws `Unsupported`. Most checks end in a proof, which needs less of a lowering than a test does. */
  constructor(
    readonly shaders: [before: Shader, after: Shader],
    readonly options: CheckOptions,
    reading?: Partial<Reading>,
    purpose: "proof" | "test" = "test",
  ) {
    const { assume = USUAL_READING.assume, intrinsics } = options;
    this.bound = new BoundPair(...shaders, { ...USUAL_READING, assume, intrinsics, ...reading });
    this.code = purpose === "proof" ? this.bound.codes() : this.pair;
    this.unmodelled = unmetObligation(this.bound, this.code);
  }

  get pair(): Pair {
    return (this.programs ??= this.bound.programs());
  }

  /** What the tester runs. The last is the pair. */
  protected get stages(): Pair[] {
    return [this.pair];
  }

  get outputs(): OutputPlan | undefined {
    return this.bound.binding.before.outputs;
  }

  get changes(): InterfaceChanges {
    // Drivers compile the stages side by side, so their dumps still alternate when linking is long over.
    const mayBeLinked = (): boolean => Boolean(this.options.linked) && !usesHardwareInterface(this.shaders[0]);
    return (this.interface ??= interfaceChanges(this.pair, mayBeLinked()));
  }

  get analysis(): Analysis {
    return (this.analysed ??= analyse(this.code));
  }

  /** Whether the programs hold all of the shaders' meaning, so that a proof about them is one about the shaders. */
  get isProvable(): boolean {
    return !this.unmodelled && this.code.before.caveats.length + this.code.after.caveats.length === 0;
  }

  get isProved(): boolean {
    return this.isProvable && this.isCodeRefined;
  }

  get isSameCode(): boolean {
    return (this.same ??= isPlainlyRefined(this.code));
  }

  get isCodeRefined(): boolean {
    return this.isSameCode || this.analysis.proved;
  }

  /** What the binding takes for granted. */
  private get assumptions(): string[] {
    return [...this.bound.binding.conventions.assumptions, ...(this.outputs?.handover?.assumptions ?? [])];
  }

  /** Whether only the binding's caveats stand in the way of a proof. No test can then find a difference. */
  get holdsAsAssumed(): boolean {
    const isBound = (side: keyof Pair): boolean =>
      this.code[side].caveats.every((each) => this.bound.binding[side].caveats.includes(each));
    return !this.unmodelled && isBound("before") && isBound("after") && this.isCodeRefined;
  }

  /** The verdict if it `holdsAsAssumed`. `note` tells what else was taken for granted. */
  asAssumed(note = ""): Outcome {
    const assumption = this.withAssumptions(note).replace(/^, /, "");
    if (assumption) return { verdict: "tested", reason: `no difference on any input, ${assumption}`, assumption };
    const [move] = [...this.code.before.caveats, ...this.code.after.caveats];
    return { verdict: "tested", reason: `no difference on any input, but ${move}` };
  }

  private withAssumptions(note: string): string {
    const { assumptions } = this;
    return assumptions.length ? `${note}, assuming that ${assumptions.join("; that ")}` : note;
  }

  protected get isRegrouped(): boolean {
    return this.analysed?.isRegrouped ?? false;
  }

  proof(reason: string): Outcome {
    if (!this.isRegrouped) return { verdict: "proved", reason };
    return { verdict: "proved", reason: `${reason}, once floats are regrouped as their flags allow`, regrouped: true };
  }

  /** For each side, the blocks that testing must reach. */
  changedBlocks(): [Set<number>, Set<number>] {
    if (this.changed) return this.changed;
    const changed = (this.changed = changedBlocks(this.shaders, [this.pair.before, this.pair.after]));
    const { before, after } = this.analysis.unreachable;
    [before, after].forEach((unreachable, side) => unreachable.forEach((block) => changed[side].delete(block)));
    return changed;
  }

  test(learned?: LearnedBinding): Tester {
    return learned ? this.testUnder(this.changes, learned) : (this.tested ??= this.testUnder(this.changes));
  }

  testUnder(changes: InterfaceChanges, learned?: LearnedBinding): Tester {
    const { sources, seed = 0 } = this.options;
    const tester = new Tester(this.stages, changes, this.changedBlocks(), seed, learned);
    if (sources && this.stages.length === 1) tester.findSource = () => findSource(sources, this.pair, seed);
    tester.runsLargeWorkgroups = !this.options.isOneOfMany;
    return tester.explore(adviceOf(this.pair, this.analysis));
  }

  conclude(tester: Tester, note = ""): Outcome {
    const outcome = conclude(tester, this.pair, this.withAssumptions(note));
    const { unmodelled } = this;
    return unmodelled && (outcome.verdict !== "unknown" || this.outputs?.handover?.unchecked) ? unmodelled : outcome;
  }
}
