import type { AluSrc, Const, Def, Instr, Intrinsic, Phi, Tex, ValueId } from "../tree/types.js";
import { flagsInComment, sortFlags } from "./alu-flags.js";
import { type Cursor, isDigit } from "./cursor.js";
import { parseIndices } from "./indices.js";
import { applyModifier, emitAlu, emitAluToRegister, exactFlags, preservedFlags } from "./legacy-alu.js";
import { mergeIntrinsicFamilies } from "../dialects/intrinsics.js";
import { isPositional, namedIndices, tooOld, UNTYPED_TEX } from "../dialects/positional.js";
import { type RegisterWrite, storeRegister } from "./legacy-registers.js";
import { interned, Memo, memoized } from "../tree/memo.js";
import { blockId, readDestination, readPhiValue, readSwizzle, readValue, seesValue } from "./operands.js";
import { parseDeref } from "./parse-deref.js";
import { parseCall } from "./parse-function.js";
import type { Scope } from "./scope.js";

/** Reads one line into the current block. A line of an older dialect may become several instructions. */
export function parseInstr(scope: Scope): void {
  const { cursor } = scope;
  const destination = readDestination(scope);
  if (!destination) scope.emit(parseStatement(scope));
  else if (cursor.peek() === 64 || cursor.peek() === 40) emitValue(scope, destination, "");
  else {
    const { name, isAlu } = operationNamed(cursor.word("an operation"));
    if (isAlu) parseAlu(scope, destination, name);
    else emitValue(scope, destination, name);
  }
  if (!cursor.atEnd() && !cursor.sees("(pass_flags")) cursor.expected("the end of the instruction");
}

const NOT_ALU = new Set([
  ...["load_const", "undefined", "phi", "intrinsic"],
  ...["deref_var", "deref_array", "deref_struct", "deref_cast", "deref_ptr_as_array"],
]);

const operationNamed = memoized((word) => ({
  name: interned(word),
  isAlu: !NOT_ALU.has(word) && !UNTYPED_TEX.test(word),
}));

const intrinsicNamed = memoized(interned);

function emitValue(scope: Scope, destination: Def | RegisterWrite, name: string): void {
  if ("id" in destination) return scope.emit(parseValue(scope, destination, name));
  const def = scope.fresh(destination.register.components, destination.register.bits);
  scope.emit(parseValue(scope, def, name));
  storeRegister(scope, destination, def);
}

function parseValue(scope: Scope, def: Def, name: string): Instr {
  switch (name) {
    case "":
      return scope.cursor.take("@") ? parseIntrinsic(scope, def) : parseTex(scope, def);
    case "intrinsic":
      return parseIntrinsic(scope, def);
    case "load_const":
      return parseConst(scope.cursor, def);
    case "undefined":
      return { kind: "undef", def };
    case "phi":
      return parsePhi(scope, def);
    default:
      return name.startsWith("deref_") ? parseDeref(scope, def, name) : parseUntypedTex(scope, def, name);
  }
}

const CALL = /^(?:call(?:\s|$)|cmat_call_)/;

function parseStatement(scope: Scope): Instr {
  const cursor: Cursor = scope.cursor;
  if (cursor.take("@") || cursor.takeWord("intrinsic")) return parseIntrinsic(scope, undefined);
  for (const type of ["break", "continue", "return", "halt"] as const) {
    if (cursor.takeWord(type)) return { kind: "jump", type };
  }
  if (cursor.takeWord("goto")) return parseGoto(scope);
  if (cursor.peek() === 37) cursor.fail("a definition starts with its size, as in '32x4 %1 = ...'");
  if (!CALL.test(cursor.rest())) cursor.expected("an instruction");
  return parseCall(scope);
}

/** The IR has structured control flow only, so a `goto` is kept as an operation that nothing can execute. */
function parseGoto(scope: Scope): Intrinsic {
  const { cursor } = scope;
  const target = `${blockId(cursor)}`;
  if (!cursor.takeWord("if")) return { kind: "intrinsic", name: "goto", srcs: [], indices: { target } };
  const srcs = [readValue(scope)];
  cursor.expect("else");
  return { kind: "intrinsic", name: "goto", srcs, indices: { target, else: `${blockId(cursor)}` } };
}

