import { groupBy } from "../core/group-by.js";
import { anyAddress } from "./symbolic/induction.js";
import type { Traces } from "./symbolic/index.js";
import type { Contents } from "./symbolic/storage.js";
import type { Checkpoint, Effect, Reach } from "./symbolic/trace.js";
import { nothing, type Value } from "./symbolic/value.js";
import type { Graph, Term } from "./terms/graph.js";
import { equal } from "./terms/integer.js";
import { all, and, andNot, or, xor } from "./terms/logic.js";

/** A claim that two terms are equal wherever `given` holds and the behaviour of *before* is defined. */
export interface Goal {
  given: Term;
  left: Term;
  right: Term;
}

/** Collects the goals that together say that *after* refines *before*, leaving out those that hold at sight. */
class Goals {
  readonly open = new Map<string, Goal>();

  constructor(
    private readonly g: Graph,
    private readonly traces: Traces,
    private readonly comparesOutputs: boolean,
  ) {}

  equal(given: Term, left: Term, right: Term): void {
    const { g } = this;
    if (left === right || given === g.false) return;
    if (left.width !== right.width) return this.never(given);
    if (left.width === 1 && and(g, given, xor(g, left, right)) === g.false) return;
    this.open.set(`${given.id} ${left.id} ${right.id}`, { given, left, right });
  }

  never(condition: Term): void {
    this.equal(condition, this.g.true, this.g.false);
  }

  refines(given: Term, before: Value, after: Value): void {
    if (before.bits === after.bits && before.defined === after.defined) return;
    const promised = and(this.g, given, before.defined);
    this.equal(promised, before.bits, after.bits);
    this.equal(given, before.defined, and(this.g, before.defined, after.defined));
  }

  inStep(before: Checkpoint, after: Checkpoint): void {
    this.equal(this.g.true, before.path, after.path);
    this.equal(before.path, before.clock, after.clock);
  }

  outputs(given: Term, older: Contents, newer: Contents): void {
    const { g } = this;
    if (!this.comparesOutputs) return;
    const [before, after] = [this.traces.before.storage, this.traces.after.storage];
    for (const [name, area] of before.areas) {
      if (area.space.kind !== "output") continue;
      const twin = after.areas.get(name);
      const addresses = before.hasComputedStores(older, area)
        ? [anyAddress(g)]
        : [...area.cells.keys()].map((address) => g.constant(address, 32));
      for (const address of addresses) {
        const kept = twin ? after.loadCell(newer, twin, address) : nothing(g, 32);
        this.refines(given, before.loadCell(older, area, address), kept);
      }
    }
    // Writing an output at all can matter: a depth that is not written is the rasteriser's.
    for (const [name, area] of after.areas) {
      if (area.space.kind === "output" && !before.areas.has(name))
        this.never(and(g, given, after.loadCell(newer, area, anyAddress(g)).defined));
    }
  }

  /** Given that the two end on the same clock, the sequences are equal if effects with equal clocks are. */
  effects(): void {
    const { g } = this;
    const [before, after] = [this.traces.before.effects, this.traces.after.effects];
    const isAligned = (effect: Effect, i: number): boolean =>
      effect.clock === after[i].clock && effect.state.path === after[i].state.path;
    if (before.length === after.length && before.every(isAligned))
      return before.forEach((effect, i) => this.effect(effect.state.path, effect, after[i]));
    for (const older of before) {
      for (const newer of after) {
        g.spend();
        const together = equal(g, older.clock, newer.clock);
        if (together !== g.false) this.effect(all(g, [together, older.state.path, newer.state.path]), older, newer);
      }
    }
  }

  /** A load that may fault must run only where before touches the same address. */
  speculation(): void {
    const { g, traces } = this;
    const known = groupBy(traces.before.reaches, ({ space }) => space.name);
    for (const { space, at, path, mayFault } of traces.after.reaches) {
      const earlier = mayFault ? known.get(space.name)?.filter((each) => each.at.length === at.length) : undefined;
      if (!earlier?.some((each) => each.path !== g.true)) continue;
      g.spend(earlier.length >> 3);
      const alike = earlier.filter((each) => each.at.every((term, i) => term === at[i]));
      if (alike.some((each) => each.path === path)) continue;
      const touches = (each: Reach): Term => all(g, [each.path, ...each.at.map((term, i) => equal(g, term, at[i]))]);
      const isTouched = (alike.length ? alike : earlier).reduce((sofar, each) => or(g, sofar, touches(each)), g.false);
      this.equal(path, g.true, isTouched);
    }
  }

  private effect(given: Term, before: Effect, after: Effect): void {
    if (given === this.g.false) return;
    if (before.what !== after.what || before.operands.length !== after.operands.length) return this.never(given);
    this.equal(given, before.performed, after.performed);
    const performed = and(this.g, given, before.performed);
    before.operands.forEach((operand, i) => {
      // Even a store of an undefined value must not grow.
      if (operand.bits.width !== after.operands[i].bits.width) this.never(given);
      else this.refines(performed, operand, after.operands[i]);
    });
    if (before.showsOutputs) this.outputs(given, before.state.contents, after.state.contents);
  }
}

/** Undefined if the loops do not pair up, so that no set of goals would do. */
export function goalsOf(g: Graph, traces: Traces, stage: string, comparesOutputs: boolean): Goal[] | undefined {
  const { before, after } = traces;
  if (before.loops.length !== after.loops.length) return undefined;
  const goals = new Goals(g, traces, comparesOutputs);
  before.loops.forEach((loop, i) => {
    goals.inStep(loop.entry, after.loops[i].entry);
    goals.inStep(loop.repeat, after.loops[i].repeat);
  });
  goals.inStep(before.end, after.end);
  goals.equal(before.end.path, before.dropped, after.dropped);
  if (stage !== "geometry")
    goals.outputs(andNot(g, before.end.path, before.dropped), before.end.contents, after.end.contents);
  goals.effects();
  goals.speculation();
  for (const condition of after.requirements)
    if (!before.requirements.has(condition)) goals.equal(g.true, g.true, condition);
  return [...goals.open.values()];
}
