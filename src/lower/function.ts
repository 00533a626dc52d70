import { isNonZero, range } from "../nir/spec/alu/idioms.js";
import { aluOp } from "../nir/spec/alu/index.js";
import { formatType } from "../nir/tree/glsl-type.js";
import { intrinsicOp } from "../nir/spec/intrinsics/index.js";
import { blocksOf, defOf } from "../nir/tree/traverse.js";
import type { Alu, Block, Deref, Func, If, Instr, Intrinsic, Node, Tex, ValueId, Variable } from "../nir/tree/types.js";
import { Unsupported, type Reg } from "../core/program.js";
import { claimed, type Call, type Context } from "./context.js";
import type { RulesFor } from "../nir/decode/float-rules.js";
import { declareRegister, lowerRegisterAccess, LOWERINGS, type Register } from "./intrinsic.js";
import { refuseCallsPast } from "./limits.js";
import { calleeOf } from "./overloads.js";
import { homeOf } from "./placement.js";
import { castPointer, elementOf, memberOf, type Pointer } from "./pointer.js";
import { canLeave } from "../core/statements.js";
import { lowerTex, type TexSources } from "./texture.js";
import { initialize } from "./variables.js";

type Lowered = Reg[] | Pointer | Register;

const MAX_CALL_DEPTH = 32;
const MAX_REGISTERS = 2_000_000;

/** What all the inlined functions of a shader share. */
export interface Unit {
  context: Context;
  /** The blocks marked so far, with their numbers. */
  blocks: Map<Block, number>;
  globals: Map<string, Pointer>;
  rulesFor: RulesFor;
  instances: number;
}

export function pointerTo(context: Context, variable: Variable, instance: number): Pointer {
  return { home: homeOf(context, variable, instance), variable, keys: [], steps: [], type: variable.type };
}