function parseAlu(scope: Scope, destination: Def | RegisterWrite, op: string): void {
  const { cursor } = scope;
  let flags = cursor.take("!") ? exactFlags(op) : [];
  let saturate = false;
  while (cursor.take(".")) {
    const suffix = cursor.word("a flag such as .nsw");
    if (suffix === "sat") saturate = true;
    else flags.push(suffix);
  }
  const srcs = parseAluSrcs(scope, op);
  if (cursor.sees("//")) flags = [...flags, ...flagsInComment(cursor.rest(), scope.isPrinted())];
  if (scope.preserved.size > 0 && "id" in destination) flags.push(...preservedFlags(scope, op, destination.bits, srcs));

  const operation = { op, srcs, flags: sortFlags(flags), saturate };
  if ("id" in destination) emitAlu(scope, destination, operation);
  else emitAluToRegister(scope, destination, operation);
}

/** A list that grows takes room for seventeen, so the usual ones are made whole. */
function parseAluSrcs(scope: Scope, op: string): AluSrc[] {
  const first = parseAluSrc(scope, op, 0);
  if (!scope.cursor.take(",")) return [first];
  const srcs = [first, parseAluSrc(scope, op, 1)];
  while (scope.cursor.take(",")) srcs.push(parseAluSrc(scope, op, srcs.length));
  return srcs;
}

function parseAluSrc(scope: Scope, op: string, position: number): AluSrc {
  const { cursor } = scope;
  const negate = cursor.take("-");
  const abs = cursor.take("abs(");
  const value = readValue(scope);
  const swizzle = readSwizzle(cursor);
  let src = swizzle ? { value, swizzle } : scope.whole(value);
  if (abs) {
    cursor.expect(")");
    src = applyModifier(scope, "abs", op, position, src);
  }
  return negate ? applyModifier(scope, "neg", op, position, src) : src;
}

const constants = new Memo<bigint>();

function parseConst(cursor: Cursor, def: Def): Const {
  cursor.expect("(");
  const values: bigint[] = [];
  do {
    const word = cursor.word("a constant's bits, such as 0x3f800000");
    const value = constants.get(word) ?? constants.keep(word, constantBits(cursor, word));
    if (value >> BigInt(def.bits)) cursor.fail(`${word} does not fit in ${def.bits} bits`);
    if (def.bits > 1 && word === "true") cursor.fail(`write a ${def.bits}-bit boolean by its bits, not as 'true'`);
    values.push(value);
  } while (cursor.take(","));
  if (cursor.peek() === 46) cursor.fail("write a float constant by its bits, such as 0x3f800000 for 1.0");
  // The decimal readings that follow are rounded.
  if (cursor.take("=")) cursor.until(")");
  else cursor.expect(")");
  while (cursor.take("=")) cursor.until(")");
  if (values.length !== def.components) {
    cursor.fail(`this constant has ${def.components} components but lists ${values.length}`);
  }
  return { kind: "const", def, values };
}

function constantBits(cursor: Cursor, word: string): bigint {
  if (word === "true" || word === "false") return word === "true" ? 1n : 0n;
  if (!/^(?:0x[\da-fA-F]+|\d+)$/.test(word)) cursor.fail(`'${word}' is not a constant`);
  return BigInt(word);
}

function parsePhi(scope: Scope, def: Def): Phi {
  const { cursor } = scope;
  const srcs: Phi["srcs"] = [];
  if (!cursor.atEnd()) {
    do {
      const block = blockId(cursor);
      cursor.expect(":");
      srcs.push({ block, value: readPhiValue(scope) });
    } while (cursor.take(","));
  }
  return { kind: "phi", def, srcs };
}

