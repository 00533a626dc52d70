import { formatType } from "../tree/glsl-type.js";
import type { Def, Deref, DerefStep, Type } from "../tree/types.js";
import type { Cursor } from "./cursor.js";
import { readValue, seesValue } from "./operands.js";
import type { Scope } from "./scope.js";
import { readType } from "./variable.js";

/** A type's name may hold parentheses of its own. */
const TYPE = String.raw`[^()]*(?:\([^()]*\)[^()]*)*`;
/** `(shader_in highp vec4)`. The precision repeats the variable's. */
const MODE_AND_TYPE = new RegExp(String.raw`\(([\w|]*)\s+(?:((?:high|medium|low)p)\s+)?(?![\s)])(${TYPE})\)`, "y");
/** A name may hold spaces and parentheses, so it runs up to the mode and type. */
const NAME = new RegExp(String.raw`(.*?)\s*(?=\([\w|]*\s${TYPE}\)\s*(?:$|/|\(pass_flags))`, "y");
const CAST_LAYOUT = /ptr_stride=(\d+)(?:,\s*align_mul=(\d+),\s*align_offset=(\d+))?/;
const PRINTED_CAST_LAYOUT = new RegExp(String.raw`\(${CAST_LAYOUT.source}`, "y");
/** Only the comment that spells out the chain gives the format of a member in pixel local storage. */
const MEMBER_FORMAT = /^\/\/.*( \(\w+\))(?: \(pass_flags.*)?$/;
const LITERAL = /-?\d+/y;

export function parseDeref(scope: Scope, def: Def, operation: string): Deref {
  const cursor: Cursor = scope.cursor;
  const step = parseStep(scope, operation);
  const [, mode, precision, name] =
    cursor.match(MODE_AND_TYPE) ?? cursor.expected("a mode and a type, such as (uniform vec4)");
  const type = readType(name.trim(), cursor);
  if (mayNameStruct(type)) scope.doubtfulTypes.set(def.id, type);
  if (step.kind === "var" && precision) scope.notes.precisions.set(step.name, precision);
  if (step.kind === "cast" && cursor.match(PRINTED_CAST_LAYOUT)) cursor.expect(")");
  const variant = step.kind === "cast" && !mode.endsWith("_temp") ? variantOf(scope, name.trim(), type) : 0;
  if (step.kind === "cast" && variant > 0) step.variant = variant;
  if ("index" in step && cursor.take("(in bounds)")) step.inBounds = true;
  if (step.kind === "struct") {
    const parent = scope.doubtfulTypes.get(step.parent);
    if (parent) scope.notes.structNames.add(formatType(parent));
    const format = mode.startsWith("pixel_local") ? MEMBER_FORMAT.exec(cursor.rest())?.[1] : undefined;
    if (format && !step.field.endsWith(format)) step.field += format;
  }
  return { kind: "deref", def, mode, type, step };
}

/** The `#n` itself changes from dump to dump, so only the order of appearance is kept. */
function variantOf({ notes: { castTypes } }: Scope, spelling: string, type: Type): number {
  const name = formatType(type);
  const spellings = castTypes.get(name) ?? [];
  if (!spellings.includes(spelling)) castTypes.set(name, [...spellings, spelling]);
  return castTypes.get(name)!.indexOf(spelling);
}

/** Names such as `sampler` and `f16vec2` are built into some languages and free in others. */
function mayNameStruct(type: Type): boolean {
  return type.kind === "opaque" || (type.kind === "numeric" && (type.bits === 8 || type.bits === 16));
}

function parseStep(scope: Scope, operation: string): DerefStep {
  const cursor: Cursor = scope.cursor;
  if (operation === "deref_cast") {
    cursor.expect("(");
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
