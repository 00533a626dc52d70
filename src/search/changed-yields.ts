import { isCommutative } from "../core/primitives/signatures.js";
import type { Pair, Place, Program, Reg, Stmt } from "../core/program.js";
import { hashText, mix } from "../core/random.js";
import { addReads, childLists, forEachStmt, readsOf, writesOf, type Yield } from "../core/statements.js";
import { mixBits } from "../execute/opaque.js";
import { instrsOf } from "../nir/tree/traverse.js";

export interface Change extends Yield {
  /** It is worth steering towards, but the instruction has been tested without it. */
  isOptional?: boolean;
}

/** Equal for registers that are known to be equal, on either side. */
export type NormalForms = (side: keyof Pair, reg: Reg) => number | undefined;

/** Hashes of a program's values and writes that leave out numbering. Those of writes cover the branches around them. */
export class Prints {
  readonly all = new Set<number>();
  /** The constants that it selects, or hands to a phi or a store. */
  readonly handedOn = new Set<number>();
  private readonly ofWrites = new Map<Stmt, number>();
  private readonly ofRegisters: (number | undefined)[];
  /** By place, the hash of the last store in program order. */
  private readonly versions = new Map<string, number>();
  /** The registers that a loop writes. The prover's normal form speaks for one trip only. */
  private readonly looped = new Set<Reg>();

  constructor(
    private readonly program: Program,
    private readonly normalForm: (reg: Reg) => number | undefined,
    private readonly coversLoops: boolean,
  ) {
    this.ofRegisters = new Array(program.widths.length).fill(undefined);
    this.add(program.body, 0, false);
    this.ofRegisters.forEach((hash) => hash !== undefined && this.all.add(hash));
  }

  of(reg: Reg): number {
    const { constants, widths } = this.program;
    const constant = constants.get(reg);
    return this.ofRegisters[reg] ?? (constant === undefined ? widths[reg] : mixBits(widths[reg], constant));
  }

  ofStatement(stmt: Stmt, part = 0): number {
    return this.ofWrites.get(stmt) ?? this.of(writesOf(stmt)[part]);
  }

  isUndefined(reg: Reg): boolean {
    return this.ofRegisters[reg] === undefined && !this.program.constants.has(reg);
  }

  private fold(seed: number, registers: Reg[]): number {
    return registers.reduce((hash, reg) => mix(hash, this.of(reg)), seed);
  }

  private define(reg: Reg, hash: number, inLoop: boolean): void {
    if (inLoop && !this.coversLoops) this.looped.add(reg);
    const form = this.looped.has(reg) ? undefined : this.normalForm(reg);
    this.ofRegisters[reg] = form === undefined ? hash : mix(1, form);
  }

  private handOn(registers: Reg[]): void {
    for (const reg of registers) if (this.program.constants.has(reg)) this.handedOn.add(this.of(reg));
  }

  private add(body: Stmt[], guard: number, inLoop: boolean): void {
    for (const stmt of body) {
      if (stmt.kind === "if") {
        childLists(stmt).forEach((list, arm) => this.add(list, this.fold(guard + arm, [stmt.condition]), inLoop));
      } else if (stmt.kind === "loop" || stmt.kind === "scope") {
        for (const list of childLists(stmt)) this.add(list, guard, inLoop || stmt.kind === "loop");
      } else if (stmt.kind === "copy") {
        this.handOn(stmt.srcs);
        const hashes = stmt.srcs.map((src, i) => this.fold(mix(guard, this.ofRegisters[stmt.dsts[i]] ?? 0), [src]));
        stmt.dsts.forEach((dst, i) => this.define(dst, hashes[i], inLoop));
      } else {
        const hash = this.hashOf(stmt, guard);
        writesOf(stmt).forEach((dst, i) => this.define(dst, mix(hash, i), inLoop));
      }
    }
  }

  private hashOf(stmt: Stmt, guard: number): number {
    switch (stmt.kind) {
      case "alu": {
        const { op, args, dst } = stmt;
        if (op === "select") this.handOn(args);
        const isSwapped = isCommutative(op) && this.of(args[0]) > this.of(args[1]);
        const head = mix(hashText(op), this.program.widths[dst]);
        return this.fold(head, isSwapped ? [args[1], args[0], ...args.slice(2)] : args);
      }
      case "load":
        return mix(this.placeOf(stmt.place).hash, this.program.widths[stmt.dst]);
      case "store":
      case "atomic": {
        const { key, hash } = this.placeOf(stmt.place);
        const written = this.fold(mix(hash, guard + hashText(stmt.kind === "atomic" ? stmt.op : "")), readsOf(stmt));
        this.handOn(readsOf(stmt).slice(0, 1));
        this.versions.set(key, written);
        this.ofWrites.set(stmt, written);
        this.all.add(written);
        return written;
      }
      case "sample":
        return this.fold(
          hashText(JSON.stringify([stmt.op, stmt.shape, stmt.channel, Object.keys(stmt.operands)])),
          readsOf(stmt),
        );
      case "scan":
        return this.fold(hashText(`${stmt.op} ${stmt.span} ${stmt.cluster}`), [stmt.value]);
      case "opaque":
        return this.fold(hashText(stmt.space.name), stmt.args);
      case "builtin":
        return hashText(stmt.name);
      case "approximate":
        return hashText(String(stmt.value));
      default:
        return this.fold(hashText(stmt.kind), readsOf(stmt));
    }
  }

