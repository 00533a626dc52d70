import { expect, test } from "vitest";
import { locate } from "../../src/hunt/examine/locate.js";
import { compareEnds } from "../../src/hunt/examine/symptoms.js";
import { assign, operation } from "../../src/hunt/program/tree.js";
import { INT } from "../../src/hunt/program/types.js";
import { testOf } from "../../src/hunt/shader-test.js";
import { splitLog } from "../../src/nir/logs/log.js";
import { checker } from "./fake-mesa.js";
import { computing, result, uniform } from "./programs.js";

const absolute = testOf(computing([assign(result, operation("abs", INT, uniform))]), [{ u: -4 }]);

const dump = (op: string, step: number) => `nir_pass_${step}
shader: MESA_SHADER_COMPUTE
name: GLSL1
workgroup_size: 1, 1, 1
decl_function main () (entrypoint)

impl main {
    block b0:
    32    %0 = load_const (0x00000000)
    32    %1 = load_const (0x00000001)
    32    %2 = @load_ubo (%1, %0) (access=none, align_mul=4, align_offset=0, range_base=0, range=4)
    32    %3 = ${op} %2
               @store_ssbo (%3, %0, %0) (wrmask=x, access=none, align_mul=4, align_offset=0)
    block b1:
}

`;

const logOf = (ops: string) => splitLog(ops.split(" ").map(dump).join(""));

test.each([
  ["iabs iabs mov mov", { part: "pass", pass: "nir_pass_2", result: { verdict: "differs" } }],
  ["mov mov", { part: "front-end" }],
  ["iabs iabs", { part: "back-end" }],
])("a probe that fails after the passes %s is traced to %j", async (ops, place) => {
  expect(await locate(absolute, logOf(ops), checker)).toMatchObject(place);
});

test("a value that a dump does not print is no disagreement", () => {
  const variable = "impl main {\n    decl_var  INTERP_MODE_NONE none i64vec2 c = { 0x00000004 }";
  const read = `32 %4 = deref_var &c (function_temp i64vec2)
    64x2 %5 = @load_deref (%4) (access=none)
    32 %6 = i2i32 %5.y
    32 %3 = ishl %6, %0`;
  const text = dump("mov", 0)
    .replace("impl main {", variable)
    .replace(/32 +%3 = mov %2/, read);
  const branching = text.replace(
    "    block b1:",
    "1 %7 = ieq %3, %0\nif %7 {\nblock b1:\n@store_ssbo (%1, %0, %0) (wrmask=x, access=none, align_mul=4, align_offset=0)\n} else {\nblock b2:\n}\nblock b3:\nblock b4:",
  );
  expect(compareEnds(absolute, splitLog(branching))).toMatchObject({
    reason: expect.stringContaining("not printed whole"),
  });
  expect(compareEnds(absolute, splitLog(branching + dump("iabs", 1)))).toEqual({ kind: "agrees" });
});

test("a pass that makes the result undefined is named, and not a later one that gives it bits", async () => {
  const texts = [dump("iabs", 0), dump("mov", 1).replace("mov %2", "undefined"), dump("mov", 2)];
  expect(await locate(absolute, splitLog(texts.join("")), checker)).toMatchObject({ pass: "nir_pass_1" });
});

test("the executor is held against the probes on the first dump and on the last", () => {
  expect(compareEnds(absolute, logOf("iabs mov iabs"))).toEqual({ kind: "agrees" });
  const message = "on the last dump, the executor has r = -4, not 4";
  expect(compareEnds(absolute, logOf("iabs mov"))).toEqual({ kind: "disagrees", trial: 0, message });
  expect(compareEnds(absolute, logOf("iabs invented"))).toMatchObject({ kind: "incomparable" });
});
