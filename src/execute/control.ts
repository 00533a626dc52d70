import type { Control, CrossLane, Reg, Stmt } from "../core/program.js";
import type { Findings, Lane } from "./lane.js";
import type { Branch } from "./nesting.js";
import type { LaneStep } from "./running.js";

/**
 * Structured control flow, laid flat so that a group of lanes can stop at a barrier and go on later.
 * `if` is followed by `else` and `join`; `loop` by `continuing` and `repeat`; `scope` by `return`.
 */
export class Item {
  /** For `straight`: each lane does all of these before the next lane starts. */
  readonly steps: LaneStep[] = [];
  /** The statement of each step, or the one of the item. */
  readonly stmts: Stmt[] = [];
  /** The steps as a `Follower` takes them. */
  followed: LaneStep[] | undefined = undefined;
  /** The blocks that they enter, each at the price of a step. */
  readonly marks: number[] = [];
  /** For `together`. */
  step: ((active: Lane[]) => void) | undefined = undefined;
  condition: Reg = 0;
  /** Where the next marker of the same construct is. */
  next = 0;
  /** For `repeat`: the start of the loop's body. */
  top = 0;

  constructor(readonly kind: ItemKind) {}
}

export type ItemKind =
  | "straight" | "together" | "barrier" | "wait" | `jump ${Extract<Control, { kind: "jump" }>["type"]}`
  | "if" | "else" | "join" | "loop" | "continuing" | "repeat" | "scope" | "return"; // prettier-ignore

/** A construct that some lanes are in. */
interface Frame {
  kind: ItemKind;
  /** Where to go on when no lane is active. */
  next: number;
  /** The lanes that wait for the other branch, or for the end of the construct. */
  waiting: Lane[];
  /** Those of a loop that wait to go round again. */
  continuing: Lane[];
}

/** Watches what a run does with its values. */
export interface Follower {
  following(stmt: Stmt, step: LaneStep): LaneStep;
  acrossLanes(stmt: CrossLane, active: Lane[]): void;
  branch(stmt: Branch, active: Lane[]): void;
}

/** What the groups of one run share. */
export interface Progress {
  /** In operations, summed over lanes. */
  fuel: number;
  findings: Findings;
  memory: { epoch: number };
  reached: boolean[];
  /** The last lanes to go round a loop. */
  looping: Lane[];
}

const NONE: Lane[] = [];

const bySubgroupOrder = (a: Lane, b: Lane): number => a.subgroupInvocation - b.subgroupInvocation;

/** Lists of lanes are never changed, so they can be shared. */
function reunite(a: Lane[], b: Lane[]): Lane[] {
  if (a.length === 0) return b;
  return b.length === 0 ? a : a.concat(b).sort(bySubgroupOrder);
}

/** Lanes that run in lock step. */
export class Group {
  private at = 0;
  private readonly frames: Frame[] = [];

  constructor(private active: Lane[]) {}

  /** Runs to the next barrier, and says whether it stopped at one. */
  advance(code: Item[], progress: Progress, follower?: Follower): boolean {
    const { frames } = this;
    let { at, active } = this;
    while (at < code.length && progress.fuel >= 0) {
      const item = code[at++];
      switch (item.kind) {
        case "straight":
          runSteps(follower ? followedSteps(item, follower) : item.steps, active);
          for (let i = 0; i < item.marks.length; i++) progress.reached[item.marks[i]] = true;
          progress.fuel -= active.length * (item.steps.length + item.marks.length);
          break;
        case "together":
          item.step!(active);
          follower?.acrossLanes(item.stmts[0] as CrossLane, active);
          progress.fuel -= active.length;
          break;
        case "barrier":
          progress.memory.epoch++;
          break;
        case "wait":
          progress.memory.epoch++;
          this.at = at;
          this.active = active;
          return true;
        case "if":
          follower?.branch(item.stmts[0] as Branch, active);
          active = this.branch(item, active, progress.findings);
          break;
        case "loop":
        case "scope":
          frames.push({ kind: item.kind, next: item.next, waiting: NONE, continuing: NONE });
          if (item.kind === "loop") progress.fuel -= active.length;
          break;
        case "else": {
          const frame = frames[frames.length - 1];
          const others = frame.waiting;
          frame.waiting = active;
          frame.next = item.next;
          active = others;
          break;
        }
        case "continuing": {
          const frame = frames[frames.length - 1];
          active = reunite(active, frame.continuing);
          frame.continuing = NONE;
          frame.next = item.next;
          break;
        }
        case "repeat":
          if (active.length === 0) {
            active = frames.pop()!.waiting;
          } else {
            frames[frames.length - 1].next = code[item.top - 1].next;
            progress.fuel -= active.length;
            progress.looping = active;
            at = item.top;
          }
          break;
        case "join":
        case "return":
          active = reunite(active, frames.pop()!.waiting);
          break;
        default:
          this.jump(item.kind, active);
          active = NONE;
      }
      if (active.length === 0) at = frames.length > 0 ? frames[frames.length - 1].next : code.length;
    }
    return false;
  }

  /** Returns the lanes that take the first branch. */
  private branch({ condition, next }: Item, active: Lane[], findings: Findings): Lane[] {
    let count = 0;
    for (const lane of active) {
      findings.relyOn(lane.doubts[condition]);
      if (lane.bits[condition]) count++;
    }
    const others = count === 0 ? active : count === active.length ? NONE : lanesWhere(active, condition, false);
    this.frames.push({ kind: "if", next, waiting: others, continuing: NONE });
    return count === 0 ? NONE : count === active.length ? active : lanesWhere(active, condition, true);
  }

  private jump(kind: ItemKind, active: Lane[]): void {
    if (kind === "jump terminate") for (const lane of active) lane.helper = true;
    if (kind === "jump terminate" || kind === "jump halt") return;
    const target = kind === "jump return" ? "scope" : "loop";
    for (let depth = this.frames.length - 1; depth >= 0; depth--) {
      const frame = this.frames[depth];
      if (frame.kind !== target) continue;
      if (kind === "jump continue") frame.continuing = reunite(frame.continuing, active);
      else frame.waiting = reunite(frame.waiting, active);
      return;
    }
  }
}

function lanesWhere(lanes: Lane[], condition: Reg, holds: boolean): Lane[] {
  return lanes.filter((lane) => Boolean(lane.bits[condition]) === holds);
}

function followedSteps(item: Item, follower: Follower): LaneStep[] {
  return (item.followed ??= item.steps.map((step, i) => follower.following(item.stmts[i], step)));
}

function runSteps(steps: LaneStep[], lanes: Lane[]): void {
  for (let i = 0; i < lanes.length; i++) {
    const lane = lanes[i];
    for (let j = 0; j < steps.length; j++) steps[j](lane);
  }
}
