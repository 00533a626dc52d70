/**
 * A driver lays out its hardware interface by what a shader still uses, so two builds that optimise differently may end
 * in dumps that cannot be compared. Their pass logs then bridge them: from the last dump that they share, each side is
 * followed step by step.
 */
import { isAlarm, isSuspectedHang, passes, passesPlainly } from "../check/outcome.js";
import type { Judge } from "./judge.js";
import type { Finding } from "./result.js";
import type { Compiled, Series } from "./series.js";

interface Judged {
  name: string;
  before: Compiled;
  finding: Finding;
}

const isPlain = ({ finding }: Judged): boolean => passesPlainly(finding);

/** One shader's dumps in one log. Each step is judged at most once. */
class Trail {
  private readonly judged = new Map<number, Promise<Judged>>();

  private constructor(
    private readonly judge: Judge,
    private readonly series: Series,
    readonly dumps: Compiled[],
  ) {}

  /** Undefined if a dump is damaged. */
  static async of(judge: Judge, series: Series | undefined): Promise<Trail | undefined> {
    if (!series) return undefined;
    const revisions = await Promise.all([series, ...series.steps].map((_, index) => series.revision(index)));
    const dumps = revisions.flatMap(({ shaders }) => [...shaders.values()]);
    return dumps.every((dump) => dump.kind === "compiled") ? new Trail(judge, series, dumps) : undefined;
  }

  /** The step that starts from this dump. */
  from(index: number): Promise<Judged> | undefined {
    const step = this.series.steps[index];
    if (!step) return undefined;
    const [before, after] = this.dumps.slice(index);
    const pair = { before, after, linked: step.mayLink };
    const judged =
      this.judged.get(index) ??
      (after.judgeStep?.(this.judge, pair) ?? this.judge(pair)).then((finding) => ({
        name: step.name,
        before,
        finding,
      }));
    this.judged.set(index, judged);
    return judged;
  }

  /** The first step from `start` on that has this name, if one is given, and passes the test. */
  async find(
    start: number,
    test: (step: Judged) => unknown,
    name?: string,
    end = Infinity,
  ): Promise<Judged | undefined> {
    for (let index = start; index < Math.min(end, this.series.steps.length); index++) {
      if (name !== undefined && this.series.steps[index].name !== name) continue;
      const step = await this.from(index)!;
      if (await test(step)) return step;
    }
    return undefined;
  }
}

/** Two trails of one shader, and the last dumps in which they agree. */
interface Fork {
  trails: Trail[];
  at: number[];
}

async function forkOf(judge: Judge, older?: Series, newer?: Series): Promise<Fork | undefined> {
  const [before, after] = [await Trail.of(judge, older), await Trail.of(judge, newer)];
  if (!before || !after || before.dumps.length + after.dumps.length === 2) return undefined;
  const places = new Map(before.dumps.map(({ text }, index) => [text, index]));
  const last = after.dumps.findLastIndex(({ text }) => places.has(text));
  if (last >= 0) return { trails: [before, after], at: [places.get(after.dumps[last].text)!, last] };
  return passes(await judge({ before: before.dumps[0], after: after.dumps[0] }))
    ? { trails: [before, after], at: [0, 0] }
    : undefined;
}

/** The first dump of two logs if it is common to them, and the last that they share. */
export async function sharedDumps(judge: Judge, older?: Series, newer?: Series): Promise<Compiled[]> {
  const fork = await forkOf(judge, older, newer);
  if (!fork) return [];
  const [before, after] = fork.trails.map(({ dumps }) => dumps[0]);
  const last = fork.trails[0].dumps[fork.at[0]];
  if (last === before) return [last];
  const isCommon = before.text === after.text || passes(await judge({ before, after }));
  return isCommon ? [before, last] : [last];
}

