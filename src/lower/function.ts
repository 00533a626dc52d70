import { Unsupported, type Reg } from "../core/program.js";
import { canLeave } from "../core/statements.js";
import type {
  AluInstr,
  DecodedBlock,
  DecodedFunction,
  DecodedNode,
  IntrinsicInstr,
  Op,
  PlainOp,
  TexInstr,
} from "../nir/decode/form.js";
import { decodedBlocks } from "../nir/decode/index.js";
import { signatureOf, TEXTURE_OPACITY, transfersControl } from "../nir/decode/instruction.js";
import { isNonZero, range } from "../nir/spec/alu/idioms.js";
import { PURE, WORST_CASE, type Opacity } from "../nir/spec/intrinsics/op.js";
import { isIdentity } from "../nir/tree/swizzle.js";
import { defOf, usesOf } from "../nir/tree/traverse.js";
import type { AluSrc, Block, Call as CallInstr, Def, If, Instr, ValueId } from "../nir/tree/types.js";
import { lowerAlu } from "./alu.js";
import { Call } from "./call.js";
import type { Context } from "./context.js";
import { shuffle } from "./cross-lane.js";
import { declare, Frame, vectorOf, type Declared, type Lowered } from "./frame.js";
import { refuseCallsPast, refuseRegistersPast } from "./limits.js";
import { declareRegister, loadRegister, storeRegister } from "./memory/registers.js";
import { emitOpaque, opacityByFlags } from "./opaque.js";
import type { Operations } from "./operations.js";
import { calleeOf } from "./overloads.js";

const MAX_CALL_DEPTH = 32;

/** What all the inlined functions of a shader share. */
export interface Unit {
  context: Context;
  operations: Operations;
  /** The blocks marked so far, with their numbers. */
  blocks: Map<Block, number>;
  globals: Map<string, Declared>;
  instances: number;
}

const picked = (vector: Reg[], swizzle: number[]): Reg[] => swizzle.map((component) => vector[component]);

/** Lowers one call of a function, in place. */
export class Inlining {
  private readonly frame: Frame;
  private readonly locals = new Map<string, Declared>();
  /** By block: the phis that it feeds, and with what. */
  private readonly phiFeeds = new Map<number, { dsts: Reg[]; value: ValueId }[]>();
  private readonly context: Context;
  private instance = 0;

  constructor(
    private readonly unit: Unit,
    private readonly args: Lowered[] = [],
    private readonly depth = 0,
  ) {
    this.context = unit.context;
    this.frame = new Frame(this.context, (name) => {
      const declared = this.locals.get(name) ?? unit.globals.get(name);
      if (!declared) throw new Unsupported(`the undeclared variable ${name}`);
      return declared;
    });
  }

  lower({ locals, body }: NonNullable<DecodedFunction["impl"]>): void {
    const { context } = this;
    const { e } = context;
    if (this.depth > MAX_CALL_DEPTH) throw new Unsupported("recursion");
    this.instance = ++this.unit.instances;
    refuseCallsPast(this.instance);
    for (const variable of locals)
      if (context.own.used.has(variable.name))
        this.locals.set(variable.name, declare(context, variable, this.instance));
    for (const { source: block } of decodedBlocks(body)) {
      for (const phi of block.instrs) {
        if (phi.kind !== "phi") break;
        const dsts = range(phi.def.components).map(() => e.fresh(phi.def.bits));
        this.frame.define(phi.def, dsts);
        for (const { block: from, value } of phi.srcs)
          this.phiFeeds.set(from, [...(this.phiFeeds.get(from) ?? []), { dsts, value }]);
      }
    }
    e.emit({ kind: "scope", body: e.collect(() => this.lowerNodes(body)) });
  }

  /** Says whether control can reach the end of the list. */
  private lowerNodes(nodes: readonly DecodedNode[]): boolean {
    return nodes.every((node) => this.lowerNode(node));
  }

