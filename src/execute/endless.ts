/**
 * Shows that a lane never ends, by running it on sets of values. A loop is first followed trip by trip. What has not
 * begun to repeat by then is widened to the bits that stay fixed, until the loop comes back to a state it has been in.
 */
import { isUndefined, LOOSE } from "../core/primitives/doubt.js";
import type { Control, CrossLane, Operation, Place, Reg, Stmt } from "../core/program.js";
import type { Space } from "../core/resources.js";
import { forEachStmt, readsOf, writesOf } from "../core/statements.js";
import { ANYTHING, applyToKnown, areSame, either, exactly, isExact, truthOf, type Known } from "./known-bits.js";
import type { Lane } from "./lane.js";
import type { Machine } from "./machine.js";

/** Registers, and the scalars of the lane's variables. One that is absent may hold anything. */
type State = Map<Reg | string, Known>;
type Exits = Record<"break" | "continue" | "return", (State | undefined)[]>;

const EXACT_TRIPS = 40;
/** In statements, and in entries of the states that are copied. */
const BUDGET = 1_500_000;

class MayEnd extends Error {}

function joined(states: (State | undefined)[]): State | undefined {
  return states.reduce((a, b) => {
    if (!a || !b) return a ?? b;
    for (const [key, value] of a) a.set(key, either(value, b.get(key) ?? ANYTHING));
    return a;
  }, undefined);
}

const textOf = (state: State): string =>
  [...state].map(([key, { bits, mask, doubt }]) => (mask ? `${key} ${bits} ${mask} ${doubt};` : "")).join("");

class Interpreter {
  work = 0;
  private readonly stored = new Set<Space>();

  constructor(
    private readonly machine: Machine,
    private readonly lane: Lane,
  ) {
    forEachStmt(machine.program.body, (stmt) => {
      if (stmt.kind === "store" || stmt.kind === "atomic") this.stored.add(stmt.place.space);
    });
  }

  /** Takes `entry` over, and gives the state at the end of `body` if that can be reached. */
  run(body: Stmt[], entry: State | undefined, exits: Exits): State | undefined {
    let state = entry;
    for (const stmt of body) {
      if (!state) break;
      this.spend(1);
      state = this.statement(stmt, state, exits);
    }
    return state;
  }

  private spend(work: number): void {
    if ((this.work += work) > BUDGET) throw new MayEnd();
  }

  private copy(state: State): State {
    this.spend(state.size);
    return new Map(state);
  }

  private statement(stmt: Stmt, state: State, exits: Exits): State | undefined {
    switch (stmt.kind) {
      case "if": {
        const truth = truthOf(this.read(stmt.condition, state));
        if (truth !== undefined) return this.run(truth ? stmt.then : stmt.else, state, exits);
        return joined([this.run(stmt.then, this.copy(state), exits), this.run(stmt.else, state, exits)]);
      }
      case "loop":
        return this.loop(stmt, state, exits);
      case "scope": {
        const inner: Exits = { ...exits, return: [] };
        return joined([this.run(stmt.body, state, inner), ...inner.return]);
      }
      case "jump":
        if (stmt.type === "halt" || stmt.type === "terminate") throw new MayEnd();
        exits[stmt.type].push(state);
        return undefined;
      // Hardware may stop a lane that has become a helper.
      case "demote":
        throw new MayEnd();
      case "opaque":
        if (stmt.opacity.purity === "effect") throw new MayEnd();
        break;
      case "barrier":
        return state;
    }
    const results = this.results(stmt, state);
    writesOf(stmt).forEach((reg, i) => state.set(reg, results[i] ?? ANYTHING));
    return state;
  }

