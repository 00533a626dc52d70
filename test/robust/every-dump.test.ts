import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { followDumps } from "../../src/nir/logs/follow.js";
import { splitLog } from "../../src/nir/logs/log.js";
import { MAX_OPEN_SHADERS } from "../../src/nir/syntax/limits.js";
import { json, nir, nirvet, scratch } from "../cli/nir.js";

const unit = (text) => text.replace(/^(?:source_blake3|name): .*\n/gm, "");
const [one, same, two] = [nir("iadd", 0), nir("imul", 1), nir("iadd", 2)];
const other = `nir_opt_dce\n${nir("iadd", 7, "VERTEX")}`;
const start = `glsl_to_nir\n${one}nir_opt_cse\n${one}`;

const replay = (log) => json("replay", scratch({ log })("log"), "--no-solver");

test.each([
  ["a message", "my_pass\nMesa: User error: GL_INVALID_ENUM in glEnable\n"],
  ["a dot before the dump", "my_pass\n."],
  ["a dot before the name", ".my_pass\n"],
  ["another thread's message and word", "my_pass\nloading level 2\nOK\n"],
])("%s does not hide a pass, even in a shader without a name", async (_, label) => {
  const { status, results } = await replay(unit(start + label + two));
  expect([status, results[1]]).toMatchObject([1, { verdict: "differs", step: { name: "my_pass" } }]);
});

test.each([
  [same, 0, "proved"],
  [two, 125, "unknown"],
])("after another thread's dump, a step is compared but raises no alarm (%#)", async (dump, status, verdict) => {
  const found = await replay(`${start}my_pass\n${other}${dump}`);
  expect(found).toMatchObject({ status, results: [{}, { shader: "GLSL1.frag", verdict }] });
});

test("a shader that comes back after too many others is not taken for a new one", () => {
  const others = Array.from({ length: MAX_OPEN_SHADERS }, (_, i) => other.replace("GLSL1", `GLSL${i}`)).join("");
  const last = (pass) => followDumps(splitLog(`${start}${others}${pass}\n${two}`)).at(-1)!;
  expect(last("my_pass").previous).toMatchObject({ damage: "forgotten", line: 22 });
  expect(last("glsl_to_nir").previous).toBeUndefined();
});

test.each([
  ["a dump without its start", start + two.slice(two.indexOf("source_")) + start, "has lost its start"],
  ["a cut in a dump's first line", `${start}my_pass\nshader: MESA_SH`, "is cut off"],
  ["UTF-16 after UTF-8", Buffer.concat([Buffer.from(start), Buffer.from(two, "utf16le")]), "another encoding"],
  [
    "UTF-8 after UTF-16",
    Buffer.concat([Buffer.from(`\ufeff${start}`, "utf16le"), Buffer.from(two)]),
    "another encoding",
  ],
  ["gzip after text", Buffer.concat([Buffer.from(start), gzipSync(two)]), "another encoding"],
])("%s is unknown", async (_, log, why) => {
  const { status, results } = await replay(log);
  expect(status).toBe(125);
  expect(results.filter(({ verdict }) => verdict === "unknown")).toMatchObject([
    { reason: expect.stringContaining(why) },
  ]);
});

test("dumps that no step reaches are listed, and a healthy log lists none", async () => {
  const lowered = one.replace("decl_var", "flrp_lowered: true\ndecl_var");
  const at = scratch({ healthy: start, lone: other, restart: `${start}lower_flrp\n${lowered}my_pass\n${two}` });
  const logs = ["healthy", "lone", "restart"].map(at);
  expect((await json("replay", ...logs, "--jobs", "1")).notCompared).toEqual([
    { file: at("lone"), line: 2, reason: "the only dump of its shader" },
    { file: at("restart"), line: 63, reason: expect.stringContaining("another variant") },
  ]);
  expect((await nirvet(["bisect", at("restart")])).stdout).toContain(`${at("restart")}:63`);
  expect(await json("replay", at("healthy"))).not.toHaveProperty("notCompared");
});
