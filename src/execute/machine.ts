import { UNDEFINED } from "../core/primitives/doubt.js";
import { wrapBits, joinWords } from "../core/primitives/integer.js";
import type { CrossLane, Dispatch, Operation, Program, Reg, Stmt } from "../core/program.js";
import { Random } from "../core/random.js";
import type { Relocate } from "../core/resources.js";
import { forEachStmt, readsOf, writesOf, type Yield } from "../core/statements.js";
import { Group, Item, type ItemKind } from "./control.js";
import { crossLaneStep } from "./cross-lane.js";
import { Flow } from "./flow.js";
import type { Journal } from "./journal.js";
import { Findings, Lane, newRegisters, type Registers, type Contents } from "./lane.js";
import { launch } from "./launch.js";
import { Memory, type Supply } from "./memory.js";
import { laneStep } from "./operations.js";
import type { LaneStep, Running } from "./running.js";
import { Variables } from "./variables.js";
import type { World } from "./world.js";

export interface RunOptions {
  /** How many operations, summed over lanes, it may take. */
  fuel: number;
  /** The older shader of a pair grants the preconditions that the newer may rely on. */
  role: "before" | "after";
  relocate?: Relocate;
  supply?: Supply;
  keepsJournal?: boolean;
  /** Whether the run's `PrecisionLog` keeps its events. */
  logsFloats?: boolean;
  /** Whether the yields that were given to `follow` are followed. */
  follows?: boolean;
  opaqueFill?: number;
  contested?: ReadonlySet<string>;
}

/** Wraps the step that each lane takes for a statement, so as to watch it. */
export type Instrument = (stmt: Operation, step: LaneStep, running: Running) => LaneStep;

export interface Execution {
  /** False when the fuel ran out. */
  finished: boolean;
  /** The operations it took. */
  cost: number;
  /** Their registers last only until the machine's next run. */
  lanes: Lane[];
  shared: Contents;
  findings: Findings;
  /** Empty unless it was asked for. */
  journal: Journal;
  /** For each of `Program.blocks`, whether some lane entered it. */
  reached: boolean[];
  /** The last lanes to go round a loop. */
  looping: Lane[];
}

/** The reference executor. It compiles a program once to closures, and then runs it in any number of worlds. */
export class Machine {
  /** The number of statements. */
  size = 0;

  private readonly running: Running = {
    fuel: 0,
    findings: new Findings(),
    grantsAssumptions: false,
    garbage: (width) =>
      width === 64 ? joinWords(this.noise.word(), this.noise.word()) : wrapBits(this.noise.word(), width),
    memory: undefined!,
    launch: undefined!,
    seed: 0,
    reached: [],
    looping: [],
    journal: undefined,
    opaqueFill: undefined,
  };
  private readonly code: Item[] = [];
  private readonly variables: Variables;
  private readonly unwritten: Reg[];
  private readonly files: Registers[] = [];
  private readonly singles = new Map<Operation, LaneStep>();
  private flow: Flow | undefined = undefined;
  private noise = new Random(0);

  constructor(
    readonly program: Program,
    private readonly common: Dispatch,
    private readonly instrument?: Instrument,
  ) {
    this.variables = new Variables(program, this.running);
    this.compile(program.body);
    const [read, written] = [new Set<Reg>(), new Set<Reg>()];
    forEachStmt(program.body, (stmt) => {
      this.size++;

      for (const reg of readsOf(stmt)) read.add(reg);
      if (stmt.kind !== "copy") for (const reg of writesOf(stmt)) written.add(reg);
    });
    this.unwritten = [...read].filter((reg) => !written.has(reg) && !program.constants.has(reg));
  }

  run(
    world: World,
    { fuel, role, relocate, supply, keepsJournal, logsFloats, follows, opaqueFill, contested }: RunOptions,
  ): Execution {
    const { running } = this;
    this.noise = new Random(world.seed + (role === "before" ? 0 : 0x5bd1e995));
    running.findings = new Findings(logsFloats);
    running.grantsAssumptions = role === "before";
    running.memory = new Memory(world, running, relocate, supply);
    running.memory.contested = contested;
    running.memory.ordersGroups = !this.common.isPermuted;
    running.launch = launch(world, this.program, this.common);
    running.seed = world.seed;
    running.reached = new Array<boolean>(this.program.blocks.length).fill(false);
    running.looping = [];
    running.fuel = fuel;
    running.journal = keepsJournal ? [] : undefined;
    running.opaqueFill = opaqueFill;

    const lanes: Lane[] = [];
    let waiting: Group[] = [];
    for (const invocations of running.launch.groups) {
      const group: Lane[] = [];
      for (const each of invocations) group.push(new Lane(each, this.registerFile(lanes.length + group.length)));
      for (const lane of group) lanes.push(lane);
      waiting.push(new Group(group));
    }
    const flow = follows ? this.flow : undefined;
    flow?.begin(lanes);
    while (waiting.length > 0) waiting = this.runToBarrier(waiting, flow);
    const { findings, reached, memory, journal = [] } = running;
    return {
      finished: running.fuel >= 0,
      cost: fuel - running.fuel,
      lanes,
      shared: memory.shared,
      findings,
      reached,
      looping: running.looping,
      journal,
    };
  }

