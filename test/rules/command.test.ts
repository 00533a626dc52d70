import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { json, nirvet, scratch } from "../cli/nir.js";
import { makeRepo } from "../git/repo.js";
import { FIRST_LINE, OPCODES, opcodesFile, RULES, rulesFile } from "./tree.js";

const RIGHT = "(('ixor', a, a), 0)";
const WRONG = "(('iabs', ('ineg', a)), a)";
const QUICKLY = ["--no-solver", "--jobs", "1"];

const brief = ({ file, line, verdict }) => `${file}:${line} ${verdict}`;

test("a driver's file loads, with the arguments that the build gives it", async () => {
  const driver = `import argparse, sys
parser = argparse.ArgumentParser()
parser.add_argument("-p", "--import-path", required=True)
parser.add_argument("output")
args = parser.parse_args()
sys.path.insert(0, args.import_path)
import nir_algebraic
rules = [(("ishl", "a@%d" % size, 8), "a") for size in (8, 32)]
open(args.output, "w").write(nir_algebraic.AlgebraicPass("late", rules).render())
`;
  const at = scratch({ [OPCODES]: opcodesFile(), "src/gpu/late.py": driver });
  const { status, stdout } = await nirvet(["rules", at("src/gpu/late.py"), ...QUICKLY]);
  expect(status).toBe(1);
  expect(stdout).toContain(`An algebraic rule is wrong: ${at("src/gpu/late.py")}:8\n`);
  expect(stdout).toContain("2 algebraic rules: 1 proved, 1 differs");
  expect(stdout).toMatch(/\('ishl', 'a@32', 8\)[^]*search +0x\w+ [^]*replacement +0x/);
});

test.each([
  ["x = (", ":1: SyntaxError"],
  ["\nimport absent", ":2: ModuleNotFoundError: No module named 'absent'"],
  ["x = 1", ": it has no rules"],
  ["class Sizes:\n  all = list((8, 16))", ": it has no rules"],
  [rulesFile("(('iadd', a), a)"), `:${FIRST_LINE}: iadd takes 2 sources, not 1`],
  [rulesFile("(('ineg', a), b)"), `:${FIRST_LINE}: the replacement uses b`],
])("bad input is named: %#", async (text, message) => {
  const at = scratch({ [RULES]: text });
  const { status, stderr } = await nirvet(["rules", at(RULES)]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(at(RULES) + message)]);
});

test("--since and replay check only the rules that changed", async () => {
  const repo = makeRepo();
  repo.commit("old rules", { [OPCODES]: opcodesFile(), [RULES]: rulesFile("(('inot', a), a)") });
  repo.git("tag", "old");
  repo.commit("add a rule", { [RULES]: rulesFile(RIGHT, "(('inot', a), a)") });
  repo.write({ [RULES]: rulesFile(RIGHT, "(('inot', a), a)", WRONG) });
  const before = repo.state();
  const expected = [`${RULES}:${FIRST_LINE} proved`, `${RULES}:${FIRST_LINE + 2} differs`];

  const since = await json("rules", "--since", "old", "--repo", `${repo.folder}/src`, ...QUICKLY);
  expect([since.status, since.results.map(brief)]).toEqual([1, expected]);
  expect(repo.state()).toEqual(before);

  const { status, stdout } = await nirvet([
    "replay",
    "old..",
    "--worktree",
    ...repo.flags,
    "--json",
    "--junit",
    repo.at("j.xml"),
  ]);
  const { rules } = JSON.parse(stdout);
  expect([status, rules.map(brief), rules.map(({ step }) => step.index)]).toEqual([1, expected, [1, 2]]);
  expect(readFileSync(repo.at("j.xml"), "utf8")).toContain('name="algebraic rules" tests="2" failures="1"');
});
