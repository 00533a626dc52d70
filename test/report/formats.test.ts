import { readFileSync } from "node:fs";
import MarkdownIt from "markdown-it";
import { SaxesParser } from "saxes";
import { describe, expect, test } from "vitest";
import { shaderDbLines, totalsOf } from "../../src/report/instructions.js";
import { junitReport } from "../../src/report/junit.js";
import { markdownReport } from "../../src/report/markdown.js";
import { json, nir, nirvet, scratch } from "../cli/nir.js";
import { hostileReport, passLog, QUICK, reportOf, result, seriesFiles, SHOWN } from "./fixture.js";

/** The elements of a document, which must be well-formed. */
function elementsOf(xml: string) {
  const elements = [];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => elements.push({ tag: name, ...attributes, text: "" }));
  parser.on("text", (text) => elements.length > 0 && (elements.at(-1).text += text));
  parser.write(xml).close();
  return elements;
}

describe("JUnit", () => {
  test("has a case for each result, and a failure holds its counterexample as text", async () => {
    const at = scratch({ log: passLog() });
    expect((await nirvet(["replay", at("log"), ...QUICK, "--junit", at("new/junit.xml")])).status).toBe(1);
    expect(elementsOf(readFileSync(at("new/junit.xml"), "utf8"))).toMatchObject([
      { tag: "testsuites", tests: "4", failures: "1", errors: "0", skipped: "1" },
      { tag: "testsuite", name: at("log") },
      { tag: "testcase", classname: "GLSL1.frag", name: "1. nir_opt_cse", file: at("log") },
      { tag: "testcase", classname: "GLSL1.vert", name: "1. nir_opt_dce" },
      { tag: "testcase", classname: "GLSL1.frag", name: "2. nir_opt_algebraic" },
      { tag: "failure", text: expect.stringContaining("input x = 0x") },
      { tag: "testcase", classname: "GLSL1.vert", name: "2. nir_lower_odd" },
      { tag: "skipped", message: expect.stringContaining("ifrobnicate") },
    ]);
  });

  test("fails by status, not by verdict, and calls a broken build an error", () => {
    const results = [
      result("a", 1, "differs", { status: "as-declared" }),
      result("b", 1, "proved", { status: "unexpected" }),
      result("c", 1, "differs", { status: "accepted" }),
      result("d", 1, "unknown", { gap: "failed" }),
    ];
    const tags = elementsOf(junitReport(reportOf(results))).map(({ tag, name }) => (tag === "testcase" ? name : tag));
    expect(tags.slice(2)).toEqual(["a", "b", "failure", "c", "skipped", "d", "error"]);
  });

  test("keeps apart names that GitLab would take for one", () => {
    const names = elementsOf(junitReport(reportOf([result("a.b", 1), result("a/b", 1)]))).map(({ name }) => name);
    expect(names.slice(2)).toEqual(["a.b", "a/b (2)"]);
  });

  test("of a huge run lists the failures and counts what it leaves out", () => {
    const results = Array.from({ length: 12_000 }, (_, i) => result(`s${i}`, 1, i === 11_999 ? "differs" : "proved"));
    const cases = elementsOf(junitReport(reportOf(results))).filter(({ tag }) => tag === "testcase");
    expect([cases.length, cases[0].name, cases.at(-1).name]).toEqual([10_001, "s11999", "2000 more results: passed"]);
  });

  test.each(["commits", "passes"])("keeps the text of %s as text", (kind) => {
    const elements = elementsOf(junitReport(hostileReport(kind)));
    expect(new Set(elements.map(({ tag }) => tag))).toEqual(
      new Set(["testsuites", "testsuite", "testcase", "failure", "skipped"]),
    );
    expect([elements[2].classname, elements[2].name].sort()).toEqual([`1. ${SHOWN}`, SHOWN]);
    expect(elements[3].text).toContain(`${SHOWN} = ${SHOWN}`);
  });
});

describe("Markdown", () => {
  test("has verdicts for each commit, and totals as shader-db words them", async () => {
    const at = scratch(seriesFiles());
    await nirvet(["replay", at("series"), ...QUICK, "--markdown", at("out.md")]);
    const text = readFileSync(at("out.md"), "utf8");
    expect(text).toMatch(/^nirvet: Behaviour changed: `gpu\/s1.frag at step 2, nir: fold x \* 3` \(and 1 more\)\n/);
    expect(text).toMatch(
      /^- step 1, `nir: fold x \+ 0`: 4 identical, 2 \w+; instructions: 12 -> 8, helped: 2, HURT: 0$/m,
    );
    expect(text).toContain(`
    total instructions in shared programs: 36 -> 30 (-16.67%)
    instructions in affected programs: 24 -> 18 (-25.00%)
    helped: 4
    HURT: 0
`);
    // Git would drop these lines from a commit message, or cut it there.
    expect(text).not.toMatch(/^(#|---)/m);
  });

  test("counts only the programs that both sides have", () => {
    const counts = [
      { before: 50_000, after: 50_000 },
      { before: 10, after: 13 },
      { before: 10, after: 9 },
      { after: 7 },
    ];
    expect(shaderDbLines(totalsOf(counts))).toEqual([
      "total instructions in shared programs: 50020 -> 50022 (<.01%)",
      "instructions in affected programs: 20 -> 22 (10.00%)",
      "helped: 1",
      "HURT: 1",
    ]);
  });

  test.each(["commits", "passes"])("keeps the text of %s inside code", (kind) => {
    const text = markdownReport(hostileReport(kind));
    const tokens = new MarkdownIt({ html: true }).parse(text, {}).flatMap((token) => token.children ?? token);
    const [code, prose] = [true, false].map((wanted) => tokens.filter(({ type }) => /^code_/.test(type) === wanted));
    expect(prose.filter(({ type }) => !/^(text|paragraph|bullet_list|list_item)/.test(type))).toEqual([]);
    expect(prose.map(({ content }) => content).join("")).not.toMatch(/script|@all|merge|`/);
    expect(code.map(({ content }) => content)).toContain(SHOWN);
    expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  });
});

describe("a report's file", () => {
  const pair = () => scratch({ a: nir("iadd", 0), b: nir("imul", 1), "folder/x": "" });

  test("changes nothing in --json, and is replaced by the next run", async () => {
    const at = pair();
    const files = ["--html", at("r.html"), "--junit", at("r.xml"), "--markdown", at("r.md")];
    const plain = await json("check", at("a"), at("b"), ...QUICK);
    expect(await json("check", at("a"), at("b"), ...QUICK, ...files)).toEqual(plain);
    expect(await json("check", at("a"), at("b"), ...QUICK, ...files)).toEqual(plain);
  });

  test.each([
    ["--html @a", /a: this is not an earlier report/],
    ["--junit @folder", /folder: this is a folder/],
    ["--markdown @a/x.md", /x.md: cannot write it/],
    ["--html @r --junit @r", /two options name this file/],
    ["--html --json", /--html needs the name of a file/],
  ])("is refused before the run: %s", async (flags, message) => {
    const at = pair();
    const args = flags.split(" ").map((arg) => (arg[0] === "@" ? at(arg.slice(1)) : arg));
    const outcome = await nirvet(["check", at("a"), at("b"), ...args]);
    expect(outcome).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
    expect(readFileSync(at("a"), "utf8")).toBe(nir("iadd", 0));
  });
});
