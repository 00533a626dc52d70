/** Writes a program as GLSL. */
import { FEATURES, type Feature } from "./features.js";
import { OPERATORS } from "./operators.js";
import { VERTEX_ID, type Expression, type Program, type Stage, type Statement, type Variable } from "./tree.js";
import { fieldName, partsOf, SCALARS, typeName, typesWithin, vector, type Struct, type Vector } from "./types.js";
import { usesOf } from "./uses.js";
import { ONE } from "./values.js";

export type Api = "gl" | "vulkan";

/** The point is drawn at the centre of a window of this size, which is the centre of a pixel. */
export const WINDOW = 3;

const IN_GLSL_450: Feature[] = ["compute", "buffers", "bitfields"];
const COMPOUND = new Set(["add", "subtract", "multiply", "and", "or", "xor", "shiftLeft", "shiftRight"]);

function literalText(type: Vector, value: bigint): string {
  const { scalar, size } = type;
  const { family, bits } = SCALARS[scalar];
  if (size > 1) return `${typeName(type)}(${bare(literalText(vector(scalar), value))})`;
  if (family === "bool") return String(value !== 0n);
  if (bits < 32) return `${scalar}(${value})`;
  const suffix = (family === "unsigned" ? "u" : "") + (bits === 64 ? "l" : "");
  const text = family === "float" ? String(Number(value) / Number(ONE)).replace(/^[-\d]+$/, "$&.0") : value + suffix;
  if (value === -1n << BigInt(bits - 1)) return `(${value + 1n}${suffix} - 1${suffix})`;
  return value < 0n ? `(${text})` : text;
}

/** Without the parentheses around the whole of it. */
function bare(text: string): string {
  if (text[0] !== "(") return text;
  let [depth, at] = [1, 1];
  for (; depth > 0; at++) depth += Number(text[at] === "(") - Number(text[at] === ")");
  return at === text.length ? text.slice(1, -1) : text;
}

/** `renamed` has the variables that are not written as their name. */
export function expressionText(expression: Expression, renamed?: ReadonlyMap<string, string>): string {
  if (expression.kind === "variable") return renamed?.get(expression.name) ?? expression.name;
  if (expression.kind === "literal") return literalText(expression.type, expression.value);
  const operands = expression.operands.map((it) => expressionText(it, renamed));
  switch (expression.kind) {
    case "index":
      return `${operands[0]}[${bare(operands[1])}]`;
    case "field":
      return `${operands[0]}.${fieldName(expression.field)}`;
    case "swizzle":
      return `${operands[0]}.${expression.components.map((at) => "xyzw"[at]).join("")}`;
    case "construct":
      return `${typeName(expression.type)}(${operands.map(bare).join(", ")})`;
    case "operation": {
      const { text } = OPERATORS[expression.operator];
      const template = typeof text === "string" ? text : text[Number(partsOf(expression.type).length > 0)];
      return template.replace(/(?<=(\w\(|, )?)\$(\d)(?=([,)])?)/g, (_, opens, at, closes) =>
        opens && closes ? bare(operands[at]) : operands[at],
      );
    }
  }
}

function declaration({ name, type }: Pick<Variable, "name" | "type">): string {
  return type.kind === "array" ? `${typeName(type.element)} ${name}[${type.length}]` : `${typeName(type)} ${name}`;
}

const indented = (lines: string[]): string[] => lines.map((line) => `    ${line}`);

class CodeWriter {
  constructor(private readonly renamed: ReadonlyMap<string, string>) {}

  block(body: Statement[]): string[] {
    return indented(body.flatMap((it) => this.statement(it)));
  }

  private text(expression: Expression): string {
    return bare(expressionText(expression, this.renamed));
  }

  private assignment(target: Expression, value: Expression): string {
    const place = this.text(target);
    if (value.kind !== "operation" || !COMPOUND.has(value.operator) || this.text(value.operands[0]) !== place)
      return `${place} = ${this.text(value)}`;
    return `${place} ${(OPERATORS[value.operator].text as string).split(" ")[1]}= ${this.text(value.operands[1])}`;
  }

  private call(name: string, operands: Expression[], result?: Expression): string[] {
    return [`${result ? `${this.text(result)} = ` : ""}${name}(${operands.map((it) => this.text(it)).join(", ")});`];
  }

