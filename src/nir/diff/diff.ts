import { blocksOf, defOf, forEachNode, mapUses } from "../tree/traverse.js";
import type { Instr, Node, Shader, Variable } from "../tree/types.js";
import { align, commonPositions, withoutSuffix, type Alignment } from "./align.js";
import { printHeader } from "../dialects/header.js";
import { InstrPrinter } from "../syntax/print-instr.js";
import { printVariable } from "../syntax/variable.js";

export interface DiffRow {
  kind: "same" | "removed" | "added";
  /** Indented NIR. Values and blocks have *before*'s numbers, and what is new has numbers that *before* has not. */
  text: string;
  /** For an instruction that was read from a file, its line there. */
  beforeLine?: number;
  afterLine?: number;
}

/** A run of changes with the rows around them. The starts count the rows of each side from 1. */
export interface Hunk {
  beforeStart: number;
  afterStart: number;
  rows: DiffRow[];
}

interface Line {
  text: string;
  line?: number;
}

const INDENT = "    ";

/** Hands out the numbers in `known`, and for any other the next above `highest`. */
function numbersFrom(known: Map<number, number>, highest: number): (id: number) => number {
  return (id) => known.get(id) ?? (known.set(id, ++highest).get(id) as number);
}

function takeNumbers(older: Node[], body: Node[], alignment: Alignment): void {
  const [values, labels] = [new Map<number, number>(), new Map<number, number>()];
  const blocks = blocksOf(body);
  for (const block of blocks) {
    const twin = alignment.get(block);
    if (twin?.kind === "block") labels.set(block.id, twin.id);
    for (const instr of block.instrs) {
      const [def, was] = [defOf(instr), alignment.get(instr) as Instr | undefined];
      if (def && was && defOf(was)) values.set(def.id, defOf(was)!.id);
    }
  }
  const highest = (ids: number[]): number => ids.reduce((a, b) => Math.max(a, b), -1);
  const oldBlocks = blocksOf(older);
  const label = numbersFrom(labels, highest(oldBlocks.map(({ id }) => id)));
  const value = numbersFrom(values, highest(oldBlocks.flatMap(({ instrs }) => instrs.map((it) => defOf(it)?.id ?? 0))));
  for (const block of blocks) {
    block.id = label(block.id);
    for (const def of block.instrs.map(defOf)) if (def) def.id = value(def.id);
  }
  forEachNode(body, (node) => {
    if (node.kind === "if") node.condition = value(node.condition);
    if (node.kind !== "block") return;
    for (const instr of node.instrs) {
      mapUses(instr, value);
      if (instr.kind === "phi") for (const src of instr.srcs) src.block = label(src.block);
    }
  });
}

const variablesOf = (shader: Shader): Variable[] => [
  ...shader.variables,
  ...shader.functions.flatMap(({ impl }) => impl?.locals ?? []),
];

/** Gives variables whose names differ only in Mesa's suffix the names they had. */
function takeNames(before: Shader, after: Shader): void {
  const [older, newer] = [variablesOf(before), variablesOf(after)];
  const keys = (variables: Variable[]): string[] =>
    variables.map((variable) => printVariable({ ...variable, name: withoutSuffix(variable.name) }));
  const names = new Map(commonPositions(keys(older), keys(newer)).map(([i, j]) => [newer[j].name, older[i].name]));
  const used = new Set([...older, ...newer].map(({ name }) => name));
  const given = new Set(names.values());
  for (const { name } of newer) {
    if (names.has(name) || !given.has(name)) continue;
    let suffix = 0;
    while (used.has(`${withoutSuffix(name)}#${suffix}`)) suffix++;
    names.set(name, `${withoutSuffix(name)}#${suffix}`);
    used.add(`${withoutSuffix(name)}#${suffix}`);
  }
  for (const variable of newer) variable.name = names.get(variable.name) ?? variable.name;
  for (const { instrs } of after.functions.flatMap(({ impl }) => blocksOf(impl?.body ?? []))) {
    for (const instr of instrs) {
      if (instr.kind === "deref" && instr.step.kind === "var")
        instr.step.name = names.get(instr.step.name) ?? instr.step.name;
    }
  }
}

/** A copy of `after` that uses `before`'s numbers and names for whatever the two have in common. */
export function numberedLike(before: Shader, after: Shader): Shader {
  const copy = structuredClone(after);
  const alignment = align(before, copy);
  for (const { name, impl } of copy.functions) {
    const older = before.functions.find((func) => func.name === name && func.impl)?.impl;
    if (impl && older) takeNumbers(older.body, impl.body, alignment);
  }
  takeNames(before, copy);
  return copy;
}

/** One instruction with its result, without the padding that depends on its neighbours. */
export function instrText(instr: Instr, printer: InstrPrinter): string {
  const def = defOf(instr);
  const shape = def && `${def.bits}${def.components === 1 ? "" : `x${def.components}`}`;
  return (def ? `${shape} %${def.id} = ` : "") + printer.print(instr);
}

