import { aluOp } from "../spec/alu/index.js";
import { blocksOf, defOf } from "../tree/traverse.js";
import type { Alu, AluSrc, Block, Def, Func, Instr, Jump, Node, Type, ValueId, Variable } from "../tree/types.js";

export type Shape = Pick<Def, "components" | "bits">;

/** A value, some of its components, or a literal that takes its type and width from the operation it is given to. */
export type Operand = Def | AluSrc | number | bigint;

export type Impl = NonNullable<Func["impl"]>;

type Producer = Extract<Instr, { kind: "const" | "undef" | "alu" | "deref" | "tex" | "phi" | "intrinsic" }>;

/** The bit pattern of a float. A 16-bit float is rounded to nearest. */
export function floatBits(value: number, bits: number): bigint {
  if (bits === 64) return new BigUint64Array(Float64Array.of(value).buffer)[0];
  if (bits === 32) return BigInt(new Uint32Array(Float32Array.of(value).buffer)[0]);
  if (bits !== 16) throw new Error(`there is no ${bits}-bit float`);
  if (Number.isNaN(value)) return 0x7e00n;
  const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
  const magnitude = Math.min(Math.abs(value), 65536);
  const exponent = Math.max(Math.floor(Math.log2(magnitude)), -14);
  const steps = magnitude / 2 ** (exponent - 10);
  const rounded = steps % 1 === 0.5 ? 2 * Math.round(steps / 2) : Math.round(steps);
  return BigInt(sign | (((exponent + 14) << 10) + rounded));
}

/** Appends instructions and control flow to a list of nodes, numbering them clear of everything in a function. */
export class Builder {
  private readonly producers = new Map<ValueId, Instr>();
  private nextValue = 0;
  private nextBlock = 0;
  private nodes: Node[];

  /** Starts at the end of the function's body. */
  constructor(readonly impl: Impl) {
    for (const block of blocksOf(impl.body)) {
      this.nextBlock = Math.max(this.nextBlock, block.id + 1);
      for (const instr of block.instrs) this.remember(instr);
    }
    if (impl.body.length === 0) impl.body.push(this.newBlock());
    this.nodes = impl.body;
  }

  /** The instruction that defines a value. */
  producer(id: ValueId): Instr {
    const instr = this.producers.get(id);
    if (!instr) throw new Error(`%${id} is not defined`);
    return instr;
  }

  value(id: ValueId): Def {
    return defOf(this.producer(id))!;
  }

  /** One component's bits, if it is a constant. Sees through `mov` and `vec`. */
  constantOf(id: ValueId, component = 0): bigint | undefined {
    const instr = this.producer(id);
    if (instr.kind === "const") return instr.values[component];
    if (instr.kind !== "alu") return undefined;
    if (instr.op === "mov") return this.constantOf(instr.srcs[0].value, instr.srcs[0].swizzle[component]);
    if (!/^vec\d+$/.test(instr.op)) return undefined;
    return this.constantOf(instr.srcs[component].value, instr.srcs[component].swizzle[0]);
  }

  newDef({ components, bits }: Shape): Def {
    return { id: this.nextValue++, components, bits };
  }

  newBlock(instrs: Instr[] = []): Block {
    return { kind: "block", id: this.nextBlock++, instrs };
  }

  /** Appends an instruction as it is. */
  insert(instr: Instr): void {
    this.remember(instr);
    (this.nodes.at(-1) as Block).instrs.push(instr);
  }

  /** Appends a copy of an instruction, with a new result of the given shape or else of the old one. */
  emit(instr: Producer, shape: Shape | undefined = instr.def): Def {
    if (!shape) throw new Error("the instruction has no result: use insert");
    const def = this.newDef(shape);
    this.insert({ ...structuredClone(instr), def, line: undefined });
    return def;
  }

  /** Negative values wrap. */
  int(values: number | bigint | (number | bigint)[], bits = 32): Def {
    const patterns = [values].flat().map((value) => BigInt.asUintN(bits, BigInt(value)));
    const def = this.newDef({ components: patterns.length, bits });
    this.insert({ kind: "const", def, values: patterns });
    return def;
  }

  float(values: number | number[], bits = 32): Def {
    const patterns = [values].flat().map((value) => floatBits(value, bits));
    return this.int(patterns, bits);
  }

  undef(shape: Shape): Def {
    const def = this.newDef(shape);
    this.insert({ kind: "undef", def });
    return def;
  }

