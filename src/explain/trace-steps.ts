import { aluOp } from "../nir/spec/alu/index.js";
import { blocksOf, defOf, forEachNode } from "../nir/tree/traverse.js";
import type { If, Instr, Node, Shader } from "../nir/tree/types.js";
import { instrText } from "../nir/diff/diff.js";
import { InstrPrinter } from "../nir/syntax/print-instr.js";
import { swizzleLetters } from "../nir/tree/swizzle.js";
import { sharedKind, showValue, type Kind } from "../execute/show.js";
import { storedOperand, type Event, type Ref } from "./trace.js";

/** One execution of one instruction. */
export interface TraceStep {
  /** As NIR, with the dump's own numbers. */
  text: string;
  /** In the file that the dump was read from. */
  line?: number;
  /** Such as `%5` and `0x80000000 (-2147483648)`. Constants, which the text shows, are left out. */
  operands: { name: string; value: string }[];
  result?: string;
}

const ONLY_MOVES = /^(?:mov|vec\d+|b\d*csel)$/;
const MAX_DEPTH = 8;

const kindNamed = (type = ""): Kind | undefined => /^(?:float|int|uint|bool)/.exec(type)?.[0] as Kind | undefined;

/** How to read what an event gave or stored, as far as it or its operands tell. */
export function kindOf(event: Event | undefined, depth = 0): Kind | undefined {
  if (!event || depth > MAX_DEPTH) return undefined;
  const { item, operands, reads } = event;
  const either = (events: (Event | undefined)[]): Kind | undefined =>
    events.reduce<Kind | undefined>((kind, each) => kind ?? kindOf(each, depth + 1), undefined);
  switch (item.kind) {
    case "alu":
      if (ONLY_MOVES.test(item.op)) return either(operands.slice(item.op.endsWith("csel") ? 1 : 0, 3));
      // NIR calls the result of a bitwise operation unsigned, whatever the shader meant.
      return aluOp(item.op)?.dest.type.replace("uint", /^u|2u/.test(item.op) ? "uint" : "int") as Kind | undefined;
    case "tex":
      return kindNamed(item.destType);
    case "deref":
      return item.type.kind === "numeric" ? item.type.base : undefined;
    case "phi":
      return either(operands);
    case "intrinsic": {
      const pointer = operands.find((operand) => operand?.item.kind === "deref");
      const [cell] = event.cells;
      const hinted = typeof cell === "object" && item.def ? kindNamed(cell.hint.replace("double", "float")) : undefined;
      // Linking labels every varying a float, so what was stored says more than the label.
      return (
        either([pointer, storedOperand(event), reads[0]?.event]) ??
        hinted ??
        kindNamed(item.indices.dest_type ?? item.indices.src_type)
      );
    }
    default:
      return undefined;
  }
}

/** How to read a word that an event stored, if it stored whole words. */
export function storedKind(writer: Ref | undefined, stage: string): Kind | undefined {
  if (!writer) return undefined;
  const { event, component } = writer;
  const { item, reads } = event;
  if (item.kind === "intrinsic" && item.name === "copy_deref") {
    const target = event.operands[0]?.item;
    const type = target?.kind === "deref" && target.type.kind === "numeric" ? target.type : undefined;
    return type?.bits === 32 && type.base !== "bool" ? type.base : storedKind(reads[component], stage);
  }
  const source = (storedOperand(event) ?? event).item;
  if (source.kind === "if" || defOf(source)?.bits !== 32) return undefined;
  // A render target has the type of its label, whatever operations made the bits.
  const label = stage === "fragment" && item.kind === "intrinsic" ? kindNamed(item.indices.src_type) : undefined;
  const kind = label ?? kindOf(event);
  return kind === "bool" ? "int" : kind;
}

/** Where a chain of derefs pointed, with the values that its indices had. */
export function pathOf({ item, operands: [parent, index] }: Event): string {
  if (item.kind !== "deref") return "";
  const { step } = item;
  if (step.kind === "var") return step.name;
  const base = parent?.item.kind === "deref" ? pathOf(parent) : `%${step.parent}`;
  if (step.kind === "struct") return `${base}.${step.field}`;
  if (!("index" in step)) return step.kind === "cast" ? base : `${base}[*]`;
  return `${base}[${"literal" in step.index ? step.index.literal : (index?.values[0]?.bits ?? "?")}]`;
}

