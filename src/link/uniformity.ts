/**
 * Some operands must be the same in all active lanes: a resource's index without `non-uniform`, the lane of
 * `read_invocation`. The source may promise that of anything, but a step must not make such an operand depend on a
 * difference between lanes that none depended on before.
 */
import type { Code, Pair, Reg, Stmt } from "../core/program.js";
import type { Space } from "../core/resources.js";
import { actionsOf, childLists, readsOf, writesOf } from "../core/statements.js";
import { recently } from "../nir/tree/recent.js";

/** Something that more than one statement writes: a phi, or a lane's own memory. */
type Variable = Reg | Space;
type Loop = Extract<Stmt, { kind: "loop" }>;

/** What a value depends on. Both are sets of bits. */
interface Dependence {
  /** The differences between lanes. */
  causes: bigint;
  /** The loops in whose iterations it varies. */
  loops: bigint;
}

const NOTHING: Dependence = { causes: 0n, loops: 0n };
const LEAVING_A_LOOP = "the iteration in which a lane leaves a loop";

function variablesWritten(stmt: Stmt): Variable[] {
  if (stmt.kind === "copy") return stmt.dsts;
  return stmt.kind === "store" && stmt.place.space.perLane ? [stmt.place.space] : [];
}

class Divergence {
  /** By cause, an operand that depends on it. */
  readonly expectations = new Map<string, Stmt>();
  private readonly causes: string[] = [];
  private readonly known = new Map<Variable, Dependence>();
  /** How many constructs are around all the writes of a variable. Lanes that disagree on those do not meet there. */
  private readonly commonDepths = new Map<Variable, number>();
  private readonly writeCounts = new Map<Variable, number>();
  private readonly loopBits = new Map<Loop, bigint>();
  /** The loops that lanes may leave in different iterations. */
  private divergentLoops = 0n;
  private openLoops = 0n;
  /** The constructs around the current statement, each with what its condition depends on. */
  private readonly around: { stmt: Stmt; causes: bigint }[] = [];
  private hasGrown = true;

  constructor(private readonly code: Code) {
    this.findCommonDepths(code.body, [], new Map());
    while (this.hasGrown) {
      this.hasGrown = false;
      this.visit(code.body);
    }
  }

  private findCommonDepths(body: Stmt[], around: Stmt[], first: Map<Variable, Stmt[]>): void {
    for (const stmt of body) {
      for (const variable of variablesWritten(stmt)) {
        const earlier = first.get(variable) ?? around;
        let depth = 0;
        while (depth < (this.commonDepths.get(variable) ?? around.length) && earlier[depth] === around[depth]) depth++;
        first.set(variable, earlier);
        this.commonDepths.set(variable, depth);
        this.writeCounts.set(variable, (this.writeCounts.get(variable) ?? 0) + 1);
      }
      for (const list of childLists(stmt)) this.findCommonDepths(list, [...around, stmt], first);
    }
  }

  private cause(name: string): bigint {
    if (!this.causes.includes(name)) this.causes.push(name);
    return 1n << BigInt(this.causes.indexOf(name));
  }

  private read(variables: Variable[]): Dependence {
    let [causes, loops] = [0n, 0n];
    for (const variable of variables) {
      const known = this.known.get(variable) ?? NOTHING;
      causes |= known.causes;
      loops |= known.loops;
    }
    if (loops & ~this.openLoops & this.divergentLoops) causes |= this.cause(LEAVING_A_LOOP);
    return { causes, loops: loops & this.openLoops };
  }

  private write(variable: Variable, { causes, loops }: Dependence): void {
    const known = this.known.get(variable) ?? NOTHING;
    if ((causes & ~known.causes) === 0n && (loops & ~known.loops) === 0n) return;
    this.known.set(variable, { causes: causes | known.causes, loops: loops | known.loops });
    this.hasGrown = true;
  }

  private branchesFrom(depth: number): bigint {
    return this.around.slice(depth).reduce((all, { causes }) => all | causes, 0n);
  }

