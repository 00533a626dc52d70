import { expect, test } from "vitest";
import { openPool } from "../../src/series/pool.js";
import { replay } from "../../src/series/replay.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { nir } from "../cli/nir.js";
import { toy, toySeries } from "./toy.js";

/** Half go to a worker as text and half as IR. */
function series(texts) {
  const cells = texts.map((text, i) => {
    const origin = i % 2 ? { file: "log", line: 100 * i } : undefined;
    return toy("", { text, origin, shader: () => parseShader(text, origin) });
  });
  return toySeries({ x: cells });
}

async function replayWith(options, texts) {
  const pool = openPool({ seed: 5, solver: false, ...options });
  try {
    return { results: await replay(series(texts), { judge: pool.judge }), delegated: pool.delegated() };
  } finally {
    await pool.close();
  }
}

test("workers give the results that one process gives", async () => {
  const texts = Array.from({ length: 40 }, (_, i) => (i % 2 ? nir("imul", i % 3) : nir("iadd", 0)));
  texts[21] = texts[21].replace("%3 = ", "%3 == ");
  const alone = await replayWith({ jobs: 1, patience: 0 }, texts);
  const pooled = await replayWith({ jobs: 2, patience: 0 }, texts);
  expect([alone.delegated, pooled.delegated]).toEqual([0, 39]);
  expect(pooled.results).toEqual(alone.results);
  expect(alone.results.map((r) => r.gap ?? r.status)).toEqual(
    expect.arrayContaining(["preserved", "unexpected", "malformed"]),
  );
});

test("small work starts no worker", async () => {
  const { results, delegated } = await replayWith(
    { jobs: 4, patience: Infinity },
    [0, 1, 2].map((n) => nir("iadd", n)),
  );
  expect([results.map((r) => r.verdict), delegated]).toEqual([["differs", "differs"], 0]);
});
