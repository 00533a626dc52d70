import type { Control, Stmt } from "../../core/program.js";
import { forEachStmt, loopDepths } from "../../core/statements.js";
import { GiveUp, isConstant, type Graph, type Term } from "../terms/graph.js";
import { and, andNot, or, restrict } from "../terms/logic.js";
import type { Arithmetic, Side } from "./arithmetic.js";
import { Hypothesis, type Equality, type Guess } from "./induction.js";
import { Lane } from "./lane.js";
import type { Loop, Subject } from "./subject.js";
import type { Checkpoint, Iteration, State, Trace } from "./trace.js";

type Exits = Record<"break" | "continue" | "return" | "end", State[]>;

const noExits = (): Exits => ({ break: [], continue: [], return: [], end: [] });

const MAX_TRIPS = 300;
const FEW_TRIPS = 4;
/** Mesa unrolls at most 32 trips, and an undefined value may need two more to reach a branch. */
const PEELED_TRIPS = 35;
const MAX_PEELING = 30_000;
/** The work after which a loop is no longer unrolled. Inside a summed loop it is done again for every guess. */
const MAX_UNROLLING = { outside: 60_000, inside: 6_000 };
export const DEEP_NEST = 8;
/** The clocks of one stretch between loop heads stay below this. */
const STRETCH = 2 ** 20;
const MAX_LOOPS = 2 ** 32 / STRETCH;

/**
 * - `unroll`: a loop is unrolled if that comes to an end, and otherwise summed up by one arbitrary iteration.
 * - `sum`: every loop that repeats is summed up.
 * - `cut`: a loop that cannot be unrolled is followed for a few trips. That can find inputs, and proves nothing.
 * - `peel`: such a loop is followed for many trips, and the rest is summed up, apart from the other program's loops.
 */
export type LoopTreatment = "unroll" | "sum" | "cut" | "peel";

export interface WalkOptions {
  arithmetic: Arithmetic;
  equality: Equality;
  side: Side;
  round: number;
  treatment: LoopTreatment;
}

/** Follows a program's control flow down every path at once. */
export class Walk {
  private readonly lane: Lane;
  private readonly loops: Iteration[] = [];
  private readonly meetings = new Map<Loop, number>();
  private settled = true;
  private deep?: boolean;
  /** Counts the branches with a known outcome that could have left the loop they are in. */
  private knownExits = 0;

  constructor(
    private readonly g: Graph,
    private readonly subject: Subject,
    private readonly options: WalkOptions,
  ) {
    this.lane = new Lane(g, subject, options.arithmetic);
  }

  trace(): Trace {
    const { g, lane, loops, subject } = this;
    const exits = noExits();
    const start = lane.start();
    const last = this.run(subject.program.body, start, exits);
    const end = this.join([...exits.end, ...exits.return, last]) ?? { ...start, path: g.false };
    const { effects, requirements, blocks, loads, reaches, values } = lane;
    return {
      storage: subject.storage,
      end: { path: end.path, contents: end.contents, clock: lane.clock(end) },
      dropped: lane.isHelper(end),
      effects,
      loops,
      requirements: new Set(requirements),
      blocks,
      loads,
      reaches,
      values,
      settled: this.settled,
    };
  }

  private run(body: Stmt[], entry: State | undefined, exits: Exits): State | undefined {
    let state = entry && { path: entry.path, contents: entry.contents };
    for (const stmt of body) {
      if (!state) break;
      this.g.spend();
      switch (stmt.kind) {
        case "if":
          state = this.branch(stmt, state, exits);
          break;
        case "loop":
          state = this.loop(stmt, state, exits);
          break;
        case "scope": {
          const inner: Exits = { ...exits, return: [] };
          const last = this.run(stmt.body, state, inner);
          state = this.join([...inner.return, last]);
          break;
        }
        case "jump":
          if (stmt.type === "terminate") this.lane.demote(state);
          exits[stmt.type === "terminate" || stmt.type === "halt" ? "end" : stmt.type].push(state);
          return undefined;
        default:
          this.lane.step(stmt, state);
      }
    }
    return state;
  }

  private branch(stmt: Extract<Control, { kind: "if" }>, state: State, exits: Exits): State | undefined {
    const { g } = this;
    const condition = this.lane.condition(stmt.condition, state);
    const paths = [and(g, state.path, condition), andNot(g, state.path, condition)];
    if ((isConstant(condition) || paths.includes(g.false)) && mayLeave(stmt)) this.knownExits++;
    const [a, b] = [stmt.then, stmt.else].map((body, i) =>
      paths[i] === g.false ? undefined : this.run(body, { path: paths[i], contents: state.contents }, exits),
    );
    if (!a || !b) return a ?? b;
    const path = a.path === paths[0] && b.path === paths[1] ? state.path : or(g, a.path, b.path);
    return { path, contents: this.subject.storage.merge(condition, a.contents, b.contents) };
  }

  /** The states must have paths that exclude each other. */
  private join(states: (State | undefined)[]): State | undefined {
    const { g } = this;
    return states.reduceRight((later, state) => {
      if (!state || !later) return state ?? later;
      const path = or(g, state.path, later.path);
      const condition = restrict(g, state.path, path);
      return { path, contents: this.subject.storage.merge(condition, state.contents, later.contents) };
    }, undefined);
  }