/** Lowers one call of a function, in place. */
export class Inlining {
  private readonly values = new Map<ValueId, Lowered>();
  private readonly locals = new Map<string, Pointer>();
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
  }

  lower({ name, impl }: Func): void {
    const { e } = this.context;
    if (!impl) throw new Unsupported(`a call of ${name}, whose body is not in the dump`);
    if (this.depth > MAX_CALL_DEPTH) throw new Unsupported("recursion");
    const instance = (this.instance = ++this.unit.instances);
    refuseCallsPast(instance);
    for (const variable of impl.locals) {
      const pointer = pointerTo(this.context, variable, instance);
      this.locals.set(variable.name, pointer);
      if (variable.initializer !== undefined && this.context.own.used.has(variable.name))
        initialize(this.context, pointer, variable.initializer);
    }
    for (const block of blocksOf(impl.body)) {
      for (const phi of block.instrs) {
        if (phi.kind !== "phi") break;
        const dsts = range(phi.def.components).map(() => e.fresh(phi.def.bits));
        this.values.set(phi.def.id, dsts);
        for (const { block: from, value } of phi.srcs)
          this.phiFeeds.set(from, [...(this.phiFeeds.get(from) ?? []), { dsts, value }]);
      }
    }
    e.emit({ kind: "scope", body: e.collect(() => this.lowerNodes(impl.body)) });
  }

  /** Says whether control can reach the end of the list. */
  private lowerNodes(nodes: Node[]): boolean {
    return nodes.every((node) => this.lowerNode(node));
  }

  private lowerNode(node: Node): boolean {
    const { e } = this.context;
    if (node.kind === "block") return this.lowerBlock(node);
    if (node.kind === "loop") {
      const body = e.collect(() => this.lowerNodes(node.body));
      if (!canLeave(body)) this.context.caveats.add("a loop has no exit");
      e.emit({ kind: "loop", body, continuing: e.collect(() => this.lowerNodes(node.continuing ?? [])) });
      return true;
    }
    const condition = isNonZero(e, this.vector(node.condition)[0]);
    if (this.context.reading.trace) this.probe(node, [condition]);
    const known = e.known(condition);
    if (known !== undefined) return this.lowerNodes(known ? node.then : node.else);
    let goesOn = false;
    const [then, otherwise] = [node.then, node.else].map((nodes) =>
      e.collect(() => (goesOn = this.lowerNodes(nodes) || goesOn)),
    );
    e.emit({ kind: "if", condition, then, else: otherwise });
    return goesOn;
  }

  private lowerBlock(block: Block): boolean {
    const { e } = this.context;
    if (e.widths.length > MAX_REGISTERS)
      throw new Unsupported(`more than ${MAX_REGISTERS} scalar values after inlining`);
    if (!this.unit.blocks.has(block)) this.unit.blocks.set(block, this.unit.blocks.size);
    e.emit({ kind: "mark", block: this.unit.blocks.get(block) ?? 0 });
    for (const instr of block.instrs) {
      e.line = instr.line;
      if (this.context.reading.trace) this.lowerTraced(instr);
      else this.lowerInstr(instr);
    }
    const feeds = this.phiFeeds.get(block.id);
    if (feeds)
      e.emit({
        kind: "copy",
        dsts: feeds.flatMap(({ dsts }) => dsts),
        srcs: feeds.flatMap(({ value }) => this.vector(value)),
      });
    const last = block.instrs.at(-1);
    if (last?.kind === "jump") e.emit({ kind: "jump", type: last.type });
    return last?.kind !== "jump";
  }

  /** A lane that is killed would never reach a probe after the kill. */
  private lowerTraced(instr: Instr): void {
    const kills = instr.kind === "intrinsic" && intrinsicOp(instr.name)?.action === "kill";
    if (kills) this.probe(instr);
    this.lowerInstr(instr);
    if (!kills) this.probe(instr, this.values.get(defOf(instr)?.id ?? -1));
  }

  private probe(item: Instr | If, value?: Lowered): void {
    const registers = Array.isArray(value) ? value : [];
    this.context.e.emit({ kind: "mark", block: 0, probe: { item, frame: this.instance, registers } });
  }

  private lowerInstr(instr: Instr): void {
    const { e } = this.context;
    switch (instr.kind) {
      case "const":
        return this.define(
          instr,
          instr.values.map((value) => e.int(value, instr.def.bits)),
        );
      case "undef":
        return this.define(
          instr,
          range(instr.def.components).map(() => e.fresh(instr.def.bits)),
        );
      case "alu":
        return this.define(instr, this.lowerAlu(instr));
      case "deref":
        return this.define(instr, this.lowerDeref(instr));
      case "intrinsic":
        return this.define(instr, this.lowerIntrinsic(instr));
      case "tex":
        return this.define(instr, lowerTex(this.context, instr, this.texSources(instr)));
      case "call": {
        const args = instr.args.map((arg) => this.value(arg));
        const callee = calleeOf(
          this.context.own.shader,
          instr.callee,
          args.map((arg) => ("home" in arg ? arg.type : undefined)),
        );
        return new Inlining(this.unit, args, this.depth + 1).lower(callee);
      }
      case "phi":
      case "jump":
        return;
    }
  }

  private define({ def }: { def?: Alu["def"] }, value: Lowered): void {
    if (!def) return;
    const { e } = this.context;
    if (Array.isArray(value) && (value.length !== def.components || value.some((reg) => e.bitsOf(reg) !== def.bits))) {
      throw new Unsupported(`a ${def.bits}x${def.components} result from the instruction that defines %${def.id}`);
    }
    this.values.set(def.id, value);
  }

  private value(id: ValueId): Lowered {
    const value = this.values.get(id);
    if (!value) throw new Unsupported(`a use of %${id} that its definition does not reach`);
    return value;
  }

  private vector(id: ValueId): Reg[] {
    const value = this.value(id);
    if (!Array.isArray(value)) throw new Unsupported("a pointer used as a value");
    return value;
  }

  private pointer(id: ValueId): Pointer {
    const value = this.value(id);
    if (!("home" in value)) throw new Unsupported("a pointer that is chosen at run time");
    return value;
  }

  private lowerAlu({ op: name, def, srcs, flags }: Alu): Lowered {
    const { e } = this.context;
    const op = aluOp(name);
    if (!op) throw new Unsupported(`opcode ${name}`);
    if (name === "mov" && !Array.isArray(this.value(srcs[0].value))) return this.value(srcs[0].value);
    const operands = srcs.map(({ value, swizzle }) => swizzle.map((component) => this.vector(value)[component]));
    const plain = e.rules;
    e.rules = this.unit.rulesFor(op.neverExact ? [...flags, "approximate"] : flags);
    const result = op.define(e, operands, def.components, def.bits);
    e.rules = plain;
    return flags.length
      ? result.map((value, i) =>
          withoutWrapping(
            this.context,
            name,
            flags,
            operands.map((src) => src[i]),
            value,
          ),
        )
      : result;
  }

  private lowerDeref({ step, mode, type }: Deref): Pointer {
    const { context } = this;
    switch (step.kind) {
      case "var":
        return this.locals.get(step.name) ?? this.global(step.name);
      case "struct":
        return memberOf(this.pointer(step.parent), step.field, type);
      case "array": {
        const index = "value" in step.index ? this.vector(step.index.value)[0] : context.e.word(step.index.literal);
        return elementOf(this.pointer(step.parent), index);
      }
      case "array_wildcard":
        return elementOf(this.pointer(step.parent), undefined);
      case "cast": {
        const parent = this.value(step.parent);
        if (Array.isArray(parent)) return castPointer(context, mode, type, parent);
        const pointer = this.pointer(step.parent);
        if (formatType(pointer.type) !== formatType(type))
          throw new Unsupported(`a cast from ${formatType(pointer.type)} to ${formatType(type)}`);
        return pointer;
      }
      case "ptr_as_array":
        throw new Unsupported("pointer arithmetic");
    }
  }

  private global(name: string): Pointer {
    let pointer = this.unit.globals.get(name);
    if (!pointer) {
      const variable = this.context.own.shader.variables.find((each) => each.name === name);
      if (!variable) throw new Unsupported(`the undeclared variable ${name}`);
      this.unit.globals.set(name, (pointer = pointerTo(this.context, variable, 0)));
    }
    return pointer;
  }

  private lowerIntrinsic(instr: Intrinsic): Lowered {
    const op = intrinsicOp(instr.name);
    if (!op) throw new Unsupported(`intrinsic ${instr.name}`);
    if (op.srcs !== instr.srcs.length) throw new Unsupported(`${instr.name} with ${instr.srcs.length} sources`);
    const source = (role: string): ValueId => instr.srcs[op.roles.indexOf(role)];
    const call: Call = {
      instr,
      op,
      def: instr.def ?? { id: -1, components: 0, bits: 32 },
      has: (role) => op.roles.includes(role),
      vector: (role) => this.vector(source(role)),
      scalar: (role) => this.vector(source(role))[0],
      pointer: (role) => this.pointer(source(role)),
      index: (name) => Number(instr.indices[name]) || 0,
    };
    if (op.action === "parameter") return this.args[call.index("param_idx")] ?? this.value(-1);
    if (op.action !== "register")
      return op.subject === "alias" ? call.pointer("deref") : LOWERINGS[op.action](this.context, call);
    if (op.subject === "declare") return declareRegister(this.context, instr);
    const register = this.value(source("register"));
    if (!("space" in register)) throw new Unsupported(`${instr.name} of something that is not a register`);
    return lowerRegisterAccess(this.context, call, register);
  }

  private texSources({ srcs }: Tex): TexSources {
    const sources: TexSources = { values: new Map(), pointers: new Map() };
    for (const { role, value } of srcs) {
      const name = role.replace(/_(intrinsic|intel)$/, "");
      if (name.endsWith("_deref")) sources.pointers.set(name, this.pointer(value));
      else sources.values.set(name, this.vector(value));
    }
    return sources;
  }
}

/** `nuw` and `nsw` promise that an operation does not overflow, and passes rely on the promise. */
function withoutWrapping(context: Context, op: string, flags: string[], [a, b]: Reg[], result: Reg): Reg {
  const { e } = context;
  if ((op !== "iadd" && op !== "imul" && op !== "isub") || e.bitsOf(result) > 32) return result;
  return flags.reduce((value, flag) => {
    if (flag !== "nuw" && flag !== "nsw") return value;
    const widen = (narrow: Reg): Reg => e.convert(flag === "nuw" ? "u2u" : "i2i", narrow, 64);
    return e.op(
      "defined_if",
      claimed(context, "absence of overflow", e.op("ieq", widen(result), e.op(op, widen(a), widen(b)))),
      value,
    );
  }, result);
}
