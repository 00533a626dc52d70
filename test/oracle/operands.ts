import fc from "fast-check";
import { floatBits } from "../../src/core/primitives/float-format.js";

interface ScalarType {
  type: string;
  bits: number;
}

const FLOAT_EDGES = [
  ...[0, 0.25, 0.5, 1, 1.5, 2, 2.5, 3, 0.1, Math.PI, 127, 128, 255, 448, 464, 2049, 57344, 65504, 65520, Infinity, NaN],
  ...[-1074, -1022, -149, -126, -25, -24, -14, -9, 15, 16, 23, 24, 31, 32, 52, 63, 64, 127].map((power) => 2 ** power),
];

function edgesOf({ type, bits }: ScalarType, floatNeighbours = true): bigint[] {
  const top = 1n << BigInt(bits - 1);
  const around = (x: bigint): bigint[] => [x - 1n, x, x + 1n];
  let edges = [0n, -1n];
  if (type === "float") {
    edges = FLOAT_EDGES.map((x) => BigInt(floatBits(x, bits)))
      .flatMap((x) => (floatNeighbours ? around(x) : [x]))
      .flatMap((x) => [x, x ^ top]);
  } else if (type !== "bool") {
    edges = [0n, 3n, 8n, 16n, 24n, 32n, 64n, 128n, 256n, 1n << 15n, 1n << 16n, 1n << 23n, 1n << 24n, 1n << 32n, top]
      .flatMap(around)
      .flatMap((x) => [x, -x]);
  }
  return [...new Set(edges.map((x) => BigInt.asUintN(bits, x)))];
}

function arbitrary(scalar: ScalarType): fc.Arbitrary<bigint> {
  const edge = fc.constantFrom(...edgesOf(scalar));
  if (scalar.type === "bool") return edge;
  const ordinary =
    scalar.type === "float"
      ? fc.integer().map((n) => BigInt(floatBits((n / 2 ** 31) * 3 ** (n & 3), scalar.bits)))
      : fc.nat(33).map((n) => BigInt.asUintN(scalar.bits, BigInt(n)));
  return fc.oneof(edge, ordinary, fc.bigUintN(scalar.bits));
}

const RANDOM_ROWS = 2000;
const made = new Map<string, bigint[][]>();

/** Every combination of edge values for up to two operands, then seeded random rows. */
export function operandRows(scalars: ScalarType[]): bigint[][] {
  const key = JSON.stringify(scalars);
  if (made.has(key)) return made.get(key)!;
  const crossed = (scalars.length > 2 ? [] : scalars).reduce<bigint[][]>(
    (rows, scalar) => edgesOf(scalar, scalars.length === 1).flatMap((edge) => rows.map((row) => [...row, edge])),
    scalars.length > 2 ? [] : [[]],
  );
  const numRuns = scalars.length > 4 ? RANDOM_ROWS / 10 : RANDOM_ROWS;
  const random = fc.sample(fc.tuple(...scalars.map(arbitrary)), { seed: 1, numRuns, unbiased: true });
  // Random vectors are never equal, which would leave half of each vector comparison untried.
  const half = scalars.length / 2;
  const twins = half >= 2 && Number.isInteger(half) && new Set(scalars.map(({ bits }) => bits)).size === 1;
  const equal = twins ? random.slice(0, 50).map((row) => [...row.slice(0, half), ...row.slice(0, half)]) : [];
  made.set(key, [...crossed, ...random, ...equal]);
  return made.get(key)!;
}
