import { addField, HEADER_FIELD, readHeader, stageOf, STRUCT_FIELD, type Header } from "../dialects/header.js";
import { completeFromDeclarations, whyTooOld } from "../dialects/positional.js";
import { inferStage } from "../dialects/stage.js";
import { InputError } from "../tree/input-error.js";
import { Memo } from "../tree/memo.js";
import { blocksOf } from "../tree/traverse.js";
import type { Block, Func, Node, Shader, Variable } from "../tree/types.js";
import { Cursor, isDigit, type Origin } from "./cursor.js";
import { implName } from "./function-names.js";
import { countParams, declareUnlisted, restoreStructs } from "./implied.js";
import { MAX_INSTRUCTIONS, MAX_NESTING } from "./limits.js";
import { blockId, readRegisterDeclaration, readValue, skipDivergence } from "./operands.js";
import { nameOverloads, parseSignature } from "./parse-function.js";
import { parseInstr } from "./parse-instr.js";
import { Notes, Scope } from "./scope.js";
import { parseVariable } from "./variable.js";

const UNNUMBERED = -1;

/** False for an excerpt, which starts at a declaration or a body. */
export function hasHeader(text: string): boolean {
  return !/^\s*(?:decl_var|decl_function|impl)\s/.test(text);
}

/** Reads one dump of any supported Mesa release into today's IR. Throws `InputError` on malformed text. */
export function parseShader(text: string, origin: Origin = {}): Shader {
  if (hasHeader(text)) return parseFrom(new Cursor(text, origin));
  // An excerpt may be followed by a header, and by variables, that it was lent.
  const split = text.indexOf("\nshader: ") + 1 || text.length;
  const top = text.slice(split) || `shader: MESA_SHADER_${inferStage(text).toUpperCase()}`;
  return parseFrom(new Cursor(top, origin), new Cursor(text.slice(0, split), origin));
}

function parseFrom(cursor: Cursor, excerpt?: Cursor): Shader {
  if (!cursor.nextLine() || !cursor.take("shader:")) cursor.expected("a first line like 'shader: MESA_SHADER_VERTEX'");
  const stage = stageOf(cursor.word("a stage such as MESA_SHADER_VERTEX"));
  cursor.expectEnd();

  const { info, preserved } = headerAt(cursor, stage);
  const shader: Shader = { stage, info, variables: [], functions: [] };
  const notes = new Notes();
  parseItems(cursor, shader, preserved, notes);
  if (excerpt?.nextLine()) parseItems(excerpt, shader, preserved, notes);

  declareUnlisted(shader, notes, excerpt !== undefined);
  restoreStructs(shader, notes);
  nameOverloads(notes);
  if (notes.isPositional) completeFromDeclarations(shader, (problem, line) => cursor.fail(problem, line));
  return shader;
}

function parseItems(cursor: Cursor, shader: Shader, preserved: Header["preserved"], notes: Notes): void {
  const { stage, variables, functions } = shader;
  const undeclared: Func[] = [];
  try {
    for (; cursor.text; cursor.nextLine()) {
      if (cursor.takeWord("decl_var")) variables.push(parseVariable(cursor, stage, "shader_temp"));
      else if (cursor.takeWord("decl_function")) functions.push(parseSignature(cursor, notes));
      else if (cursor.takeWord("impl")) parseImpl(new Scope(cursor, stage, preserved, notes), functions, undeclared);
      else if (cursor.takeWord("struct")) readStruct(cursor, shader);
      else cursor.expected("decl_var, decl_function or impl");
    }
  } catch (error) {
    const why = error instanceof InputError ? whyTooOld(cursor.text) : undefined;
    if (why) cursor.fail(why);
    throw error;
  }
  if (undeclared.length > 0 && notes.callees) countParams(shader, undeclared);
}

let lastHeader = { text: "", lines: 0, header: readHeader("", []) };

/** Leaves the cursor on the first line after the header. Most passes leave a header as it was. */
function headerAt(cursor: Cursor, stage: string): Header {
  const { source, line } = cursor;
  const text = source.slice(0, source.indexOf("\ndecl_") + 1);
  if (text !== "" && text === lastHeader.text) {
    cursor.skipTo(text.length, lastHeader.lines);
    return { info: { ...lastHeader.header.info }, preserved: lastHeader.header.preserved };
  }
  const header = readHeader(stage, readFields(cursor));
  if (cursor.start === text.length)
    lastHeader = { text, lines: cursor.line - line - 1, header: { ...header, info: { ...header.info } } };
  return header;
}

const knownFields = new Memo<[string, string]>();

function readFields(cursor: Cursor): [string, string][] {
  const fields: [string, string][] = [];
  while (cursor.nextLine() && !cursor.sees("decl_")) {
    const known = knownFields.get(cursor.text);
    if (known) {
      fields.push(known);
      continue;
    }
    if (cursor.sees("Unhandled stage")) continue;
    const [, key, value = ""] = HEADER_FIELD.exec(cursor.text) ?? [];
    if (key === undefined) break;
    if (key === "shader") cursor.fail("a second shader starts here, inside the header of the first");
    if (key === "float_controls_execution_mode" && !/^(?:0x[\da-f]{1,8}|\d{1,9})$/i.test(value)) {
      cursor.fail(`${key} must be a number`);
    }
    fields.push(knownFields.keep(cursor.text, [key, value]));
  }
  return fields;
}

