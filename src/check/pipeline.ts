/** Judges the stages of a pipeline together. The varyings between them are not observed, only what comes of them. */
import { Unsupported, type Code, type Pair } from "../core/program.js";
import type { Family } from "../core/resources.js";
import type { Wiring } from "../core/wiring.js";
import { interfaceChanges, type InterfaceChanges } from "../link/doubts.js";
import { usesHardwareInterface } from "../link/hardware-interface.js";
import { survey, type BoundPair } from "../link/pair.js";
import { hidesCaptures, losesInvariance, promiseToConsumer, readsMoreByNumber } from "../link/pipeline-changes.js";
import { varyingsOf } from "../link/varyings.js";
import { requireModelled, wire } from "../link/wiring.js";
import type { Shader } from "../nir/tree/types.js";
import type { Analysis } from "../prove/analyse.js";
import { analysePipeline } from "../prove/pipeline.js";
import { changedBlocks } from "../search/changed-blocks.js";
import type { Tester } from "../search/tester.js";
import { differs, unknown } from "./conclude.js";
import { Inquiry } from "./inquiry.js";
import { unjustifiedChange } from "./unjustified.js";
import { passes, type CheckOptions, type Outcome } from "./outcome.js";

export type Stages = [before: Shader, after: Shader][];

/** What a stage hands on. */
interface Handover {
  bound: BoundPair;
  code: Pair<Code>;
  programs(): Pair;
}

/** What one stage does besides handing varyings on, given what the stages before it hand to it. */
class StageInquiry extends Inquiry {
  earlier: StageInquiry[] = [];
  fedAnalysis?: Analysis;
  readonly handover?: Handover;
  private merged?: InterfaceChanges;

  constructor(
    shaders: Stages[number],
    options: CheckOptions,
    private readonly wiring: Omit<Wiring, "keeps">,
    private readonly uniforms: string[],
  ) {
    super(shaders, { ...options, linked: false }, { wiring: { ...wiring, keeps: "effects" } }, "proof");
    if (!wiring.consumer) return;
    const bound = this.bound.under({ wiring: { ...wiring, keeps: "varyings" } });
    let programs: Pair | undefined;
    this.handover = { bound, code: bound.codes(), programs: () => (programs ??= bound.programs()) };
  }

  get codes(): Pair<Code>[] {
    return this.handover ? [this.code, this.handover.code] : [this.code];
  }

  protected override get stages(): Pair[] {
    return [...this.earlier.map(({ handover }) => handover!.programs()), this.pair];
  }

  override get analysis(): Analysis {
    return this.fedAnalysis ?? { ...super.analysis, proved: false };
  }

  override get isProved(): boolean {
    const isWhole = ({ handover }: StageInquiry): boolean =>
      handover!.code.before.caveats.length + handover!.code.after.caveats.length === 0;
    return this.isProvable && this.earlier.every(isWhole) && Boolean(this.fedAnalysis?.proved);
  }

  protected override get isRegrouped(): boolean {
    return this.analysis.isRegrouped;
  }

  override get changes(): InterfaceChanges {
    return (this.merged ??= this.mergedChanges());
  }

  private mergedChanges(): InterfaceChanges {
    const { stages, wiring } = this;
    const doubts = new Map<Family, string>();
    const all = stages.map((pair, i) => {
      // Linking moves the reads of a uniform from stage to stage.
      for (const name of this.uniforms) pair.before.footprint.declared.add(name);
      const changes = interfaceChanges(pair);
      for (const [family, why] of changes.doubts) {
        const isWired = family === "inputs" ? i > 0 : family === "outputs" && i < stages.length - 1;
        if (!isWired && !doubts.has(family)) doubts.set(family, why);
      }
      return changes;
    });
    if (wiring.isFed && stages.some(({ before, after }) => readsMoreByNumber(before.footprint, after.footprint)))
      doubts.set("constants", "a read of a uniform may have moved between stages that number them differently");
    if (wiring.isFed && this.shaders.some((shader) => survey(shader).has16BitVaryings))
      doubts.set("driver", "the stages may give a 16-bit varying different types");
    return { ...all[all.length - 1], doubts };
  }

  /** A changed block of the producer that no test entered. */
  unreachedEarlier(tester: Tester): string | undefined {
    const producer = this.earlier.at(-1);
    if (!producer) return undefined;
    const { before, after } = producer.handover!.programs();
    const { unreachable } = producer.analysis;
    for (const [i, changed] of changedBlocks(producer.shaders, [before, after]).entries()) {
      const side = i === 0 ? "before" : "after";
      const reached = tester.machines[i].reachedEarlier.at(-1)!;
      const block = [...changed].find((each) => !reached.has(each) && !unreachable[side].has(each));
      if (block !== undefined)
        return `block b${[before, after][i].blocks[block].id} of ${side}'s ${before.stage} shader`;
    }
    return undefined;
  }
}

