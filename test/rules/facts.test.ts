import { expect, test } from "vitest";
import { floatBits, FORMATS } from "../../src/core/primitives/float-format.js";
import { cone, Graph, headFor } from "../../src/prove/terms/graph.js";
import { Evaluator } from "../../src/rules/evaluate.js";
import { abstractFloats } from "../../src/rules/float-facts.js";
import { guardImplies, readGuard } from "../../src/rules/guard.js";

const OPERATIONS = { fadd: 2, fmul: 2, ffma: 3, fdiv: 2, fsqrt: 1, frsq: 1 } as const;

test.each([16, 32, 64])("the facts that stand in for float arithmetic are true at %i bits", (width) => {
  const { largest, smallestNormal, precision } = FORMATS[width];
  const magnitudes = [0, smallestNormal * 2 ** (1 - precision), smallestNormal, 0.3, 1, 3, largest, Infinity];
  const values = [NaN, ...magnitudes.flatMap((x) => [x, -x])].map((x) => floatBits(x, width));
  for (const [op, count] of Object.entries(OPERATIONS)) {
    const g = new Graph();
    const inputs = ["a", "b", "c"].map((name) => g.unknown(name, width));
    const [a, b, c] = inputs;
    const negated = (x) => g.node(headFor("fneg", width), [x]);
    const [left, right] = [inputs, [negated(b), negated(c), a]].map((args) =>
      g.node(headFor(op as keyof typeof OPERATIONS, width), args.slice(0, count)),
    );
    const { given } = abstractFloats(g, { given: g.true, left, right })!.goal;
    expect(cone([given])).toContain(left);
    const run = new Evaluator([given]);
    const triples = values.flatMap((x) => values.flatMap((y) => values.map((z) => [x, y, z])));
    const broken = triples.find((bits) => !run.run(new Map(inputs.map((input, i) => [input, bits[i]]))).valueOf(given));
    expect(broken, op).toBeUndefined();
  }
});

test("a guard is read as C reads it", () => {
  expect(readGuard("options->a && !options->a").modes).toEqual([]);
  expect(readGuard("!(nir_is_denorm_preserve(m, 32) || !nir_is_rounding_mode_rtz(m, 16))").modes[0].rounding).toEqual({
    16: "rtz",
  });
  expect(["options->lower_x", "!options->has_x"].map((text) => readGuard(text).isLowering)).toEqual([true, true]);
  expect(["!options->lower_x", "options->has_x"].map((text) => readGuard(text).isLowering)).toEqual([false, false]);
  expect(guardImplies("a && !(b || c)", "!c")).toBe(true);
  expect(guardImplies("!a & b", "!(a & b)")).toBe(false);
});
