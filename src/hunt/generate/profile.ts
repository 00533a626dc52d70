/** Each part of a program draws on a few constructs only, so that they meet each other often. */
import type { Random } from "../../core/random.js";
import type { Feature } from "../program/features.js";
import { OPERATORS, TAUTOLOGIES, type Guard, type OperatorName } from "../program/operators.js";
import { ALL_SCALARS, ALL_VECTORS, SCALARS, typeName, vector, type Scalar, type Vector } from "../program/types.js";

/** An operator at one choice of types. */
export interface Overload {
  operator: OperatorName;
  over: Scalar;
  operands: { type: Vector; guard?: Guard }[];
  result: Vector;
}

const STATEMENT_WEIGHTS = {
  assign: 4,
  accumulate: 3,
  declare: 1,
  if: 3,
  loop: 3,
  switch: 0.5,
  jump: 1,
  element: 2,
  store: 1,
  atomic: 0.5,
  fence: 0.2,
  call: 1,
};

export type StatementKind = keyof typeof STATEMENT_WEIGHTS;

export type Theme = "arithmetic" | "loops" | "memory" | "mixed";

const EMPHASIS: Record<Theme, Partial<Record<StatementKind, number>>> = {
  arithmetic: {},
  loops: { loop: 0.3, accumulate: 2, store: 0.5, atomic: 0.3, switch: 0.5, jump: 0.5, call: 0.3 },
  memory: { store: 8, atomic: 5, fence: 3, jump: 2, loop: 0.2, assign: 0.3 },
  mixed: {},
};

export interface Profile {
  theme: Theme;
  /** The types that variables have, the commonest repeated. */
  scalars: Scalar[];
  /** By the name of the result's type. */
  overloads: Map<string, Overload[]>;
  statements: Record<StatementKind, number>;
  /** Chances, from 0 to 1. */
  vectors: number;
  aggregates: number;
  disguises: number;
  expressionDepth: number;
}

const SIZES = [1, 2, 3, 4];
const VECTORS = new Map(ALL_VECTORS.map((it) => [typeName(it), it]));

function overloadsOf(operator: OperatorName): Overload[] {
  const { signature, over: scalars } = OPERATORS[operator];
  const words = signature.split(" ").filter((word) => word !== "->");
  const sizes = /\bV\b/.test(signature) ? SIZES.slice(1) : /\bT\b/.test(signature) ? SIZES : [1];
  return scalars.flatMap((over) =>
    sizes.map((size) => {
      const own = vector(over, size);
      const generic = { T: own, V: own, B: vector("bool", size), I: vector("int", size), t: vector(over) };
      const operands = words.map((word) => {
        const [name, guard] = word.split(":") as [keyof typeof generic, Guard?];
        return { type: generic[name] ?? VECTORS.get(name), guard };
      });
      return { operator, over, result: operands.pop()!.type, operands };
    }),
  );
}

export const OVERLOADS = (Object.keys(OPERATORS) as OperatorName[])
  .filter((name) => !(name in TAUTOLOGIES))
  .flatMap(overloadsOf);

export const chance = (random: Random, probability: number): boolean => random.fraction() < probability;

export function weighted<Key extends string>(random: Random, weights: Record<Key, number>): Key {
  const entries = Object.entries(weights) as [Key, number][];
  let rest = random.fraction() * entries.reduce((sum, [, weight]) => sum + weight, 0);
  return (entries.find(([, weight]) => (rest -= weight) < 0) ?? entries[0])[0];
}

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

export function drawProfile(random: Random, features: ReadonlySet<Feature>, theme: Theme): Profile {
  const isOffered = ({ feature }: { feature?: Feature }): boolean => !feature || features.has(feature);
  const others = ALL_SCALARS.filter((it) => it !== "bool" && isOffered(SCALARS[it]));
  const main = random.oneIn(2) ? "int" : random.pick(others);
  const scalars = [main, main, main, ...times(random.below(3), () => random.pick([...others, "bool" as const]))];

  const usable = OVERLOADS.filter(
    ({ operator, over }) => isOffered(OPERATORS[operator]) && [...scalars, "int", "bool"].includes(over),
  );
  const some = (count: number, among: Overload[]): OperatorName[] => {
    const names = [...new Set(among.map(({ operator }) => operator))];
    return times(count, () => random.pick(names));
  };
  const conditions = usable.filter(({ result }) => result.scalar === "bool");
  const numeric = usable.filter(({ over, result }) => over === main && result.scalar !== "bool");
  const operators = new Set([...some(random.pick([3, 4, 6, 12]), numeric), ...some(3, conditions), ...some(1, usable)]);
  const overloads = new Map<string, Overload[]>();
  for (const it of usable.filter(({ operator }) => operators.has(operator)))
    overloads.set(typeName(it.result), [...(overloads.get(typeName(it.result)) ?? []), it]);

  const statements = { ...STATEMENT_WEIGHTS };
  for (const kind of Object.keys(statements) as StatementKind[])
    statements[kind] *= (EMPHASIS[theme][kind] ?? 1) * random.pick(kind === "accumulate" ? [1] : [0, 1, 1, 3]);
  return {
    theme,
    scalars,
    overloads,
    statements,
    vectors: random.pick([0, 0, 0.1, 0.5]),
    aggregates: random.pick([0, 0.2, 0.5]),
    disguises: random.pick([0, 0.2, 0.7]),
    expressionDepth: theme === "arithmetic" ? random.pick([3, 3, 4]) : random.pick([1, 1, 2]),
  };
}
