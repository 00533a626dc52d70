import { formatType } from "../tree/glsl-type.js";
import { defOf } from "../tree/traverse.js";
import type { Alu, Deref, Instr, Intrinsic, Tex, ValueId } from "../tree/types.js";
import { printFlags } from "./alu-flags.js";
import { printIndices } from "./indices.js";
import { printConstant, printInlineConstant } from "./print-constant.js";
import { aluOp } from "../spec/alu/index.js";
import { isIdentity, swizzleLetters } from "../tree/swizzle.js";

const FLOAT_TEX_ROLES = new Set(["coord", "projector", "comparator", "bias", "lod", "min_lod", "ddx", "ddy"]);
const MAX_CHAIN = 64;

/** Prints the instructions of one function, from the `=` on. */
export class InstrPrinter {
  private readonly definitions = new Map<ValueId, Instr>();
  private readonly floats = new Set<ValueId>();
  private readonly integers = new Set<ValueId>();

  constructor(instrs: Instr[]) {
    for (const instr of instrs) {
      const def = defOf(instr);
      if (def) this.definitions.set(def.id, instr);
      if (instr.kind !== "alu" || /^(?:mov|vec\d+|b\d*csel)$/.test(instr.op)) continue;
      aluOp(instr.op)?.srcs.forEach(({ type }, i) => {
        if (i < instr.srcs.length) (type === "float" ? this.floats : this.integers).add(instr.srcs[i].value);
      });
    }
  }

  print(instr: Instr): string {
    switch (instr.kind) {
      case "const": {
        const { id } = instr.def;
        return `load_const ${printConstant(instr, { float: this.floats.has(id), integer: this.integers.has(id) })}`;
      }
      case "undef":
        return "undefined";
      case "alu":
        return this.alu(instr);
      case "deref":
        return this.deref(instr);
      case "intrinsic":
        return this.intrinsic(instr);
      case "tex":
        return this.tex(instr);
      case "phi":
        return `phi ${instr.srcs.map(({ block, value }) => `b${block}: ${this.value(value)}`).join(", ")}`;
      case "call":
        return `call ${instr.callee} ${instr.args.map((arg) => this.value(arg)).join(", ")}`.trimEnd();
      case "jump":
        return instr.type;
    }
  }

  value(id: ValueId, isFloat = this.floats.has(id) && !this.integers.has(id)): string {
    const instr = this.definitions.get(id);
    return instr?.kind === "const" ? `%${id} ${printInlineConstant(instr, isFloat)}` : `%${id}`;
  }

  private alu({ op, srcs, flags }: Alu): string {
    const operands = srcs.map(({ value, swizzle }, i) => {
      const source = this.definitions.get(value);
      const width = source && defOf(source)?.components;
      const letters = isIdentity(swizzle, width) ? "" : `.${swizzleLetters(swizzle, width ?? 0)}`;
      return this.value(value, aluOp(op)?.srcs[i]?.type === "float") + letters;
    });
    const { suffix, comment } = printFlags(flags);
    return `${op}${suffix} ${operands.join(", ")}${comment}`;
  }

  private intrinsic({ name, srcs, indices }: Intrinsic): string {
    const lists = [srcs.map((src) => this.value(src)).join(", "), printIndices(indices)];
    return `@${name}${lists.map((list) => (list ? ` (${list})` : "")).join("")}`;
  }

  private tex(tex: Tex): string {
    const samples = /^(?:tex|tx[bld]|tg4|lod)/.test(tex.op);
    const parts = tex.srcs.map(
      ({ role, value }) => `${this.value(value, samples && FLOAT_TEX_ROLES.has(role))} (${role})`,
    );
    if (tex.gatherComponent !== undefined) parts.push(`${tex.gatherComponent} (gather_component)`);
    if (tex.gatherOffsets) parts.push(`{ ${tex.gatherOffsets.map(([x, y]) => `(${x}, ${y})`).join(", ")} } (offsets)`);
    if (tex.texture !== undefined) parts.push(`${tex.texture} (texture)`);
    if (tex.sampler !== undefined) parts.push(`${tex.sampler} (sampler)`);
    parts.push(...tex.flags);
    if (tex.dim !== undefined) parts.push(tex.dim);
    return `(${tex.destType})${tex.op === "tex_prefetch" ? "tex (pre-dispatchable)" : tex.op} ${parts.join(", ")}`;
  }

  private deref(deref: Deref): string {
    const { step } = deref;
    const variant = step.kind === "cast" && step.variant ? `#${step.variant}` : "";
    const described = `(${deref.mode} ${formatType(deref.type)}${variant})`;
    if (step.kind === "var") return `deref_var &${step.name} ${described}`;
    if (step.kind === "cast") {
      const layout = `ptr_stride=${step.stride}, align_mul=${step.alignMul}, align_offset=${step.alignOffset}`;
      return `deref_cast ${this.path(deref)} ${described}  (${layout})`;
    }
    const comment = `  // &${this.path(deref)}`;
    if (step.kind === "struct") return `deref_struct &%${step.parent}->${step.field} ${described}${comment}`;
    const operation = step.kind === "ptr_as_array" ? "deref_ptr_as_array" : "deref_array";
    const bounds = "index" in step && step.inBounds ? "  (in bounds)" : "";
    return `${operation} &(*%${step.parent})${subscript(deref)} ${described}${bounds}${comment}`;
  }

  /** The whole chain as a C expression. */
  private path(deref: Deref, depth = 0): string {
    const { step } = deref;
    if (step.kind === "var") return step.name;
    if (step.kind === "cast") return `(${formatType(deref.type)} *)${this.value(step.parent)}`;
    const parent = this.definitions.get(step.parent);
    const known = parent?.kind === "deref" && depth < MAX_CHAIN;
    const base = known ? this.path(parent, depth + 1) : `%${step.parent}`;
    const isPointer = !known || parent.step.kind === "cast";
    if (step.kind === "struct") return isPointer ? `(${base})->${step.field}` : `${base}.${step.field}`;
    return (isPointer ? `(*${base})` : base) + subscript(deref);
  }
}

function subscript({ step }: Deref): string {
  if (!("index" in step)) return "[*]";
  return "literal" in step.index ? `[${step.index.literal}]` : `[%${step.index.value}]`;
}
