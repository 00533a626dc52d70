/** Pairs as they travel to a worker. What several share is sent once. */
import { deserialize, serialize } from "node:v8";
import type { CheckOptions } from "../check/outcome.js";
import type { IntrinsicFlags } from "../nir/spec/intrinsics/flags.js";
import { parseShader } from "../nir/syntax/parse.js";
import { numberOf } from "./intrinsic-flags.js";
import { shaderOf, type Circumstances, type Pair, type Side } from "./judge.js";
import type { Origin } from "./series.js";

/** `ir` is V8's serialisation, in base64. */
type PackedSide = { text: string; origin: Origin } | { ir: string };

/** Its sides and its table are given by number. */
interface PackedPair extends Circumstances {
  before: number;
  after: number;
  intrinsics?: number;
  program?: [number, number][];
  sources?: number[];
}

export interface Batch {
  options: CheckOptions;
  sides: PackedSide[];
  tables: Record<number, IntrinsicFlags>;
  pairs: PackedPair[];
}

/** The channel's JSON would not keep the BigInts of a shader. */
function packed(side: Side): PackedSide {
  const { text, origin } = side;
  return text !== undefined && origin ? { text, origin } : { ir: serialize(shaderOf(side)).toString("base64") };
}

export function pack(pairs: Pair[], options: CheckOptions): Batch {
  const sides: PackedSide[] = [];
  const tables: Batch["tables"] = {};
  const numbers = new Map<Side, number>();
  const packSide = (side: Side): number => {
    if (!numbers.has(side)) numbers.set(side, sides.push(packed(side)) - 1);
    return numbers.get(side)!;
  };
  const packTable = (table: IntrinsicFlags): number => {
    tables[numberOf(table)] = table;
    return numberOf(table);
  };
  return {
    options,
    sides,
    tables,
    pairs: pairs.map(({ before, after, program, sources, intrinsics, ...rest }) => ({
      ...rest,
      before: packSide(before),
      after: packSide(after),
      sources: sources?.map(packSide),
      intrinsics: intrinsics && packTable(intrinsics),
      program: program?.map(([a, b]) => [packSide(a), packSide(b)]),
    })),
  };
}

function unpacked(side: PackedSide): Side {
  if ("ir" in side) return { shader: () => deserialize(Buffer.from(side.ir, "base64")) };
  return { ...side, shader: () => parseShader(side.text, side.origin) };
}

/** A worker keeps its first copy of each table, so that whatever is remembered by table outlasts a batch. */
const received: Batch["tables"] = {};

export function unpack(batch: Batch): Pair[] {
  const sides = batch.sides.map(unpacked);
  return batch.pairs.map(({ before, after, program, sources, intrinsics, ...rest }) => ({
    ...rest,
    before: sides[before],
    after: sides[after],
    sources: sources?.map((side) => sides[side]),
    intrinsics: intrinsics === undefined ? undefined : (received[intrinsics] ??= batch.tables[intrinsics]),
    program: program?.map(([a, b]) => [sides[a], sides[b]]),
  }));
}
