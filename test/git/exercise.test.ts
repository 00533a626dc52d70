import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import which from "which";
import { newLines } from "../../src/sources/git/changed-code.js";
import { nirvet } from "../cli/nir.js";
import { makeRepo, plus0, prints, times1 } from "./repo.js";
import { standInMesa } from "./stand-in-mesa.js";

const states = ({ exercise }) => exercise.map(({ state }) => state);

test.each([
  ["a();\nb();", "/* why\n */\n  a(); // so\n\nb();", undefined],
  ["a();\nb();", "a();\n/* c();\n*/ d();\nb();", [3]],
  ['a("x // y");', 'a("x // z");', [1]],
  ["a();\nb();", "b();", []],
  ["a();\nb();", "// goes on \\\na();\nb();", []],
  ["live();\nend();", "live();\ndead();\nlive();\nend();", [2]],
])("the new code of %j in %j", (before, after, lines) => {
  expect(newLines(before, after)).toEqual(lines);
});

test("without coverage, a commit is exercised if the NIR changed at any pass", async () => {
  const repo = makeRepo({ a: `${plus0}late\n${plus0}` });
  repo.change("go the long way", `${plus0}early\n${times1}late\n${plus0}`);
  repo.commit("add a rule", { "rules.py": "wrong" });
  repo.commit("explain", { "docs/nir.rst": "", "pass.c": "/* to do */" });
  const report = await repo.run("replay", "base..");
  expect(report.results.map(({ verdict }) => verdict)).toEqual(["identical", "identical", "identical"]);
  expect([report.status, states(report)]).toEqual([0, ["exercised", "no-sign", "no-code"]]);
  expect(report.exercise[0]).toMatchObject({ shaders: 1, changedShaders: 1 });

  const flags = ["--require-exercised", "--allow-unknown", "--junit", repo.at("r.xml")];
  const { status, stdout } = await nirvet(["replay", "base..", ...repo.flags, ...flags]);
  expect(stdout).toMatch(/^No change found, but 1 commit was not exercised, as far as the NIR shows: step 2/);
  expect(status).toBe(125);
  expect(readFileSync(repo.at("r.xml"), "utf8")).toMatch(/<skipped [^]*not measured: rules.py/);
});

test("passes that vary from run to run do not make a commit look exercised", async () => {
  const repo = makeRepo();
  const turn = repo.at("turn");
  const early = `echo . >> ${turn}; echo early; cat <<END\n${times1.replace("(0x00000001)", `(0x0000000$(wc -l < ${turn}))`)}END\n`;
  repo.commit("vary", { "passes/a": `${prints(plus0)}${early}${prints(`late\n${plus0}`)}` });
  repo.commit("innocent");
  expect(states(await repo.run("replay", "HEAD^!"))).toEqual(["no-sign"]);
});

const program = (first, second) => `int main(int argc, char **argv)
{
   int result = ${first};
   if (argc > 5) {
      result += ${second};
      result *= ${second};
   }
   return result;
}
`;

test.runIf(which.sync("gcov", { nothrow: true }))("gcov tells which changed lines ran", async () => {
  const repo = makeRepo();
  repo.commit("start", { "pass.c": program("0", "1") });
  repo.commit("change dead code", { "pass.c": program("0", "2") });
  repo.commit("change both", { "pass.c": program("argc - 1", "3") });
  repo.commit("change another driver", { "other.c": program("0", "1") });
  repo.commit("change live code", { "pass.c": program("1 - argc", "3") });
  repo.commit("change it everywhere", { "pass.c": program("0", "3"), "other.c": program("1", "1") });
  const hasNoCounts = 'test ! -e "$NIRVET_BUILD/pass.gcda"';
  const build = `${hasNoCounts} && ${repo.commands.build} && cd "$NIRVET_BUILD" && nirvet-cover cc -c ../tree/pass.c && nirvet-cover cc pass.o`;
  const commands = ["--build", build, "--capture", `"$NIRVET_BUILD/a.out" && ${repo.commands.capture}`];

  const { status, exercise } = await repo.run("replay", "HEAD~5..", ...commands);
  expect(exercise).toMatchObject([
    { state: "not-exercised", files: [{ file: "pass.c", ran: [], missed: [5, 6] }] },
    { state: "partly-exercised", files: [{ file: "pass.c", ran: [3], missed: [5, 6] }] },
    { state: "not-exercised", files: [{ file: "other.c", isNotBuilt: true }] },
    { state: "exercised", files: [{ file: "pass.c", ran: [3], missed: [] }] },
    { state: "partly-exercised", files: [{ isNotBuilt: true }, { ran: [3], missed: [] }] },
  ]);
  expect(status).toBe(0);
  const { stdout } = await nirvet(["replay", "HEAD~5..", ...repo.flags, ...commands]);
  expect(stdout).toMatch(/^No change found, but 2 commits were not exercised: step 1[^]*did not run: pass.c:5-6\n/);
  expect(stdout.split("\n")[0]).toContain("; 2 commits were only partly exercised: step 2");
  expect((await repo.run("replay", "HEAD^!", ...commands, "--require-exercised")).status).toBe(125);
  expect(repo.builds()).toHaveLength(6);
});

test("a commit that leaves the libraries unchanged is not captured", async () => {
  const mesa = standInMesa();
  mesa.commit("another driver", { "src/other/rules.py": "" });
  mesa.change("refactor", times1);
  expect(states(await mesa.run("replay", "base.."))).toEqual(["not-exercised", "exercised"]);
  expect([mesa.calls("ninja").length, mesa.calls("shader_runner").length]).toEqual([3, 2]);
});
