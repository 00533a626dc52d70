/**
 * Linking changes several stages at once and prints nothing, so each stage shows its part at its own next dump. The
 * steps that may be such parts are grouped into **links**, each of which must keep the behaviour of the pipeline.
 */
import { isAlarm, passes, passesPlainly, type CheckOptions } from "../check/outcome.js";
import type { Judge } from "./judge.js";
import type { Finding } from "./result.js";
import type { Compiled } from "./series.js";

/** One shader's dumps in a log. `findings[i]` is the verdict on the step from dump `i` alone. */
export interface StageLog {
  dumps: Compiled[];
  findings: Finding[];
  /** For each step, whether other work came between its two dumps. */
  gaps: boolean[];
}

export interface PipelineLog {
  stages: StageLog[];
  /** Whether the log holds all of it, so that a missing part of a link is missing in the compiler too. */
  isWhole: boolean;
  isSeparable: boolean;
}

/** For each stage, how many of its waiting steps belong to the link. */
type Link = number[];

/** The most steps of one stage, and the most links of one kind, that are tried for one step. */
const MOST = { steps: 3, links: 16 };

const sizeOf = (link: Link): number => link.reduce((sum, count) => sum + count, 0);

/** The verdict on a step for which no link holds. Unless one was left `open`, all of them differ. */
function undecided(alone: Finding, open: Finding | undefined): Finding {
  if (isAlarm(alone.verdict)) return alone;
  if (open) {
    const addsCause = alone.verdict === "unknown" && open.obstacle !== alone.obstacle;
    return addsCause ? { ...alone, reason: `${alone.reason}; in its pipeline, ${open.reason}` } : alone;
  }
  const reason = "the stages no longer fit each other, but the log may not show all that linking did to them";
  return { verdict: "unknown", obstacle: "interface-changed", reason };
}

class Stage {
  /** The steps that may be parts of links and have yet to be placed in one. */
  readonly waiting: number[];
  /** The first dump after the last step that was. */
  settled = 0;

  constructor(readonly log: StageLog) {
    this.waiting = log.findings.flatMap(({ mayLink }, step) => (mayLink ? step : []));
  }

  lineOf(dump: number): number {
    return this.log.dumps[dump].origin!.line;
  }

  /** Whether the step was under way at some time between two lines of the log. */
  overlaps(step: number, [from, to]: number[]): boolean {
    return this.lineOf(step) < to && this.lineOf(step + 1) > from;
  }

  /** Its latest dump by then in which the varyings are still the API's. */
  async dumpAt(line: number): Promise<Compiled> {
    const { callsHardwareInterface } = await import("../link/hardware-interface.js");
    const { dumps } = this.log;
    let index = Math.min(this.waiting[0] ?? Infinity, dumps.length - 1);
    while (index > this.settled && (this.lineOf(index) > line || callsHardwareInterface(dumps[index].text))) index--;
    return dumps[index];
  }

  take(count: number): number[] {
    const steps = this.waiting.splice(0, count);
    if (count > 0) this.settled = steps[count - 1] + 1;
    return steps;
  }
}

class Linker {
  readonly findings: Finding[][];
  private readonly stages: Stage[];
  /** Until a link fails or goes undecided, the stages are known to fit each other. */
  private mayAlarm: boolean;

  constructor(
    private readonly judge: Judge,
    private readonly log: PipelineLog,
  ) {
    this.stages = log.stages.map((stage) => new Stage(stage));
    this.findings = log.stages.map(({ findings }) => [...findings]);
    this.mayAlarm = log.isWhole;
  }

  async settle(): Promise<void> {
    for (;;) {
      const ends = this.stages.map((stage) => (stage.waiting.length ? stage.lineOf(stage.waiting[0] + 1) : Infinity));
      if (Math.min(...ends) === Infinity) return;
      await this.place(ends.indexOf(Math.min(...ends)));
    }
  }

  /** Finds a link for the first waiting step of a stage, or else gives up on that step. */
  private async place(own: number): Promise<void> {
    const stage = this.stages[own];
    const [step] = stage.waiting;
    const alone = this.findings[own][step];
    const window = [stage.lineOf(step), stage.lineOf(step + 1)];
    const links = this.linksFor(own, window);
    const failures: Finding[] = [];
    for (const link of links) {
      const finding = await this.judgeLink(link, window, "until-failure");
      if (passes(finding)) return this.accept(link, finding);
      failures.push(finding);
    }

    const mayReject = !isAlarm(alone.verdict) && this.showsAllOf(own, window);
    let open: Finding | undefined;
    for (const [i, failure] of failures.entries()) {
      if (open || isAlarm(failure.verdict)) continue;
      // A stage after the undecided one may still differ.
      const whole = mayReject ? await this.judgeLink(links[i], window, "quickly") : failure;
      if (!isAlarm(whole.verdict)) open = whole;
    }
    if (!open && mayReject) return this.reject(links[0], await this.judgeLink(links[0], window, "fully"));
    this.findings[own][step] = undecided(alone, open);
    this.mayAlarm &&= isAlarm(alone.verdict);
    stage.take(1);
  }

