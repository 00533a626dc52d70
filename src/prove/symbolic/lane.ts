import type { Barrier, Builtin, Noted, OpaqueCall, Operation, Place, Reg, Sample } from "../../core/program.js";
import type { Family, Space } from "../../core/resources.js";
import { keyOfBarrier, readsOf } from "../../core/statements.js";
import { select } from "../terms/cases.js";
import { GiveUp, isConstant, type Graph, type Term } from "../terms/graph.js";
import { offset } from "../terms/integer.js";
import { all, and, implies, not } from "../terms/logic.js";
import { apply } from "../terms/simplify.js";
import type { Arithmetic } from "./arithmetic.js";
import { acrossLanes } from "./cross-lane.js";
import { withSlot } from "./slots.js";
import type { Subject } from "./subject.js";
import type { Effect, Reach, State, Trace } from "./trace.js";
import { definite, nothing, partial, type Value } from "./value.js";

/** Registers of the prover's own. */
const HELPER = -1;
const CLOCK = -2;

const UNIFORM_FAMILIES = new Set<Family>(["constants", "textures", "images"]);

/**
 * Gives each operation its meaning for one lane.
 *
 * Memory that other invocations can reach is not modelled as an array. Each write to it is an effect that both programs
 * must have in the same order, and a read is an unknown function of the address and of how many effects came before.
 * That holds whichever buffers alias, and whatever other invocations do at a barrier or an atomic.
 */
export class Lane {
  readonly effects: Effect[] = [];
  readonly reaches: Reach[] = [];
  readonly requirements: Term[] = [];
  readonly blocks: Trace["blocks"] = [];
  readonly loads: Trace["loads"] = new Map();
  /** The number of the innermost loop that is not unrolled, or 0. */
  loop = 0;
  private readonly inputNames = new Map<Space, { keys: number; name: string }>();
  /** By register. For one whose value depends on the way that the lane came, it is what was last read. */
  readonly values: (Value | undefined)[];

  constructor(
    private readonly g: Graph,
    private readonly subject: Subject,
    private readonly arithmetic: Arithmetic,
  ) {
    this.values = new Array(subject.program.widths.length);
  }

  start(): State {
    const { g } = this;
    const state: State = { path: g.true, contents: undefined };
    this.assign(state, HELPER, definite(g, this.builtin("was_helper", state)));
    return this.withClock(state, g.constant(0, 32));
  }

  /** Returns a function that forgets all that has happened since. */
  mark(): () => void {
    const lists = [this.effects, this.reaches, this.requirements, this.blocks];
    const lengths = lists.map((list) => list.length);
    return () => lists.forEach((list, i) => (list.length = lengths[i]));
  }

  isHelper(state: State): Term {
    return this.variable(state, HELPER, 1).bits;
  }

  demote(state: State): void {
    this.assign(state, HELPER, definite(this.g, this.g.true));
  }

  clock(state: State): Term {
    return this.variable(state, CLOCK, 32).bits;
  }

  withClock(state: State, clock: Term): State {
    const copy = { path: state.path, contents: state.contents };
    this.assign(copy, CLOCK, definite(this.g, clock));
    return copy;
  }

  /** The way that a branch goes. It must not go by an undefined value. */
  condition(reg: Reg, state: State): Term {
    const { bits, defined } = this.read(state, reg);
    this.require(state, defined);
    return defined === this.g.false ? this.g.unknown("an undefined condition", 1) : bits;
  }

  step(stmt: (Operation | Barrier) & Noted, state: State): void {
    const { g } = this;
    const { widths, dispatch } = this.subject.program;
    const read = (reg: Reg): Value => this.read(state, reg);
    switch (stmt.kind) {
      case "alu":
        return this.write(
          state,
          stmt.dst,
          this.arithmetic.apply(stmt.op, stmt.args.map(read), widths[stmt.dst], stmt.rules),
        );
      case "approximate": {
        const name = `the constant printed as ${Object.is(stmt.value, -0) ? "-0" : stmt.value}`;
        return this.write(state, stmt.dst, definite(g, g.unknown(name, widths[stmt.dst], [], true)));
      }
      case "copy":
        return stmt.srcs.map(read).forEach((value, i) => this.write(state, stmt.dsts[i], value));
      case "load":
        this.reach(state, stmt.place, stmt.annotations?.mayFault);
        return this.write(state, stmt.dst, this.load(state, stmt.place, widths[stmt.dst]));
      case "store":
        this.reach(state, stmt.place);
        return this.store(state, stmt.place, read(stmt.value));
      case "atomic":
        this.reach(state, stmt.place);
        return this.write(state, stmt.dst, this.atomic(state, stmt));
      case "builtin":
        return this.write(state, stmt.dst, definite(g, this.builtin(stmt.name, state)));
      case "sample":
        return this.sample(state, stmt);
      case "opaque":
        return this.opaque(state, stmt);
      case "shuffle":
      case "ballot":
      case "scan": {
        const lanes = { active: state.path, helper: this.isHelper(state), loop: this.loop };
        return this.write(state, stmt.dst, acrossLanes(g, stmt, readsOf(stmt).map(read), lanes));
      }
      case "require":
        return this.require(state, and(g, read(stmt.condition).defined, read(stmt.condition).bits));
      case "emit":
        if (stmt.what === "vertex") return this.emitVertex(state, stmt.stream);
        return stmt.what === "cut" && dispatch.emitsPoints
          ? undefined
          : this.effect(state, { what: `${stmt.what} ${stmt.stream}` });
      case "barrier":
        return this.effect(state, { what: keyOfBarrier(stmt) });
      case "demote":
        return this.demote(state);
      case "mark":
        return void this.blocks.push([stmt.block, state.path]);
    }
  }

