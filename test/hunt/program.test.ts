import { expect, test } from "vitest";
import { fateOf } from "../../src/hunt/drivers/gl.js";
import { expressionText } from "../../src/hunt/program/glsl.js";
import { interpret } from "../../src/hunt/program/interpret.js";
import { bufferWords, uniformWords } from "../../src/hunt/program/layout.js";
import { assign, construct, indexed, literal, operation, variable } from "../../src/hunt/program/tree.js";
import { BOOL, FLOAT, INT, vector, type Type } from "../../src/hunt/program/types.js";
import { shaderTest, testOf } from "../../src/hunt/shader-test.js";
import { computing, int, result, uniform } from "./programs.js";

const LEAST = -(2 ** 31);
const table = construct({ kind: "array", element: INT, length: 2 }, int(5), int(6));

test.each([
  ["abs(-2147483647 - 1)", operation("abs", INT, int(LEAST)), LEAST],
  ["((-7) / 2)", operation("divide", INT, int(-7), int(2)), -3],
  ["((-8) >> 1)", operation("shiftRight", INT, int(-8), int(1)), -4],
  ["findMSB(-1)", operation("findMSB", INT, int(-1)), -1],
  ["bitfieldExtract(240, 4, 4)", operation("extract", INT, int(240), int(4), int(4)), -1],
  ["int(int8_t(200))", construct(INT, construct(vector("int8_t"), int(200))), -56],
  ["int(roundEven(2.5))", construct(INT, operation("roundEven", FLOAT, literal(FLOAT, 640))), 2],
  ["(1 << 32)", operation("shiftLeft", INT, int(1), int(32)), "a shift count is out of range"],
  ["((-1) % 2)", operation("remainder", INT, int(-1), int(2)), "a remainder has a negative or zero operand"],
  ["((-2147483647 - 1) / (-1))", operation("divide", INT, int(LEAST), int(-1)), "a division has no result"],
  ["int[2](5, 6)[2]", indexed(table, int(2)), "an index is out of range"],
  ["int(float(16777217))", construct(INT, construct(FLOAT, int(2 ** 24 + 1))), "a float may be rounded"],
])("%s", (text, value, expected) => {
  expect(expressionText(value)).toBe(text);
  expect(interpret(computing([assign(result, value)]), {})).toEqual(
    typeof expected === "string" ? expected : { buffer: [expected] },
  );
});

test("a loop without an end, and a race, have no result", () => {
  const loop = { kind: "loop", testsLast: false, condition: literal(BOOL, 1), steps: [], body: [] };
  expect(interpret(computing([loop]), {})).toBe("it runs for too long");
  const add = { kind: "atomic", name: "atomicAdd", target: result, operands: [int(3)] };
  const copy = { kind: "declare", variable: variable("v", INT), value: result };
  const together = (...body) => interpret({ ...computing(body), invocations: 4 }, {});
  expect(together(add, copy)).toBe("invocations race");
  expect(together(add, { kind: "barrier", name: "barrier" }, copy)).toEqual({ buffer: [12] });
});

test("blocks are laid out by std140 and std430", () => {
  const pair: Type = { kind: "array", element: INT, length: 2 };
  const members = [INT, pair, { kind: "struct", name: "S", fields: [vector("int", 3)] }, INT].map((it, i) =>
    variable("abcd"[i], it),
  );
  const offsets = (words) => words.map(({ name, offset }) => `${name}@${offset}`).join(" ");
  expect(offsets(uniformWords({ uniforms: members }))).toBe("a@0 b[0]@16 b[1]@32 c.f0.x@48 c.f0.y@52 c.f0.z@56 d@64");
  expect(offsets(bufferWords({ buffer: members }))).toBe("a@0 b[0]@4 b[1]@8 c.f0.x@16 c.f0.y@20 c.f0.z@24 d@32");
});

test("a test sets each input and probes its result, and a failed probe leads back to its input", () => {
  const program = computing([assign(result, operation("divide", INT, result, uniform))]);
  const { text, probes } = shaderTest(testOf(program, [{ u: 0 }, { u: 1 }, { u: 2, r: 9 }]));
  expect(text).toContain(
    "uniform int u 2\nssbo 0 16\nssbo 0 subdata int 0 9\ncompute 1 1 1\nprobe ssbo int 0 0 == 4\n",
  );
  expect(text).not.toContain("uniform int u 0");

  const line = text.split("\n").indexOf("probe ssbo int 0 0 == 4") + 1;
  const failure = `SSBO 0 test failed\n  Reference: 4\n  Observed:  9\nTest failure on line ${line}\n`;
  const output = `${failure}PIGLIT: {"subtest": {"0" : "fail"}}\n`;
  expect(fateOf(output, probes, true)).toEqual({ kind: "wrong", trial: 1, message: "Reference: 4, Observed: 9" });
  expect(fateOf(output, probes, false)).toEqual({ kind: "passed" });
  expect(fateOf(failure, probes, true)).toBeUndefined();
  const refusal = fateOf('0:3(1): error: no such type\nPIGLIT: {"result": "fail" }', probes, true);
  expect(refusal).toEqual({ kind: "refused", message: "0:3(1): error: no such type" });
});