  private lowerNode(node: DecodedNode): boolean {
    const { e } = this.context;
    if (node.kind === "block") return this.lowerBlock(node);
    if (node.kind === "loop") {
      const body = e.collect(() => this.lowerNodes(node.body));
      if (!canLeave(body)) this.context.caveats.add("a loop has no exit");
      e.emit({ kind: "loop", body, continuing: e.collect(() => this.lowerNodes(node.continuing)) });
      return true;
    }
    const condition = isNonZero(e, this.frame.vector(node.source.condition)[0]);
    if (this.context.reading.trace) this.probe(node.source, [condition]);
    const known = e.known(condition);
    if (known !== undefined) return this.lowerNodes(known ? node.then : node.else);
    let goesOn = false;
    const [then, otherwise] = [node.then, node.else].map((nodes) =>
      e.collect(() => (goesOn = this.lowerNodes(nodes) || goesOn)),
    );
    e.emit({ kind: "if", condition, then, else: otherwise });
    return goesOn;
  }

  private lowerBlock({ source: block, ops }: DecodedBlock): boolean {
    const { e } = this.context;
    refuseRegistersPast(e.widths.length);
    if (!this.unit.blocks.has(block)) this.unit.blocks.set(block, this.unit.blocks.size);
    e.emit({ kind: "mark", block: this.unit.blocks.get(block) ?? 0 });
    for (const op of ops) {
      e.line = op.source.line;
      if (this.context.reading.trace) this.lowerTraced(op);
      else this.lowerOp(op);
    }
    const feeds = this.phiFeeds.get(block.id);
    if (feeds) {
      const srcs = feeds.flatMap(({ value }) => this.frame.vector(value));
      e.emit({ kind: "copy", dsts: feeds.flatMap(({ dsts }) => dsts), srcs });
    }
    const last = block.instrs.at(-1);
    if (last?.kind === "jump") e.emit({ kind: "jump", type: last.type });
    return last?.kind !== "jump";
  }

  /** A lane that is killed would never reach a probe after the kill. */
  private lowerTraced(op: Op): void {
    const kills = op.kind === "intrinsic" && op.op.meaning.action === "kill";
    if (kills) this.probe(op.source);
    this.lowerOp(op);
    if (!kills) this.probe(op.source, this.frame.find(defOf(op.source)?.id));
  }

  private probe(item: Instr | If, value?: Lowered): void {
    const registers = Array.isArray(value) ? value : [];
    this.context.e.emit({ kind: "mark", block: 0, probe: { item, frame: this.instance, registers } });
  }

  private lowerOp(op: Op): void {
    const value = this.valueOf(op);
    const def = defOf(op.source);
    if (def && value) this.frame.define(def, value);
  }

  private valueOf(op: Op): Lowered | void {
    switch (op.kind) {
      case "plain":
        return this.lowerPlain(op);
      case "deref":
        return this.frame.reference(op);
      case "opaque":
        return this.lowerOpaque(op.source, op.cause, op.opacity);
      case "alu":
      case "intrinsic":
      case "tex":
        return this.lowerByModelIfAny(op);
    }
  }

  private lowerByModelIfAny(op: AluInstr | IntrinsicInstr | TexInstr): Lowered | void {
    const value = this.context.e.attempt(() => this.lowerModelled(op));
    if (!(value instanceof Unsupported)) return value;
    const opacity = op.kind === "alu" ? PURE : op.kind === "tex" ? TEXTURE_OPACITY : op.op.opacity;
    return this.lowerOpaque(op.source, value.message, opacity);
  }

  private lowerPlain({ source }: PlainOp): Lowered | void {
    const { e } = this.context;
    switch (source.kind) {
      case "const":
        return source.values.map((value) => e.int(value, source.def.bits));
      case "undef":
        return range(source.def.components).map(() => e.fresh(source.def.bits));
      case "call":
        return this.lowerCall(source);
      case "phi":
        if (!this.context.uniformPhis.has(source.def.id)) return;
        return this.frame.vector(source.def.id).map((value) => shuffle(this.context, value, e.word(0)));
      case "jump":
        return;
    }
  }

