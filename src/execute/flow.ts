import type { Code, CrossLane, Operation, Reg, Stmt } from "../core/program.js";
import { readsOf, writesOf, type Yield } from "../core/statements.js";
import { Influences, type Influence } from "./influence.js";
import type { Lane, Stored, Value } from "./lane.js";
import { maskingOf } from "./masking.js";
import { Nesting, type Branch } from "./nesting.js";
import type { LaneStep, Running } from "./running.js";
import type { Variables } from "./variables.js";

type Of<Kind> = Extract<Operation, { kind: Kind }>;

/** A value that kept the aim from running or from going further, and so is worth changing. */
export interface Blocker {
  /** Of the statement where that happened, in program order. */
  index: number;
  register: Reg;
  lane: Lane;
}

const MAX_BLOCKERS = 500;
const NOT_FOLLOWED = -1;
const WHOLE = -1;

const isKill = (stmt: Stmt): boolean => stmt.kind === "demote" || (stmt.kind === "jump" && stmt.type === "terminate");

/**
 * Follows chosen yields through one run at a time. A yield's influence ends where it is overwritten, not selected, or
 * absorbed. Yields go by their index in the list that is given.
 */
export class Flow {
  readonly nesting: Nesting;
  /** Those that are still followed. */
  readonly pending: Uint8Array;
  /** Those whose statement ran. */
  readonly ran: Uint8Array;
  /** The one whose blockers are noted. */
  aim: number | undefined = undefined;
  blockers: Blocker[] = [];

  private readonly sets = new Influences();
  private readonly numbers = new Map<Stmt, number[]>();
  private readonly inWords = new Map<Value, Influence>();
  private readonly touched: Stored[] = [];
  private readonly files = new Map<object, Int32Array>();
  private armsOfAim = new Set<Stmt[]>();
  /** What decided a branch, or was handed to an operation without a model. */
  private decisive: Influence = 0;

  constructor(
    private readonly program: Code,
    private readonly yields: Yield[],
    private readonly isConstant: (reg: Reg) => boolean,
    private readonly variables: Variables,
    private readonly running: Running,
  ) {
    this.nesting = new Nesting(program.body, (stmt) => variables.homeOf(stmt));
    this.pending = new Uint8Array(yields.length).fill(1);
    this.ran = new Uint8Array(yields.length);
    yields.forEach(({ stmt, part = WHOLE }, number) => {
      if (!this.numbers.has(stmt)) this.numbers.set(stmt, []);
      this.numbers.get(stmt)![part + 1] = number;
    });
  }

  begin(lanes: Lane[]): void {
    this.sets.clear();
    this.inWords.clear();
    this.ran.fill(0);
    this.decisive = 0;
    this.blockers = [];
    this.armsOfAim = this.aim === undefined ? new Set() : this.nesting.armsAround(this.yields[this.aim].stmt);
    this.running.memory.onTouch = (stored) => this.touched.push(stored);
    for (const lane of lanes) {
      if (!this.files.has(lane.bits)) this.files.set(lane.bits, new Int32Array(lane.bits.length));
      lane.influences = this.files.get(lane.bits)!.fill(0);
    }
  }

  /** The yields that reached a branch, an opaque operation or one of these words. */
  reaching(words: Value[]): Set<number> {
    const { sets, inWords } = this;
    return sets.membersOf(words.reduce((all, word) => sets.union(all, inWords.get(word) ?? 0), this.decisive));
  }

  branch(stmt: Branch, active: Lane[]): void {
    for (const lane of active) {
      this.decisive = this.sets.union(this.decisive, lane.influences[stmt.condition]);
      if (this.aim === undefined) continue;
      const [taken, other] = lane.bits[stmt.condition] ? [stmt.then, stmt.else] : [stmt.else, stmt.then];
      const skipsAim =
        !this.ran[this.aim] && this.nesting.of(stmt).index < this.nesting.of(this.yields[this.aim].stmt).index;
      const isInTheWay =
        (!this.armsOfAim.has(taken) && (taken.some(isKill) || (skipsAim && taken.at(-1)?.kind === "jump"))) ||
        this.armsOfAim.has(other) ||
        this.nesting.inputsOf(other).some((reg) => this.sets.holdsAim(lane.influences[reg]));
      if (isInTheWay) this.block(stmt, stmt.condition, lane);
    }
  }

  acrossLanes(stmt: CrossLane, active: Lane[]): void {
    const reads = readsOf(stmt);
    const all = active.reduce((sofar, lane) => this.sets.union(sofar, this.unionOf(reads, lane)), 0);
    const result = this.marked(all, this.numberOf(stmt));
    for (const lane of active) lane.influences[stmt.dst] = result;
  }

