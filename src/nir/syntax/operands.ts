/** Definitions and uses of values, in every dialect. */
import type { Def, ValueId } from "../tree/types.js";
import { type Cursor, isDigit } from "./cursor.js";
import { declareRegister, loadRegister, type RegisterAccess, type RegisterWrite } from "./legacy-registers.js";
import { identity, MAX_COMPONENTS, type Scope } from "./scope.js";
import { componentOf } from "../tree/swizzle.js";

const MAX_INDIRECTION = 8;
const SPELLED_CONSTANT = /\((?:true|false|nan|inf)[,)]/y;
const DEBUG_NAME = /\.[^\s,)\]]*/y;

const seesRegister = (cursor: Cursor): boolean => cursor.peek() === 114 && isDigit(cursor.peek(1));

export function seesValue(cursor: Cursor): boolean {
  return cursor.peek() === 37 || cursor.sees("ssa_") || seesRegister(cursor);
}

export function skipDivergence(cursor: Cursor): void {
  if (!cursor.takeWord("con")) cursor.takeWord("div");
}

function valueId(cursor: Cursor): ValueId {
  if (cursor.peek() === 37) cursor.at++;
  else if (cursor.sees("ssa_")) cursor.at += 4;
  else cursor.expected("a value such as %1");
  return cursor.digits("a value's number");
}

export function blockId(cursor: Cursor): number {
  if (!cursor.take("block_") && !cursor.take("b")) cursor.expected("a block such as b1");
  return cursor.number("a block's number");
}

/** `32x4`, or `vec4 32` in Mesa 22.3. The caller fills in the id. */
function readSize(cursor: Cursor): Def {
  const def = { id: 0, components: 1, bits: 0 };
  if (cursor.take("vec")) {
    def.components = cursor.number("a number of components");
    def.bits = cursor.number("a bit size");
  } else {
    def.bits = cursor.digits("a bit size");
    if (cursor.take("x")) def.components = cursor.digits("a number of components");
    cursor.skipSpace();
  }
  if (def.components < 1 || def.components > MAX_COMPONENTS) {
    cursor.fail(`a value has 1 to ${MAX_COMPONENTS} components, not ${def.components}`);
  }
  if (def.bits < 1 || def.bits > 128) cursor.fail(`a value cannot have ${def.bits} bits`);
  return def;
}

/** Reads up to and including the `=`, where the instruction has one. */
export function readDestination(scope: Scope): Def | RegisterWrite | undefined {
  const { cursor } = scope;
  if (seesRegister(cursor)) {
    const access = readRegister(scope, 0);
    const mask = readSwizzle(cursor) ?? identity(access.register.components);
    if (mask.some((component) => component >= access.register.components)) {
      cursor.fail("the write mask names a component that the register does not have");
    }
    cursor.expect("=");
    return { ...access, mask };
  }
  if (!isDigit(cursor.peek()) && !cursor.sees("vec")) return undefined;
  const def = readSize(cursor);
  if (cursor.peek() !== 37) skipDivergence(cursor);
  def.id = valueId(cursor);
  scope.defs.set(def.id, def);
  if (cursor.peek() === 46)
    scope.debugNames.set(def.id, cursor.until(cursor.text.includes(" = ") ? " = " : "=").trimEnd());
  else {
    cursor.skipSpace();
    cursor.expect("=");
  }
  return def;
}

/** Reads what follows `decl_reg`. */
export function readRegisterDeclaration(scope: Scope): void {
  const { cursor } = scope;
  const { components, bits } = readSize(cursor);
  skipDivergence(cursor);
  cursor.expect("r");
  const index = cursor.number("a register's number");
  let length = 0;
  if (cursor.take("[")) {
    length = cursor.number("an array's length");
    cursor.expect("]");
  }
  cursor.expectEnd();
  declareRegister(scope, index, components, bits, length);
}

function readRegister(scope: Scope, depth: number): RegisterAccess {
  const cursor: Cursor = scope.cursor;
  if (depth > MAX_INDIRECTION) cursor.fail(`registers indexed more than ${MAX_INDIRECTION} deep are not supported`);
  cursor.at++;
  const index = cursor.number("a register's number");
  const register = scope.registers.get(index);
  if (!register) cursor.fail(`register r${index} is not declared`);
  const access: RegisterAccess = { register, base: 0 };
  if (cursor.take("[")) {
    access.base = cursor.number("an array index");
    if (cursor.take("+")) access.indirect = readValue(scope, depth + 1);
    cursor.expect("]");
  }
  return access;
}

/** Reads a use, with the debug name and the constant that may be repeated after it. */
export function readValue(scope: Scope, depth = 0): ValueId {
  const { cursor } = scope;
  if (seesRegister(cursor)) return loadRegister(scope, readRegister(scope, depth));
  const id = valueId(cursor);
  if (scope.debugNames.size > 0) cursor.take(scope.debugNames.get(id) ?? "");
  cursor.skipSpace();
  skipInlineConstant(cursor);
  return id;
}

/** A phi may read a value before its definition has shown its debug name. */
export function readPhiValue(scope: Scope): ValueId {
  const id = readValue(scope);
  if (scope.cursor.peek() === 46 && scope.cursor.match(DEBUG_NAME)) skipInlineConstant(scope.cursor);
  return id;
}

function skipInlineConstant(cursor: Cursor): void {
  if (cursor.peek() !== 40) return;
  SPELLED_CONSTANT.lastIndex = cursor.at;
  if (isDigit(cursor.peek(1)) || cursor.peek(1) === 45 || SPELLED_CONSTANT.test(cursor.text)) cursor.until(")");
}

export function readSwizzle(cursor: Cursor): number[] | undefined {
  if (cursor.peek() !== 46) return undefined;
  cursor.at++;
  let count = 0;
  for (; componentOf(cursor.peek()) >= 0; cursor.at++) count++;
  if (count === 0 || count > MAX_COMPONENTS) cursor.expected("a swizzle such as .xyz");
  const swizzle = identity(count);
  for (let i = 0; i < count; i++) swizzle[i] = componentOf(cursor.peek(i - count));
  cursor.skipSpace();
  return swizzle;
}
