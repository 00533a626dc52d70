import type { Pair, Program } from "../core/program.js";
import type { Execution, Machine } from "../execute/machine.js";
import { absorbedIn, changedYields, printsOf, type Change, type NormalForms, type Prints } from "./changed-yields.js";
import type { Trial } from "./examiner.js";
import { Watch } from "./watch.js";

/** What a prover knows of the changes that need no test. */
export interface Advice {
  normalForms: NormalForms;
  isConstant(side: number, reg: number): boolean;
  /** Removes blocks from `unreached`. `enteredInVain` is as in `Evidence`. */
  dismissBlocks(unreached: Set<number>[], enteredInVain: Set<number>): void;
  /** Those of the yields on which nothing observable depends. */
  unobservable(code: Program, yields: Change[]): Change[];
}

/** Which of the changes the runs have tested. */
export class Coverage {
  /** For each side, the changed blocks that no informative run has entered yet. */
  readonly unreached: [Set<number>, Set<number>];
  /** For each side, the changed yields. There are none until `watch` is called. */
  watches: Watch[] = [];

  advice: Advice | undefined = undefined;

  /** The yields that have been examined for a reason to dismiss them. */
  private readonly examined = new Set<Change>();
  private prints: Prints[] = [];
  private readonly seen: Uint8Array[];
  private readonly scores = new Set<number>();

  constructor(
    private readonly pair: Pair,
    changed: [Set<number>, Set<number>],
  ) {
    this.unreached = [new Set(changed[0]), new Set(changed[1])];
    this.seen = [pair.before, pair.after].map(({ blocks }) => new Uint8Array(blocks.length));
  }

  get hasUnreached(): boolean {
    return this.unreached.some(({ size }) => size > 0);
  }

  get isComplete(): boolean {
    return !this.hasUnreached && this.watches.every(({ isSatisfied }) => isSatisfied);
  }

  /** Whether even the optional yields have been seen. */
  get isExhaustive(): boolean {
    return !this.hasUnreached && this.watches.every(({ hidden }) => hidden.size === 0);
  }

  get hasExamined(): boolean {
    return this.examined.size > 0;
  }

  watch(machines: Machine[], advice?: Advice): void {
    this.prints = printsOf(this.pair, advice?.normalForms);
    const changed = changedYields(this.pair, this.prints);
    this.advice = advice;
    this.watches = machines.map(
      (machine, side) => new Watch(machine, changed[side], (reg) => Boolean(advice?.isConstant(side, reg))),
    );
  }

  /** Whether a run entered a new block that has changed yields. */
  meetsChanges({ reached }: Execution, side: number): boolean {
    const isNew = (block: number): boolean => reached[block] && !this.seen[side][block];
    const isFirst = this.scores.size === 0;
    const test = (block: number): boolean => isFirst || isNew(block);
    return (isFirst || reached.some((_, block) => isNew(block))) && Boolean(this.watches[side]?.hasPendingIn(test));
  }

  /** Takes in a run. Says whether it showed a new yield, and whether it is new in any other way. */
  credit({ executions, observed = [] }: Trial, followed: boolean[]): { showsMore: boolean; isNovel: boolean } {
    const shown = executions?.map((_, side) => followed[side] && this.watches[side].credit(observed));
    const novel = executions?.map((execution, side) => this.isNovel(execution, side));
    return { showsMore: Boolean(shown?.includes(true)), isNovel: Boolean(novel?.includes(true)) };
  }

  /** Takes over the blocks that a test of the same pair with conditions forced has covered in full. */
  include(forced: Coverage): void {
    forced.watches.forEach(({ missing, flow }, side) => {
      const open = new Set([...forced.unreached[side], ...missing.map(({ stmt }) => flow.nesting.of(stmt).block)]);
      for (const block of this.unreached[side]) if (!open.has(block)) this.unreached[side].delete(block);
    });
  }

  dismissBlocks(enteredInVain: Set<number>): void {
    if (this.hasUnreached) this.advice?.dismissBlocks(this.unreached, enteredInVain);
  }

  /**
   * Dismisses the hidden yields that cannot be observed, and those that would have agreed if they had been: `byValue`
   * gives equal forms to registers that took the same values on the inputs tried.
   */
  dismissYields(byValue: () => NormalForms): void {
    const fresh = this.watches.flatMap(({ missing }) => missing).filter((change) => !this.examined.has(change));
    if (fresh.length === 0) return;
    for (const change of fresh) this.examined.add(change);
    for (const [side, watch] of this.watches.entries()) {
      const program = side ? this.pair.after : this.pair.before;
      const absorbed = absorbedIn(program, this.prints[side], this.prints[1 - side]);
      watch.dismissAmongHidden((hidden) => hidden.filter(({ stmt }) => absorbed.has(stmt)));
      if (!watch.isSatisfied) watch.dismissAmongHidden((hidden) => this.advice?.unobservable(program, hidden) ?? []);
    }
    if (this.watches.every(({ isSatisfied }) => isSatisfied)) return;

    for (const [side, changes] of changedYields(this.pair, printsOf(this.pair, byValue(), true)).entries()) {
      const changed = new Set(changes.map(({ stmt }) => stmt));
      // An arm that is never chosen leaves no trace in the values.
      const isSettled = ({ stmt, part, isOptional }: Change): boolean =>
        !changed.has(stmt) && (stmt.kind !== "alu" || part === undefined || isOptional === true);
      this.watches[side].dismissAmongHidden((hidden) => hidden.filter(isSettled));
    }
  }

  /** Whether a run entered a new block, or satisfied a number of equalities that none had before. */
  private isNovel({ reached, findings }: Execution, side: number): boolean {
    const score = Math.min(findings.equalities, 64) * 2 + side;
    let isNew = !this.scores.has(score);
    this.scores.add(score);
    for (let block = 0; block < reached.length; block++) {
      if (!reached[block] || this.seen[side][block]) continue;
      this.seen[side][block] = 1;
      this.unreached[side].delete(block);
      isNew = true;
    }
    return isNew;
  }
}
