import fc from "fast-check";
import { expect, test } from "vitest";
import { check } from "../../src/check/check.js";
import { isAlarm } from "../../src/check/outcome.js";
import { validate } from "../../src/targets/index.js";
import { shaderOf } from "./emit.js";
import { expression, node, show } from "./expression.js";
import { rewritten } from "./rewrites.js";

// For a long search: PROPERTY_RUNS=5000 PROPERTY_SEED=2 npx vitest run test/properties
const numRuns = Number(process.env.PROPERTY_RUNS ?? 200);
const seed = Number(process.env.PROPERTY_SEED ?? 1);

const shaders = fc.oneof(expression("float", 2), expression("float", 3), expression("float", 4), expression("int", 3));
const choices = fc.array(fc.tuple(fc.nat(999), fc.nat(999)), { minLength: 1, maxLength: 8 });

test("meaning-preserving rewrites raise no alarm, and nearly all are decided", { timeout: 0 }, async () => {
  let decided = 0;
  const property = fc.asyncProperty(shaders, choices, async (source, steps) => {
    const target = steps.reduce(rewritten, source);
    const [before, after] = [shaderOf(source), shaderOf(target)];
    expect(validate(before)).toEqual([]);
    const { verdict, reason } = await check(before, after, { solver: false });
    expect(isAlarm(verdict), `${show(source)}\n${show(target)}\n${reason}\n`).toBe(false);
    if (verdict !== "unknown") decided++;
  });
  await fc.assert(property, { seed, numRuns, unbiased: true });
  expect(decided / numRuns).toBeGreaterThan(0.8);
});

test("the same rewrites do not hide a result that is off by one", async () => {
  const property = fc.asyncProperty(expression("int", 2), choices, async (source, steps) => {
    const wrong = node("int", "iadd", steps.reduce(rewritten, source), node("int", "#1"));
    const { verdict, obstacle } = await check(shaderOf(source), shaderOf(wrong), { solver: false });
    // A few shaders divide by zero whatever their inputs.
    expect(obstacle ?? verdict, `${show(source)}\n${show(wrong)}\n`).toMatch(/^(differs|nothing-defined)$/);
  });
  await fc.assert(property, { seed, numRuns: 40, unbiased: true });
});