function parseIntrinsic(scope: Scope, def: Def | undefined): Intrinsic {
  const { cursor } = scope;
  const name = intrinsicNamed(cursor.word("an intrinsic's name"));
  const srcs: ValueId[] = [];
  let open = cursor.take("(");
  if (open && (seesValue(cursor) || cursor.peek() === 41)) {
    if (cursor.peek() !== 41) {
      do srcs.push(readValue(scope));
      while (cursor.take(","));
    }
    cursor.expect(")");
    open = cursor.take("(");
  }
  const listAt = cursor.at;
  let list = open ? untilClosed(cursor) : "";
  if (isPositional(list) && cursor.text.includes("intrinsic ")) {
    scope.notes.isPositional = true;
    list = namedIndices(name, list, cursor.text.slice(listAt)) ?? cursor.fail(tooOld("its indices have no names"));
  }
  const indices = open ? parseIndices(list, name, scope.stage) : {};
  const instr: Intrinsic = def
    ? { kind: "intrinsic", def, name, srcs, indices }
    : { kind: "intrinsic", name, srcs, indices };
  mergeIntrinsicFamilies(instr);
  return instr;
}

/** The text up to the parenthesis that closes the one just read. */
function untilClosed(cursor: Cursor): string {
  const { text, at } = cursor;
  let close = text.indexOf(")", at);
  for (let open = text.indexOf("(", at); open >= 0 && open < close; open = text.indexOf("(", open + 1)) {
    close = text.indexOf(")", close + 1);
  }
  if (close < 0) cursor.fail("the list of indices lacks a ')'");
  cursor.at = close;
  cursor.expect(")");
  return text.slice(at, close);
}

const TEX_DIMENSION = /^(?:[123]D|Cube|Rect|Buf|External|Subpass)(?:-MSAA)?$/;
const TEX_FLAG = /[A-Za-z\d](?:[^,/()]*[^\s,/()])?/y;
const TEX_NUMBER = /(\d+)\s*\((texture|sampler|gather_component)\)/y;

function parseTex(scope: Scope, def: Def): Tex {
  const { cursor } = scope;
  cursor.expect("(");
  const destType = cursor.word("a result type such as float32");
  cursor.expect(")");
  const tex: Tex = { kind: "tex", def, op: cursor.word("a texture operation"), destType, srcs: [], flags: [] };
  if (cursor.take("(pre-dispatchable)")) tex.op = "tex_prefetch";
  cursor.take(",");
  if (cursor.atEnd()) return tex;
  do parseTexOperand(scope, tex);
  while (cursor.take(","));
  return tex;
}

/** Its type is found once the declarations are known. */
function parseUntypedTex(scope: Scope, def: Def, op: string): Tex {
  const { cursor } = scope;
  if (!/^(?:vec|r\d)/.test(cursor.text)) cursor.fail(`a texture operation follows its type, as in (float32)${op}`);
  scope.notes.isPositional = true;
  const tex: Tex = { kind: "tex", def, op, destType: "", srcs: [], flags: [] };
  do parseTexOperand(scope, tex);
  while (cursor.take(",") && !cursor.atEnd());
  return tex;
}

function parseTexOperand(scope: Scope, tex: Tex): void {
  const cursor: Cursor = scope.cursor;
  if (seesValue(cursor)) {
    const value = readValue(scope);
    if (!cursor.take("(")) cursor.expected("the source's role, such as (coord)");
    tex.srcs.push({ role: cursor.until(")"), value });
  } else if (cursor.take("{")) {
    const pairs = [...cursor.until("}").matchAll(/\(\s*(-?\d+),\s*(-?\d+)\s*\)/g)];
    if (pairs.length !== 4) cursor.fail("a gather has four offsets");
    tex.gatherOffsets = pairs.map(([, x, y]) => [Number(x), Number(y)]);
    cursor.expect("(offsets)");
  } else {
    const numbered = isDigit(cursor.peek()) ? cursor.match(TEX_NUMBER) : null;
    if (numbered) {
      const field = numbered[2] === "gather_component" ? "gatherComponent" : (numbered[2] as "texture" | "sampler");
      if (tex[field] !== undefined) cursor.fail(`this instruction has two ${numbered[2]} numbers`);
      tex[field] = Number(numbered[1]);
      return;
    }
    const word = cursor.match(TEX_FLAG)?.[0] ?? cursor.expected("a texture operand");
    if (TEX_DIMENSION.test(word) && tex.dim === undefined) tex.dim = word;
    else tex.flags.push(word);
  }
}
