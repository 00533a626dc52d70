/** `decl_var` lines, read and written. */
import { formatType, parseType, withoutArrays } from "../tree/glsl-type.js";
import type { Initializer, Type, Variable } from "../tree/types.js";
import type { Cursor } from "./cursor.js";
import { indexOfType, PRECISIONS, QUALIFIER, RENAMED_ACCESS, wordsOf } from "./declaration-words.js";
import { ACCESS_WORDS, locationName, systemValueOf } from "../dialects/names.js";
import { Memo } from "../tree/memo.js";

const BEFORE_MODE = new Set([
  ...["bindless", "centroid", "sample", "patch", "invariant", "per_view", "per_primitive", "per_vertex"],
  ...["ray_query", "fb_fetch_output"],
]);
const LOCATION = /\s\(([\w~]+)(?:\.([^,)]*))?(?:,\s*(\d+),\s*(\d+))?\)(\s+compact)?$/;
const MAX_DEPTH = 64;

const types = new Memo<Type>();
const variables = new Memo<{ stage: string; variable: Variable }>();

/** Equal types are one frozen object, shared between shaders. */
export function readType(name: string, cursor: Cursor): Type {
  const known = types.get(name);
  if (known) return known;
  if (name.split("[").length > MAX_DEPTH) cursor.fail(`arrays nested more than ${MAX_DEPTH} deep are not supported`);
  const type = parseType(name);
  for (let part = type; ; part = part.element) {
    Object.freeze(part);
    if (part.kind !== "array") return types.keep(name, type);
  }
}

/** Reads what follows `decl_var`. Temporaries are printed without a mode, so the caller names theirs. */
export function parseVariable(cursor: Cursor, stage: string, temporaryMode: string): Variable {
  let entry = variables.get(cursor.text);
  if (entry?.stage !== stage)
    entry = variables.keep(cursor.text, { stage, variable: readVariable(cursor.rest(), cursor, stage) });
  const known = entry.variable;
  const { name, type, interpolation, format, location, components, driverLocation, binding } = known;
  const mode = known.mode || temporaryMode;
  // Spelled out, which is several times faster than spreading objects of so many shapes.
  const variable: Variable = { name, mode, type, interpolation, qualifiers: known.qualifiers.slice() };
  if (format !== undefined) variable.format = format;
  if (location !== undefined) variable.location = location;
  if (components !== undefined) variable.components = components;
  if (driverLocation !== undefined) variable.driverLocation = driverLocation;
  if (binding !== undefined) variable.binding = binding;
  if (known.initializer !== undefined) variable.initializer = copyInitializer(known.initializer);
  return variable;
}

function copyInitializer(initializer: Initializer): Initializer {
  return typeof initializer === "string" ? initializer : initializer.map(copyInitializer);
}