function inquire(stages: Stages, options: CheckOptions): StageInquiry[] {
  if (stages.some(([before]) => usesHardwareInterface(before)))
    throw new Unsupported("a pipeline with a driver's own interface");
  const uniforms = stages.flatMap(([before]) =>
    survey(before).shader.variables.flatMap(({ mode, baseName }) =>
      mode === "uniform" || mode === "ubo" ? baseName : [],
    ),
  );
  const wirings = wire(stages.map(([before, after]) => [survey(before), survey(after)]));
  const inquiries = stages.map((shaders, i) => new StageInquiry(shaders, options, wirings[i], uniforms));
  const isRerouted = ({ shaders, bound: { binding } }: StageInquiry): boolean =>
    binding.before.outputs !== undefined || (usesHardwareInterface(shaders[1]) && binding.before.conventions.size > 0);
  if (inquiries.some(isRerouted)) throw new Unsupported("a pipeline whose varyings a driver may have placed");
  for (const { before, after } of inquiries.flatMap(({ codes }) => codes)) [before, after].forEach(requireModelled);
  const analyses = analysePipeline(
    inquiries.map(({ code, handover }) => ({ effects: code, varyings: handover?.code })),
  );
  inquiries.forEach((inquiry, i) =>
    Object.assign(inquiry, { earlier: inquiries.slice(0, i), fedAnalysis: analyses[i] }),
  );
  return inquiries;
}

const TOGETHER = "with the stages run together";

function testStage(inquiry: StageInquiry, isExplained: boolean): Outcome {
  if (inquiry.unmodelled && inquiry.fedAnalysis?.proved) return inquiry.unmodelled;
  const tester = inquiry.test();
  const witness = tester.witness ?? (tester.agrees && !tester.dropped ? undefined : unjustifiedChange(inquiry, tester));
  if (witness) {
    const outcome: Outcome = isExplained ? differs(witness) : { verdict: "differs", reason: "results differ" };
    return { ...outcome, reason: `${TOGETHER}, the ${inquiry.shaders[0].stage} shader's ${outcome.reason}` };
  }
  if (!tester.agrees)
    return unknown("interface-changed", `the interface changed: ${[...inquiry.changes.doubts.values()][0]}`);
  const outcome = inquiry.conclude(tester);
  if (outcome.verdict === "unknown") return outcome;
  const block = inquiry.unreachedEarlier(tester);
  return block
    ? unknown("not-reached", `no input reached ${block}, which changed`)
    : { ...outcome, reason: `${outcome.reason}, ${TOGETHER}` };
}

function judgeStage(inquiry: StageInquiry, isExplained: boolean): Outcome {
  const producer = inquiry.earlier.at(-1)?.handover;
  const promised = producer && promiseToConsumer(producer.code, inquiry.codes);
  const isProved = inquiry.isProved && !promised;
  const outcome: Outcome = isProved
    ? inquiry.proof("together, the stages reduce to the same normal form")
    : testStage(inquiry, isExplained);
  if (outcome.verdict === "differs" || outcome.verdict === "unknown") return outcome;
  if (promised?.isNew)
    return unknown("new-hazard", `a varying now promises ${promised.promise}, for which its readers give no ground`);

  if (producer && losesInvariance(producer.code)) return unknown("new-hazard", "a varying is no longer invariant");

  const { before, after, reading } = inquiry.bound;
  // A step that moves varyings leaves their bases for a later pass to recompute.
  if (after.baseClash && before.hasDistinctBases && varyingsOf(before) === varyingsOf(after))
    return unknown("interface-changed", after.baseClash);
  if (before === after || reading.wiring?.consumer !== "fragment") return outcome;
  if (hidesCaptures(before) || hidesCaptures(after))
    return unknown("unsupported", "unsupported: transform feedback whose outputs the text does not name");
  if (!before.shader.header.lacksFlags) return outcome;
  const assumption = "assuming that there is no transform feedback, which this Mesa does not print";
  return isProved
    ? { verdict: "tested", reason: `no difference on any input, ${TOGETHER}, ${assumption}`, assumption }
    : { ...outcome, reason: `${outcome.reason}, ${assumption}`, assumption };
}

/** An outcome for each stage, up to the first in which a difference shows. Throws `Unsupported`. */
export function judgePipeline(stages: Stages, options: CheckOptions): Outcome[] {
  const outcomes: Outcome[] = [];
  const { together = "fully" } = options;
  for (const inquiry of inquire(stages, options)) {
    const outcome = judgeStage(inquiry, together === "fully");
    outcomes.push(outcome);
    if (outcome.verdict === "differs" || (together === "until-failure" && !passes(outcome))) break;
  }
  return outcomes;
}
