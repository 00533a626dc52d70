import type { Def, Deref, DerefStep } from "../tree/types.js";
import type { Cursor } from "./cursor.js";
import { readValue, seesValue } from "./operands.js";
import type { Scope } from "./scope.js";
import { readType } from "./variable.js";

/** `(shader_in highp vec4)`. The precision repeats the variable's. */
const MODE_AND_TYPE = /\(([\w|]*)\s+(?:(?:high|medium|low)p\s+)?([^()\s][^()]*)\)/y;
/** A name may hold spaces and parentheses, so it runs up to the mode and type. */
const NAME = /(.*?)\s*(?=\([\w|]*\s[^()]+\)\s*(?:$|\/|\(pass_flags))/y;
const CAST_LAYOUT = /ptr_stride=(\d+),\s*align_mul=(\d+),\s*align_offset=(\d+)/;
const LITERAL = /-?\d+/y;

export function parseDeref(scope: Scope, def: Def, operation: string): Deref {
  const cursor: Cursor = scope.cursor;
  const step = parseStep(scope, operation);
  const [, mode, type] = cursor.match(MODE_AND_TYPE) ?? cursor.expected("a mode and a type, such as (uniform vec4)");
  if (step.kind === "cast" && cursor.take("(ptr_stride")) cursor.until(")");
  if ("index" in step && cursor.take("(in bounds)")) step.inBounds = true;
  return { kind: "deref", def, mode, type: readType(type.trim(), cursor), step };
}

function parseStep(scope: Scope, operation: string): DerefStep {
  const cursor: Cursor = scope.cursor;
  if (operation === "deref_cast") {
    cursor.until("*)");
    const [, stride = 0, alignMul = 0, alignOffset = 0] = CAST_LAYOUT.exec(cursor.text) ?? [];
    const parent = readValue(scope);
    return { kind: "cast", parent, stride: +stride, alignMul: +alignMul, alignOffset: +alignOffset };
  }
  cursor.expect("&");
  if (operation === "deref_var") return { kind: "var", name: readName(cursor) };
  if (operation === "deref_struct") {
    const parent = readValue(scope);
    cursor.expect("->");
    return { kind: "struct", parent, field: readName(cursor) };
  }

  cursor.expect("(*");
  const parent = readValue(scope);
  cursor.expect(")");
  cursor.expect("[");
  if (cursor.take("*]")) return { kind: "array_wildcard", parent };
  const index = seesValue(cursor)
    ? { value: readValue(scope) }
    : { literal: Number(cursor.match(LITERAL)?.[0] ?? cursor.expected("an array index")) };
  if ("literal" in index && !Number.isSafeInteger(index.literal)) cursor.fail("this array index is too large");
  cursor.expect("]");
  return { kind: operation === "deref_array" ? "array" : "ptr_as_array", parent, index };
}

function readName(cursor: Cursor): string {
  return cursor.match(NAME)?.[1] ?? cursor.expected("a name, then a mode and a type, such as color (uniform vec4)");
}