function readVariable(line: string, cursor: Cursor, stage: string): Variable {
  const text = line.replace(/\s(?:\/\/.*|\/\*.*\*\/)$/, "").trimEnd();
  const equals = text.indexOf(" = ");
  const declaration = equals < 0 ? text : text.slice(0, equals).trimEnd();
  const place = LOCATION.exec(declaration);
  const described = declaration.slice(0, place?.index);
  const words = wordsOf(described);

  const split = words.findIndex((word) => /^INTERP_MODE_[A-Z]+$/.test(word));
  if (split < 0) cursor.fail("a variable needs an interpolation mode, such as INTERP_MODE_NONE, before its type");
  const leading = words.slice(0, split);
  const mode = leading.length > 0 && !BEFORE_MODE.has(leading[leading.length - 1]) ? leading.pop()! : "";
  const trailing = words.slice(split + 1);

  // An empty name leaves two spaces before the place, and nothing to go by where there is none.
  const typeAt = indexOfType(trailing, place ? described.endsWith(" ") : mode !== "");
  if (typeAt < 0) cursor.fail("a variable needs a type and a name");
  const odd = [mode, ...leading, ...trailing.slice(0, typeAt)].find((word) => !QUALIFIER.test(word));
  if (odd !== undefined) cursor.fail(`'${odd}' is neither a mode nor a qualifier`);
  const type = readType(trailing[typeAt], cursor);
  const name = trailing.slice(typeAt + 1).join(" ");
  if (/\s\([^)]*(?:,|$)/.test(name)) cursor.fail("a variable's place must read (LOCATION, driver location, binding)");

  const access = trailing.slice(0, typeAt).filter((word) => !PRECISIONS.has(word));
  const format = isImage(type) && !ACCESS_WORDS.includes(access.at(-1) ?? "") ? access.pop() : undefined;
  const qualifiers = [
    ...leading.filter((word) => BEFORE_MODE.has(word)),
    ...leading.filter((word) => !BEFORE_MODE.has(word)),
    ...access.filter((word) => word !== "none").map((word) => RENAMED_ACCESS.get(word) ?? word),
    ...trailing.slice(0, typeAt).filter((word) => PRECISIONS.has(word)),
    ...(place?.[5] ? ["compact"] : []),
  ];

  const interpolation = words[split].slice("INTERP_MODE_".length).toLowerCase();
  const variable: Variable = { name, mode, type, interpolation, qualifiers };
  if (format && format !== "none") variable.format = format;
  const location = place ? locationName(place[1], stage, mode) : mode === "system" ? systemValueOf(name) : undefined;
  if (location !== undefined) variable.location = location;
  if (place?.[2]) variable.components = place[2];
  if (place?.[3]) Object.assign(variable, { driverLocation: Number(place[3]), binding: Number(place[4]) });
  if (equals >= 0) variable.initializer = readInitializer(text.slice(equals + 3).trim(), cursor);
  return variable;
}

function isImage(type: Type): boolean {
  const element = withoutArrays(type);
  return element.kind === "opaque" && /image|subpassInput|vbuffer/.test(element.name);
}

function readInitializer(text: string, cursor: Cursor): Initializer {
  if (!text.startsWith("{")) return text;
  const open: Initializer[][] = [[]];
  for (const [token] of text.matchAll(/[{}]|(?:[^\s{},<]|<[^<>]*>)+/g)) {
    const list = open[open.length - 1];
    if (token === "}") {
      if (open.length === 1) cursor.fail("this initializer has a '}' too many");
      open.pop();
    } else if (token === "{") {
      if (open.length > MAX_DEPTH) cursor.fail(`initializers nested more than ${MAX_DEPTH} deep are not supported`);
      const inner: Initializer[] = [];
      list.push(inner);
      open.push(inner);
    } else list.push(token);
  }
  if (open.length > 1) cursor.fail("this initializer lacks a '}'");
  if (open[0].length > 1) cursor.fail("there is more text after this initializer");
  return open[0][0];
}

export function printVariable(variable: Variable): string {
  const { qualifiers, mode, location, components, driverLocation, binding, initializer } = variable;
  const compact = location !== undefined && qualifiers.includes("compact");
  const access = qualifiers.filter(
    (it) => !BEFORE_MODE.has(it) && !PRECISIONS.has(it) && !(compact && it === "compact"),
  );
  const words = [
    "decl_var",
    ...qualifiers.filter((word) => BEFORE_MODE.has(word)),
    mode === "shader_temp" || mode === "function_temp" ? "" : mode,
    `INTERP_MODE_${variable.interpolation.toUpperCase()}`,
    access.join(" ") || "none",
    ...(isImage(variable.type) ? [variable.format ?? "none"] : []),
    ...qualifiers.filter((word) => PRECISIONS.has(word)),
    formatType(variable.type),
    variable.name,
  ];
  if (location !== undefined) {
    const numbers = (driverLocation ?? binding) === undefined ? "" : `, ${driverLocation ?? 0}, ${binding ?? 0}`;
    words.push(`(${location}${components ? `.${components}` : ""}${numbers})`);
  }
  if (compact) words.push("compact");
  if (initializer !== undefined) words.push("=", printInitializer(initializer));
  return words.join(" ");
}

export function printInitializer(initializer: Initializer): string {
  return typeof initializer === "string" ? initializer : `{ ${initializer.map(printInitializer).join(", ")} }`;
}