/** Whether the builds part in an optimisation. If they part where a layout is chosen, that choice is what changed. */
async function partsPlainly({ trails, at }: Fork): Promise<boolean> {
  const [older, newer] = await Promise.all(trails.map((trail, side) => trail.from(at[side])));
  const steps = [older, newer].filter((step) => step !== undefined);
  return older && newer && older.name === newer.name ? steps.every(isPlain) : steps.some(isPlain);
}

/** A stage's varyings are laid out by what the other stages use. */
async function neighbourPartsPlainly(judge: Judge, before: Compiled, after: Compiled): Promise<boolean> {
  if (after.stage === "compute" || after.stage === "kernel") return false;
  const [older, newer] = [(await before.wholeLog?.()) ?? [], (await after.wholeLog?.()) ?? []];
  for (const series of newer) {
    const twin = older.find(({ name }) => name === series.name);
    const fork = await forkOf(judge, twin, series);
    const stage = fork?.trails[0].dumps[0].stage;
    if (fork && stage !== after.stage && stage !== "compute" && (await partsPlainly(fork))) return true;
  }
  return false;
}

/** An alarm in the newer log that the same pass does not raise in the older. */
function newAlarm({ trails: [older, newer], at }: Fork, steps: number): Promise<Judged | undefined> {
  const alarms = ({ finding }: Judged): boolean => isAlarm(finding.verdict) || isSuspectedHang(finding);
  const isNew = async (step: Judged): Promise<boolean> => alarms(step) && !(await older.find(at[0], alarms, step.name));
  return newer.find(at[1], isNew, undefined, at[1] + steps);
}

async function firstOnEachSide({ trails, at }: Fork, test: (step: Judged) => boolean): Promise<Judged[]> {
  const found = [await trails[0].find(at[0], test), await trails[1].find(at[1], test)];
  return found.filter((step) => step !== undefined);
}

const BRIDGED = "each build's later passes keep the behaviour of a dump that both logs share";

function unsettled(why: string): Finding {
  const reason = `the builds optimise differently and may have chosen different layouts; ${why}`;
  return { verdict: "unknown", obstacle: "interface-changed", reason };
}

/** Takes the verdict on two last dumps, and returns a better one if their logs give it. */
export async function bridge(judge: Judge, direct: Finding, before: Compiled, after: Compiled): Promise<Finding> {
  const isOpen = direct.verdict === "differs" || (direct.verdict === "unknown" && !direct.gap);
  if (!isOpen || !before.passes || !after.passes) return direct;
  const { interfaceOf, usesHardwareInterface } = await import("../link/hardware-interface.js");
  if (!usesHardwareInterface(after.shader())) return direct;
  const fork = await forkOf(judge, await before.passes(), await after.passes());
  if (!fork) return direct;

  const mayHaveMoved = (await partsPlainly(fork)) || (await neighbourPartsPlainly(judge, before, after));
  if (!mayHaveMoved && direct.verdict === "differs") return direct;
  // Builds that part where a layout is chosen have changed that step, and judging all later ones takes minutes.
  const alarm = await newAlarm(fork, mayHaveMoved ? Infinity : 1);
  if (alarm) return { ...alarm.finding, reason: `in ${alarm.name}: ${alarm.finding.reason}` };
  if (!mayHaveMoved) return direct;

  const layouts = await firstOnEachSide(fork, (step) => !isPlain(step));
  if (layouts.length === 0 && direct.verdict === "differs") return direct;
  const [open] = await firstOnEachSide(fork, (step) => !passes(step.finding));
  if (direct.verdict === "unknown" && open) return direct;
  if (open) return unsettled(`${open.name} is not decided: ${open.finding.reason}`);
  const [older, newer] = layouts.map((step) => interfaceOf(step.before.shader()));
  if (direct.verdict === "differs" && older === newer) return unsettled(`if they have not, ${direct.reason}`);
  return { verdict: "tested", reason: BRIDGED, assumption: "that each build's driver follows its own layout" };
}