  private variable(state: State, reg: Reg, width: number): Value {
    const { storage } = this.subject;
    return storage.read(state.contents, storage.registerSlot(reg, width));
  }

  private assign(state: State, reg: Reg, value: Value): void {
    state.contents = withSlot(state.contents, this.subject.storage.registerSlot(reg, value.bits.width), value);
  }

  private read(state: State, reg: Reg): Value {
    const { g } = this;
    const { program, variables } = this.subject;
    const width = program.widths[reg];
    if (variables.has(reg)) return (this.values[reg] = this.variable(state, reg, width));
    const constant = program.constants.get(reg);
    return (this.values[reg] ??= constant === undefined ? nothing(g, width) : definite(g, g.constant(constant, width)));
  }

  private write(state: State, reg: Reg, value: Value): void {
    if (value.bits.width !== this.subject.program.widths[reg]) throw new GiveUp("operands of unequal widths");
    if (this.subject.variables.has(reg)) this.assign(state, reg, value);
    else this.values[reg] = value;
  }

  private require(state: State, condition: Term): void {
    if (condition !== this.g.true) this.requirements.push(implies(this.g, state.path, condition));
  }

  private effect(state: State, effect: Pick<Effect, "what"> & Partial<Effect>): void {
    const { g } = this;
    const clock = this.clock(state);
    this.effects.push({ state: { ...state }, clock, performed: g.true, operands: [], showsOutputs: false, ...effect });
    this.assign(state, CLOCK, definite(g, offset(g, clock, 1)));
  }

  private emitVertex(state: State, stream: number): void {
    const { storage } = this.subject;
    this.effect(state, { what: `vertex ${stream}`, showsOutputs: true });
    for (const area of storage.areas.values())
      if (area.space.kind === "output") state.contents = storage.refill(state.contents, area, undefined);
  }

  private builtin(name: Builtin, state: State): Term {
    const { g } = this;
    if (name === "is_helper") return this.isHelper(state);
    if (name === "was_helper") return this.subject.program.stage === "fragment" ? g.unknown(name, 1) : g.false;
    const value = g.unknown(name, 32, [], name === "subgroup_size");
    const { stage, caveats, dispatch } = this.subject.program;
    if (name !== "invocation" || stage !== "compute" || caveats.length > 0) return value;
    // An invocation lies within its workgroup, so its higher bits are zero.
    const mask = 2 ** (32 - Math.clz32(dispatch.groupSize - 1)) - 1;
    return apply(g, { op: "iand", width: 32 }, [value, g.constant(mask, 32)]);
  }

  /** The keys and then the address. */
  private locate(state: State, { space, keys, address }: Place): { parts: Value[]; bits: Term[]; defined: Term } {
    if (space.perLane && space.kind !== "input" && (keys.length || space.kind === "memory"))
      throw new GiveUp(`${space.name} is not a plain array`);
    if (keys.length === 0) {
      const only = this.read(state, address);
      return { parts: [only], bits: [only.bits], defined: only.defined };
    }
    const parts = [...keys, address].map((reg) => this.read(state, reg));
    const defined = parts.map((part) => part.defined);
    return { parts, bits: parts.map((part) => part.bits), defined: all(this.g, defined) };
  }

  private reach(state: State, place: Place, mayFault = false): void {
    const { space } = place;
    if (space.family !== "buffers" && space.family !== "constants") return;
    this.reaches.push({ space, at: this.locate(state, place).bits, path: state.path, mayFault });
  }

