/** Signatures and calls. */
import type { Call, Func, Intrinsic, Param, ValueId } from "../tree/types.js";
import type { Cursor } from "./cursor.js";
import { Callees, declaredFunctions, definedFunctions, splitSignature } from "./function-names.js";
import { readValue } from "./operands.js";
import type { Notes, Scope } from "./scope.js";

/** A comma inside a name, as in `Pair<int, 2> p`, is not followed by a size of its own. */
const NEXT_PARAM = /,(?=\s*\d+(?:x\d+)?(?:[\s,]|$))/;
/** An argument, unless another value follows at once: then it is a parameter with a name such as `r0`. */
const VALUE = String.raw`(?:%|ssa_|r)\d+(?!\w|\s+(?:%|ssa_)\d)`;
const PARAMETER_NAME = new RegExp(String.raw`(?!${VALUE})([^%]*?\S)\s+(?=(?!r)${VALUE})`, "y");

/** Mesa writes `return` in a signature for a result without a name, and nothing in a call. */
const keyOf = (names: string[]): string => names.map((name) => (name === "return" ? "" : name)).join();

/** Reads what follows `decl_function`. */
export function parseSignature(cursor: Cursor, notes: Notes): Func {
  const { name, params, attributes } =
    splitSignature(cursor.rest()) ?? cursor.expected("a function's name and its parameters, such as f (32, 32x4)");
  // Mesa 22.3 gives only their number.
  const count = /^(\d{1,4}) params$/.exec(params);
  if (count) return { name, params: unsizedParams(Number(count[1])), attributes };

  const names: string[] = [];
  const readParam = (param: string): Param => {
    const [, bits, components = 1, name = ""] =
      /^(\d+)(?:x(\d+))?(?:\s+(.*))?$/.exec(param.trim()) ?? cursor.fail("a parameter is a size such as 32x4");
    names.push(name);
    return { components: Number(components), bits: Number(bits), isReturn: name === "return" };
  };
  const func = { name, params: params ? params.split(NEXT_PARAM).map(readParam) : [], attributes };
  notes.parameterNames.set(func, keyOf(names));
  return func;
}

export function unsizedParams(count: number): Param[] {
  return Array.from({ length: count }, () => ({ components: 0, bits: 0, isReturn: false }));
}

/** Any call but a plain one becomes an intrinsic that nothing can execute. */
export function parseCall(scope: Scope): Call | Intrinsic {
  const { cursor, notes } = scope;
  let name = cursor.word("a call");
  notes.callees ??= new Callees([...declaredFunctions(cursor.source), ...definedFunctions(cursor.source)]);
  const callee = notes.callees.nameIn(cursor.rest());
  cursor.at += callee.length;
  cursor.skipSpace();

  const args: ValueId[] = [];
  if (cursor.take("(indirect")) {
    name = "call_indirect";
    args.push(readValue(scope));
    cursor.expect(")");
  }
  const names: string[] = [];
  if (!cursor.atEnd() && !cursor.sees("(pass_flags")) {
    do {
      names.push(cursor.match(PARAMETER_NAME)?.[1] ?? "");
      args.push(readValue(scope));
    } while (cursor.take(","));
  }
  // An index can hold neither an unpaired bracket nor a comma.
  if (name !== "call") return { kind: "intrinsic", name, srcs: args, indices: { callee: escaped(callee) } };
  const call: Call = { kind: "call", callee, args };
  notes.parameterNames.set(call, keyOf(names));
  return call;
}

function escaped(name: string): string {
  return name.replace(/[()<>,%]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
}

/** Where only their parameters' names tell functions apart, these become part of the name: `(null)[uv,lod]`. */
export function nameOverloads({ parameterNames }: Notes): void {
  const familyOf = (it: Func | Call): string =>
    "callee" in it ? `${it.args.length} ${it.callee}` : `${it.params.length} ${it.name}`;
  const first = new Map<string, string>();
  const mixed = new Set<string>();
  for (const [func, names] of parameterNames) {
    if ("callee" in func) continue;
    const family = familyOf(func);
    if (!first.has(family)) first.set(family, names);
    else if (first.get(family) !== names) mixed.add(family);
  }
  if (mixed.size === 0) return;
  for (const [it, names] of parameterNames) {
    if (!mixed.has(familyOf(it))) continue;
    if ("callee" in it) it.callee += `[${names}]`;
    else it.name += `[${names}]`;
  }
}