  private statement(it: Statement): string[] {
    switch (it.kind) {
      case "declare":
        return [`${declaration(it.variable)} = ${this.text(it.value)};`];
      case "assign":
        return [`${this.assignment(it.target, it.value)};`];
      case "block":
        return ["{", ...this.block(it.body), "}"];
      case "if": {
        const otherwise = it.otherwise.length > 0 ? ["} else {", ...this.block(it.otherwise)] : [];
        return [`if (${this.text(it.condition)}) {`, ...this.block(it.then), ...otherwise, "}"];
      }
      case "loop": {
        const [condition, body] = [this.text(it.condition), this.block(it.body)];
        if (it.testsLast) return ["do {", ...body, `} while (${condition});`];
        const steps = it.steps.map((step) => this.statement(step)[0].slice(0, -1)).join(", ");
        return [steps ? `for (; ${condition}; ${steps}) {` : `while (${condition}) {`, ...body, "}"];
      }
      case "switch": {
        // A label must be followed by a statement.
        const cases = it.cases.flatMap(({ label, body }, i) => [
          label === "default" ? "default:" : `case ${label}:`,
          ...this.block(body.length === 0 && i === it.cases.length - 1 ? [{ kind: "jump", jump: "break" }] : body),
        ]);
        return [`switch (${this.text(it.selector)}) {`, ...cases, "}"];
      }
      case "jump":
        return [it.value ? `${it.jump} ${this.text(it.value)};` : `${it.jump};`];
      case "atomic":
        return this.call(it.name, [it.target, ...it.operands], it.result);
      case "call":
        return this.call(it.name, it.operands, it.result);
      case "barrier":
        return this.call(it.name, []);
    }
  }
}

/** GLSL 3.30 with extensions runs on the most drivers. */
const VERSIONS: Record<Api, number> = { gl: 330, vulkan: 450 };

export function extensionsOf(features: ReadonlySet<Feature>, api: Api): string[] {
  return [...features].flatMap((it) => (api === "vulkan" && IN_GLSL_450.includes(it) ? [] : FEATURES[it]));
}

function structText({ name, fields }: Struct): string {
  return `struct ${name} { ${fields.map((type, i) => `${declaration({ name: fieldName(i), type })};`).join(" ")} };`;
}

function resources({ uniforms, buffer, bufferQualifier, shared }: Program, hasTexture: boolean, api: Api): string[] {
  const block = (head: string, members: Variable[]): string[] =>
    members.length > 0 ? [`${head} {`, ...indented(members.map((it) => `${declaration(it)};`)), "};"] : [];
  const isVulkan = api === "vulkan";
  return [
    ...block(`layout(std140${isVulkan ? ", binding = 1" : ""}) uniform Uniforms`, uniforms),
    ...block(`layout(std430, binding = 0) ${bufferQualifier ? `${bufferQualifier} ` : ""}buffer Buffer`, buffer),
    ...shared.map((it) => `shared ${declaration(it)};`),
    ...(hasTexture ? [`${isVulkan ? "layout(binding = 2) " : ""}uniform sampler2D tex;`] : []),
  ];
}

/** No varying has more than four slots. */
function varying(it: Variable, at: number, direction: "in" | "out", api: Api): string {
  const isFlat = typesWithin(it.type).some((type) => type.kind === "vector" && type.scalar !== "float");
  const location = api === "vulkan" ? `layout(location = ${4 * at}) ` : "";
  return `${location}${isFlat ? "flat " : ""}${direction} ${declaration(it)}`;
}

function frameOf({ kind }: Stage, invocations: number): { layout: string[]; first: string[]; last: string[] } {
  const position = "gl_Position = vec4(0.0, 0.0, 0.0, 1.0);";
  switch (kind) {
    case "compute":
      return { layout: [`layout(local_size_x = ${invocations}) in;`], first: [], last: [] };
    case "vertex":
      return { layout: [], first: [position], last: [] };
    case "geometry": {
      const layout = ["layout(points) in;", "layout(points, max_vertices = 1) out;"];
      return { layout, first: [position], last: ["EmitVertex();"] };
    }
    case "fragment":
      return { layout: [], first: [], last: [] };
  }
}

export function stageText(program: Program, index: number, api: Api): string {
  const stage = program.stages[index];
  const { names: used, features, structs } = usesOf(program)[index];
  const handed = program.stages[index - 1]?.outputs ?? [];
  const isArrayed = stage.kind === "geometry";
  const renamed = new Map(isArrayed ? handed.map(({ name }) => [name, `${name}[0]`]) : []);
  if (api === "vulkan") renamed.set(VERTEX_ID.name, "gl_VertexIndex");

  const own = { ...program, buffer: index === program.stages.length - 1 ? program.buffer : [] };
  const { layout, first, last } = frameOf(stage, program.invocations);
  const writer = new CodeWriter(renamed);
  const routines = stage.routines.flatMap(({ name, returns, parameters, body }) => [
    `${typeName(returns)} ${name}(inout ${parameters.map(declaration).join(", ")})`,
    ...["{", ...writer.block(body), "}", ""],
  ]);
  return [
    `#version ${VERSIONS[api]}`,
    ...extensionsOf(features, api).map((name) => `#extension ${name} : require`),
    ...layout,
    ...structs.map(structText),
    ...resources(own, features.has("textures"), api),
    ...handed.flatMap((it, at) => (used.has(it.name) ? `${varying(it, at, "in", api)}${isArrayed ? "[]" : ""};` : [])),
    ...stage.outputs.map((it, at) => `${varying(it, at, "out", api)};`),
    "",
    ...routines,
    ...["void main()", "{", ...indented(first), ...writer.block(stage.body), ...indented(last), "}", ""],
  ].join("\n");
}
