import { expect, test } from "vitest";
import { Random } from "../../src/core/random.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { printShader } from "../../src/nir/syntax/print.js";
import type { Shader } from "../../src/nir/tree/types.js";
import { crossExamine, type Examination } from "./cross-examine.js";
import { generateShader } from "./generate.js";
import { generateBitwiseShader } from "./generate-bitwise.js";
import { mutate } from "./mutate.js";

/** Fails at the first proof that the executor contradicts. */
async function examineMutants(
  generate: (random: Random) => string,
  shaders: number,
  usesSolver: (shader: number) => boolean,
): Promise<Examination[]> {
  const random = new Random(7);
  const examinations: Examination[] = [];
  for (let i = 0; i < shaders; i++) {
    const original = parseShader(generate(random));
    for (let attempt = 0; attempt < 8; attempt++) {
      const mutant = mutate(original, random);
      if (!mutant) continue;
      const pair: [Shader, Shader] = attempt % 3 ? [original, mutant] : [mutant, original];
      const examination = await crossExamine(...pair, usesSolver(i));
      if (!examination) continue;
      const { contradiction } = examination;
      if (contradiction) expect.fail([contradiction, ...pair.map((each) => printShader(each))].join("\n"));
      examinations.push(examination);
    }
  }
  return examinations;
}

test("no mutant that the executor can tell from its original is proved", async () => {
  const examinations = await examineMutants(generateShader, 50, (i) => i % 20 === 0);
  expect(examinations.filter(({ proved }) => proved).length).toBeGreaterThan(50);
  expect(examinations.filter(({ proved }) => !proved).length).toBeGreaterThan(50);
});

test("nor is one proved by Z3", async () => {
  const examinations = await examineMutants(generateBitwiseShader, 30, () => true);
  expect(examinations.filter(({ bySolver, compared }) => bySolver && compared).length).toBeGreaterThan(10);
  expect(examinations.filter(({ proved }) => !proved).length).toBeGreaterThan(10);
});