function shown(event: Event, kind = kindOf(event), components = event.values.map((_, i) => i)): string | undefined {
  const { item, values } = event;
  if (item.kind === "deref") return `&${pathOf(event)}`;
  if (!components.some((i) => values[i])) return undefined;
  const width = item.kind === "if" ? 1 : (defOf(item)?.bits ?? 32);
  const read =
    kind ??
    sharedKind(
      components.flatMap((i) => values[i] ?? []),
      width,
    );
  const texts = components.map((i) => (values[i] ? showValue(values[i], width, read) : "_"));
  return texts.length === 1 ? texts[0] : `{${texts.join(", ")}}`;
}

function operandsOf({ item, operands }: Event): TraceStep["operands"] {
  const named = operands.flatMap((operand, i) => {
    const def = operand && operand.item.kind !== "if" && operand.item.kind !== "const" && defOf(operand.item);
    if (!def) return [];
    const alu = item.kind === "alu" ? item : undefined;
    const swizzle = def.components > 1 ? alu && [...new Set(alu.srcs[i].swizzle)] : undefined;
    const isFloat = alu && !ONLY_MOVES.test(alu.op) && aluOp(alu.op)?.srcs[i]?.type === "float";
    const value = shown(operand, isFloat ? "float" : undefined, swizzle);
    return value ? [{ name: `%${def.id}${swizzle ? `.${swizzleLetters(swizzle, def.components)}` : ""}`, value }] : [];
  });
  return [...new Map(named.map((operand) => [operand.name, operand])).values()];
}

/** Puts the events of a shader's runs into words. */
export class Steps {
  private readonly printers = new Map<Instr | Node, InstrPrinter>();

  constructor(shader: Shader) {
    for (const body of shader.functions.flatMap(({ impl }) => (impl ? [impl.body] : []))) {
      const printer = new InstrPrinter(blocksOf(body).flatMap(({ instrs }) => instrs));
      forEachNode(body, (node) => {
        for (const item of node.kind === "block" ? node.instrs : [node]) this.printers.set(item, printer);
      });
    }
  }

  of(event: Event): TraceStep {
    const { item } = event;
    const line = item.kind === "if" ? undefined : item.line;
    return { text: this.text(item), line, operands: operandsOf(event), result: shown(event) };
  }

  private text(item: Instr | If): string {
    const printer = this.printers.get(item) as InstrPrinter;
    return item.kind === "if" ? `if ${printer.value(item.condition)}` : instrText(item, printer);
  }
}

/** Whether a trace is better off without it: a constant, an address, or something that nothing needs. */
export function isNoise(event: Event): boolean {
  const { item, values } = event;
  if (item.kind === "const" || item.kind === "deref") return true;
  const results = values.length > 0 ? values : (storedOperand(event)?.values ?? []);
  return results.length > 0 && !results.some(Boolean);
}

const MAX_PERIOD = 24;
const MAX_PARTS = 40;

/** Blocks in order with repeats folded, such as `b0 (b1 b3)x4 b1 b2 b5`. */
export function pathText(path: number[]): string {
  const parts: string[] = [];
  for (let at = 0; at < path.length;) {
    let [period, times] = [1, 1];
    for (let length = 1; length <= MAX_PERIOD; length++) {
      let end = at + length;
      while (end < path.length && path[end] === path[end - length]) end++;
      const repeats = Math.floor((end - at) / length);
      if (repeats > 1 && repeats * length > period * times) [period, times] = [length, repeats];
    }
    const blocks = path.slice(at, at + period).map((id) => `b${id}`);
    parts.push(times > 1 ? `(${blocks.join(" ")})x${times}` : blocks[0]);
    at += period * times;
  }
  if (parts.length > MAX_PARTS) parts.splice(MAX_PARTS / 2, parts.length - MAX_PARTS, "...");
  return parts.join(" ");
}
