/** Keeps enough of a log to judge a step of linking together with the other stages of its pipeline. */
import type { FollowedDump, LoggedShader } from "../nir/logs/follow.js";
import { hasVaryings, isOfSeparableProgram, pipelinesOf } from "../nir/logs/pipelines.js";
import type { Judge, Pair } from "../series/judge.js";
import { judgeLinks, type StageLog } from "../series/linking.js";
import type { Finding } from "../series/result.js";
import type { Compiled } from "../series/series.js";
import { compiledFrom } from "./entries.js";

/** What one judge has found, by the dump that a step ends in. */
interface Findings {
  alone: WeakMap<FollowedDump, Promise<Finding>>;
  linked: WeakMap<FollowedDump, Promise<Finding>>;
}

interface Held {
  followed: FollowedDump;
  /** The characters of the log up to it. */
  position: number;
}

const NOT_JUDGED: Finding = { verdict: "unknown", obstacle: "interface-changed", reason: "it comes after linking" };

export class LogPipelines {
  private readonly held: Held[] = [];
  private position = 0;
  private hasEnded = false;
  private waiting: { position: number; resume(): void }[] = [];
  private readonly findings = new WeakMap<Judge, Findings>();

  /** A step is judged with the dumps that lie within `reach` characters of it. */
  constructor(private readonly reach = Infinity) {}

  /** `onJudgedAlone` is called once the step needs nothing more than that the log be read on. */
  add(followed: FollowedDump, onJudgedAlone?: () => void): Compiled["judgeStep"] {
    const position = (this.position += followed.dump.text.length);
    this.resume();
    while (this.held.length > 0 && this.held[0].position < position - 3 * this.reach) this.held.shift();
    const mayLink = hasVaryings(followed.shader.stage);
    if (mayLink) this.held.push({ followed, position });
    const judgeStep = async (judge: Judge, pair: Pair): Promise<Finding> => {
      if (!mayLink) return judge({ ...pair, isOneOfMany: true });
      const alone = await this.judgeAlone(judge, followed, pair);
      if (!alone.mayLink) return alone;
      onJudgedAlone?.();
      const held = await this.heldAround(position);
      const { linked } = this.findingsOf(judge);
      if (!linked.has(followed)) this.link(judge, pair, followed.shader, held);
      const finding = { ...(await (linked.get(followed) ?? alone)) };
      delete finding.mayLink;
      return finding;
    };
    return (judge, pair) => (pair.before.text === followed.previous?.text ? judgeStep(judge, pair) : undefined);
  }

  end(): void {
    this.hasEnded = true;
    this.resume();
  }

  private hasPassed(position: number): boolean {
    return this.hasEnded || this.position - position > this.reach;
  }

  private resume(): void {
    if (this.waiting.length === 0) return;
    for (const { position, resume } of this.waiting) if (this.hasPassed(position)) resume();
    this.waiting = this.waiting.filter(({ position }) => !this.hasPassed(position));
  }

  private heldAround(position: number): Promise<FollowedDump[]> {
    return new Promise((resolve) => {
      this.waiting.push({ position, resume: () => resolve(this.held.map(({ followed }) => followed)) });
      this.resume();
    });
  }

  private findingsOf(judge: Judge): Findings {
    if (!this.findings.has(judge)) this.findings.set(judge, { alone: new WeakMap(), linked: new WeakMap() });
    return this.findings.get(judge)!;
  }

  private judgeAlone(judge: Judge, step: FollowedDump, pair: Pair): Promise<Finding> {
    if (pair.before.text === pair.after.text) return Promise.resolve({ verdict: "identical", reason: "the same text" });
    const { alone } = this.findingsOf(judge);
    if (!alone.has(step))
      alone.set(step, judge({ ...pair, linked: step.afterGap, findsLinking: true, isOneOfMany: true }));
    return alone.get(step)!;
  }

  /** Starts judging every step of the shader's pipeline. */
  private link(plain: Judge, { assume, intrinsics }: Pair, shader: LoggedShader, held: FollowedDump[]): void {
    const members = pipelinesOf([...new Set(held.map((each) => each.shader))]).find((each) => each.includes(shader));
    const isSeparable = members !== undefined && isOfSeparableProgram(members[members.length - 1].last);
    if (!members || (members.length === 1 && !isSeparable)) return;
    const histories = members.map((member) => held.filter((each) => each.shader === member));
    const isWhole = histories.every(
      (history, i) =>
        history[0].dump.line <= (members[i].since ?? Infinity) && history.every(({ dump }) => !dump.damage),
    );
    const usable = histories.map(beforeDamage);
    if (usable.some((history) => history.length === 0)) return;

    const stageLog = async ([first, ...later]: FollowedDump[]): Promise<StageLog> => {
      const steps = first.previous && !first.previous.damage ? [first, ...later] : later;
      const dumps = [steps[0]?.previous ?? first.dump, ...steps.map(({ dump }) => dump)].map((dump) =>
        compiledFrom(dump),
      );
      const { callsHardwareInterface } = await import("../link/hardware-interface.js");
      // A driver's late steps cost the most, and none of them links.
      const findings = steps.map((step, i) =>
        !this.findingsOf(plain).alone.has(step) && callsHardwareInterface(dumps[i].text)
          ? NOT_JUDGED
          : this.judgeAlone(plain, step, { assume, intrinsics, before: dumps[i], after: dumps[i + 1] }),
      );
      return { dumps, findings: await Promise.all(findings), gaps: steps.map(({ afterGap }) => Boolean(afterGap)) };
    };
    const judge: Judge = (pair) => plain({ assume, intrinsics, ...pair });
    const found = Promise.all(usable.map(stageLog)).then((stages) =>
      judgeLinks(judge, { stages, isWhole, isSeparable }),
    );
    const { linked } = this.findingsOf(plain);
    usable.forEach((history, stage) =>
      history.forEach((step, i) => {
        // Counted from the end, since a history's first dump may or may not be a step.
        if (!linked.has(step))
          linked.set(
            step,
            found.then((findings) => findings[stage].at(i - history.length)!),
          );
      }),
    );
  }
}

function beforeDamage(history: FollowedDump[]): FollowedDump[] {
  const damaged = history.findIndex(({ dump }) => dump.damage);
  return damaged < 0 ? history : history.slice(0, damaged);
}
