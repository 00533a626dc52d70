import { describe, expect, test } from "vitest";
import { ALU_OPS } from "../../src/nir/spec/alu/index.js";
import { FIRM, isUndefined, LOOSE } from "../../src/core/primitives/doubt.js";
import { floatBits, FORMATS } from "../../src/core/primitives/float-format.js";
import { wrapBits } from "../../src/core/primitives/integer.js";
import { evaluator, everyWidth, scalarOperands, STRICT, widthsOf } from "./evaluate.js";
import { FAMILIES } from "./opcode-cases.js";

function expand(pattern) {
  const [group, alternatives] = /\{(.*?)\}/.exec(pattern) ?? [];
  return group ? alternatives.split(",").flatMap((each) => expand(pattern.replace(group, each))) : [pattern];
}

function linesOf(table) {
  return table
    .trim()
    .split("\n")
    .map((line) => {
      const [, pattern, widths, cases] = /^(.*?)(?:@([\d,]+))?: (.*)$/.exec(line);
      return { pattern, widths: widths?.split(",").map(Number), cases: cases.split("; ") };
    });
}

function encode(word, { type, bits }) {
  if (type === "float") return floatBits(Number(word), bits);
  const top = 1n << BigInt(bits - 1);
  return wrapBits({ MIN: top, MAX: top - 1n }[word] ?? (word[0] === "-" ? -BigInt(word.slice(1)) : BigInt(word)), bits);
}

function expectCase(name, width, text) {
  const op = ALU_OPS.get(name);
  const [operands, expected] = text.split("=").map((side) => side.trim().split(" "));
  const [scalars, dest] = [scalarOperands(op, width), { type: op.dest.type, bits: op.dest.bits || width }];
  const where = `${name}@${width}: ${text}`;
  expect(operands, where).toHaveLength(scalars.length);
  const results = evaluator(op, width)(operands.map((word, i) => encode(word, scalars[i])));
  expect(results, where).toHaveLength(expected.length);
  results.forEach(({ bits, doubt }, i) => {
    expect(isUndefined(doubt), where).toBe(expected[i] === "?");
    if (expected[i][0] === "~") {
      expect(doubt, where).toBeLessThan(0.05);
      expect(Math.abs(FORMATS[dest.bits].decode(bits) - Number(expected[i].slice(1))), where).toBeLessThanOrEqual(
        doubt,
      );
    } else if (expected[i] !== "?") expect(bits, where).toBe(encode(expected[i], dest));
  });
}

test.each(Object.entries(FAMILIES))("%s give the worked results", (_, table) => {
  for (const { pattern, widths, cases } of linesOf(table)) {
    for (const name of expand(pattern)) {
      expect(ALU_OPS.has(name), name).toBe(true);
      for (const width of widths ?? widthsOf(ALU_OPS.get(name)).filter((bits) => bits >= 8)) {
        for (const text of cases) expectCase(name, width, text);
      }
    }
  }
});

test("every opcode has a worked case", () => {
  const covered = new Set(
    Object.values(FAMILIES)
      .flatMap(linesOf)
      .flatMap(({ pattern }) => expand(pattern)),
  );
  expect([...ALU_OPS.keys()].filter((name) => !covered.has(name))).toEqual([]);
});

test("every opcode evaluates at every width to bits that fit its result", () => {
  for (const [name, op] of ALU_OPS) {
    for (const width of widthsOf(op)) {
      for (const { bits } of evaluator(op, width)(scalarOperands(op, width).map(() => -1))) {
        expect(bits, `${name}@${width}`).toBe(wrapBits(bits, op.dest.bits || width));
      }
    }
  }
});

describe("float rules", () => {
  function single(name, operands, rules) {
    const evaluate = evaluator(ALU_OPS.get(name), 32, { ...STRICT, ...rules });
    const [{ bits, doubt }] = evaluate(operands.map((value) => floatBits(value, 32)));
    return { value: FORMATS[32].decode(bits), doubt };
  }

  test("only an exact sum is pinned to its last bit", () => {
    expect(single("fadd", [0.1, 0.7], {}).doubt).toBe(FIRM);
    const { doubt } = single("fadd", [0.1, 0.7], { noContract: false, noReassoc: false, noTransform: false });
    expect(doubt).toBeGreaterThan(2 ** -24);
    expect(doubt).toBeLessThan(2 ** -20);
  });

  test("rounding toward zero never rounds up, nor overflows", () => {
    const rounding = everyWidth("rtz");
    expect(single("fadd", [2 ** 24 + 2, 1], { rounding }).value).toBe(2 ** 24 + 2);
    expect(single("fadd", [1, -(2 ** -100)], { rounding }).value).toBe(1 - 2 ** -24);
    expect(single("fmul", [2 ** 127, 4], { rounding }).value).toBe(2 ** 128 - 2 ** 104);
  });

  test("a denormal result is kept, flushed or free, as the shader asks", () => {
    const underflow = (denormals) => single("fmul", [2 ** -126, -0.5], { denormals });
    expect(underflow(everyWidth("preserve"))).toEqual({ value: -(2 ** -127), doubt: FIRM });
    expect(underflow(everyWidth("flush")).value).toBe(-0);
    expect(underflow({}).doubt).toBeGreaterThanOrEqual(2 ** -127);
  });

  test("a product of halves that underflows is not a firm zero, as a wider or fused one would keep it", () => {
    const small = floatBits(2 ** -13, 16);
    const [{ bits, doubt }] = evaluator(ALU_OPS.get("fmul"), 16, {
      ...STRICT,
      noContract: false,
      noReassoc: false,
      noTransform: false,
    })([small, small]);
    expect(bits).toBe(0);
    expect(doubt).toBeGreaterThanOrEqual(2 ** -26);
  });

  test("Inf and NaN are free unless preserved", () => {
    expect(single("fadd", [Infinity, 1], {})).toEqual({ value: Infinity, doubt: FIRM });
    expect(single("fadd", [Infinity, 1], { preserveInf: false }).doubt).toBe(LOOSE);
    expect(single("fmul", [NaN, 0], { preserveNan: false }).doubt).toBe(LOOSE);
  });
});