  /** Returns the state in which the lane goes round again. */
  private iterate(loop: Loop, top: State, exits: Exits): State | undefined {
    const inner: Exits = { ...exits, continue: [] };
    const last = this.run(loop.body, top, inner);
    return this.run(loop.continuing, this.join([...inner.continue, last]), inner);
  }

  private loop(loop: Loop, entry: State, outer: Exits): State | undefined {
    const exits = this.unrolled(loop, entry) ?? this.notUnrolled(loop, entry);
    outer.return.push(...exits.return);
    outer.end.push(...exits.end);
    return this.join(exits.break);
  }

  /** Succeeds only if no path is left that goes round once more. */
  private unrolled(loop: Loop, entry: State): Exits | undefined {
    const { g, subject } = this;
    if (subject.endless.has(loop)) return undefined;
    const exits = noExits();
    const [undo, loops, meetings, work] = [this.lane.mark(), this.loops.length, new Map(this.meetings), g.work];
    const outerExits = this.knownExits;
    let state: State | undefined = entry;
    const allowance = this.lane.loop ? MAX_UNROLLING.inside : MAX_UNROLLING.outside;
    for (let trips = 0; state && trips < MAX_TRIPS && g.work - work < allowance; trips++) {
      this.knownExits = 0;
      state = this.iterate(loop, state, exits);
      if (this.knownExits === 0 || this.options.treatment === "sum" || this.isDeep) break;
    }
    this.knownExits = outerExits;
    if (!state) return exits;

    subject.endless.add(loop);
    undo();
    this.loops.length = loops;
    this.meetings.clear();
    for (const [each, count] of meetings) this.meetings.set(each, count);
    return undefined;
  }

  /** Unrolling a deep nest would only spend the budget. */
  private get isDeep(): boolean {
    return (this.deep ??= loopDepths(this.subject.program.body).some((depth) => depth >= DEEP_NEST));
  }

  private notUnrolled(loop: Loop, entry: State): Exits {
    const { treatment } = this.options;
    if (treatment === "cut") return this.cutShort(loop, entry);
    return treatment === "peel" && this.lane.loop === 0 ? this.peeled(loop, entry) : this.summed(loop, entry);
  }

  /** The number of trips depends on the loop alone, so that each guess meets the same rest. */
  private peeled(loop: Loop, entry: State): Exits {
    const exits = noExits();
    const outerExits = this.knownExits;
    let size = 0;
    forEachStmt([loop], (stmt) => (size += stmt.kind === "loop" && stmt !== loop ? Infinity : 1));
    let state: State | undefined = entry;
    for (let trips = 0; state && trips < Math.min(PEELED_TRIPS, MAX_PEELING / size); trips++)
      state = this.iterate(loop, state, exits);
    this.knownExits = outerExits;
    const rest = state ? this.summed(loop, state) : noExits();
    for (const kind of ["break", "return", "end"] as const) exits[kind].push(...rest[kind]);
    return exits;
  }

  private cutShort(loop: Loop, entry: State): Exits {
    const exits = noExits();
    const outerExits = this.knownExits;
    let state: State | undefined = entry;
    for (let trips = 0; state && trips < FEW_TRIPS; trips++) state = this.iterate(loop, state, exits);
    this.knownExits = outerExits;
    return exits;
  }

  private summed(loop: Loop, entry: State): Exits {
    const { g, lane, subject, options } = this;
    const meeting = this.meetings.get(loop) ?? 0;
    this.meetings.set(loop, meeting + 1);
    if (!subject.guesses.has(loop)) subject.guesses.set(loop, []);
    const guess = ((subject.guesses.get(loop) as Guess[])[meeting] ??= new Map());

    const never = { path: g.false, clock: g.constant(0, 32) };
    const iteration: Iteration = { entry: this.checkpoint(entry), repeat: never, carried: [] };
    const apart = options.treatment === "peel" && options.side === "after" ? MAX_LOOPS / 2 : 0;
    const number = this.loops.push(iteration) + apart;
    if (number >= MAX_LOOPS) throw new GiveUp("too many loops");
    const restart = (state: State): State => lane.withClock(state, g.constant(number * STRETCH, 32));
    const hypothesis = new Hypothesis(g, subject.storage, guess, restart(entry).contents, number);

    const exits = noExits();
    const [outerLoop, outerExits] = [lane.loop, this.knownExits];
    lane.loop = number;
    const bottom = this.iterate(loop, { path: entry.path, contents: hypothesis.top }, exits);
    [lane.loop, this.knownExits] = [outerLoop, outerExits];
    if (bottom) {
      const { contents } = restart(bottom);
      iteration.repeat = this.checkpoint(bottom);
      iteration.carried = hypothesis.carried(contents);
      const same = (a: Term, b: Term): boolean => a === b || options.equality(bottom.path, a, b);
      if (hypothesis.widen(contents, options.round, same)) this.settled = false;
    }
    return exits;
  }

  private checkpoint(state: State): Checkpoint {
    return { path: state.path, clock: this.lane.clock(state) };
  }
}

const leavers = new WeakMap<Stmt, boolean>();

function mayLeave(stmt: Stmt): boolean {
  if (stmt.kind === "jump") return stmt.type !== "continue";
  if (stmt.kind !== "if") return false;
  if (!leavers.has(stmt)) leavers.set(stmt, stmt.then.some(mayLeave) || stmt.else.some(mayLeave));
  return leavers.get(stmt) as boolean;
}
