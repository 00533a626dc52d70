import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { seriesJsonSchema } from "../../src/sources/modelled/schema.js";
import { nirvet } from "../cli/nir.js";
import { commit, folderOf, PREAMBLE, SUBTRACT } from "./fixture.js";

const GOOD = PREAMBLE + commit("one", "{ rules: [] }");
const withKey = (text: string) => `${GOOD}    ${text}\n`;
const withRule = (rule: string) => `${PREAMBLE}  - subject: one
    options: { lower_isub: true }
    declares: preserves
    stages:
      opt:
        rules:
          - (('iadd', a, 0), a)
          - ${rule}
`;

test.each([
  ["broken YAML", GOOD.replace("[opt]", "[opt"), /:8: /],
  ["a repeated key", `${GOOD}format: 1\n`, /:12: Map keys must be unique/],
  ["an empty file", "", /: it is empty/],
  ["a newer format", GOOD.replace("format: 1", "format: 2"), /:1: .*reads series of `format: 1`/],
  ["a misspelt key", GOOD.replace("pipeline", "pipline"), /:7: unknown key "pipline"; did you mean "pipeline"\?/],
  ["a misspelt key in a union", GOOD.replace(/rules(?=: \[\] } })/, "add_rule"), /:10: .*did you mean "add_rules"/],
  ["a missing key", GOOD.replace("subject: one", "author: me"), /:9: "subject" is missing/],
  ["a misspelt declaration", GOOD.replace("preserves", "preserve"), /:11: declares: expected preserves or \{changes/],
  ["a change with no reason", GOOD.replace("preserves", "{ changes: [gpu/a] }"), /:11: "reason" is missing/],
  ["a hash that YAML reads as a number", withKey("commit: 1234567"), /:12: commit: .*in quotes/],
  [
    "a misspelt stage in a pipeline",
    GOOD.replace("[opt]", "[opt, otp]"),
    /:7: unknown stage "otp"; did you mean "opt"/,
  ],
  ["a misspelt stage in a commit", GOOD.replace("{ opt:", "{ opts:"), /:10: no pipeline runs it.*did you mean "opt"/],
  ["a misspelt target", withKey("targets: { gpv: {} }"), /:12: unknown target "gpv"; did you mean "gpu"/],
  ["a misspelt shader", GOOD.replace("preserves", "{ fixes: [gpu/b], reason: r }"), /:11: .*did you mean "gpu\/a"/],
  ["a misspelt retired operation", withKey("retires: [dicsard]"), /:12: .*did you mean "discard"/],
  ["a misspelt old name", withKey("rename: { isbu: minus }"), /:12: .*did you mean "isub"/],
  ["a misspelt new name", withKey("rename: { discard: termniate }"), /:12: .*did you mean "terminate"/],
  ["a missing transform", PREAMBLE + commit("one", "gone.ts"), /:10: there is no file gone.ts/],
  ["a glob with no match", GOOD.replace("*.nir", "b*"), /:6: no .nir file in shaders matches "b\*"/],
  ["a glob that ends in backslashes", GOOD.replace("*.nir", "*" + "\\".repeat(8)), /:6: .*two backslashes/],
  ["a glob of many stars", GOOD.replace("*.nir", "*?".repeat(16)), /:6: .*more than 5 stars/],
  ["a very long glob", GOOD.replace("*.nir", `*${"ab".repeat(20_000)}`), /:6: .*longer than 1000/],
  ["a glob that leaves the corpus", GOOD.replace("*.nir", "../*.nir"), /:6: .*leaves the corpus/],
  [
    "a commit that changes nothing",
    `${PREAMBLE}  - { subject: one, declares: preserves }`,
    /:9: the commit changes nothing/,
  ],
  ["a commit with no declaration", GOOD.replace("    declares: preserves\n", ""), /:9: the commit needs "declares"/],
  ["an unmodelled commit's declaration", withKey("unmodelled: later"), /:11: an unmodelled commit declares nothing/],
  ["a misspelt opcode", withRule("(('isbu', a, b), a)"), /:16: unknown opcode "isbu"; did you mean "isub"/],
  ["too few operands", withRule("(('isub', a), a)"), /:16: isub takes 2 operands, not 1/],
  ["an unbound name", withRule("(('ineg', a), b)"), /:16: the replacement uses b/],
  ["an unclosed rule", withRule("(('ineg', a), a"), /:16: the rule lacks a "\)"/],
  ["a predicate", withRule("(('ineg', 'a(is_odd)'), a)"), /:16: cannot read 'a\(is_odd\)'/],
  ["a misspelt option", withRule("(('ineg', a), a, 'options->lower_sub')"), /:16: .*did you mean "lower_isub"/],
  [
    "an unreadable condition",
    withRule("(('ineg', a), a, 'options->lower_isub > 1')"),
    /:16: cannot read the condition/,
  ],
])("%s gets its line and exit status 2", async (_name, yaml, message) => {
  const { status, stderr } = await nirvet(["replay", folderOf(yaml)]);
  expect(stderr).toMatch(new RegExp(`^nirvet: .*series\\.yaml${message.source}`));
  expect(status).toBe(2);
});

test.each([
  ["malformed NIR", SUBTRACT.replace("= isub", "== isub"), /b\.nir:13: /],
  ["invalid NIR", SUBTRACT.replace("isub %0", "isub %9"), /b\.nir:13: not valid NIR/],
  ["a second dump", SUBTRACT + SUBTRACT, /b\.nir:18: a corpus file holds one dump/],
])("%s in the corpus gets its file and line", async (_name, text, message) => {
  const folder = folderOf(GOOD, { "shaders/b.nir": text });
  expect(await nirvet(["replay", folder])).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});

test("an operation that is merely absent or strange is not taken for a misspelling", async () => {
  const folder = folderOf(withKey("retires: [txd, txl, load_tile_abc, load_color7]"));
  expect(await nirvet(["replay", folder])).toMatchObject({ status: 0, stderr: "" });
});

test("a folder with no series.yaml says so", async () => {
  const { status, stderr } = await nirvet(["replay", `${folderOf(GOOD)}/shaders`]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("series.yaml: no such file")]);
});

test("the shipped JSON Schema is the one that the loader checks against", () => {
  const shipped = JSON.parse(readFileSync(new URL("../../series/series.schema.json", import.meta.url), "utf8"));
  expect(shipped).toEqual(seriesJsonSchema());
});