  private lowerCall(call: CallInstr): void {
    const args = call.args.map((arg) => this.frame.value(arg));
    const pointees = args.map((arg) => ("pointer" in arg && "type" in arg.pointer ? arg.pointer.type : undefined));
    const { impl, name } = calleeOf(this.context.own.shader, call.callee, pointees);
    if (impl) return new Inlining(this.unit, args, this.depth + 1).lower(impl);
    const cause = `a call of ${name}, whose body is not in the dump`;
    emitOpaque(this.context, { signature: `call ${name}`, cause, opacity: WORST_CASE }, args.flatMap(vectorOf));
  }

  /** Throws `Unsupported` where the model does not apply. */
  private lowerModelled(op: AluInstr | IntrinsicInstr | TexInstr): Lowered | void {
    const value =
      op.kind === "alu"
        ? this.lowerArithmetic(op)
        : op.kind === "tex"
          ? this.unit.operations.texture(op, this.frame)
          : this.lowerIntrinsic(op);
    const { def } = op.source;
    if (def && Array.isArray(value) && !this.fits(value, def))
      throw new Unsupported(`a ${def.bits}x${def.components} result from the instruction that defines %${def.id}`);
    return value;
  }

  private fits(value: Reg[], { components, bits }: Def): boolean {
    for (let i = 0; i < value.length; i++) if (this.context.e.bitsOf(value[i]) !== bits) return false;
    return value.length === components;
  }

  private lowerArithmetic(op: AluInstr): Lowered {
    const { srcs } = op.source;
    const moved = op.isMove ? this.frame.value(srcs[0].value) : undefined;
    if (moved && !Array.isArray(moved) && isIdentity(srcs[0].swizzle, srcs[0].swizzle.length)) return moved;
    return lowerAlu(this.context, op, this.swizzled(op.source));
  }

  private swizzled({ srcs }: AluInstr["source"]): Reg[][] {
    if (srcs.length === 2) return [this.operand(srcs[0]), this.operand(srcs[1])];
    return srcs.length === 1 ? [this.operand(srcs[0])] : srcs.map(this.operand, this);
  }

  private operand({ value, swizzle }: AluSrc): Reg[] {
    const vector = this.frame.vector(value);
    return swizzle.length === 1 ? [vector[swizzle[0]]] : picked(vector, swizzle);
  }

  private lowerIntrinsic(instr: IntrinsicInstr): Lowered | void {
    const { context, frame } = this;
    const call = new Call(instr, frame);
    const { meaning } = instr.op;
    switch (meaning.action) {
      case "alias":
        return frame.value(call.source("deref"));
      case "parameter":
        if (this.depth === 0) throw new Unsupported("a parameter of an entry point");
        return this.args[call.number("param_idx")] ?? frame.value(-1);
      case "declare register":
        return declareRegister(context, call);
      case "load register":
        return loadRegister(context, call, frame.register(call.source("register")));
      case "store register":
        return storeRegister(context, call, frame.register(call.source("register")));
      default: {
        const { e } = context;
        const plain = e.rules;
        e.rules = instr.rules;
        const result = this.unit.operations.intrinsic(call, meaning);
        e.rules = plain;
        return result;
      }
    }
  }

  private lowerOpaque(instr: Instr, cause: string, known: Opacity | undefined): Reg[] {
    const { context, frame } = this;
    if (transfersControl(instr)) throw new Unsupported(cause);
    const args = instr.kind === "alu" ? this.swizzled(instr).flat() : usesOf(instr).flatMap((id) => frame.vector(id));
    const opacity = known ?? (instr.kind === "intrinsic" ? opacityByFlags(context, instr.name) : WORST_CASE);
    return emitOpaque(context, { signature: signatureOf(instr), cause, opacity, result: defOf(instr) }, args);
  }
}
