import type { Code, FloatRules, Place, Reg, Sample, SampleOperand, Stmt } from "../core/program.js";
import type { Space } from "../core/resources.js";
import { keyOfBarrier } from "../core/statements.js";
import { isAsStrict, isFloatOp } from "./terms/float-heads.js";

type Copy = Extract<Stmt, { kind: "copy" }>;

/** A program as the statements whose order matters, and the values that they are fed. */
class Outline {
  /** A nested list stands between its holder and an `undefined`. */
  readonly ordered: (Stmt | undefined)[] = [];
  /** By register: what computes it from other registers alone, wherever that stands. */
  readonly formulas: (Stmt | undefined)[];
  /** By register: the place in `ordered` of what writes it, unless that is a copy. */
  readonly writers: number[];
  /** By register: each copy into it, as the number of ordered statements ahead of it and then its source. */
  readonly copies = new Map<Reg, number[]>();

  constructor({ body, widths }: Code) {
    this.formulas = new Array<Stmt | undefined>(widths.length).fill(undefined);
    this.writers = new Array<number>(widths.length).fill(-1);
    this.add(body);
  }

  private add(body: Stmt[]): void {
    for (const stmt of body) {
      switch (stmt.kind) {
        case "mark":
          break;
        case "alu":
        case "approximate":
          this.formulas[stmt.dst] = stmt;
          break;
        case "sample":
          for (const dst of stmt.dsts) this.formulas[dst] = stmt;
          break;
        case "load":
        case "builtin":
          if (isMovable(stmt)) this.formulas[stmt.dst] = stmt;
          else this.writers[stmt.dst] = this.ordered.push(stmt);
          break;
        case "opaque": {
          const at = isMovable(stmt) ? undefined : this.ordered.push(stmt);
          for (const dst of stmt.dsts) {
            this.formulas[dst] = stmt;
            this.writers[dst] = at ?? -1;
          }
          break;
        }
        case "atomic":
        case "shuffle":
        case "ballot":
        case "scan":
          this.writers[stmt.dst] = this.ordered.push(stmt);
          break;
        case "copy":
          this.addCopy(stmt);
          break;
        case "if":
          this.nest(stmt, stmt.then, stmt.else);
          break;
        case "loop":
          this.nest(stmt, stmt.body, stmt.continuing);
          break;
        case "scope":
          if (returns(stmt.body)) this.nest(stmt, stmt.body, []);
          else this.add(stmt.body);
          break;
        default:
          this.ordered.push(stmt);
      }
    }
  }

  private addCopy(copy: Copy): void {
    const at = this.ordered.push(copy);
    copy.dsts.forEach((dst, i) => {
      const known = this.copies.get(dst);
      if (known) known.push(at, copy.srcs[i]);
      else this.copies.set(dst, [at, copy.srcs[i]]);
    });
  }

  private nest(holder: Stmt, first: Stmt[], second: Stmt[]): void {
    this.ordered.push(holder);
    this.add(first);
    this.ordered.push(undefined);
    this.add(second);
    this.ordered.push(undefined);
  }
}

/** Whether it gives the same wherever it stands, and may stand anywhere. */
function isMovable(stmt: Extract<Stmt, { kind: "load" | "builtin" | "opaque" }>): boolean {
  switch (stmt.kind) {
    case "load":
      return stmt.place.space.kind === "input" && !stmt.annotations?.mayFault;
    case "builtin":
      return stmt.name !== "is_helper";
    case "opaque":
      return stmt.opacity.purity === "reorderable" && stmt.opacity.isLanewise;
  }
}

function returns(body: Stmt[]): boolean {
  for (const stmt of body) {
    const { kind } = stmt;
    if (kind === "jump" && stmt.type === "return") return true;
    if (kind === "if" && (returns(stmt.then) || returns(stmt.else))) return true;
    if (kind === "loop" && (returns(stmt.body) || returns(stmt.continuing))) return true;
  }
  return false;
}

const isSameRules = (a: FloatRules, b: FloatRules): boolean => a === b || (isAsStrict(a, b) && isAsStrict(b, a));

/** Past so many pairs of registers for each register, the programs are not as alike as this is made for. */
const PAIRS_PER_REGISTER = 4;

class Matching {
  private readonly older: Outline;
  private readonly newer: Outline;
  /** Registers that must hold the same value, one of before and then one of after. */
  private readonly pending: Reg[] = [];
  private readonly scratch = new Map<Space, Space>();

  constructor(
    private readonly before: Code,
    private readonly after: Code,
  ) {
    this.older = new Outline(before);
    this.newer = new Outline(after);
  }

  holds(): boolean {
    const { older, newer, pending, before, after } = this;
    if (older.ordered.length !== newer.ordered.length) return false;
    if (!older.ordered.every((stmt, i) => this.statements(stmt, newer.ordered[i]))) return false;

    // A pair that is met again is taken to hold, which is an induction over the order of execution.
    const firstPartners = new Array<Reg>(before.widths.length).fill(-1);
    const otherPairs = new Set<number>();
    const mostPairs = PAIRS_PER_REGISTER * (before.widths.length + after.widths.length);
    while (pending.length > 0) {
      const b = pending.pop()!;
      const a = pending.pop()!;
      if (firstPartners[a] === b) continue;
      if (firstPartners[a] < 0) {
        firstPartners[a] = b;
      } else {
        const { size } = otherPairs;
        if (otherPairs.add(a * after.widths.length + b).size === size) continue;
        if (size > mostPairs) return false;
      }
      if (!this.registers(a, b)) return false;
    }
    return true;
  }

