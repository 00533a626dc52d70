import type { Reg } from "../core/program.js";
import type { Random } from "../core/random.js";
import { readsOf } from "../core/statements.js";
import type { Flow } from "../execute/flow.js";
import type { Lane, Value } from "../execute/lane.js";
import type { Machine } from "../execute/machine.js";
import type { Change } from "./changed-yields.js";
import { pickEarly, Sources, type Levers } from "./levers.js";

/** How far a run took the aim, and what may take it further. */
export interface Lead {
  progress: number;
  pick(random: Random): Levers;
}

const BLOCKERS_KEPT = 4;
const OPTIONAL_TURNS = 2;

/** Which of one side's changed yields have reached something observable. */
export class Watch {
  readonly flow: Flow;
  /** Those that have run, and have been hidden every time. */
  readonly hidden = new Set<number>();
  private aims = 0;
  private sources: Sources | undefined = undefined;
  private readonly turns: number[];

  constructor(
    private readonly machine: Machine,
    readonly yields: Change[],
    isConstant: (reg: Reg) => boolean,
  ) {
    this.flow = machine.follow(yields, isConstant);
    this.turns = yields.map(() => 0);
  }

  /** The hidden yields that keep a verdict from passing. */
  get missing(): Change[] {
    return this.yields.filter(({ isOptional }, number) => !isOptional && this.hidden.has(number));
  }

  get isSatisfied(): boolean {
    for (const number of this.hidden) if (!this.yields[number].isOptional) return false;
    return true;
  }

  /** Dismisses those of the hidden yields that `test` picks. */
  dismissAmongHidden(test: (hidden: Change[]) => Change[]): void {
    const numbers = new Map([...this.hidden].map((number) => [this.yields[number], number]));
    for (const change of test([...numbers.keys()])) this.dismiss(numbers.get(change)!);
  }

  /** Takes in the latest run, of which these words were compared. Says whether any yield was seen for the first time. */
  credit(words: Value[]): boolean {
    const { flow, hidden } = this;
    flow.ran.forEach((ran, number) => ran && flow.pending[number] && hidden.add(number));
    const seen = flow.reaching(words);
    for (const number of seen) this.dismiss(number);
    return seen.size > 0;
  }

  private dismiss(number: number): void {
    this.flow.pending[number] = 0;
    this.hidden.delete(number);
  }

  /** Whether a yield that is still followed lies in a block that passes the test. */
  hasPendingIn(test: (block: number) => boolean): boolean {
    return this.yields.some((_, number) => this.isPendingIn(number, test));
  }

  /**
   * The yield to work on next: of those that are hidden or in these blocks, one that has had the fewest turns. The
   * first is where a change starts, and an input that shows the last is often a step towards the others.
   */
  nextAim(unreached: Set<number>): number | undefined {
    const { yields, turns, hidden, flow } = this;
    const takesLast = this.aims++ % 3 === 2;
    let aim: number | undefined;
    for (let number = 0; number < yields.length; number++) {
      if (yields[number].isOptional && turns[number] >= OPTIONAL_TURNS) this.dismiss(number);
      if (!hidden.has(number) && !this.isPendingIn(number, (block) => unreached.has(block))) continue;
      if (aim === undefined || turns[number] < turns[aim] || (takesLast && turns[number] === turns[aim])) aim = number;
    }
    if (aim === undefined) return undefined;
    // What keeps one yield of a block from running keeps them all.
    const blockOf = (number: number): number | undefined => flow.nesting.of(yields[number].stmt).block;
    for (let number = 0; number < yields.length; number++)
      if (number === aim || (!hidden.has(number) && blockOf(number) === blockOf(aim))) turns[number]++;
    return aim;
  }

  /** Of the latest run, which must have had an aim. */
  lead(): Lead | undefined {
    const last = this.flow.blockers.toSorted((a, b) => b.index - a.index).slice(0, BLOCKERS_KEPT);
    const levers = last
      .map(({ register, lane }) => this.sourcesOf().leversOf([register], lane))
      .filter(({ cells }) => cells.length > 0);
    return levers.length > 0 ? { progress: last[0].index, pick: (random) => pickEarly(levers, random) } : undefined;
  }

  /** What a yield, and the branch around it, were computed from in a lane of the latest run. */
  leversOf(number: number, lane: Lane): Levers {
    const { stmt, part } = this.yields[number];
    const reads = readsOf(stmt);
    const own = part === undefined ? reads : [reads[stmt.kind === "copy" ? part : part + 1]];
    const { branch } = this.flow.nesting.of(stmt);
    return this.sourcesOf().leversOf(branch ? [...own, branch.condition] : own, lane);
  }

  private isPendingIn(number: number, test: (block: number) => boolean): boolean {
    return this.flow.pending[number] === 1 && test(this.flow.nesting.of(this.yields[number].stmt).block ?? -1);
  }

  private sourcesOf(): Sources {
    return (this.sources ??= new Sources(this.machine.program));
  }
}
