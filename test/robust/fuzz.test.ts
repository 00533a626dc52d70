import { expect, test } from "vitest";
import { scratch } from "../cli/nir.js";
import { mutate, randomFrom } from "./fuzz/mutate.js";
import { attempt, TARGETS } from "./fuzz/targets.js";

test.each([
  ["nir", 1500],
  ["series", 200],
  ["mail", 400],
])("the %s reader accepts or refuses mutated input, and never crashes", async (name, inputs) => {
  const target = TARGETS[name](scratch({})(""));
  const outcomes = new Set();
  for (let seed = 0; seed < inputs; seed++) {
    const random = randomFrom(seed);
    const outcome = await attempt(target, mutate(target.seeds, random), random);
    expect(outcome, `seed ${seed}`).not.toBeInstanceOf(Error);
    outcomes.add(outcome);
  }
  expect(outcomes).toEqual(new Set(["read", "refused"]));
});