  /** First the steps that were under way at the same time, then all up to some line, then any few, then all. */
  private linksFor(own: number, window: number[]): Link[] {
    const likeliest = this.stages.map((stage, i) =>
      i === own ? 1 : stage.waiting.findLastIndex((step) => stage.overlaps(step, window)) + 1,
    );
    let links: Link[] = [[]];
    for (const [i, { waiting }] of this.stages.entries()) {
      const counts = [...Array(Math.min(waiting.length, MOST.steps) + 1).keys()].slice(Number(i === own));
      links = links.flatMap((link) => counts.map((count) => [...link, count]));
    }
    const smallest = links.toSorted((a, b) => sizeOf(a) - sizeOf(b)).slice(0, MOST.links);
    const ends = this.stages.flatMap((stage) => stage.waiting.map((step) => stage.lineOf(step + 1)));
    const upTo = (line: number): Link =>
      this.stages.map((stage) => stage.waiting.filter((step) => stage.lineOf(step + 1) <= line).length);
    const inOrder = ends.toSorted((a, b) => a - b).map(upTo);
    const all = [likeliest, ...inOrder.slice(0, MOST.links), ...smallest, inOrder[inOrder.length - 1]];
    return [...new Map(all.map((link) => [link.join(), link])).values()];
  }

  /** Judges the stages that the link changes, and their neighbours. */
  private async judgeLink(link: Link, [, line]: number[], together: CheckOptions["together"]): Promise<Finding> {
    const [first, end] = [Math.max(link.findIndex(Boolean) - 1, 0), link.findLastIndex(Boolean) + 2];
    const program = await Promise.all(
      this.stages.slice(first, end).map(async (stage, i): Promise<[Compiled, Compiled]> => {
        const [{ waiting, log }, count] = [stage, link[first + i]];
        if (count > 0) return [log.dumps[waiting[0]], log.dumps[waiting[count - 1] + 1]];
        const unchanged = await stage.dumpAt(line);
        return [unchanged, unchanged];
      }),
    );
    const [[before, after]] = program;
    return this.judge({ before, after, program, together, isSeparable: this.log.isSeparable && end >= link.length });
  }

  /** Whether the log shows, in a form that was judged, what became of the other stages during a step. */
  private showsAllOf(own: number, window: number[]): boolean {
    const { log, waiting } = this.stages[own];
    const isShown = (stage: Stage): boolean =>
      (!log.gaps[waiting[0]] || stage.lineOf(stage.log.dumps.length - 1) > window[1]) &&
      stage.log.findings.every(
        (finding, step) => finding.mayLink || passesPlainly(finding) || !stage.overlaps(step, window),
      );
    return this.mayAlarm && this.stages.every((stage, i) => i === own || isShown(stage));
  }

  private take(link: Link): [stage: number, step: number][] {
    return this.stages.flatMap((stage, i) => stage.take(link[i]).map((step): [number, number] => [i, step]));
  }

  private accept(link: Link, finding: Finding): void {
    const parts = this.take(link).map(([stage, step]) => ({ stage, step, alone: this.findings[stage][step] }));
    for (const { stage, step, alone } of parts) {
      // A change that no other stage makes up for is a fault, even in a varying that nothing reads.
      const isCompensated = parts.some((other) => other.stage !== stage && !passesPlainly(other.alone));
      if (!passesPlainly(alone) && (!isAlarm(alone.verdict) || isCompensated)) this.findings[stage][step] = finding;
    }
  }

  private reject(link: Link, finding: Finding): void {
    const parts = this.take(link);
    this.mayAlarm = false;
    // Another stage's own fault explains the difference.
    if (parts.some(([stage, step]) => isAlarm(this.findings[stage][step].verdict))) return;
    for (const [stage, step] of parts) this.findings[stage][step] = finding;
  }
}

/** For each stage, the verdict on each of its steps. */
export async function judgeLinks(judge: Judge, log: PipelineLog): Promise<Finding[][]> {
  const linker = new Linker(judge, log);
  // A malformed dump is no part of any pipeline.
  if (!linker.findings.flat().some(({ gap }) => gap)) await linker.settle();
  return linker.findings;
}
