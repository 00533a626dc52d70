import { expect, it } from "vitest";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { validate } from "../../src/targets/index.js";
import { dump } from "../text/nir.js";

const HEADER = "decl_var uniform INTERP_MODE_NONE vec2 u\ndecl_function f (32)";
/** Statements are separated by `;`. %0 is a boolean and %1 a 32-bit scalar, both in b0. */
const problems = (body) =>
  validate(parseShader(dump(`block b0:;1 %0 = undefined;32 %1 = undefined;${body}`.replaceAll(";", "\n"), HEADER)));
const diamond = (then, after) => `if %0 {;block b1:;${then};} else {;block b2:;};block b3:;${after}`;

it.each([
  ["definition", "32 %2 = ineg %9"],
  ["definition", "32 %1 = undefined"],
  ["definition", "if %9 {;}"],
  ["dominance", "32 %2 = ineg %3;32 %3 = undefined"],
  ["dominance", "32 %2 = ineg %2"],
  ["dominance", diamond("32 %2 = undefined", "32 %3 = ineg %2")],
  ["dominance", diamond("1 %2 = undefined", "if %2 {;}")],
  ["dominance", diamond("32 %2 = undefined", "32 %3 = phi b1: %1, b2: %2")],
  ["dominance", "loop {;if %0 {;break;};32 %2 = undefined;};32 %3 = ineg %2"],
  ["phi", diamond("", "32 %3 = phi b1: %1")],
  ["phi", diamond("return", "32 %3 = phi b1: %1, b2: %1")],
  ["phi", diamond("", "32 %2 = undefined;32 %3 = phi b1: %1, b2: %1")],
  ["size", diamond("", "32 %3 = phi b1: %1, b2: %0")],
  ["size", "32 %2 = iadd %1, %0"],
  ["size", "32 %2 = ineg %1.y"],
  ["size", "32x2 %2 = ineg %1"],
  ["size", "32 %2 = ilt %1, %1"],
  ["size", "24 %2 = undefined"],
  ["size", "32 %2 = deref_var &u (uniform vec2);32 %3 = @load_deref (%2)"],
  ["operands", "32 %2 = iadd %1"],
  ["operands", "@terminate_if"],
  ["jump", "break"],
  ["jump", "return;32 %2 = undefined"],
  ["structure", "block b1:;32 %2 = undefined"],
  ["variable", "32 %2 = deref_var &v (uniform vec2)"],
  ["variable", "32 %2 = deref_var &u (uniform vec3)"],
  ["deref", "32 %2 = deref_array &(*%1)[0] (uniform float)"],
  ["deref", "32 %2 = deref_var &u (uniform vec2);32 %3 = deref_struct &%2->x (uniform float)"],
  ["call", "call g"],
  ["call", "call f %0"],
])("breaks the %s rule: %s", (rule, body) => {
  expect(problems(body).map((problem) => problem.rule)).toEqual([rule]);
});

it.each([
  "32 %2 = fnovel %0, %1;@novel (%2)",
  "if %0 {;return;} else {;32 %2 = undefined;};32 %3 = ineg %2",
  "loop {;32 %2 = undefined;if %0 {;break;};};32 %3 = ineg %2",
  "loop {;block b1:;32 %2 = phi b0: %1, b1: %3;32 %3 = ineg %2;};32 %4 = ineg %3",
  "call f %1",
])("accepts %s", (body) => {
  expect(problems(body)).toEqual([]);
});

it("gives the line", () => {
  expect(problems("32 %2 = ineg %9")).toEqual([{ rule: "definition", message: "%9 is not defined", line: 8 }]);
});
