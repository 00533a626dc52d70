import { launch } from "../launch.js";
import { FIRM, UNDEFINED } from "../primitives/doubt.js";
import { wrapBits } from "../primitives/integer.js";
import type { Bits, Control, Dispatch, Operation, Program, Reg, Stmt } from "../program.js";
import { Random } from "../random.js";
import { forEachStmt, readsOf, writesOf } from "../statements.js";
import type { World } from "../world.js";
import { joinWords } from "./arithmetic.js";
import { crossLaneStep } from "./cross-lane.js";
import { Findings, Lane, type Registers } from "./lane.js";
import { Memory, type Contents, type Relocate, type Supply } from "./memory.js";
import { laneStep, type LaneStep, type Running } from "./operations.js";

export interface RunOptions {
  /** How many operations, summed over lanes, it may take. */
  fuel: number;
  /** The older shader of a pair grants the preconditions that the newer may rely on. */
  role: "before" | "after";
  relocate?: Relocate;
  supply?: Supply;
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
  /** 1 for each of `Program.blocks` that some lane entered. */
  reached: Uint8Array;
}

type Code =
  | { kind: "straight"; steps: LaneStep[] }
  | { kind: "together"; step: (active: Lane[]) => void }
  | { kind: "if"; condition: Reg; then: Code[]; else: Code[] }
  | { kind: "loop"; body: Code[]; continuing: Code[] }
  | { kind: "scope"; body: Code[] }
  | Extract<Control, { kind: "jump" | "barrier" }>;

/** Where lanes that jump wait for the others. */
type Exits = Record<"break" | "continue" | "return", Lane[]>;

/** Runs a list of statements, pausing at each barrier, and returns the lanes that reach its end. */
type Coroutine = Generator<void, Lane[]>;

function reunite(a: Lane[], b: Lane[]): Lane[] {
  if (a.length === 0 || b.length === 0) return a.length ? a : b.length > 1 ? b.toSorted(bySubgroupOrder) : b;
  return [...a, ...b].sort(bySubgroupOrder);
}

const bySubgroupOrder = (a: Lane, b: Lane): number => a.subgroupInvocation - b.subgroupInvocation;

/** The reference executor. It compiles a program once to closures, and then runs it in any number of worlds. */
export class Machine {
  /** The number of statements. */
  size = 0;

  private readonly running = {} as Running;
  private readonly code: Code[];
  private readonly unwritten: Reg[];
  private readonly files: Registers[] = [];
  private fuel = 0;

  constructor(
    readonly program: Program,
    private readonly common: Dispatch,
    private readonly instrument?: Instrument,
  ) {
    this.code = this.compile(program.body);
    const [read, written] = [new Set<Reg>(), new Set<Reg>()];
    forEachStmt(program.body, (stmt) => {
      this.size++;

      for (const reg of readsOf(stmt)) read.add(reg);
      if (stmt.kind !== "copy") for (const reg of writesOf(stmt)) written.add(reg);
    });
    this.unwritten = [...read].filter((reg) => !written.has(reg) && !program.constants.has(reg));
  }

  run(world: World, { fuel, role, relocate, supply }: RunOptions): Execution {
    const { running } = this;
    const noise = new Random(world.seed + (role === "before" ? 0 : 0x5bd1e995));
    running.garbage = (width): Bits =>
      width === 64 ? joinWords(noise.word(), noise.word()) : wrapBits(noise.word(), width);
    running.findings = new Findings();
    running.grantsAssumptions = role === "before";
    running.memory = new Memory(world, running, relocate, supply);
    running.launch = launch(world, this.program, this.common);
    running.seed = world.seed;
    running.reached = new Uint8Array(this.program.blocks.length);
    this.fuel = fuel;

    let count = 0;
    const groups = running.launch.groups.map((group) =>
      group.map((each) => new Lane(each, this.registerFile(count++))),
    );
    let waiting = groups.map((lanes) => this.execute(this.code, lanes, { break: [], continue: [], return: [] }));
    while (waiting.length) {
      running.memory.phase++;
      const entered = waiting.length;
      waiting = waiting.filter((group) => {
        running.memory.epoch++;
        return !group.next().done;
      });
      if (waiting.length && waiting.length < entered)
        running.findings.hazards.add("has a barrier that only some invocations reach");
    }
    const { findings, reached, memory } = running;
    return {
      finished: this.fuel >= 0,
      cost: fuel - this.fuel,
      lanes: groups.flat(),
      shared: memory.shared,
      findings,
      reached,
    };
  }

