import { deserialize } from "node:v8";
import type { CheckOptions } from "../check/outcome.js";

import type { Assumptions } from "../core/assumptions.js";
import { parseShader } from "../nir/syntax/parse.js";
import { judgeFor, type Side } from "./judge.js";
import type { Finding } from "./result.js";
import type { Origin } from "./series.js";

/** `ir` is V8's serialisation, in base64. */
export type PackedSide = { text: string; origin: Origin } | { ir: string };

/** Pairs give their sides by number. */
export interface Batch {
  options: CheckOptions;
  sides: PackedSide[];
  pairs: { before: number; after: number; assume?: Assumptions; linked?: boolean; program?: [number, number][] }[];
}

function unpacked(side: PackedSide): Side {
  if ("ir" in side) return { shader: () => deserialize(Buffer.from(side.ir, "base64")) };
  return { shader: () => parseShader(side.text, side.origin), origin: side.origin };
}

export default function checkBatch(batch: Batch): Promise<Finding[]> {
  const sides = batch.sides.map(unpacked);
  const judge = judgeFor(batch.options);
  return Promise.all(
    batch.pairs.map(({ before, after, assume, linked, program }) =>
      judge({
        before: sides[before],
        after: sides[after],
        assume,
        linked,
        program: program?.map(([a, b]) => [sides[a], sides[b]]),
      }),
    ),
  );
}
