import { expect, test } from "vitest";
import { loadModelledSeries, replay } from "../../src/index.js";
import { commit, folderOf, outputOf, PREAMBLE, seriesOf, shaderOf } from "./fixture.js";

const verdicts = async (series) => (await replay(series, { solver: false })).map(({ verdict }) => verdict);

const LOWER = `(shader) => { rewrite(shader, (it, b) => it.op === "isub" ? b.alu("iadd", it.srcs[0], b.alu("ineg", it.srcs[1])) : undefined); }`;
const IMPORT = `import { defineTransform, rewrite } from "nirvet";`;

test.each([
  ["t.ts", `${IMPORT} export const lower: unknown = defineTransform(${LOWER});`],
  ["t.js", `${IMPORT} export default ${LOWER};`],
  ["t.mjs", `${IMPORT} export const lower = ${LOWER};`],
  ["t.cjs", `const { rewrite } = require("nirvet"); module.exports = ${LOWER};`],
  ["t.ts", `export { lower } from "./helper.js";`],
])("%s outside the checkout loads with no build step", async (file, code) => {
  const series = await seriesOf(commit("lower", file), {
    [file]: code,
    "helper.ts": `${IMPORT} export const lower = ${LOWER};`,
    "package.json": '{ "type": "module" }',
    "node_modules/nirvet/index.js": 'throw new Error("some other nirvet")',
  });
  expect(await outputOf(series, 1)).toMatchObject({ text: expect.stringContaining("ineg") });
  expect((await outputOf(series, 0)).text).toContain("isub");
});

test.each([
  ["throws", `export default () => { throw new Error("boom"); }`, /stage opt \(t\.ts\) threw: boom/],
  ["does not parse", "export default (", /stage opt \(t\.ts\) threw: ParseError/],
  ["exports two functions", "export const a = () => {}, b = () => {};", /must export one transform, but exports 2/],
  ["is async", "export default async () => { throw 1; }", /cannot be async/],
  ["leaves garbage", "export default (shader) => { shader.functions = 7; }", /not NIR/],
  [
    "leaves text that is not NIR",
    `export default (s) => { s.functions[0].impl.body[0].instrs[4].op = "= ="; }`,
    /not NIR/,
  ],
])("a transform that %s is reported against its commit, and the replay goes on", async (_name, code, reason) => {
  const series = await seriesOf(commit("bad", "t.ts") + commit("good", "{ rules: [] }"), { "t.ts": code });
  expect(await replay(series, { solver: false })).toMatchObject([
    { step: { name: "bad" }, verdict: "unknown", reason: expect.stringMatching(reason) },
    { step: { name: "good" }, verdict: "identical" },
  ]);
});

test("a transform that emits invalid NIR is reported against its commit, and the replay goes on", async () => {
  const code = "export default (shader) => { shader.functions[0].impl.body[0].instrs.splice(1, 1); }";
  const series = await seriesOf(commit("bad", "t.ts") + commit("next", "t.ts"), { "t.ts": code });
  expect(await replay(series, { solver: false })).toMatchObject([
    { step: { name: "bad" }, verdict: "invalid" },
    { step: { name: "next" } },
  ]);
});

test("an option turns a rule on, and null unsets it", async () => {
  const series = await seriesOf(`${commit("rule", `{ add_rules: ["(('isub', a, b), a, 'options->drop')"] }`)}
  - { subject: on, targets: { gpu: { options: { drop: true } } }, declares: preserves }
  - { subject: off, options: { drop: null }, declares: preserves }`);
  expect(await verdicts(series)).toEqual(["identical", "differs", "differs"]);
});

test("an illegal operation makes a commit invalid", async () => {
  const series = await seriesOf("  - { subject: retire, retires: [isub@32, isub@16], declares: preserves }");
  expect(await replay(series)).toMatchObject([{ verdict: "invalid", reason: "isub@32 is not legal on gpu" }]);
});

test("an unmodelled commit is unknown, never preserved", async () => {
  expect(await verdicts(await seriesOf("  - { subject: later, unmodelled: no time }"))).toEqual(["unknown"]);
});

test("a rename to a new name is its own migration", async () => {
  const series = await seriesOf("  - { subject: r, rename: { isub: int_minus }, declares: preserves }");
  expect((await outputOf(series, 1)).text).toContain("int_minus");
  expect(await verdicts(series)).toEqual(["identical"]);
});

test("a rename onto another known operation is judged, not migrated away", async () => {
  const series = await seriesOf("  - { subject: r, rename: { isub: iadd }, declares: preserves }");
  expect(await verdicts(series)).toEqual(["differs"]);
});

test("stages on either side of a rename each see the names they were written for", async () => {
  const sees = (name: string) =>
    `import { printShader } from "nirvet";
     export default (shader) => { if (!printShader(shader).includes("@${name}")) throw new Error("no ${name}"); }`;
  const yaml = `${PREAMBLE.replace("{ rules: [] }", "old.ts").replace("[opt]", "[early, opt, late]")}
  - { subject: r, rename: { load_old_abc: load_fresh }, stages: { early: new.ts, late: new.ts }, declares: preserves }`;
  const files = { "old.ts": sees("load_old_abc"), "new.ts": sees("load_fresh") };
  const series = await loadModelledSeries(
    folderOf(yaml, { ...files, "shaders/a.nir": shaderOf("32 %9 = @load_old_abc") }),
  );
  expect(await outputOf(series, 1)).toMatchObject({ text: expect.stringContaining("@load_fresh") });
});