  private loop(
    { body, continuing }: Extract<Control, { kind: "loop" }>,
    entry: State,
    outer: Exits,
  ): State | undefined {
    const exits: Exits = { ...outer, break: [] };
    const trip = (top: State): State | undefined => {
      const inner: Exits = { ...exits, continue: [] };
      return this.run(continuing, joined([this.run(body, this.copy(top), inner), ...inner.continue]), inner);
    };
    const history: State[] = [];
    let state: State | undefined = entry;
    for (; state && history.length < EXACT_TRIPS; state = trip(state)) history.push(state);
    const drifting = [...(state ?? [])].flatMap(([key, value]) =>
      history.some((earlier) => areSame(earlier.get(key) ?? ANYTHING, value)) ? [] : [key],
    );
    for (const seen = new Set<string>(); state && !seen.has(textOf(state));) {
      seen.add(textOf(state));
      const next = trip(state);
      for (const key of drifting) next?.set(key, either(next.get(key) ?? ANYTHING, state.get(key) ?? ANYTHING));
      state = next;
    }
    return joined(exits.break);
  }

  private read(reg: Reg, state: State): Known {
    const { constants, widths } = this.machine.program;
    const constant = constants.get(reg);
    return constant === undefined ? (state.get(reg) ?? ANYTHING) : exactly(BigInt(constant), widths[reg]);
  }

  /** Where the state keeps a scalar of a variable, if its address is known. */
  private homeOf({ space, keys, address }: Place, state: State): string | undefined {
    const at = this.read(address, state);
    const isKnown = space.perLane && space.scalars && keys.length === 0 && isExact(at, 32) && at.doubt === 0;
    return isKnown ? `${space.name}\n${at.bits}` : undefined;
  }

  private results(stmt: Operation & Stmt, state: State): (Known | undefined)[] {
    const operands = readsOf(stmt).map((reg) => this.read(reg, state));
    switch (stmt.kind) {
      case "copy":
        return operands;
      case "alu":
        return (
          this.executed(stmt, operands) ?? [applyToKnown(stmt.op, operands, this.machine.program.widths[stmt.args[0]])]
        );
      case "load": {
        const { space } = stmt.place;
        // Memory that states a guarantee, such as `coherent`, may be waited on for another workgroup's write.
        const isFixed = space.kind === "memory" && !this.stored.has(space) && !stmt.annotations?.guarantees.length;
        if (space.kind === "input" || isFixed) return this.executed(stmt, operands) ?? [];
        return [state.get(this.homeOf(stmt.place, state) ?? "")];
      }
      case "store":
      case "atomic": {
        const home = stmt.kind === "store" && this.homeOf(stmt.place, state);
        if (home) state.set(home, operands[0]);
        else if (stmt.place.space.scalars)
          for (const key of state.keys()) if (String(key).startsWith(`${stmt.place.space.name}\n`)) state.delete(key);
        return [];
      }
      case "approximate":
      case "builtin":
      case "sample":
        return this.executed(stmt, operands) ?? [];
      default:
        return [];
    }
  }

  /** The executor's own results, if all operands are single values. */
  private executed(stmt: Exclude<Operation, CrossLane>, operands: Known[]): Known[] | undefined {
    const { lane, machine } = this;
    const { widths } = machine.program;
    const reads = readsOf(stmt);
    if (!operands.every((operand, i) => isExact(operand, widths[reads[i]]))) return undefined;
    operands.forEach(({ bits, doubt }, i) => {
      lane.bits[reads[i]] = widths[reads[i]] === 64 ? bits : Number(bits);
      lane.doubts[reads[i]] = doubt;
    });
    machine.stepOf(stmt)(lane);
    return writesOf(stmt).map((reg) => {
      const doubt = lane.doubts[reg];
      return isUndefined(doubt) || doubt === LOOSE ? ANYTHING : exactly(BigInt(lane.bits[reg]), widths[reg], doubt);
    });
  }
}

/** `lane` is one of the machine's latest run, and its registers are overwritten. The cost is in operations. */
export function proveEndless(machine: Machine, lane: Lane): { isEndless: boolean; cost: number } {
  const interpreter = new Interpreter(machine, lane);
  const exits: Exits = { break: [], continue: [], return: [] };
  try {
    const ends = lane.helper || interpreter.run(machine.program.body, new Map(), exits) || exits.return.length > 0;
    return { isEndless: !ends, cost: interpreter.work };
  } catch (error) {
    if (error instanceof MayEnd) return { isEndless: false, cost: interpreter.work };
    throw error;
  }
}
