import type { ValueId } from "../../nir/tree/types.js";
import { constantIn, type Component, type Listing } from "../common/listing.js";

/** A sum of a constant and of multiples of values that are not known. */
export interface Affine {
  constant: number;
  factors: number[];
}

function scaled({ constant, factors }: Affine, factor: number): Affine {
  return { constant: constant * factor, factors: factors.map((each) => each * factor) };
}

const MAX_DEPTH = 8;

function formOf(listing: Listing, value: Component, depth: number): Affine {
  const constant = constantIn(value);
  if (constant !== undefined) return { constant: constant | 0, factors: [] };
  const op = depth < MAX_DEPTH ? ["iadd", "imul", "ishl"].find((each) => listing.operandsOf(value, each)) : undefined;
  const [a, b] = op ? listing.operandsOf(value, op)!.map((operand) => formOf(listing, operand, depth + 1)) : [];
  if (op === "iadd") return { constant: a.constant + b.constant, factors: [...a.factors, ...b.factors] };
  if (op && b.factors.length === 0) return scaled(a, op === "ishl" ? 2 ** b.constant : b.constant);
  return op === "imul" && a.factors.length === 0 ? scaled(b, a.constant) : { constant: 0, factors: [1] };
}

/** Only for guessing a layout, which running the shaders then checks. */
export function affineOf(listing: Listing, value: ValueId | undefined): Affine {
  return value === undefined ? { constant: 0, factors: [] } : formOf(listing, listing.originOf(value), 0);
}
