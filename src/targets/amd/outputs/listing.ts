/** What the text of a shader says about its exports and its stores to the API's outputs. */
import { startOfSlot } from "../../../lower/memory/layout.js";
import type { Survey } from "../../../lower/survey.js";
import type { DecodedNode, IntrinsicInstr } from "../../../nir/decode/form.js";
import type { IoSemantics } from "../../../nir/decode/io.js";
import { range } from "../../../nir/spec/alu/idioms.js";
import { lookUp, wordsOf } from "../../../nir/spec/fates.js";
import { recently } from "../../../nir/tree/recent.js";
import { defOf, usesOf } from "../../../nir/tree/traverse.js";
import type { Alu, BaseType, Def, Instr, Phi, ValueId } from "../../../nir/tree/types.js";
import { TARGET, wordKey } from "./layout.js";

/** The attribute ring puts a slot of so many vertices side by side, and its scalar offset is not swizzled. */
export const RING_SWIZZLE = 32;

export interface Export {
  value: ValueId;
  target: number;
  channels: number;
  flags: number;
  /** The opcodes that made its first two words, and those that made their operands. */
  packedBy: string[];
  isInLoop: boolean;
  /** Whether it is a store to the attribute ring, which takes the parameters from GFX11. */
  isInRing: boolean;
}

/** A word of an output that the shader stores. */
export interface OutputWord {
  key: string;
  io: IoSemantics;
  /** Within the slot's run. */
  index: number;
  component: number;
  type: BaseType;
  bits: number;
  isPerPrimitive: boolean;
  isArrayed: boolean;
  stream: number;
  /** Its bits, if every store gives it the same constant. */
  constant: bigint | undefined;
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

  /** The ALU operations and phis that a value is computed by. */
  private sliceOf(value: ValueId): (Alu | Phi)[] {
    const slice = new Map<ValueId, Alu | Phi>();
    for (const pending = [value]; pending.length > 0;) {
      const instr = this.definitions.get(pending.pop()!);
      if ((instr?.kind !== "alu" && instr?.kind !== "phi") || slice.has(instr.def.id)) continue;
      slice.set(instr.def.id, instr);
      pending.push(...usesOf(instr));
    }
    return [...slice.values()];
  }

  /** The phis with an undefined source that a value is computed from. */
  partialPhisIn(value: ValueId): ValueId[] {
    const isUndefined = (each: ValueId): boolean => this.definitions.get(each)?.kind === "undef";
    return this.sliceOf(value).flatMap((each) =>
      each.kind === "phi" && usesOf(each).some(isUndefined) ? [each.def.id] : [],
    );
  }

  /** The constants by which the parts of a value are shifted left. */
  shiftsIn(value: ValueId): number[] {
    return this.sliceOf(value).flatMap((each) =>
      each.kind === "alu" && each.op === "ishl" ? [this.evaluate(each.srcs[1].value)] : [],
    );
  }

  /** Of the intrinsic that gives the first component of a vector. */
  nameOfFirst(value: ValueId): string | undefined {
    const instr = this.definitions.get(value);
    return instr?.kind === "alu" && /^(mov|vec\d)$/.test(instr.op)
      ? this.nameOfFirst(instr.srcs[0].value)
      : this.nameOf(value);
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
    const isInRing = source.name === "store_buffer_amd" && this.nameOf(source.srcs[1]) === "load_ring_attr_amd";
    if (!isInRing && source.name !== "export_amd" && source.name !== "export_row_amd") return;
    this.exports.push({
      ...(isInRing ? this.ringSelectorsOf(instr) : selectorsOf(instr)),
      flags: numbers.flags ?? 0,
      packedBy: range(2).flatMap((word) => this.opcodesOf(source.srcs[0], word, 2)),
      isInLoop,
      value: source.srcs[0],
      isInRing,
    });
  }