  private registers(a: Reg, b: Reg): boolean {
    const { older, newer, before, after } = this;
    if (before.widths[a] !== after.widths[b]) return false;
    const x = older.formulas[a];
    const y = newer.formulas[b];
    if (x || y) {
      if (x && y && "dsts" in x && "dsts" in y && x.dsts.indexOf(a) !== y.dsts.indexOf(b)) return false;
      return older.writers[a] === newer.writers[b] && this.statements(x, y);
    }
    if (older.writers[a] !== newer.writers[b] || before.constants.get(a) !== after.constants.get(b)) return false;
    const ours = older.copies.get(a);
    const theirs = newer.copies.get(b);
    if (!ours || !theirs) return ours === theirs;
    return (
      ours.length === theirs.length && ours.every((each, i) => (i % 2 ? this.one(each, theirs[i]) : each === theirs[i]))
    );
  }

  private one(a: Reg, b: Reg): true {
    this.pending.push(a, b);
    return true;
  }

  private each(a: Reg[] = [], b: Reg[] = []): boolean {
    if (a.length !== b.length) return false;
    for (let i = 0; i < a.length; i++) this.pending.push(a[i], b[i]);
    return true;
  }

  /** Whether they do the same, provided that the registers which they read are equal. */
  private statements(a: Stmt | undefined, b: Stmt | undefined): boolean {
    if (!a || !b) return a === b;
    switch (a.kind) {
      case "alu":
        return (
          b.kind === "alu" &&
          a.op === b.op &&
          (isSameRules(a.rules, b.rules) || !isFloatOp(a.op)) &&
          this.each(a.args, b.args)
        );
      case "approximate":
        return b.kind === "approximate" && Object.is(a.value, b.value) && a.slack === b.slack;
      case "load":
        return (
          b.kind === "load" && this.before.widths[a.dst] === this.after.widths[b.dst] && this.places(a.place, b.place)
        );
      case "store":
        return b.kind === "store" && this.places(a.place, b.place) && this.one(a.value, b.value);
      case "atomic":
        return (
          b.kind === "atomic" &&
          a.op === b.op &&
          this.places(a.place, b.place) &&
          this.each([a.data, a.compare ?? a.data], [b.data, b.compare ?? b.data])
        );
      case "builtin":
        return b.kind === "builtin" && a.name === b.name;
      case "sample":
        return b.kind === "sample" && this.samples(a, b);
      case "opaque":
        return b.kind === "opaque" && a.space.name === b.space.name && this.each(a.args, b.args);
      case "shuffle":
        return b.kind === "shuffle" && this.one(a.value, b.value) && this.one(a.lane, b.lane);
      case "ballot":
        return b.kind === "ballot" && this.one(a.value, b.value);
      case "scan":
        return (
          b.kind === "scan" &&
          a.op === b.op &&
          a.span === b.span &&
          a.cluster === b.cluster &&
          this.one(a.value, b.value)
        );
      case "require":
      case "if":
        return b.kind === a.kind && this.one(a.condition, b.condition);
      case "emit":
        return b.kind === "emit" && a.what === b.what && a.stream === b.stream;
      case "jump":
        return b.kind === "jump" && a.type === b.type;
      case "barrier":
        return b.kind === "barrier" && keyOfBarrier(a) === keyOfBarrier(b);
      case "copy":
      case "demote":
      case "loop":
      case "scope":
      case "mark":
        return b.kind === a.kind;
    }
  }

  private samples(a: Sample, b: Sample): boolean {
    const roles = Object.keys({ ...a.operands, ...b.operands }) as SampleOperand[];
    return (
      a.op === b.op &&
      a.integer === b.integer &&
      a.channel === b.channel &&
      a.shape.dim === b.shape.dim &&
      a.shape.array === b.shape.array &&
      a.shape.shadow === b.shape.shadow &&
      roles.every((role) => this.each(a.operands[role], b.operands[role]))
    );
  }

  private places(a: Place, b: Place): boolean {
    return this.spaces(a.space, b.space) && this.one(a.address, b.address) && this.each(a.keys, b.keys);
  }

  private spaces(a: Space, b: Space): boolean {
    if (a.kind !== b.kind || a.perLane !== b.perLane || a.scalars !== b.scalars) return false;
    if (a.kind !== "scratch" || !a.perLane) return a.name === b.name;
    // A lane's own variables may be renamed, one to one.
    const { scratch } = this;
    if (!scratch.has(a) && !scratch.has(b)) scratch.set(a, b).set(b, a);
    return scratch.get(a) === b;
  }
}

/**
 * Whether two programs are the same but for where, how often and under what number they compute each value. That
 * settles a step which only removes, shares or moves code, in one sweep and whatever its loops. A value may be
 * computed anywhere because, in valid NIR, none of its operands changes between there and its uses.
 */
export function isSameCode(before: Code, after: Code): boolean {
  return new Matching(before, after).holds();
}
