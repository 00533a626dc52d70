/** What the text of a shader says about its exports and its stores to the API's outputs. */
import { startOfSlot } from "../../../lower/memory/layout.js";
import type { Survey } from "../../../lower/survey.js";
import type { DecodedNode, IntrinsicInstr } from "../../../nir/decode/form.js";
import type { IoSemantics } from "../../../nir/decode/io.js";
import { range } from "../../../nir/spec/alu/idioms.js";
import { lookUp } from "../../../nir/spec/fates.js";
import { recently } from "../../../nir/tree/recent.js";
import { defOf } from "../../../nir/tree/traverse.js";
import type { BaseType, Instr, ValueId } from "../../../nir/tree/types.js";
import { wordKey } from "./layout.js";

export interface Export {
  target: number;
  channels: number;
  flags: number;
  /** The opcodes that made its first two words, and those that made their operands. */
  packedBy: string[];
  isInLoop: boolean;
}

/** A word of an output that the shader stores. */
export interface OutputWord {
  key: string;
  io: IoSemantics;
  /** Within the slot's run. */
  index: number;
  component: number;
  type: BaseType;
}

const ADDRESS_ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  iadd: (a, b) => a + b,
  imul: Math.imul,
  ishl: (a, b) => a << b,
  iand: (a, b) => a & b,
};

export class Listing {
  readonly intrinsics: IntrinsicInstr[] = [];
  readonly exports: Export[] = [];
  readonly words: OutputWord[] = [];
  /** Whether an output is read back or stored at a computed offset, so that its words cannot be moved one by one. */
  isEntangled = false;
  private readonly definitions = new Map<ValueId, Instr>();

  constructor({ shader }: Survey) {
    this.walk(shader.entry?.impl?.body ?? [], false);
  }

  /** Of the intrinsic that gives a value. */
  nameOf(value: ValueId | undefined): string | undefined {
    const instr = this.definitions.get(value ?? -1);
    return instr?.kind === "intrinsic" ? instr.name : undefined;
  }

  isConstant(value: ValueId): boolean {
    return this.definitions.get(value)?.kind === "const";
  }

  /** An address, with 0 for all that it depends on but the intrinsics in `given`. It serves only to guess a layout. */
  evaluate(value: ValueId, given: Record<string, number> = {}, known = new Map<ValueId, number>()): number {
    const instr = this.definitions.get(value);
    if (instr?.kind === "const") return Number(BigInt.asIntN(32, instr.values[0]));
    if (instr?.kind === "intrinsic") return lookUp(given, instr.name) ?? 0;
    const apply = instr?.kind === "alu" ? lookUp(ADDRESS_ARITHMETIC, instr.op) : undefined;
    if (instr?.kind !== "alu" || !apply) return 0;
    if (!known.has(value)) {
      const [a, b] = instr.srcs.map((src) => this.evaluate(src.value, given, known));
      known.set(value, apply(a, b) | 0);
    }
    return known.get(value)!;
  }

  private walk(nodes: readonly DecodedNode[], isInLoop: boolean): void {
    for (const node of nodes) {
      if (node.kind === "if") this.walk([...node.then, ...node.else], isInLoop);
      else if (node.kind === "loop") this.walk([...node.body, ...node.continuing], true);
      else
        for (const op of node.ops) {
          const { source } = op;
          const def = defOf(source);
          if (def) this.definitions.set(def.id, source);
          if (op.kind === "intrinsic") this.note(op, isInLoop);
        }
    }
  }

  private note(instr: IntrinsicInstr, isInLoop: boolean): void {
    const { source, op, indices } = instr;
    const { numbers, io } = indices;
    this.intrinsics.push(instr);
    if (op.meaning.action === "load output") this.isEntangled ||= !io?.isFetch;
    if (op.meaning.action === "store output" && io) this.noteStore(instr, io);
    if (source.name !== "export_amd") return;
    this.exports.push({
      ...selectorsOf(instr),
      flags: numbers.flags ?? 0,
      packedBy: range(2).flatMap((word) => this.opcodesOf(source.srcs[0], word, 2)),
      isInLoop,
    });
  }

  private noteStore({ source, indices }: IntrinsicInstr, io: IoSemantics): void {
    const offset = this.definitions.get(source.srcs.at(-1)!);
    if (offset?.kind !== "const") return void (this.isEntangled = true);
    for (const i of range(4).filter((each) => (indices.writeMask >> each) & 1)) {
      const address = startOfSlot(io.slot, (indices.numbers.component ?? 0) + i) + 16 * Number(offset.values[0]);
      const key = wordKey(io.slot.run, io.part, address);
      if (!this.words.some((word) => word.key === key))
        this.words.push({ key, io, index: address >> 4, component: (address >> 2) & 3, type: indices.type ?? "float" });
    }
  }

  private opcodesOf(value: ValueId, component: number, depth: number): string[] {
    const alu = this.definitions.get(value);
    if (alu?.kind !== "alu" || depth === 0) return [];
    const { op, srcs } = alu;
    if (op === "mov") return this.opcodesOf(srcs[0].value, srcs[0].swizzle[component], depth);
    const gathered = op === `vec${srcs.length}` ? srcs[component] : undefined;
    if (gathered) return this.opcodesOf(gathered.value, gathered.swizzle[0], depth);
    const joinsHalves = op === "pack_32_2x16_split" || op === "pack_32_2x16";
    const operands = joinsHalves ? srcs : [];
    return [op, ...operands.flatMap((src) => src.swizzle.flatMap((i) => this.opcodesOf(src.value, i, depth - 1)))];
  }
}

/** Older releases print the target as `base`, and the channels as a write mask. */
export function selectorsOf({ indices }: IntrinsicInstr): Pick<Export, "target" | "channels"> {
  const { target, base, enabled_channels: channels } = indices.numbers;
  return { target: target ?? base ?? 0, channels: channels ?? indices.writeMask & 0xf };
}

export const listingOf = recently((survey: Survey) => new Listing(survey));
