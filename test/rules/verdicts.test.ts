import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { checkRules } from "../../src/rules/check.js";
import { loadRules } from "../../src/rules/load.js";
import { OPCODES, opcodesFile, RULES } from "./tree.js";

const root = mkdtempSync(path.join(tmpdir(), "nirvet-rules-"));
afterAll(() => rmSync(root, { recursive: true }));

const proved = { verdict: "proved", status: "preserved", overReals: undefined };
const overReals = { verdict: "proved", overReals: true };
const differs = (more = {}) => ({ verdict: "differs", status: "unexpected", ...more });
const repairedBy = (text: string) => differs({ suggestion: expect.stringContaining(text) });
const saying = (verdict: string, text: string) => ({ verdict, reason: expect.stringContaining(text) });

/** Each case is a pass of its own, whose last rule is the one checked. */
function cases(title: string, hasControls: boolean, table: [name: string, rules: string, expected: object][]) {
  describe(title, async () => {
    const at = (file: string) => path.join(root, title, file);
    const passes = table.map(([, rules], i) => `AlgebraicPass("${i}", [${rules}])`);
    mkdirSync(path.dirname(at(RULES)), { recursive: true });
    writeFileSync(at(OPCODES), opcodesFile({ hasControls }));
    writeFileSync(at(RULES), ["from nir_algebraic import *", "a, b, c = 'abc'", ...passes].join("\n"));
    const file = await loadRules(at(RULES));
    for (const [i, [name, , expected]] of table.entries()) {
      test(name, async () => {
        const [result] = await checkRules(file, {}, [file.rules.findLastIndex(({ pass }) => pass === String(i))]);
        expect({ overReals: undefined, ...result }).toMatchObject(expected);
      });
    }
  });
}

// prettier-ignore
cases("integers", true, [
  ["a right rule holds at four sizes", "(('isub', ('iadd', a, b), b), a)", saying("proved", "all its 4 choices")],
  ["bitwise rules hold for booleans too", "(('ixor', ('ixor', a, b), b), a)", saying("proved", "all its 5 choices")],
  ["a refutation shows operands and results", "(('ilt', ('ineg', 'a@32'), 0), ('ilt', 0, a))", differs({
    counterexample: { operands: { a: "0x80000000 (-2147483648)" }, search: "true", replacement: "false" },
  })],
  ["a rule that is wrong at one size", "(('ushr', ('ushr', a, 4), 4), ('ushr', a, 8))", differs({
    reason: expect.stringContaining("1 of its 4"), suggestion: expect.stringContaining("limit its bit sizes"),
  })],
  ["the solver finds one value in 2^32", "(('ieq', ('imul', 'a@32', 0x9e3779b1), 0x12345678), False)", differs()],
  ["a missing condition is suggested", "(('umod', 'a@8', '#b'), ('iand', a, ('isub', b, 1)))", repairedBy("b(is_pos_power_of_two)")],
  ["a condition is granted", "(('umod', 'a@8', '#b(is_pos_power_of_two)'), ('iand', a, ('isub', b, 1)))", proved],
  ["an undefined search is exempt", "(('udiv', 'a@8', a), 1)", proved],
  ["an undefined replacement is not", "(('umin', 'a@8', 1), ('udiv', a, a))", differs({ counterexample: { replacement: "undefined" } })],
  ["a broken precondition is no refutation", "(('imul', 'a@32', b), ('imul24_relaxed', a, b))", { obstacle: "new-hazard" }],
  ["unused bits may change", "(('iand(only_lower_8_bits_used)', 'a@32', 0xfff), a)", proved],
  ["used bits may not", "(('iand(only_lower_16_bits_used)', 'a@32', 0xfff), a)", differs()],
  ["no_signed_wrap is granted", "(('ilt', 'a@8', ('iadd(no_signed_wrap)', a, 1)), True)", proved],
  ["swizzles pick components", "(('pack_32_2x16', a), ('pack_32_2x16_split', 'a.y', 'a.x'))", differs()],
  ["an unknown condition is named", "(('iadd', a, 'b(is_new)'), a)", saying("unknown", "is_new")],
  ["so is an unknown function in the guard", "(('iadd', a, b), a, 'is_magic(info)')", saying("unknown", "is_magic")],
  ["an option excuses no integer", "(('iadd', a, b), a, 'options->lower_it')", differs()],
  ["an opcode without a model", "(('invented', a), a)", saying("unknown", "invented")],
  ["an expected failure", "(('iabs', a), a, 'true', TestStatus.XFAIL)", { ...saying("differs", "expected failure"), status: "as-declared" }],
  ["an earlier rule takes every failing case", "(('imul', 0, a), 0), (('imul', 'a@8', '#b'), ('imul', a, ('umax', b, 1)))", {
    verdict: "differs", status: "as-declared", shadowedBy: { rule: "(('imul', 0, 'a'), 0)" },
  }],
  ["or only some", "(('imul', 0, a), 0), (('imul', 'a@8', '#b'), ('imul', a, ('umax', b, 2)))", differs()],
  ["or is not always tried", "(('imul', 0, a), 0, 'options->x'), (('imul', 'a@8', '#b'), ('imul', a, ('umax', b, 1)))", differs()],
  ["or is for booleans", "(('ine', a, False), a), (('ine', 'a@8', 0), True)", differs()],
  ["or needs a constant", "(('imul', 0, a), 0), (('imul', 'a@8', b), ('imul', a, ('umax', b, 1)))", differs()],
]);

