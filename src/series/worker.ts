import { deserialize } from "node:v8";
import type { CheckOptions } from "../check/outcome.js";
import type { Shader } from "../ir/types.js";
import type { Assumptions } from "../machine/assumptions.js";
import { parseShader } from "../text/parse.js";
import { judgeFor, type Side } from "./judge.js";
import type { Finding } from "./result.js";
import type { Origin } from "./series.js";

export type PackedSide = { text: string; origin: Origin } | { ir: Shader };

export interface Batch {
  options: CheckOptions;
  pairs: {
    before: PackedSide;
    after: PackedSide;
    assume?: Assumptions;
    linked?: boolean;
    program?: [PackedSide, PackedSide][];
  }[];
}

/** The batch comes in V8's serialisation, which keeps BigInts and shared objects; the channel's JSON would not. */
export default function checkBatch(encoded: string): Promise<Finding[]> {
  const { options, pairs }: Batch = deserialize(Buffer.from(encoded, "base64"));
  const sides = new Map<PackedSide, Side>();
  const unpack = (side: PackedSide): Side => {
    const shader = (): Shader => ("ir" in side ? side.ir : parseShader(side.text, side.origin));
    if (!sides.has(side)) sides.set(side, { shader, origin: "ir" in side ? undefined : side.origin });
    return sides.get(side)!;
  };
  const judge = judgeFor(options);
  return Promise.all(
    pairs.map((pair) =>
      judge({
        ...pair,
        before: unpack(pair.before),
        after: unpack(pair.after),
        program: pair.program?.map(([a, b]) => [unpack(a), unpack(b)]),
      }),
    ),
  );
}
