import { expect, test } from "vitest";
import { Random } from "../../src/core/random.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { printShader } from "../../src/nir/syntax/print.js";
import { crossExamine } from "./cross-examine.js";
import { generateShader } from "./generate.js";
import { mutate } from "./mutate.js";

test("no mutant that the executor can tell from its original is proved", async () => {
  const random = new Random(7);
  const tally = { proved: 0, unproved: 0 };
  for (let i = 0; i < 50; i++) {
    const original = parseShader(generateShader(random));
    for (let attempt = 0; attempt < 8; attempt++) {
      const mutant = mutate(original, random);
      if (!mutant) continue;
      const pair = attempt % 3 ? [original, mutant] : [mutant, original];
      const examination = await crossExamine(...pair, i % 20 === 0);
      if (!examination) continue;
      const { proved, contradiction } = examination;
      if (contradiction) expect.fail([contradiction, ...pair.map((each) => printShader(each))].join("\n"));
      tally[proved ? "proved" : "unproved"]++;
    }
  }
  expect(Math.min(tally.proved, tally.unproved)).toBeGreaterThan(50);
});