  /** Works out the result's shape from the opcode's signature. Scalars are repeated to match vectors. */
  alu(op: string, ...operands: Operand[]): Def {
    const signature = aluOp(op);
    if (!signature) throw new Error(`there is no ALU opcode "${op}"`);
    if (operands.length !== signature.srcs.length) {
      throw new Error(`${op} takes ${signature.srcs.length} operands, not ${operands.length}`);
    }
    const given = operands.map((operand) => (typeof operand === "object" ? this.source(operand) : undefined));
    const sized = given.find((src, i) => src && signature.srcs[i].bits === 0);
    const width = sized ? this.value(sized.value).bits : 32;
    const widest = Math.max(
      1,
      ...given.map((src, i) => (src && !signature.srcs[i].components ? src.swizzle.length : 1)),
    );

    const srcs = signature.srcs.map(({ type, bits, components }, i): AluSrc => {
      const literal = operands[i] as number | bigint;
      const { value, swizzle } =
        given[i] ??
        this.source(type === "float" ? this.float(Number(literal), bits || width) : this.int(literal, bits || width));
      const count = components || widest;
      if (swizzle.length === 1) return { value, swizzle: new Array<number>(count).fill(swizzle[0]) };
      if (swizzle.length !== count)
        throw new Error(`operand ${i} of ${op} has ${swizzle.length} components, not ${count}`);
      return { value, swizzle: [...swizzle] };
    });
    const def = this.newDef({ components: signature.dest.components || widest, bits: signature.dest.bits || width });
    this.insert({ kind: "alu", def, op, srcs, flags: [] } satisfies Alu);
    return def;
  }

  /** Names components of a value as an operand, without emitting anything. */
  channels(value: Def, ...swizzle: number[]): AluSrc {
    return { value: value.id, swizzle };
  }

  /** Gathers scalars into a vector; one scalar gives a `mov`. */
  vec(...scalars: Operand[]): Def {
    return this.alu(scalars.length === 1 ? "mov" : `vec${scalars.length}`, ...scalars);
  }

  /** An intrinsic with a result. */
  read(name: string, shape: Shape, srcs: (Def | ValueId)[] = [], indices: Record<string, string> = {}): Def {
    const def = this.newDef(shape);
    this.insert({ kind: "intrinsic", def, name, srcs: srcs.map(idOf), indices });
    return def;
  }

  /** An intrinsic without one. */
  effect(name: string, srcs: (Def | ValueId)[] = [], indices: Record<string, string> = {}): void {
    this.insert({ kind: "intrinsic", name, srcs: srcs.map(idOf), indices });
  }

  /** Declares a scalar or vector in the function. Loops carry their state in these, which spares writing phis. */
  local(name: string, { components, bits }: Shape): Variable {
    const taken = new Set(this.impl.locals.map((local) => local.name));
    let unique = name;
    for (let n = 0; taken.has(unique); n++) unique = `${name}#${n}`;
    const type: Type = { kind: "numeric", base: bits === 1 ? "bool" : "uint", bits, rows: components, columns: 1 };
    const variable = { name: unique, mode: "function_temp", type, interpolation: "none", qualifiers: [] };
    this.impl.locals.push(variable);
    return variable;
  }

  deref({ name, mode, type }: Variable): Def {
    const def = this.newDef({ components: 1, bits: 32 });
    this.insert({ kind: "deref", def, mode, type, step: { kind: "var", name } });
    return def;
  }

  load(variable: Variable): Def {
    const { name, type } = variable;
    if (type.kind !== "numeric" || type.columns > 1) throw new Error(`${name} is not a scalar or a vector`);
    const shape = { components: type.rows, bits: type.bits };
    return this.read("load_deref", shape, [this.deref(variable)], { access: "none" });
  }

  store(variable: Variable, value: Def): void {
    const wrmask = (value.components > 4 ? "abcdefghijklmnop" : "xyzw").slice(0, value.components);
    this.effect("store_deref", [this.deref(variable), value], { wrmask, access: "none" });
  }

  if(condition: Def, then: () => void, otherwise: () => void = () => {}): void {
    const branches = { then: this.collect(then), else: this.collect(otherwise) };
    this.nodes.push({ kind: "if", condition: condition.id, ...branches }, this.newBlock());
  }

  loop(body: () => void): void {
    this.nodes.push({ kind: "loop", body: this.collect(body) }, this.newBlock());
  }

  jump(type: Jump["type"]): void {
    this.insert({ kind: "jump", type });
  }

  /** Runs `build` against a new list of nodes, and returns that list. */
  collect(build: () => void): Node[] {
    const outer = this.nodes;
    const nodes = (this.nodes = [this.newBlock()]);
    try {
      build();
    } finally {
      this.nodes = outer;
    }
    return nodes;
  }

  private source(operand: Def | AluSrc): AluSrc {
    if ("swizzle" in operand) return operand;
    return { value: operand.id, swizzle: Array.from({ length: operand.components }, (_, i) => i) };
  }

  private remember(instr: Instr): void {
    const def = defOf(instr);
    if (!def) return;
    this.producers.set(def.id, instr);
    this.nextValue = Math.max(this.nextValue, def.id + 1);
  }
}

function idOf(value: Def | ValueId): ValueId {
  return typeof value === "number" ? value : value.id;
}
