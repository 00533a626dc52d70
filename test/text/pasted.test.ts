import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { splitLog } from "../../src/nir/logs/log.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { instrsOf } from "../../src/nir/tree/traverse.js";
import { checkPairs } from "../../src/series/pairs.js";
import { pairInputs } from "../../src/sources/files.js";
import { validate } from "../../src/targets/index.js";

const impl = (...lines: string[]): string =>
  ["impl main {", "    block b0:", "    32 %0 = load_const (0x00000000)", ...lines, "    block b1:", "}"].join("\n");
const store = (location: string, value = "%0"): string =>
  `@store_output (${value}, %0) (base=0, wrmask=x, component=0, src_type=float32, io location=${location} slots=1)`;
const eachLine = (text: string, edit: (line: string) => string): string => text.split("\n").map(edit).join("\n");

describe("a dump in a string", () => {
  const whole = `shader: MESA_SHADER_VERTEX\nname: quad\n${impl(store("VARYING_SLOT_POS"))}`;
  it.each([
    `auto text = R"(${whole})";`,
    `expect(R"nir(\n${eachLine(whole, (line) => `      ${line}`)})nir");`,
    `expect(R"(\n${eachLine(whole, (line) => `   ${line}`)}\n   )");`,
    `text = """${whole}"""`,
    `const char *text =\n${eachLine(whole, (line) => `   "${line}\\n"`)};`,
  ])("%#", (source) => {
    const dumps = splitLog(`void test() {\n${source}\n}\n`);
    expect(dumps).toMatchObject([{ stage: "vertex", name: "quad" }]);
    expect(instrsOf(parseShader(dumps[0].text))).toHaveLength(2);
  });
});

describe("an impl without a header", () => {
  it.each([
    [store("FRAG_RESULT_DATA0"), "fragment"],
    ["@demote", "fragment"],
    [store("VARYING_SLOT_POS"), "vertex"],
    ["@emit_vertex (stream_id=0)", "geometry"],
    ["32x3 %1 = @load_tess_coord", "tess_eval"],
    ["32x3 %1 = @load_workgroup_id", "compute"],
  ])("with %s is a %s shader", (line, stage) => {
    const dumps = splitLog(`This gives:\n\n${eachLine(impl(line), (it) => `>    ${it}`)}\n\nSigned-off-by: A\n`);
    expect(dumps).toMatchObject([{ stage, line: 3 }]);
    expect(parseShader(dumps[0].text).stage).toBe(stage);
  });

  it("declares what it uses", () => {
    const main = impl("32 %1 = deref_var &k (uniform float)", "32 %2 = deref_var &t (function_temp int)", "call f %2");
    const [{ text }] = splitLog(`${main}\n\n${impl().replace("main", "f")}`);
    expect(validate(parseShader(text))).toEqual([]);
  });

  it("ends where the next begins", () => {
    expect(splitLog(`${impl()}\n${impl()}\nand\n${impl()}`).map(({ line }) => line)).toEqual([1, 6, 12]);
  });

  it("is not Rust", () => {
    expect(splitLog("impl Shader {\n    fn new() {}\n}\n")).toEqual([]);
  });

  const folder = mkdtempSync(path.join(tmpdir(), "nirvet-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  async function verdicts(...texts: [string, string]): Promise<string[]> {
    const [before, after] = texts.map((text, i) => {
      writeFileSync(path.join(folder, `${i}.nir`), text);
      return path.join(folder, `${i}.nir`);
    });
    return (await checkPairs((await pairInputs(before, after)).pairs, { solver: false })).map(({ verdict }) => verdict);
  }

  it("takes its stage from the other side", async () => {
    expect(await verdicts(impl("32x4 %1 = @load_frag_coord"), impl())).toEqual(["proved"]);
    expect(await verdicts(impl(), impl("@terminate"))).toEqual(["differs"]);
  });

  it("takes the header and declarations of the other side", async () => {
    const body = impl("32 %1 = deref_var &k (uniform float)");
    const top =
      "shader: MESA_SHADER_COMPUTE\nworkgroup_size: 4, 1, 1\ndecl_var uniform INTERP_MODE_NONE none float k (0, 0, 0)";
    expect(await verdicts(`${top}\n${body}`, body)).toEqual(["identical"]);
  });
});
