import type { Feature } from "./features.js";

interface ScalarTraits {
  family: "bool" | "float" | "signed" | "unsigned";
  bits: number;
  /** What the names of its vectors start with. */
  prefix: string;
  feature?: Feature;
}

const TRAITS = {
  bool: { family: "bool", bits: 1, prefix: "b" },
  float: { family: "float", bits: 32, prefix: "" },
  int: { family: "signed", bits: 32, prefix: "i" },
  uint: { family: "unsigned", bits: 32, prefix: "u" },
  int8_t: { family: "signed", bits: 8, prefix: "i8", feature: "int8" },
  uint8_t: { family: "unsigned", bits: 8, prefix: "u8", feature: "int8" },
  int16_t: { family: "signed", bits: 16, prefix: "i16", feature: "int16" },
  uint16_t: { family: "unsigned", bits: 16, prefix: "u16", feature: "int16" },
  int64_t: { family: "signed", bits: 64, prefix: "i64", feature: "int64" },
  uint64_t: { family: "unsigned", bits: 64, prefix: "u64", feature: "int64" },
} satisfies Record<string, ScalarTraits>;

export type Scalar = keyof typeof TRAITS;
export const SCALARS: Record<Scalar, ScalarTraits> = TRAITS;
export const ALL_SCALARS = Object.keys(SCALARS) as Scalar[];

export const isInteger = (scalar: Scalar): boolean => scalar !== "bool" && scalar !== "float";

/** A scalar is a vector of size 1. There is one object for each, and for each struct. */
export interface Vector {
  kind: "vector";
  scalar: Scalar;
  size: number;
}

export interface Struct {
  kind: "struct";
  name: string;
  fields: Type[];
}

export type Type = Vector | Struct | { kind: "array"; element: Type; length: number };

const VECTORS = new Map(
  ALL_SCALARS.map((scalar) => [scalar, [1, 2, 3, 4].map((size): Vector => ({ kind: "vector", scalar, size }))]),
);

export const ALL_VECTORS = [...VECTORS.values()].flat();
export const vector = (scalar: Scalar, size = 1): Vector => VECTORS.get(scalar)![size - 1];
export const [BOOL, INT, UINT, FLOAT] = (["bool", "int", "uint", "float"] as const).map((scalar) => vector(scalar));

export const fieldName = (index: number): string => `f${index}`;

export function typeName(type: Type): string {
  switch (type.kind) {
    case "vector":
      return type.size === 1 ? type.scalar : `${SCALARS[type.scalar].prefix}vec${type.size}`;
    case "array":
      return `${typeName(type.element)}[${type.length}]`;
    case "struct":
      return type.name;
  }
}

export const sameType = (a: Type, b: Type): boolean => a === b || (a.kind === "array" && typeName(a) === typeName(b));

/** The types of its components, elements or fields. A scalar has none. */
export function partsOf(type: Type): Type[] {
  switch (type.kind) {
    case "vector":
      return type.size === 1 ? [] : new Array<Type>(type.size).fill(vector(type.scalar));
    case "array":
      return new Array<Type>(type.length).fill(type.element);
    case "struct":
      return type.fields;
  }
}

/** It and every type inside it, the innermost first. */
export function typesWithin(type: Type): Type[] {
  if (type.kind === "vector") return type.size === 1 ? [type] : [vector(type.scalar), type];
  return [...(type.kind === "array" ? [type.element] : type.fields).flatMap(typesWithin), type];
}

/** The scalar of a vector type. Only vectors are computed with. */
export function scalarOf(type: Type): Scalar {
  if (type.kind !== "vector") throw new Error(`${typeName(type)} is not a scalar or a vector`);
  return type.scalar;
}
