import type { BaseType, FloatEncoding, Type } from "./types.js";

interface Family {
  base: BaseType;
  bits: number;
  scalar: string;
  /** What stands before `vec` and `mat`. */
  prefix: string;
  encoding?: FloatEncoding;
}

const FAMILIES: Family[] = [
  { base: "float", bits: 32, scalar: "float", prefix: "" },
  { base: "float", bits: 16, scalar: "float16_t", prefix: "f16" },
  { base: "float", bits: 64, scalar: "double", prefix: "d" },
  { base: "bool", bits: 1, scalar: "bool", prefix: "b" },
  { base: "int", bits: 32, scalar: "int", prefix: "i" },
  { base: "uint", bits: 32, scalar: "uint", prefix: "u" },
  ...[8, 16, 64].flatMap((bits): Family[] => [
    { base: "int", bits, scalar: `int${bits}_t`, prefix: `i${bits}` },
    { base: "uint", bits, scalar: `uint${bits}_t`, prefix: `u${bits}` },
  ]),
  { base: "uint", bits: 16, scalar: "bfloat16_t", prefix: "bf16", encoding: "bfloat16" },
  { base: "uint", bits: 8, scalar: "e4m3fn_t", prefix: "e4m3fn", encoding: "e4m3fn" },
  { base: "uint", bits: 8, scalar: "e5m2_t", prefix: "e5m2", encoding: "e5m2" },
];

const LAYOUT = /^(.+)x(\d+)a(\d+)B(RM)?$/;
const SHAPE = /^(\w*?)(?:vec([2-58]|16)|mat([2-4])(?:x([2-4]))?)$/;
const OPAQUE =
  /^(?:atomic_uint|vbuffer|sampler(?:Shadow)?|(?:[iuv]|[iu]64)?(?:(?:sampler|texture|image)(?:[123]D|Cube|Buffer|External|Subpass)(?:OES|Rect|Input)?(?:MS)?(?:Array)?(?:Shadow)?|subpassInput(?:MS)?))$/;

/** Reads a type's name as Mesa prints it. A name that is not built in is a struct's. */
export function parseType(name: string): Type {
  // Mesa 26.1 numbers types that share a name, differently in every dump.
  const plain = name.replace(/#\d+$/, "");
  const bracket = plain.indexOf("[", plain.lastIndexOf(">") + 1);
  if (bracket <= 0 || !/^(?:\[\d*\])+$/.test(plain.slice(bracket))) return parseElement(plain);
  return plain
    .slice(bracket + 1, -1)
    .split("][")
    .reduceRight<Type>(
      (element, length) => ({ kind: "array", element, length: Number(length) }),
      parseElement(plain.slice(0, bracket)),
    );
}

function parseElement(name: string): Type {
  const layout = LAYOUT.exec(name);
  const numeric = parseNumeric(layout ? layout[1] : name);
  if (!numeric) return { kind: OPAQUE.test(name) ? "opaque" : "struct", name };
  if (layout) numeric.layout = { stride: Number(layout[2]), alignment: Number(layout[3]), rowMajor: !!layout[4] };
  return numeric;
}

function parseNumeric(name: string): Extract<Type, { kind: "numeric" }> | undefined {
  const shape = SHAPE.exec(name);
  const family = FAMILIES.find(({ prefix, scalar }) => (shape ? prefix === shape[1] : scalar === name));
  if (!family) return undefined;
  const rows = Number(shape?.[2] ?? shape?.[4] ?? shape?.[3] ?? 1);
  const { base, bits, encoding } = family;
  return { kind: "numeric", base, bits, rows, columns: Number(shape?.[3] ?? 1), ...(encoding && { encoding }) };
}

export function formatType(type: Type): string {
  let lengths = "";
  while (type.kind === "array") {
    lengths += `[${type.length || ""}]`;
    type = type.element;
  }
  if (type.kind !== "numeric") return type.name + lengths;

  const { base, bits, rows, columns, layout, encoding } = type;
  const family = FAMILIES.find(
    (it) => it.base === base && it.encoding === encoding && (it.bits === bits || base === "bool"),
  );
  if (!family) throw new Error(`GLSL has no ${bits}-bit ${base}`);
  let name = family.scalar;
  if (columns > 1) name = `${family.prefix}mat${columns}${rows === columns ? "" : `x${rows}`}`;
  else if (rows > 1) name = `${family.prefix}vec${rows}`;
  if (layout) name += `x${layout.stride}a${layout.alignment}B${layout.rowMajor ? "RM" : ""}`;
  return name + lengths;
}

/** The type that remains when every array dimension is removed. */
export function withoutArrays(type: Type): Exclude<Type, { kind: "array" }> {
  while (type.kind === "array") type = type.element;
  return type;
}