  /**
   * Its results are unknown functions of all that it may depend on. It may ignore an undefined operand, so the results
   * are defined, and depend on whether each operand is.
   */
  private opaque(state: State, { dsts, args, space, opacity }: OpaqueCall): void {
    const { g } = this;
    const { purity, isLanewise, isFence } = opacity;
    const operands = args.map((arg) => this.read(state, arg));
    const terms = operands.flatMap(({ bits, defined }) => [
      select(g, defined, bits, g.constant(0, bits.width)),
      defined,
    ]);
    const clock = purity === "reorderable" ? [] : [this.clock(state), this.isHelper(state)];
    // Other lanes contribute by the terms that they compute, not by this lane's values of them.
    const named = [
      ...(isLanewise || purity === "effect" ? [] : [state.path, this.isHelper(state), ...terms]),
      ...(isFence && purity === "eliminable" ? this.subject.storage.outputTerms(state.contents) : []),
    ];
    const name = `${space.name}${named.length ? ` in loop ${this.loop} with ${named.map(({ id }) => id)}` : ""}`;
    // An effect's operands are compared as those of an effect.
    const inputs = purity === "effect" ? clock : [...clock, ...terms];
    const { widths } = this.subject.program;
    dsts.forEach((dst, i) => this.write(state, dst, definite(g, g.unknown(`${name} ${i}`, widths[dst], inputs))));
    if (purity !== "effect") return;
    const helper = definite(g, this.isHelper(state));
    this.effect(state, { what: space.name, operands: [helper, ...operands], showsOutputs: isFence });
  }

  private load(state: State, place: Place, width: number): Value {
    const { g } = this;
    const { space } = place;
    const { bits, defined } = this.locate(state, place);
    const fed = space.kind === "input" ? this.subject.feed?.(space, bits, width) : undefined;
    if (fed) return partial(g, fed.bits, and(g, fed.defined, defined));
    if (space.kind === "input") return partial(g, this.input(place, bits, width), defined);
    const value = space.perLane
      ? this.subject.storage.load(state.contents, space, bits[0], width)
      : this.shared("load", state, place, bits, width);
    return defined === g.true ? value : partial(g, value.bits, and(g, value.defined, defined));
  }

  private input({ space, keys }: Place, at: Term[], width: number): Term {
    const { g } = this;
    const name = this.inputName(space, keys.length);
    // A subgroup may span primitives, so what a primitive's lanes share is not uniform.
    const isUniform = !space.perLane && UNIFORM_FAMILIES.has(space.family);
    const address = at[keys.length];
    const byte = Number(address.value) % 4;
    if (width >= 32 || !isConstant(address) || 8 * byte + width > 32) return g.unknown(name, width, at, isUniform);
    const word = g.unknown(name, 32, at.with(-1, offset(g, address, -byte)), isUniform);
    return apply(g, { op: "u2u", width }, [apply(g, { op: "ushr", width: 32 }, [word, g.constant(8 * byte, 32)])]);
  }

  private inputName(space: Space, keys: number): string {
    const known = this.inputNames.get(space);
    if (known?.keys === keys) return known.name;
    const name = `input ${space.name} with ${keys} keys`;
    this.loads.set(name, { space, keys });
    this.inputNames.set(space, { keys, name });
    return name;
  }

  private shared(access: string, state: State, { space, keys }: Place, at: Term[], width: number): Value {
    const { g } = this;
    const name = `${access} ${space.name} with ${keys.length} keys`;
    this.loads.set(name, { space, keys: keys.length });
    const args = [this.clock(state), ...at];
    const defined = space.kind === "memory" ? g.true : g.unknown(`${width}-bit ${name} is defined`, 1, args);
    return { bits: g.unknown(name, width, args), defined };
  }

  private store(state: State, place: Place, value: Value): void {
    const { g } = this;
    const { space } = place;
    const { parts, bits, defined } = this.locate(state, place);
    const performed = space.kind === "memory" ? not(g, this.isHelper(state)) : g.true;
    this.require(state, implies(g, performed, defined));
    if (space.perLane) state.contents = this.subject.storage.store(state.contents, space, bits[0], value);
    else this.effect(state, { what: `store ${space.name}`, performed, operands: [...parts, value] });
  }

  private atomic(state: State, { place, op, data, compare = data }: Extract<Operation, { kind: "atomic" }>): Value {
    const { g } = this;
    if (place.space.perLane) throw new GiveUp("an atomic on a lane's own memory");
    const { parts, bits, defined } = this.locate(state, place);
    const operands = [...parts, this.read(state, data), this.read(state, compare)];
    const performed = not(g, this.isHelper(state));
    const old = this.shared("atomic", state, place, bits, this.subject.program.widths[data]);
    this.require(state, implies(g, performed, defined));
    this.effect(state, { what: `atomic ${op} ${place.space.name}`, performed, operands });
    return partial(g, old.bits, and(g, old.defined, performed));
  }

  private sample(state: State, { dsts, op, shape, integer, channel, operands }: Sample): void {
    const { g } = this;
    const roles = Object.entries(operands).sort(([a], [b]) => (a < b ? -1 : 1));
    const values = roles.flatMap(([, regs]) => regs.map((reg) => this.read(state, reg)));
    const signature = roles.map(([role, regs]) => `${role}${regs.length}`);
    const name = [op, shape.dim, shape.array, shape.shadow, integer, channel, ...signature].join(" ");
    const defined = values.reduce((sofar, value) => and(g, sofar, value.defined), g.true);
    const args = values.map((value) => value.bits);
    dsts.forEach((dst, i) => this.write(state, dst, partial(g, g.unknown(`${name} ${i}`, 32, args, true), defined)));
  }
}
