import type { Probe, Program, Reg } from "../core/program.js";
import { forEachStmt, readsOf, writesOf } from "../core/statements.js";
import type { Lane, Value, Stored } from "../execute/lane.js";
import type { Instrument } from "../execute/machine.js";
import type { Cell } from "../execute/sites.js";
import { defOf, usesOf } from "../nir/tree/traverse.js";
import type { If, Instr, ValueId } from "../nir/tree/types.js";
import { intrinsicOp } from "../targets/index.js";
import type { GivenWorld } from "./given.js";

/** One lane's execution of one instruction or `if`. */
export interface Event {
  item: Instr | If;
  lane: LaneTrace;
  /** Its place among the events of all lanes. */
  time: number;
  /** The result, or an `if`'s condition. A component that nothing needs is never computed. */
  values: (Value | undefined)[];
  registers: Reg[];
  /** In the order of `usesOf`. A phi has only the one that it took. */
  operands: (Event | undefined)[];
  /** For each word of memory that it read, the store that put it there. */
  reads: (Ref | undefined)[];
  /** What it took from the world, and as bare numbers what an earlier stage handed it. */
  cells: (Cell | number)[];
}

/** One component of an event's result, or of what it stored. */
export interface Ref {
  event: Event;
  component: number;
}

export class LaneTrace {
  readonly events: Event[] = [];
  /** The blocks that it entered, by their numbers in the dump. */
  readonly path: number[] = [];
  /** What the instruction in progress has done so far. */
  pending = nothingYet();
  readonly latest = new Map<string, Event>();
  /** The phis at the top of a block all read before any of them writes. */
  readonly phis: [key: string, event: Event][] = [];

  constructor(readonly lane: Lane) {}
}

function nothingYet(): Pick<Event, "reads" | "cells"> & { writes: [Stored, Reg][] } {
  return { reads: [], cells: [], writes: [] };
}

const MAX_EVENTS = 300_000;

/** Records one run of a program that was lowered with `trace`. */
export class Tracer {
  readonly lanes = new Map<Lane, LaneTrace>();
  /** The lane that is executing. */
  current?: LaneTrace;
  private time = 0;
  private readonly writers = new Map<Value, Ref>();
  private readonly computed: Set<Reg>;

  constructor(
    readonly program: Program,
    private readonly world: GivenWorld,
  ) {
    this.computed = new Set(program.constants.keys());
    forEachStmt(program.body, (stmt) => {
      for (const reg of [...readsOf(stmt), ...writesOf(stmt)]) this.computed.add(reg);
    });
  }

  /** Whether the run went on after the record was full. */
  get truncated(): boolean {
    return this.time >= MAX_EVENTS;
  }

  /** The store that last wrote a word of an execution's memory. */
  writerOf(word: Value): Ref | undefined {
    return this.truncated ? undefined : this.writers.get(word);
  }

  readonly instrument: Instrument = (stmt, step, running) => (lane) => {
    this.current = undefined;
    if (this.truncated) return step(lane);
    const trace = this.lanes.get(lane) ?? new LaneTrace(lane);
    this.lanes.set(lane, (this.current = trace));
    if (stmt.kind === "mark") {
      if (stmt.probe) return this.record(stmt.probe, trace);
      trace.path.push(this.program.blocks[stmt.block].id);
    }
    if (!("place" in stmt)) return step(lane);

    const { reads, cells, writes } = trace.pending;
    const [touched, known] = [new Set<Stored>(), cells.length];
    running.memory.onTouch = (stored) => touched.add(stored);
    this.world.onRead = (cell) => cells.push(cell);
    step(lane);
    this.world.onRead = undefined;
    if (stmt.kind === "load" && running.memory.wasSupplied) cells.splice(known, Infinity, Number(lane.bits[stmt.dst]));
    for (const stored of touched) {
      if (stmt.kind !== "store") reads.push(this.writers.get(stored));
      if (stmt.kind !== "load") writes.push([stored, stmt.kind === "store" ? stmt.value : stmt.data]);
    }
  };

  private record({ item, frame, registers }: Probe, trace: LaneTrace): void {
    const { lane, latest, phis, path } = trace;
    if (item.kind !== "phi") for (const [key, phi] of phis.splice(0)) latest.set(key, phi);
    const keyOf = (id?: ValueId): string => `${frame} ${id}`;
    const uses =
      item.kind === "phi"
        ? item.srcs.flatMap(({ block, value }) => (block === path.at(-2) ? [value] : []))
        : item.kind === "if"
          ? [item.condition]
          : usesOf(item);
    const { reads, cells, writes } = trace.pending;
    trace.pending = nothingYet();
    const event: Event = {
      item,
      lane: trace,
      time: this.time++,
      values: registers.map((reg) =>
        this.computed.has(reg) ? { bits: lane.bits[reg], doubt: lane.doubts[reg] } : undefined,
      ),
      registers,
      operands: uses.map((id) => latest.get(keyOf(id))),
      reads,
      cells,
    };
    trace.events.push(event);
    const stored = storedOperand(event)?.registers ?? [];
    writes.forEach(([word, reg], i) => {
      const guess = stored.length > 0 ? Math.floor((i * stored.length) / writes.length) : i;
      this.writers.set(word, { event, component: stored.includes(reg) ? stored.indexOf(reg) : guess });
    });
    const def = item.kind === "if" ? undefined : defOf(item);
    if (item.kind === "phi") phis.push([keyOf(item.def.id), event]);
    else if (def) latest.set(keyOf(def.id), event);
  }
}

/** The value that a store writes. */
export function storedOperand({ item, operands }: Event): Event | undefined {
  return item.kind === "intrinsic" ? operands[intrinsicOp(item.name)?.roles?.indexOf("value") ?? -1] : undefined;
}