  /** A step that also moves influence. */
  following(stmt: Stmt, step: LaneStep): LaneStep {
    if (stmt.kind === "alu") return stmt.op === "select" ? this.select(stmt, step) : this.arithmetic(stmt, step);
    if (stmt.kind === "copy") return this.copy(stmt, step);
    if (stmt.kind === "load" || stmt.kind === "store" || stmt.kind === "atomic") return this.access(stmt, step);
    const [reads, writes, number] = [readsOf(stmt), writesOf(stmt), this.numberOf(stmt)];
    const isDecisive = stmt.kind === "opaque" || stmt.kind === "require";
    return (lane) => {
      step(lane);
      const result = this.marked(this.unionOf(reads, lane), number);
      for (const reg of writes) lane.influences[reg] = result;
      if (isDecisive) this.decisive = this.sets.union(this.decisive, result);
    };
  }

  private numberOf(stmt: Stmt, part = WHOLE): number {
    return this.numbers.get(stmt)?.[part + 1] ?? NOT_FOLLOWED;
  }

  private marked(set: Influence, number: number): Influence {
    if (number === NOT_FOLLOWED || !this.pending[number]) return set;
    this.ran[number] = 1;
    return this.sets.with(set, number, number === this.aim);
  }

  private unionOf(registers: Reg[], { influences }: Lane): Influence {
    let all = 0;
    for (let i = 0; i < registers.length; i++) all = this.sets.union(all, influences[registers[i]]);
    return all;
  }

  private block(at: Stmt, register: Reg, lane: Lane): void {
    if (this.blockers.length < MAX_BLOCKERS && !lane.helper)
      this.blockers.push({ index: this.nesting.of(at).index, register, lane });
  }

  private select(stmt: Of<"alu">, step: LaneStep): LaneStep {
    const [condition, ...arms] = stmt.args;
    const numbers = [this.numberOf(stmt, 0), this.numberOf(stmt, 1)];
    const whole = this.numberOf(stmt);
    return (lane) => {
      step(lane);
      const { influences } = lane;
      const arm = lane.bits[condition] ? 0 : 1;
      const chosen = this.marked(influences[arms[arm]], numbers[arm]);
      influences[stmt.dst] = this.marked(this.sets.union(influences[condition], chosen), whole);
      const unchosen = numbers[1 - arm];
      if (unchosen !== NOT_FOLLOWED) this.ran[unchosen] = 1;
      if (unchosen === this.aim || this.sets.holdsAim(influences[arms[1 - arm]])) this.block(stmt, condition, lane);
    };
  }

  private arithmetic(stmt: Of<"alu">, step: LaneStep): LaneStep {
    const { args, dst } = stmt;
    const [number, masking] = [this.numberOf(stmt), maskingOf(stmt, this.program.widths, this.isConstant)];
    return (lane) => {
      step(lane);
      const { influences } = lane;
      let all = 0;
      for (let i = 0; i < args.length; i++) {
        const set = influences[args[i]];
        if (set === 0) continue;
        const mask = masking?.(lane.bits, i);
        if (mask === undefined) all = this.sets.union(all, set);
        else if (this.sets.holdsAim(set)) this.block(stmt, mask, lane);
      }
      influences[dst] = this.marked(all, number);
    };
  }

  private copy(stmt: Of<"copy">, step: LaneStep): LaneStep {
    const { srcs, dsts } = stmt;
    const numbers = dsts.map((_, part) => this.numberOf(stmt, part));
    const sets = dsts.map(() => 0);
    return (lane) => {
      step(lane);
      for (let i = 0; i < srcs.length; i++) sets[i] = this.marked(lane.influences[srcs[i]], numbers[i]);
      for (let i = 0; i < dsts.length; i++) lane.influences[dsts[i]] = sets[i];
    };
  }

  private access(stmt: Of<"load" | "store" | "atomic">, step: LaneStep): LaneStep {
    const { sets, inWords, touched } = this;
    const [reads, number, home] = [readsOf(stmt), this.numberOf(stmt), this.variables.homeOf(stmt)];
    const overwrites = stmt.kind === "store" && (stmt.place.space.scalars || this.program.widths[stmt.value] >= 32);
    const { branch } = this.nesting.of(stmt);
    return (lane) => {
      touched.length = 0;
      step(lane);
      let old = home === undefined ? 0 : lane.influences[home];
      for (const word of touched) old = sets.union(old, inWords.get(word) ?? 0);
      const own = this.unionOf(reads, lane);
      const result = this.marked(overwrites ? own : sets.union(own, old), number);
      if (stmt.kind !== "store") lane.influences[stmt.dst] = result;
      if (stmt.kind === "load") return;
      if (overwrites && sets.holdsAim(old)) this.block(stmt, branch?.condition ?? stmt.place.address, lane);
      if (home !== undefined) lane.influences[home] = result;
      for (const word of touched) if (result !== 0 || old !== 0) inWords.set(word, result);
    };
  }
}
