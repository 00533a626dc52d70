import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { json, nirvet, scratch } from "../cli/nir.js";

const page = readFileSync(new URL("../../docs/tutorial.md", import.meta.url), "utf8");
const block = (language: string, index = 0) =>
  [...page.matchAll(new RegExp(`\`\`\`${language}\n([^\`]*)\`\`\``, "g"))][index][1];

test("init makes a series that replays, and overwrites nothing", async () => {
  const at = scratch({});
  expect((await nirvet(["init", at("s")])).status).toBe(0);
  const { status, results } = await json("replay", at("s"), "--no-solver");
  expect(status).toBe(0);
  expect(results.map(({ verdict }) => verdict)).toEqual([
    expect.stringMatching(/proved|tested/),
    expect.stringMatching(/proved|tested/),
  ]);

  writeFileSync(at("s/series.yaml"), "mine");
  expect(await nirvet(["init", at("s")])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("exists already"),
  });
  expect(readFileSync(at("s/series.yaml"), "utf8")).toBe("mine");
});

test("the tutorial catches its wrong commit and passes the right one, in under 30 lines", async () => {
  const at = scratch({});
  const [entry, transform, repair] = [block("yaml"), block("ts"), block("diff")];
  await nirvet(["init", at("s")]);
  appendFileSync(at("s/series.yaml"), entry);
  writeFileSync(at("s/transforms/lower-idiv.ts"), transform);
  expect(await json("bisect", at("s"))).toMatchObject({
    status: 1,
    results: [{ verdict: "differs", step: { name: "gpu: Divide by a power of two with a shift" } }],
  });

  const lines = (sign: string) =>
    repair
      .split("\n")
      .flatMap((line) => (line[0] === sign ? [line.slice(1)] : []))
      .join("\n");
  const repaired = transform.replace(lines("-"), lines("+"));
  writeFileSync(at("s/transforms/lower-idiv.ts"), repaired);
  expect((await json("replay", at("s"), "--update")).status).toBe(0);
  expect((await json("replay", at("s"))).snapshots.map(({ state }) => state)).toEqual(Array(4).fill("matches"));
  expect((entry + repaired).split("\n").length).toBeLessThan(30);
});