/** Only `NIR_DEBUG=print_struct_decls` lists members. Their order decides the layout, so they are kept to compare. */
function readStruct(cursor: Cursor, { info }: Shader): void {
  const start = cursor.line;
  const key = STRUCT_FIELD + withoutTypeNumbers(cursor.rest().replace(/\s*\{$/, "")).replace(/\W/g, "_");
  const members: string[] = [];
  while (cursor.nextLine() && cursor.text !== "}") members.push(withoutTypeNumbers(cursor.text));
  if (!cursor.text) cursor.fail("this struct is not closed", start);
  addField(info, key, members.join(" "));
}

const withoutTypeNumbers = (text: string): string => text.replace(/#\d+/g, "");

function parseImpl(scope: Scope, functions: Func[], undeclared: Func[]): void {
  const cursor: Cursor = scope.cursor;
  const start = cursor.line;
  const name = implName(cursor.rest()) ?? cursor.expected("a function's name and '{'");
  // Overloads share a name; a body follows its own declaration.
  let func = functions.findLast((it) => it.name === name);
  if (func?.impl) cursor.fail(`function ${name} already has a body`);
  if (!func) {
    functions.push((func = { name, params: [], attributes: [] }));
    undeclared.push(func);
  }

  const locals: Variable[] = [];
  while (cursor.nextLine()) {
    if (cursor.takeWord("decl_var")) locals.push(parseVariable(cursor, scope.stage, "function_temp"));
    else if (cursor.takeWord("decl_reg")) readRegisterDeclaration(scope);
    else if (cursor.takeWord("preamble")) func.attributes.push(`preamble ${cursor.rest()}`);
    else break;
  }
  const registers = scope.instrs;
  const body = parseNodes(scope, start, 0);
  cursor.expectEnd();
  scope.finish();

  // Mesa ends a function with an empty block that is no part of its body.
  const last = body[body.length - 1];
  if (last.kind === "block" && last.instrs.length === 0 && body.at(-2)?.kind === "block") body.pop();
  const blocks = blocksOf(body);
  if (registers.length > 0) blocks[0].instrs = registers.concat(blocks[0].instrs);
  let next = blocks.reduce((highest, block) => Math.max(highest, block.id + 1), 0);
  for (const block of blocks) if (block.id === UNNUMBERED) block.id = next++;
  func.impl = { locals, body };
}

const emptyBlock = (id = UNNUMBERED): Block => ({ kind: "block", id, instrs: [] });

/** Reads from the current line through the `}` that closes the list. Blocks left without a label are supplied. */
function parseNodes(scope: Scope, start: number, depth: number): Node[] {
  const cursor: Cursor = scope.cursor;
  if (depth > MAX_NESTING) cursor.fail(`control flow nested more than ${MAX_NESTING} deep is not supported`, start);
  const nodes: Node[] = [];
  const enterBlock = (): void => {
    let block = nodes[nodes.length - 1] as Node | undefined;
    if (block?.kind !== "block") nodes.push((block = emptyBlock()));
    scope.instrs = block.instrs;
  };
  for (; ; cursor.nextLine()) {
    if (!cursor.text) cursor.fail(`the text ends before the '}' that closes line ${start}`);
    if (++cursor.statements > MAX_INSTRUCTIONS) {
      cursor.fail(`a shader of more than ${MAX_INSTRUCTIONS} instructions and blocks is not supported`);
    }
    if (isDigit(cursor.peek()) || cursor.peek() === 64) {
      enterBlock();
      parseInstr(scope);
      continue;
    }
    skipDivergence(cursor);
    if (cursor.takeWord("block")) {
      nodes.push(emptyBlock(blockId(cursor)));
      cursor.expect(":");
      cursor.expectEnd();
      continue;
    }
    enterBlock();
    if (cursor.take("}")) return nodes;
    if (cursor.takeWord("if")) {
      const condition = readValue(scope);
      const hint = promisingHint(cursor);
      const then = parseBraced(scope, depth);
      const otherwise = parseSecondPart(scope, "else", depth) ?? [emptyBlock()];
      nodes.push({ kind: "if", condition, ...(hint && { hint }), then, else: otherwise });
    } else if (cursor.takeWord("loop")) {
      const body = parseBraced(scope, depth);
      const continuing = parseSecondPart(scope, "continue", depth);
      nodes.push(continuing ? { kind: "loop", body, continuing } : { kind: "loop", body });
    } else parseInstr(scope);
  }
}

/** Whether a branch is flattened changes no result. Any other hint may be something that a back end relies on. */
function promisingHint(cursor: Cursor): string | undefined {
  const hint = cursor.sees("//") ? cursor.rest().slice(2, -1).trim() : undefined;
  return hint === "flatten" || hint === "don't flatten" ? undefined : hint;
}

function parseBraced(scope: Scope, depth: number): Node[] {
  const { cursor } = scope;
  // A hint such as `// don't flatten` comes before the brace.
  if (!(cursor.sees("//") && cursor.text.endsWith("{"))) cursor.expect("{");
  cursor.expectEnd();
  const start = cursor.line;
  cursor.nextLine();
  return parseNodes(scope, start, depth + 1);
}

function parseSecondPart(scope: Scope, keyword: string, depth: number): Node[] | undefined {
  const nodes = scope.cursor.takeWord(keyword) ? parseBraced(scope, depth) : undefined;
  scope.cursor.expectEnd();
  return nodes;
}
