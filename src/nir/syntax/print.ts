import { controlFlowOf } from "../tree/control-flow.js";
import { defOf } from "../tree/traverse.js";
import type { Block, Def, Func, Node, Param, Shader } from "../tree/types.js";
import { printHeader } from "../dialects/header.js";
import { InstrPrinter } from "./print-instr.js";
import { printVariable } from "./variable.js";

const INDENT = "    ";

/** Writes a shader in Mesa 26.1's dialect. `parseShader` reads the same shader back. */
export function printShader(shader: Shader): string {
  const lines = [...printHeader(shader.stage, shader.info), ...shader.variables.map(printVariable)];
  for (const func of shader.functions) printFunction(func, lines);
  return `${lines.join("\n").trimEnd()}\n`;
}

function printParam({ bits, components, isReturn }: Param): string {
  return `${bits}${components === 1 ? "" : `x${components}`}${isReturn ? " return" : ""}`;
}

function printFunction({ name, params, attributes, impl }: Func, lines: string[]): void {
  const inBody = (attribute: string): boolean => impl !== undefined && attribute.startsWith("preamble ");
  const suffix = attributes.map((attribute) => (inBody(attribute) ? "" : ` (${attribute})`)).join("");
  lines.push(`decl_function ${name} (${params.map(printParam).join(", ")})${suffix}`);
  if (!impl) return;
  lines.push("", `impl ${name} {`);
  for (const attribute of attributes.filter(inBody)) lines.push(INDENT + attribute);
  for (const local of impl.locals) lines.push(INDENT + printVariable(local));
  printBody(impl.body, lines);
  lines.push("}", "");
}

function printBody(body: Node[], lines: string[]): void {
  const flow = controlFlowOf(body);
  const instrs = flow.blocks.flatMap((block) => block.instrs);
  const printer = new InstrPrinter(instrs);
  const highest = instrs.reduce((most, instr) => Math.max(most, defOf(instr)?.id ?? 0), 0);
  const idWidth = `%${highest + 1}`.length;
  const destination = ({ id, bits, components }: Def): string =>
    `${`${bits}${components === 1 ? "" : `x${components}`}`.padEnd(5)} ${`%${id}`.padStart(idWidth)} = `;
  const margin = " ".repeat(destination({ id: 0, bits: 32, components: 1 }).length);
  const listed = (ids: number[] = []): string => ids.map((id) => ` b${id}`).join("");

  const printBlock = ({ id, instrs }: Block, indent: string): void => {
    const label = `block b${id}:`;
    const preds = `// preds:${listed(flow.predecessors.get(id))}`;
    const succs = `succs:${listed(flow.successors.get(id))}`;
    if (instrs.length === 0) {
      lines.push(`${indent}${label}  ${preds}, ${succs}`);
      return;
    }
    const padding = instrs.some(defOf) ? margin : "";
    lines.push(indent + label.padEnd(padding.length) + preds);
    for (const instr of instrs) {
      const def = defOf(instr);
      lines.push(indent + (def ? destination(def) : padding) + printer.print(instr));
    }
    lines.push(`${indent}${padding}// ${succs}`);
  };
  const printNodes = (nodes: Node[], indent: string): void => {
    const part = (opening: string, inner: Node[]): void => {
      lines.push(`${indent}${opening} {`);
      printNodes(inner, indent + INDENT);
    };
    for (const node of nodes) {
      if (node.kind === "block") {
        printBlock(node, indent);
        continue;
      }
      if (node.kind === "if") {
        part(`if ${printer.value(node.condition)}${node.hint ? `  // ${node.hint}` : ""}`, node.then);
        part("} else", node.else);
      } else {
        part("loop", node.body);
        if (node.continuing) part("} continue", node.continuing);
      }
      lines.push(`${indent}}`);
    }
  };
  printNodes(body, INDENT);
  lines.push(`${INDENT}block b${flow.end}:`);
}