  private merge(variable: Variable, value: Dependence): void {
    const loops = this.writeCounts.get(variable) === 1 ? value.loops : this.openLoops;
    this.write(variable, { causes: value.causes | this.branchesFrom(this.commonDepths.get(variable)!), loops });
  }

  private visit(body: Stmt[]): void {
    for (const stmt of body) {
      const outerLoops = this.openLoops;
      if (stmt.kind === "loop") {
        if (!this.loopBits.has(stmt)) this.loopBits.set(stmt, 1n << BigInt(this.loopBits.size));
        this.openLoops |= this.loopBits.get(stmt)!;
      }
      this.step(stmt);
      for (const list of childLists(stmt)) {
        this.around.push({ stmt, causes: this.read(readsOf(stmt)).causes });
        this.visit(list);
        this.around.pop();
      }
      this.openLoops = outerLoops;
    }
  }

  private step(stmt: Stmt): void {
    if (stmt.kind === "copy") return stmt.dsts.forEach((dst, i) => this.merge(dst, this.read([stmt.srcs[i]])));
    if (stmt.kind === "jump" && stmt.type === "break") return this.leave();
    for (const variable of variablesWritten(stmt)) this.merge(variable, this.read(readsOf(stmt)));
    const dsts = writesOf(stmt);
    if (dsts.length === 0) return;
    const result = this.resultOf(stmt);
    for (const dst of dsts) this.write(dst, result);
    if (!stmt.annotations?.uniformOperand) return;
    this.causes.forEach((cause, i) => (result.causes >> BigInt(i)) & 1n && this.expectations.set(cause, stmt));
  }

  private leave(): void {
    const depth = this.around.findLastIndex(({ stmt }) => stmt.kind === "loop");
    const loop = this.loopBits.get(this.around[depth].stmt as Loop)!;
    if (this.branchesFrom(depth) === 0n || this.divergentLoops & loop) return;
    this.divergentLoops |= loop;
    this.hasGrown = true;
  }

  private resultOf(stmt: Stmt): Dependence {
    const operands = this.read(readsOf(stmt));
    const varying = (causes: bigint): Dependence => ({ causes, loops: this.openLoops });
    const plus = (name: string): Dependence => ({ ...operands, causes: operands.causes | this.cause(name) });
    switch (stmt.kind) {
      case "load": {
        const { space, address } = stmt.place;
        if (space.kind === "input")
          return space.perLane ? plus(`${space.name} at ${this.code.constants.get(address)}`) : operands;
        return space.perLane ? this.read([space, ...readsOf(stmt)]) : varying(operands.causes);
      }
      case "builtin":
        return ["subgroup_size", "subgroup_id", "workgroup_lanes"].includes(stmt.name)
          ? NOTHING
          : plus("the lane's own id");
      case "atomic":
        return varying(this.cause("an atomic's result"));
      case "opaque":
        return stmt.opacity.purity === "reorderable" ? plus(stmt.space.name) : varying(plus(stmt.space.name).causes);
      case "shuffle":
        return varying(this.read([stmt.value]).causes && this.read([stmt.lane]).causes);
      case "ballot":
        return varying(0n);
      case "scan":
        return varying(stmt.span === "reduce" && stmt.cluster === 0 ? 0n : plus("the lane's own id").causes);
      default:
        return operands;
    }
  }
}

const NO_EXPECTATIONS = new Map<string, Stmt>();

const expectationsOf = recently((code: Code): Map<string, Stmt> => {
  const hasAny = actionsOf(code).some(({ annotations }) => annotations?.uniformOperand);
  return hasAny ? new Divergence(code).expectations : NO_EXPECTATIONS;
});

/** An operand that *after* needs to be uniform and that may not be, if there is one. */
export function lostUniformity({ before, after }: Pair<Code>): string | undefined {
  for (const [cause, { annotations, line }] of expectationsOf(after)) {
    if (expectationsOf(before).has(cause)) continue;
    const where = line === undefined ? "" : ` at line ${line}`;
    return `${annotations!.uniformOperand}${where} must be uniform, but now depends on ${cause}`;
  }
  return undefined;
}