/** The shader's text without what only follows from the rest: edges between blocks, and alignment. */
function listing(shader: Shader): Line[] {
  const lines: Line[] = [...printHeader(shader.stage, shader.info), ...shader.variables.map(printVariable)].map(
    (text) => ({ text }),
  );
  for (const { name, params, attributes, impl } of shader.functions) {
    const sizes = params.map(({ bits, components, isReturn }) => `${bits}x${components}${isReturn ? " return" : ""}`);
    lines.push({ text: `decl_function ${name} (${sizes.join(", ")})${attributes.map((it) => ` (${it})`).join("")}` });
    if (!impl) continue;
    const printer = new InstrPrinter(blocksOf(impl.body).flatMap(({ instrs }) => instrs));
    const list = (opening: string, nodes: Node[], indent: string): void => {
      lines.push({ text: `${indent}${opening} {` });
      const inner = indent + INDENT;
      if (nodes === impl.body) for (const local of impl.locals) lines.push({ text: inner + printVariable(local) });
      for (const node of nodes) {
        if (node.kind === "block") {
          lines.push({ text: `${inner}block b${node.id}:` });
          for (const instr of node.instrs) {
            const inOrder =
              instr.kind === "phi" ? { ...instr, srcs: instr.srcs.toSorted((a, b) => a.block - b.block) } : instr;
            lines.push({ text: inner + instrText(inOrder, printer), line: instr.line });
          }
          continue;
        }
        if (node.kind === "if") {
          list(`if ${printer.value(node.condition)}`, node.then, inner);
          list("} else", node.else, inner);
        } else {
          list("loop", node.body, inner);
          if (node.continuing) list("} continue", node.continuing, inner);
        }
        lines.push({ text: `${inner}}` });
      }
    };
    list(`impl ${name}`, impl.body, "");
    lines.push({ text: "}" });
  }
  return lines;
}

/** How a constant is spelled depends on its users, so its bits stand for it. */
function keyOf({ text }: Line): string {
  return text.includes(" = load_const ")
    ? text.replace(/(0x[\da-f]+) = [^,)]*|\) = .*/g, "$1").replace(/\)$/, "")
    : text;
}

/** Every line of both shaders, in order. Renumbering alone changes none. */
export function alignedDiff(before: Shader, after: Shader): DiffRow[] {
  const [older, newer] = [listing(before), listing(numberedLike(before, after))];
  const rows: DiffRow[] = [];
  let [i, j] = [0, 0];
  const changesUpTo = (nextI: number, nextJ: number): void => {
    for (; i < nextI; i++) rows.push({ kind: "removed", text: older[i].text, beforeLine: older[i].line });
    for (; j < nextJ; j++) rows.push({ kind: "added", text: newer[j].text, afterLine: newer[j].line });
  };
  for (const next of commonPositions(older.map(keyOf), newer.map(keyOf))) {
    changesUpTo(...next);
    rows.push({ kind: "same", text: newer[j].text, beforeLine: older[i++].line, afterLine: newer[j++].line });
  }
  changesUpTo(older.length, newer.length);
  return rows;
}

/** The changes, each with up to `context` unchanged rows on either side. */
export function hunksOf(rows: DiffRow[], context = 3): Hunk[] {
  const hunks: Hunk[] = [];
  let [beforeStart, afterStart, lastChange, nextChange, lastShown] = [1, 1, -Infinity, -1, -Infinity];
  rows.forEach((row, i) => {
    if (nextChange < i) for (nextChange = i; rows[nextChange]?.kind === "same";) nextChange++;
    if (row.kind !== "same") lastChange = i;
    if ((lastChange >= 0 && i - lastChange <= context) || (nextChange < rows.length && nextChange - i <= context)) {
      if (lastShown !== i - 1) hunks.push({ beforeStart, afterStart, rows: [] });
      hunks[hunks.length - 1].rows.push(row);
      lastShown = i;
    }
    if (row.kind !== "added") beforeStart++;
    if (row.kind !== "removed") afterStart++;
  });
  return hunks;
}

export const DIFF_SIGNS = { same: " ", removed: "-", added: "+" } as const;

/** Hunks in the unified form. */
export function unifiedDiff(hunks: Hunk[]): string {
  return hunks
    .flatMap(({ beforeStart, afterStart, rows }) => {
      const without = (kind: DiffRow["kind"]): number => rows.filter((row) => row.kind !== kind).length;
      const heading = `@@ -${beforeStart},${without("added")} +${afterStart},${without("removed")} @@`;
      return [heading, ...rows.map(({ kind, text }) => DIFF_SIGNS[kind] + text)];
    })
    .join("\n");
}