  private ringSelectorsOf({ source, indices }: IntrinsicInstr): Pick<Export, "target" | "channels"> {
    const [value, , offset, scalarOffset] = source.srcs;
    const start = (indices.numbers.base ?? 0) + this.evaluate(offset) + this.evaluate(scalarOffset) / RING_SWIZZLE;
    const channels = indices.writeMask & (2 ** (this.defOf(value)?.components ?? 0) - 1);
    return { target: TARGET.parameter + (start >> 4), channels: channels << ((start >> 2) & 3) };
  }

  defOf(value: ValueId): Def | undefined {
    const instr = this.definitions.get(value);
    return instr && defOf(instr);
  }

  private constantOf(value: ValueId, component: number): bigint | undefined {
    const instr = this.definitions.get(value);
    if (instr?.kind === "const") return instr.values[component];
    if (instr?.kind !== "alu") return undefined;
    const { op, srcs } = instr;
    if (op === "mov") return this.constantOf(srcs[0].value, srcs[0].swizzle[component]);
    return op === `vec${srcs.length}` ? this.constantOf(srcs[component].value, srcs[component].swizzle[0]) : undefined;
  }

  private noteStore({ source, indices, op }: IntrinsicInstr, io: IoSemantics): void {
    const offset = this.constantOf(source.srcs.at(-1)!, 0);
    this.isEntangled ||= offset === undefined;
    for (const slot of offset === undefined ? range(io.slots) : [Number(offset)]) {
      for (const i of range(4).filter((each) => (indices.writeMask >> each) & 1)) {
        const address = startOfSlot(io.slot, (indices.numbers.component ?? 0) + i) + 16 * slot;
        const key = wordKey(io.slot.run, io.part, address);
        const constant = this.constantOf(source.srcs[0], i);
        const known = this.words.find((word) => word.key === key);
        if (known && known.constant !== constant) known.constant = undefined;
        if (known) continue;
        this.words.push({
          key,
          io,
          index: address >> 4,
          component: (address >> 2) & 3,
          type: indices.type ?? "float",
          bits: this.defOf(source.srcs[0])?.bits ?? 32,
          isPerPrimitive: "isPerPrimitive" in op.meaning && op.meaning.isPerPrimitive === true,
          isArrayed: source.srcs.length === 3,
          stream: io.streams?.[i] ?? 0,
          constant,
        });
      }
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

export const exportsOf = (side: Survey): Export[] =>
  side.operations.has("export_amd") || side.operations.has("export_row_amd") ? listingOf(side).exports : [];

/** The sizes that a wave may have. radeonsi's header does not say, but a mask of lanes is as wide as the wave. */
export function wavesOf(side: Survey): number[] {
  const { least, most } = side.shader.header.subgroupSizes;
  if (least === most && least >= 32) return [Math.min(least, 64)];
  const listing = listingOf(side);
  const user = listing.intrinsics.find(({ source }) => source.name === "mbcnt_amd" || source.name === "inverse_ballot");
  const mask = user
    ? listing.defOf(user.source.srcs[0])
    : listing.intrinsics.find(({ source }) => source.name === "ballot")?.source.def;
  return mask?.components === 1 && mask.bits >= 32 ? [mask.bits] : [32, 64];
}

/** As Mesa numbers them. */
const RUNS = wordsOf(`
  POS COL FOGC TEX PSIZ BFC EDGE CLIP_VERTEX CLIP_DIST CULL_DIST PRIMITIVE_ID LAYER VIEWPORT PRIMITIVE_SHADING_RATE PNTC
  TESS_LEVEL_OUTER TESS_LEVEL_INNER VIEW_INDEX VIEWPORT_MASK VAR PATCH`).map((run) => `VARYING_SLOT_${run}`);

export function inSlotOrder(words: OutputWord[]): OutputWord[] {
  const rank = ({ io, index, component }: OutputWord): number =>
    (RUNS.indexOf(io.slot.run) * 64 + index) * 4 + component;
  return words.toSorted((a, b) => rank(a) - rank(b));
}
