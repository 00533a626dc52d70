import { expect, test } from "vitest";
import { instrsOf, parseShader, validate } from "../../src/index.js";
import { applyRules } from "../../src/sources/modelled/rules/apply.js";
import { parseRule } from "../../src/sources/modelled/rules/parse.js";
import { shaderOf } from "./fixture.js";

/** What the shader writes after the rules, as an expression over x and y. */
function rewritten(rules: string | string[], text: string, options = {}) {
  const shader = parseShader(text);
  applyRules(shader, [rules].flat().map(parseRule), options);
  expect(validate(shader)).toEqual([]);
  const instrs = instrsOf(shader);
  const spell = (id) => {
    const instr = instrs.find((it) => it.def?.id === id);
    if (instr.kind === "const") return `${instr.values.map((value) => value.toString(16))}@${instr.def.bits}`;
    if (instr.kind !== "alu") return "xy"[id];
    const srcs = instr.srcs.map(
      ({ value, swizzle }) => spell(value) + (swizzle.length > 1 ? `.${swizzle.join("")}` : ""),
    );
    return `${instr.op}${instr.flags.map((flag) => `!${flag}`).join("")}(${srcs.join(" ")})`;
  };
  return spell(instrs.at(-1).srcs[1]);
}

const TWO = "32 %2 = load_const (0x00000002)";

test.each([
  ["replaces", "(('isub', a, b), ('iadd', a, ('ineg', b))),", "32 %9 = isub %0, %1", "iadd(x ineg(y))"],
  ["matches either way round", "(('imul', a, 2), ('ishl', a, 1))", `${TWO}; 32 %9 = imul %2, %0`, "ishl(x 1@32)"],
  ["but only if it commutes", "(('isub', a, 2), a)", `${TWO}; 32 %9 = isub %2, %0`, "isub(2@32 x)"],
  ["binds a name once", "(('isub', a, a), 0)", "32 %9 = isub %0, %1", "isub(x y)"],
  ["gives a literal the result's width", "(('isub', a, a), -1)", "32 %9 = isub %0, %0", "ffffffff@32"],
  ["wants a constant for #", "(('iadd', a, '#b'), b)", "32 %9 = iadd %0, %1", "iadd(x y)"],
  ["finds one", "(('iadd', a, '#b'), b)", `${TWO}; 32 %9 = iadd %2, %1`, "2@32"],
  ["respects a width", "(('isub@16', a, b), a)", "32 %9 = isub %0, %1", "isub(x y)"],
  ["reads an integer as a float there", "(('fneg', a), ('fmul', a, -1))", "32 %9 = fneg %0", "fmul(x bf800000@32)"],
  ["keeps ~ off exact code", "(('~fsub', a, a), 0.0)", "32 %9 = fsub! %0, %0", "fsub!exact(x x)"],
  [
    "passes exactness on",
    "(('fsub', a, b), ('fadd', a, ('fneg', b)))",
    "32 %9 = fsub! %0, %1",
    "fadd!exact(x fneg!exact(y))",
  ],
  [
    "sizes each literal by its neighbours",
    "(('u2u32', 'a@8'), ('bcsel', ('ieq', a, 3), 1, 0))",
    "8 %2 = u2u8 %0; 32 %9 = u2u32 %2",
    "bcsel(ieq(u2u8(x) 3@8) 1@32 0@32)",
  ],
  [
    "backtracks over an inner match",
    "(('isub', ('iadd', a, b), a), b)",
    "32 %2 = iadd %0, %1; 32 %9 = isub %2, %1",
    "x",
  ],
])("a rule %s", (_name, rule, lines, expected) => {
  expect(rewritten(rule, shaderOf(lines))).toBe(expected);
});

test("swizzles compose through a match", () => {
  const text = shaderOf("32x2 %2 = ineg %0.yx; 32x2 %9 = ineg %2.xx", "uvec2", "32x2");
  expect(rewritten("(('ineg', ('ineg', a)), a)", text)).toBe("mov(x.11)");
});

test.each([
  [{ a: true }, "x"],
  [{ a: true, b: true }, "isub(x y)"],
  [{ b: true, c: 1 }, "x"],
  [{}, "isub(x y)"],
])("a condition reads the options %j", (options, expected) => {
  const rule = "(('isub', a, b), a, 'options->a && !(options->b) || options->c')";
  expect(rewritten(rule, shaderOf("32 %9 = isub %0, %1"), options)).toBe(expected);
});

test("rules feed each other", () => {
  const rules = ["(('ineg', a), ('iadd', ('inot', a), 1))", "(('isub', a, b), ('iadd', a, ('ineg', b)))"];
  expect(rewritten(rules, shaderOf("32 %9 = isub %0, %1"))).toBe("iadd(x iadd(inot(y) 1@32))");
});

test.each(["(('isub', a, b), ('isub', b, a))", "(('isub', a, b), ('isub', ('isub', a, b), ('isub', b, a)))"])(
  "%s is stopped",
  (rule) => expect(() => rewritten(rule, shaderOf("32 %9 = isub %0, %1"))).toThrow("never settle"),
);