// prettier-ignore
cases("floats", true, [
  ["a zero's sign counts", "(('fadd', 'a@32', 0.0), ('fcanonicalize', a))", repairedBy("(nsz)")],
  ["unless it is marked", "(('fadd(nsz)', 'a@32', 0.0), ('fcanonicalize', a))", proved],
  ["a denormal must still be flushed", "(('fmul', 'a@32', 1.0), a)", repairedBy("fcanonicalize")],
  ["unless a condition rules it out", "(('fcanonicalize', 'a@16(is_integral)'), a)", proved],
  ["unless the shader does not ask", "(('fmul', 'a@32', 1.0), a, '!nir_is_denorm_flush_to_zero(mode, 32)')", proved],
  ["a NaN counts", "(('inot', ('flt', a, b)), ('fge', a, b))", repairedBy("(nnan)")],
  ["unless it is marked", "(('inot', ('flt(nnan)', a, b)), ('fge', a, b))", saying("proved", "exhaustion")],
  ["a mark frees only its own instruction", "(('inot(nnan)', ('flt', a, b)), ('fge', a, b))", differs()],
  ["the sign of a NaN may be negative", "(('fneg', ('fsign', 'a@16')), ('fsign', ('fneg', a)))", proved],
  ["but is no NaN", "(('fsign', ('fabs', 'a@16')), ('bcsel', ('flt', 0.0, ('fabs', a)), 1.0, ('fabs', a)))", differs()],
  ["a range takes in NaN", "(('fge', 'a(is_not_negative)', 0.0), True)", differs()],
  ["one value between two constants is found", "(('fge', 1.0000001192092896, 'a@32'), ('fge', 1.0, a))", differs()],
  ["an integer's bits are no NaN's", "(('iand', 'a@32', 0x7fffffff), ('fabs', a))", differs()],
  ["unless it is only used as a float", "(('iand(is_only_used_as_float)', 'a@16', 0x7fff), ('fabs', a))", proved],
  ["rounding counts", "(('fadd', ('fadd', 'a@32', b), c), ('fadd', a, ('fadd', b, c)))", repairedBy("with ~")],
  ["an inexact rule holds over the reals", "(('~fadd', ('fadd', 'a@32', b), c), ('fadd', a, ('fadd', b, c)))", overReals],
  ["or does not", "(('~fmul', ('fadd', a, b), c), ('ffma', a, c, b))", saying("differs", "more than rounding")],
  ["a replacement that divides by zero is not proved", "(('~fmul', 'a@32', a), ('fdiv', ('fmul', a, ('fmul', a, a)), a))", { verdict: "inexact" }],
  ["a lowering may round otherwise", "(('ffma', 'a@32', b, c), ('fadd', c, ('fmul', b, a)), 'options->lower_it')", { verdict: "inexact" }],
  ["but not be wrong", "(('fceil', a), ('fadd', ('ffloor', a), 1.0), 'options->lower_it')", differs()],
  ["a conversion to 16 bits may round either way", "(('f2f16_rtne', 'a@32'), ('f2f16', a))", differs()],
  ["unless the guard says which", "(('f2f16_rtz', 'a@32'), ('f2f16', a), 'nir_is_rounding_mode_rtz(mode, 16)')", proved],
  ["but not if an option will do instead", "(('f2f16_rtz', 'a@32'), ('f2f16', a), 'options->has_x || nir_is_rounding_mode_rtz(mode, 16)')", differs()],
  ["or another control", "(('f2f16_rtz', 'a@32'), ('f2f16', a), 'nir_is_rounding_mode_rtz(mode, 32) || nir_is_rounding_mode_rtz(mode, 16)')", differs()],
  ["a lowering is wrong where only the solver looks", "(('fneg', 'a@32'), ('bcsel', ('ieq', ('imul', a, 0x9e3779b1), 0x9be929f4), a, ('fneg', a)), 'options->lower_it')", differs()],
  ["or beyond an integer's range", "(('ftrunc', 'a@32'), ('i2f32', ('f2i32', a)), 'options->lower_it')", differs()],
  ["a stage asks for no lowering", "(('fadd', 'a@32', 0.0), ('fcanonicalize', a), 'info->stage == MESA_SHADER_VERTEX')", differs()],
]);

cases("floats before 26.1", false, [
  ["a mark frees the whole search", "(('inot(nnan)', ('flt', a, b)), ('fge', a, b))", proved],
  ["a range follows the type", "(('ilt', 'a(is_not_negative)', 0), False)", proved],
]);