  private registerFile(index: number): Registers {
    const { widths, constants } = this.program;
    const file = (this.files[index] ??= {
      bits: widths.map((width, reg) => constants.get(reg) ?? (width === 64 ? 0n : 0)),
      doubts: new Float64Array(widths.length).fill(FIRM),
      origins: new Array(widths.length).fill(undefined),
    });
    for (const reg of this.unwritten) {
      file.bits[reg] = this.running.garbage(widths[reg]);
      file.doubts[reg] = UNDEFINED;
      file.origins[reg] = undefined;
    }
    return file;
  }

  private compile(body: Stmt[]): Code[] {
    const code: Code[] = [];
    for (const stmt of body) {
      switch (stmt.kind) {
        case "if":
          code.push({ ...stmt, then: this.compile(stmt.then), else: this.compile(stmt.else) });
          break;
        case "loop":
          code.push({ kind: "loop", body: this.compile(stmt.body), continuing: this.compile(stmt.continuing) });
          break;
        case "scope":
          code.push({ kind: "scope", body: this.compile(stmt.body) });
          break;
        case "jump":
        case "barrier":
          code.push(stmt);
          break;
        case "shuffle":
        case "ballot":
        case "scan":
          code.push({ kind: "together", step: crossLaneStep(stmt, this.program.widths, this.running) });
          break;
        default: {
          const [last, plain] = [code.at(-1), laneStep(stmt, this.program.widths, this.running)];
          const step = this.instrument?.(stmt, plain, this.running) ?? plain;
          // In lock step, every lane finishes one access to shared memory before any starts the next.
          const isOrdered =
            this.common.crossLane !== "none" &&
            "place" in stmt &&
            !stmt.place.space.perLane &&
            stmt.place.space.kind !== "input";
          if (last?.kind === "straight" && !isOrdered) last.steps.push(step);
          else code.push({ kind: "straight", steps: [step] });
        }
      }
    }
    return code;
  }

  private *execute(code: Code[], entering: Lane[], exits: Exits): Coroutine {
    let active = entering;
    for (const item of code) {
      if (active.length === 0 || this.fuel < 0) return [];
      switch (item.kind) {
        case "straight":
          for (const lane of active) for (const step of item.steps) step(lane);
          this.fuel -= active.length * item.steps.length;
          break;
        case "together":
          item.step(active);
          this.fuel -= active.length;
          break;
        case "if": {
          const [taken, others]: Lane[][] = [[], []];
          for (const lane of active) {
            this.running.findings.relyOn(lane.doubts[item.condition]);
            (lane.bits[item.condition] ? taken : others).push(lane);
          }
          const throughThen = taken.length ? yield* this.execute(item.then, taken, exits) : taken;
          active = reunite(throughThen, others.length ? yield* this.execute(item.else, others, exits) : others);
          break;
        }
        case "loop": {
          const inner: Exits = { break: [], continue: [], return: exits.return };
          while (active.length) {
            this.fuel -= active.length;
            active = reunite(yield* this.execute(item.body, active, inner), inner.continue.splice(0));
            if (item.continuing.length || this.fuel < 0)
              active = this.fuel < 0 ? [] : yield* this.execute(item.continuing, active, inner);
          }
          active = reunite([], inner.break);
          break;
        }
        case "scope": {
          const inner: Exits = { ...exits, return: [] };
          active = reunite(yield* this.execute(item.body, active, inner), inner.return);
          break;
        }
        case "jump":
          if (item.type === "terminate") for (const lane of active) lane.helper = true;
          else if (item.type !== "halt") exits[item.type].push(...active);
          return [];
        case "barrier":
          this.running.memory.epoch++;
          if (item.waits) yield;
      }
    }
    return active;
  }
}
