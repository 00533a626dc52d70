import { describe, expect, test } from "vitest";
import { Inquiry } from "../../src/check/inquiry.js";
import { Random } from "../../src/core/random.js";
import { out, shader } from "./pairs.js";

// An expression is an input, a constant, or [opcode, ...operands]. A colon after the opcode starts its flags.
const [x, y, z] = ["%x", "%y", "%z"];
const FLAGS = { inf: "preserve:inf", nan: "preserve:inf,nan", sz: "preserve:sz", exact: "exact", fused: "no-reassoc" };
const operation =
  (name) =>
  (...operands) => [name, ...operands];
const [add, mul, fma, neg, div] = ["fadd", "fmul", "ffma", "fneg", "fdiv"].map(operation);
const flagged = (flag, [name, ...operands]) => [`${name.split(":")[0]}:${flag}`, ...operands];
const all = (flag, tree) =>
  Array.isArray(tree) ? flagged(flag, [tree[0], ...tree.slice(1).map((each) => all(flag, each))]) : tree;

function shaderOf(tree) {
  const lines = [];
  const emit = (node) => {
    if (typeof node === "number") return `#0x${new Uint32Array(Float32Array.of(node).buffer)[0].toString(16)}`;
    if (!Array.isArray(node)) return node;
    const [[name, flag], operands] = [node[0].split(":"), node.slice(1).map(emit)];
    const width = /^f(lt|ge|eq)$/.test(name) ? 1 : 32;
    lines.push(`${width} %t${lines.length} = ${name} ${operands.join(", ")}${flag ? ` // ${FLAGS[flag]}` : ""}`);
    return `%t${lines.length - 1}`;
  };
  const result = emit(tree);
  return shader([lines, out(result)]);
}

const inquiryOf = (before, after) => new Inquiry([shaderOf(before), shaderOf(after)], {});

function expectAllowed(inquiry, name) {
  const { witness, hazard } = inquiry.test();
  expect.soft({ difference: witness?.difference.after, hazard }, name).toEqual({});
}

describe("a regrouping is proved, and the executor allows it", () => {
  test.each([
    ["fusing", add(mul(x, y), z), fma(x, y, z)],
    ["fusing under preserved infinities", all("inf", add(mul(x, y), z)), all("inf", fma(x, y, z))],
    ["fusing into an exact operation", add(mul(x, y), z), all("exact", fma(x, y, z))],
    ["splitting past a negation that preserves more", fma(flagged("inf", neg(x)), y, z), add(neg(mul(x, y)), z)],
    ["reassociating", add(add(x, y), z), add(x, add(z, y))],
    ["factoring", add(mul(x, y), mul(x, z)), mul(x, add(y, z))],
    ["cancelling", add(add(x, y), neg(y)), x],
    ["folding constants, which rounds", mul(mul(x, 0.1), 0.3), mul(x, Math.fround(0.1) * Math.fround(0.3))],
    ["dividing by a constant", div(x, 3), mul(x, 1 / 3)],
    ["lowering flrp", ["flrp", x, y, z], fma(z, add(y, neg(x)), x)],
    ["under another operation", ["fabs", add(x, neg(y))], ["fabs", neg(add(y, neg(x)))]],
    ["comparing a difference", ["b2f32", ["flt", add(x, neg(y)), 0]], ["b2f32", ["flt", x, y]]],
    ["a power as a product", ["fpow", x, 4], mul(mul(x, x), mul(x, x))],
    ["a product with a boolean", mul(x, ["b2f32", "%c"]), ["bcsel", "%c", x, 0]],
  ])("%s", (name, before, after) => {
    const inquiry = inquiryOf(before, after);
    expect(inquiry.isProved).toBe(true);
    expect(inquiry.proof("").regrouped).toBe(true);
    expectAllowed(inquiry, name);
  });
});

describe("what only holds of real numbers is not proved", () => {
  test.each([
    ["fusing an exact product", add(flagged("exact", mul(x, y)), z), fma(x, y, z)],
    ["fusing into an exact sum", flagged("exact", add(mul(x, y), z)), all("exact", fma(x, y, z))],
    ["reassociating what may only be fused", all("fused", add(add(x, y), z)), all("fused", add(x, add(y, z)))],
    ["fusing and losing a flag", all("inf", add(mul(x, y), z)), fma(x, y, z)],
    ["splitting and losing a flag", all("inf", fma(neg(x), y, z)), add(neg(mul(x, y)), z)],
    ["factoring under preserved NaNs", all("nan", add(mul(x, y), mul(x, z))), all("nan", mul(x, add(y, z)))],
    ["cancelling a preserved infinity", all("inf", add(add(x, y), neg(y))), x],
    ["a zero factor of a preserved NaN", all("nan", fma(x, 0, y)), y],
    ["dropping a zero whose sign is preserved", all("sz", add(x, 0)), x],
    ["bringing in a cancellation", mul(x, z), mul(add(add(x, y), neg(y)), z)],
    ["bringing in a large constant", add(x, y), add(add(add(x, 1e9), y), -1e9)],
    ["a constant that is one unit off", mul(x, 3), mul(x, 3 + 2 ** -22)],
    ["constants that overflow together", mul(mul(x, 1e30), 1e30), mul(x, Infinity)],
    ["constants that underflow together", mul(mul(x, 1e-30), 1e-30), 0],
    ["scaling up and back", mul(x, y), mul(mul(mul(mul(mul(x, 2 ** 60), 2 ** 60), y), 2 ** -60), 2 ** -60)],
    ["scaling down and back", mul(x, y), mul(mul(mul(x, 2 ** -120), y), 2 ** 120)],
    ["an exact flrp that misses its end", all("exact", ["flrp", x, y, z]), all("exact", fma(z, add(y, neg(x)), x))],
    ["a sign", add(mul(x, y), neg(z)), fma(neg(x), y, z)],
    ["a comparison's strictness", ["b2f32", ["flt", add(x, neg(y)), 0]], ["b2f32", ["fge", y, x]]],
  ])("%s", (_, before, after) => expect(inquiryOf(before, after).isProved).toBe(false));
});

test.each([
  ["sums and products", add(mul(x, add(1, neg(z))), mul(y, z))],
  ["two ffmas", fma(y, z, fma(neg(x), z, x))],
])("an exact flrp may become %s", (_, strict) => {
  const inquiry = inquiryOf(all("exact", ["flrp", x, y, z]), all("exact", strict));
  expect([inquiry.isProved, inquiry.proof("").regrouped]).toEqual([true, undefined]);
});

test.each([
  ["have nearly one value", Array.from({ length: 400 }, (_, i) => 0.5 + i * 2 ** -21)],
  ["would overflow", Array.from({ length: 90 }, (_, i) => [1e9, -0.3, 3][i % 3])],
])("fusing is proved along a chain whose links %s", (_, factors) => {
  const split = factors.reduce((last, factor) => add(mul(last, factor), y), x);
  const fused = factors.reduce((last, factor) => fma(last, factor, y), x);
  expect(inquiryOf(split, fused).isProved).toBe(true);
  expect(inquiryOf(fused, split).isProved).toBe(true);
  const wrong = factors.reduce((last, factor, i) => fma(last, factor, i === 30 ? z : y), x);
  expect(inquiryOf(split, wrong).isProved).toBe(false);
});

function randomTree(random, depth, flags) {
  if (depth === 0 || random.oneIn(6)) return random.pick([x, y, z, x, y, z, 0, 1, -1, 2, 0.1, 4096]);
  const [name, count] = random.pick([["fadd", 2], ["fadd", 2], ["fmul", 2], ["fmul", 2], ["ffma", 3], ["fneg", 1], ["fdiv", 2], ["flrp", 3], ["fmax", 2]]); // prettier-ignore
  const node = [name, ...Array.from({ length: count }, () => randomTree(random, depth - 1, flags))];
  const flag = random.pick(flags);
  return flag ? flagged(flag, node) : node;
}

const is = (node, name) => Array.isArray(node) && node[0].split(":")[0] === name;

/** Each holds of real numbers, whatever the flags say. */
const REWRITES = [
  (t) => is(t, "fadd") && is(t[1], "fmul") && fma(t[1][1], t[1][2], t[2]),
  (t) => is(t, "ffma") && add(mul(t[1], t[2]), t[3]),
  (t) => is(t, "fadd") && is(t[1], "fadd") && add(t[1][1], add(t[1][2], t[2])),
  (t) => is(t, "fmul") && is(t[1], "fmul") && mul(t[1][1], mul(t[1][2], t[2])),
  (t) => is(t, "fmul") && is(t[1], "fadd") && add(mul(t[1][1], t[2]), mul(t[1][2], t[2])),
  (t) => is(t, "fneg") && is(t[1], "fadd") && add(neg(t[1][1]), neg(t[1][2])),
  (t) => is(t, "fneg") && is(t[1], "fmax") && ["fmin", neg(t[1][1]), neg(t[1][2])],
  (t) => is(t, "fdiv") && mul(t[1], div(1, t[2])),
  (t) => is(t, "flrp") && fma(t[3], add(t[2], neg(t[1])), t[1]),
  (t) => is(t, "fadd") && t[2] === 0 && t[1],
  (t) => is(t, "fmul") && t[2] === 0 && "#0",
  (t) => is(t, "fadd") && is(t[1], "fneg") && add(add(add(t[1], z), t[2]), neg(z)),
];

function rewritten(random, tree, flags) {
  if (!Array.isArray(tree)) return tree;
  const node = [tree[0], ...tree.slice(1).map((each) => rewritten(random, each, flags))];
  const results = REWRITES.map((rewrite) => rewrite(node)).filter(Boolean);
  if (results.length === 0 || random.oneIn(3)) return node;
  const [result, flag] = [random.pick(results), random.pick(flags)];
  const kept = new Set(node.flat(2).concat(node));
  const reflag = (t) => (Array.isArray(t) && !kept.has(t) ? flagged(flag, [t[0], ...t.slice(1).map(reflag)]) : t);
  return flag ? reflag(result) : result;
}

test("the executor contradicts no proof of a random rewriting under random flags", () => {
  const random = new Random(1);
  let regrouped = 0;
  for (let i = 0; i < Number(process.env.NIRVET_REGROUPINGS ?? 150); i++) {
    const flags = random.pick([[""], [""], ["inf"], ["nan"], ["", "inf", "nan"], ["", "", "exact", "sz", "fused"]]);
    const before = randomTree(random, 3, flags);
    const after = rewritten(random, before, flags);
    const inquiry = inquiryOf(before, after);
    if (!inquiry.isProved || !inquiry.proof("").regrouped) continue;
    regrouped++;
    expectAllowed(inquiry, JSON.stringify([before, after]));
  }
  expect(regrouped).toBeGreaterThan(30);
});
