import { expect, test } from "vitest";
import { constructsOf } from "../../src/hunt/examine/constructs.js";
import { drawInputs } from "../../src/hunt/generate/inputs.js";
import { mutate } from "../../src/hunt/generate/mutate.js";
import { times } from "../../src/hunt/generate/profile.js";
import { generateProgram } from "../../src/hunt/generate/program.js";
import { ALL_FEATURES } from "../../src/hunt/program/features.js";
import { stageText } from "../../src/hunt/program/glsl.js";
import { interpret } from "../../src/hunt/program/interpret.js";
import { featuresOf } from "../../src/hunt/program/uses.js";
import { isWellFormed } from "../../src/hunt/shrink/tidy.js";

const everything = new Set(ALL_FEATURES);
const programs = times(80, (seed) => generateProgram(seed, everything));
const text = (program) => program.stages.map((_, i) => stageText(program, i, "gl")).join("");

function expectSound(program, seed) {
  expect(isWellFormed(program)).toBe(true);
  const objections = drawInputs(program, seed, 4).map((input) => interpret(program, input));
  // A float may be rounded in a defined program. Such an input is only of no use as a test.
  expect(objections.filter((it) => typeof it === "string" && it !== "a float may be rounded")).toEqual([]);
}

test("programs end, and are defined, on small and extreme inputs", () => programs.forEach(expectSound));

test("so are their mutants", () => {
  for (const [seed, program] of programs.slice(0, 20).entries()) {
    const mutant = [1, 2, 3].reduce((it, round) => mutate(it, seed * 4 + round, everything), program);
    expect(text(mutant)).not.toBe(text(program));
    expectSound(mutant, seed);
  }
});

test("a seed always gives the same program", () => {
  expect(text(generateProgram(5, everything))).toBe(text(programs[5]));
});

test("every feature and construct occurs", () => {
  expect(new Set(programs.flatMap((it) => [...featuresOf(it)]))).toEqual(everything);
  expect([...new Set(programs.flatMap(constructsOf))].sort()).toEqual([
    ...["atomic", "barrier", "call", "continue", "discard", "exit on a minimum", "exit on equality"],
    ...["exit on two conditions", "indirect index", "loop", "return", "switch"],
  ]);
});

test("no feature is used unless it is offered", () => {
  expect(times(20, (seed) => [...featuresOf(generateProgram(seed, new Set()))]).flat()).toEqual([]);
});