  /** A temporary's name is not kept from one dump to the next. */
  private placeOf({ space, keys, address }: Place): { key: string; hash: number } {
    const at = this.fold(space.kind === "scratch" ? 0 : hashText(space.name), [...keys, address]);
    if (space.kind === "input") return { key: "", hash: at };
    const key = `${space.name} ${at}`;
    return { key, hash: mix(at, this.versions.get(key) ?? 0) };
  }
}

/** The registers that another instruction reads than the one that wrote them. The rest only spell an opcode out. */
function resultsOfInstructions({ body, widths }: Program): Uint8Array {
  const [lines, results] = [new Int32Array(widths.length), new Uint8Array(widths.length)];
  forEachStmt(body, (stmt) => {
    for (const reg of addReads(stmt, [])) if (lines[reg] !== stmt.line) results[reg] = 1;
    if (stmt.kind === "alu") lines[stmt.dst] = stmt.line ?? 0;
  });
  return results;
}

function changesOf(program: Program, own: Prints, others: Prints): Change[] {
  const results = resultsOfInstructions(program);
  const choices = instrsOf(program.source.shader).filter((instr) => instr.kind === "alu" && instr.op.includes("csel"));
  const choosing = new Set(choices.map(({ line }) => line));
  const isNew = (stmt: Stmt, part?: number): boolean => !others.all.has(own.ofStatement(stmt, part));
  const isUnobserved = ({ space }: Place): boolean => space.name === program.footprint.unobserved;
  const changes: Change[] = [];
  forEachStmt(program.body, (stmt) => {
    switch (stmt.kind) {
      case "copy": {
        // The lanes of a batch that have no vertex keep some old values beside the undefined ones, and never use them.
        const isOptional = program.dispatch.isBatched && stmt.srcs.some((src) => own.isUndefined(src));
        return stmt.srcs.forEach(
          (src, part) => isNew(stmt, part) && !own.isUndefined(src) && changes.push({ stmt, part, isOptional }),
        );
      }
      case "alu":
        if (!results[stmt.dst] || !isNew(stmt)) return;
        changes.push({ stmt });
        if (stmt.op !== "select" || !choosing.has(stmt.line)) return;
        // A new constant is an instruction of its own, which only this arm shows.
        return stmt.args.slice(1).forEach((arm, part) => {
          const isOptional = !program.constants.has(arm) || others.handedOn.has(own.of(arm));
          if (!own.isUndefined(arm)) changes.push({ stmt, part, isOptional });
        });
      case "store":
        if (stmt.place.space.id.kind === "private" && stmt.place.space.id.isOfModel) return;
        if (!isNew(stmt) || own.isUndefined(stmt.value)) return;
        // An output that a control shader writes twice is written twice to LDS too.
        return void changes.push({ stmt, isOptional: program.stage === "tess_ctrl" && isUnobserved(stmt.place) });
      case "load":
      case "atomic":
      case "sample":
      case "shuffle":
      case "ballot":
      case "scan":
        return void (isNew(stmt) && changes.push({ stmt }));
    }
  });
  return changes;
}

export function printsOf(pair: Pair, normalForms?: NormalForms, coversLoops = false): Prints[] {
  return (["before", "after"] as const).map(
    (side) => new Prints(pair[side], (reg) => normalForms?.(side, reg), coversLoops),
  );
}

/** For each side, in program order, the yields that have no like on the other side. */
export function changedYields(pair: Pair, [older, newer]: Prints[]): [Change[], Change[]] {
  return [changesOf(pair.before, older, newer), changesOf(pair.after, newer, older)];
}

/** The operations whose results only go into values that the other side computes too, and so have changed nothing. */
export function absorbedIn({ body, widths }: Program, own: Prints, others: Prints): Set<Stmt> {
  const matters = new Uint8Array(widths.length);
  const operations: Extract<Stmt, { kind: "alu" }>[] = [];
  forEachStmt(body, (stmt) => {
    // A form says nothing of where the value is defined.
    if (stmt.kind === "alu" && stmt.op !== "assuming" && stmt.op !== "defined_if") operations.push(stmt);
    else for (const reg of readsOf(stmt)) matters[reg] = 1;
  });
  for (const { dst, args } of operations.toReversed())
    if (matters[dst] && !others.all.has(own.of(dst))) for (const reg of args) matters[reg] = 1;
  return new Set(operations.filter(({ dst }) => !matters[dst]));
}
