import type { Random } from "../../core/random.js";
import type { Feature } from "../program/features.js";
import { variable, type Expression, type Jump, type Routine, type Variable } from "../program/tree.js";
import type { Type } from "../program/types.js";
import type { Profile } from "./profile.js";

/** A variable, or the part of one that this invocation owns. */
export interface Root {
  place: Expression;
  /** An `input` never changes. `memory` can be written, and takes atomics. */
  role: "input" | "counter" | "local" | "memory";
}

/** What code at one point of a program may use. */
export interface Scope {
  random: Random;
  features: ReadonlySet<Feature>;
  profile: Profile;
  /** Numbers names across the program. */
  names: { next: number };
  roots: Root[];
  /** Integers that are known to lie from 0 to `below - 1`. */
  indices: { index: Expression; below: number }[];
  jumps: Jump[];
  returns?: Type;
  routines: Routine[];
  /** How many more statements may nest here, and how many more of them may be loops. */
  depth: number;
  loops: number;
}

export const freshName = ({ names }: Pick<Scope, "names">, prefix: string): string => `${prefix}${names.next++}`;

export function fresh(scope: Pick<Scope, "names">, prefix: string, type: Type): Variable {
  return variable(freshName(scope, prefix), type);
}

export function withRoots(scope: Scope, role: Root["role"], places: Expression[]): Scope {
  return { ...scope, roots: [...scope.roots, ...places.map((place) => ({ place, role }))] };
}

export function narrowed(scope: Scope, ...roles: Root["role"][]): Scope {
  return { ...scope, roots: scope.roots.filter(({ role }) => roles.includes(role)) };
}