  /** To be called at most once, and not with an instrument. */
  follow(yields: Yield[], isConstant: (reg: Reg) => boolean): Flow {
    const isFixed = (reg: Reg): boolean => this.program.constants.has(reg) || isConstant(reg);
    return (this.flow = new Flow(this.program, yields, isFixed, this.variables, this.running));
  }

  /** One statement on its own, in the world of the latest run. */
  stepOf(stmt: Exclude<Operation, CrossLane>): LaneStep {
    if (!this.singles.has(stmt)) this.singles.set(stmt, laneStep(stmt, this.program, this.running));
    return this.singles.get(stmt)!;
  }

  /** Returns the groups that wait there. */
  private runToBarrier(groups: Group[], flow?: Flow): Group[] {
    const { running } = this;
    const waiting: Group[] = [];
    running.memory.phase++;
    for (const group of groups) {
      running.memory.epoch++;
      if (group.advance(this.code, running, flow)) waiting.push(group);
    }
    if (waiting.length > 0 && waiting.length < groups.length)
      running.findings.noteHazard("has a barrier that only some invocations reach");
    return waiting;
  }

  private registerFile(index: number): Registers {
    const { widths, constants } = this.program;
    const file = (this.files[index] ??= newRegisters(widths.concat(this.variables.widths), constants));
    this.variables.clear(file);
    for (const reg of this.unwritten) {
      file.bits[reg] = this.running.garbage(widths[reg]);
      file.doubts[reg] = UNDEFINED;
      file.origins[reg] = undefined;
    }
    return file;
  }

  private add(kind: ItemKind, stmt?: Stmt): Item {
    const item = new Item(kind);
    if (stmt) item.stmts.push(stmt);
    this.code.push(item);
    return item;
  }

  /** Compiles `body` after a marker, which is told where the marker that follows will be. */
  private addPart(kind: ItemKind, body: Stmt[], stmt?: Stmt): Item {
    const marker = this.add(kind, stmt);
    this.compile(body);
    marker.next = this.code.length;
    return marker;
  }

  private compile(body: Stmt[]): void {
    for (const stmt of body) {
      switch (stmt.kind) {
        case "if":
          this.addPart("if", stmt.then, stmt).condition = stmt.condition;
          this.addPart("else", stmt.else);
          this.add("join");
          break;
        case "loop": {
          const top = this.code.length + 1;
          this.addPart("loop", stmt.body);
          this.addPart("continuing", stmt.continuing);
          this.add("repeat").top = top;
          break;
        }
        case "scope":
          this.addPart("scope", stmt.body);
          this.add("return");
          break;
        case "jump":
          this.add(JUMPS[stmt.type]);
          break;
        case "barrier":
          this.add("straight", stmt).steps.push((lane) =>
            this.running.journal?.push({ kind: "barrier", lane, barrier: stmt }),
          );
          this.add(stmt.waits ? "wait" : "barrier");
          break;
        case "shuffle":
        case "ballot":
        case "scan":
          this.add("together", stmt).step = crossLaneStep(stmt, this.program.widths, this.running);
          break;
        default:
          this.addStep(stmt);
      }
    }
  }

  private addStep(stmt: Exclude<Operation, CrossLane>): void {
    // In lock step, every lane finishes one access to shared memory before any starts the next.
    const isOrdered =
      this.common.crossLane !== "none" &&
      "place" in stmt &&
      !stmt.place.space.perLane &&
      stmt.place.space.kind !== "input";
    const last = this.code.at(-1);
    const item = last?.kind === "straight" && !isOrdered ? last : this.add("straight");
    const { instrument, program, running } = this;
    if (instrument || stmt.kind !== "mark") item.stmts.push(stmt);
    if (instrument) item.steps.push(instrument(stmt, laneStep(stmt, program, running), running));
    else if (stmt.kind === "mark") item.marks.push(stmt.block);
    else item.steps.push(this.variables.stepFor(stmt) ?? laneStep(stmt, program, running));
  }
}

const JUMPS = {
  break: "jump break",
  continue: "jump continue",
  return: "jump return",
  halt: "jump halt",
  terminate: "jump terminate",
} as const;
