import { expect, test } from "vitest";
import type { IntrinsicFlags } from "../../src/nir/spec/intrinsics/flags.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { pack, unpack } from "../../src/series/batch.js";
import type { Pair, Side } from "../../src/series/judge.js";
import { judgingOnce } from "../../src/series/repeats.js";
import { nir } from "../cli/nir.js";

const side = (text: string): Side => ({ text, origin: { file: "log", line: 1 }, shader: () => parseShader(text) });
const [free, bound]: IntrinsicFlags[] = [{ gauge: "reorderable" }, { gauge: "effect" }];
const pairs = [free, free, bound, undefined].map((intrinsics): Pair => ({
  before: side(nir("iadd", 0)),
  after: side(nir("imul", 1)),
  intrinsics,
}));

test("a batch carries each table once, and a worker keeps one copy", () => {
  const message = JSON.stringify(pack(pairs, {}));
  expect(message.match(/gauge/g)).toHaveLength(2);
  const [first, second] = [unpack(JSON.parse(message)), unpack(JSON.parse(message))];
  expect(first.map(({ intrinsics }) => intrinsics)).toEqual([free, free, bound, undefined]);
  expect(second[0].intrinsics).toBe(first[0].intrinsics);
});

test("a proof serves only pairs with the same table", async () => {
  const asked: Pair["intrinsics"][] = [];
  const judge = judgingOnce(async ({ intrinsics }) => {
    asked.push(intrinsics);
    return { verdict: "proved", reason: "" };
  });
  for (const pair of pairs) await judge(pair);
  expect(asked).toEqual([free, bound, undefined]);
});
