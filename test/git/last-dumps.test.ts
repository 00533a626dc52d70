import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { nir } from "../cli/nir.js";
import { brief, plus0, prints, times1, times3 } from "./repo.js";
import { standInMesa } from "./stand-in-mesa.js";

/** A compiler that prints as softpipe does, and notes for which file it was asked for a pass log. */
function withDriver() {
  const mesa = standInMesa({ a: plus0, b: plus0 });
  const notes = mesa.at("logs-taken");
  const compiler = (name, last, { early = plus0, printed = last, pass = "late" } = {}) => ({
    [`passes/${name}`]: `if test "$NIR_DEBUG" = tgsi; then\n${prints(printed)}else
printf ${name} >> ${notes}\n${prints(`${plus0}early\n${early}${pass}\n${last}`)}fi\n`,
  });
  const taken = () => {
    const names = readFileSync(notes, "utf8");
    writeFileSync(notes, "");
    return names;
  };
  mesa.commit("start", { ...compiler("a", plus0), ...compiler("b", plus0) });
  mesa.git("tag", "--force", "base");
  return { mesa, compiler, taken };
}

test("after the base, a pass log is taken only where the last dump changed", async () => {
  const { mesa, compiler, taken } = withDriver();
  mesa.commit("go the long way", compiler("a", plus0, { early: times1 }));
  mesa.commit("break", compiler("b", times3));
  const { results, exercise } = await mesa.run("replay", "base..", "--last-dumps");
  expect(results.filter(({ verdict }) => verdict !== "identical").map(brief)).toEqual(["2 b.shader_test differs"]);
  expect(results.at(-1).pass.name).toBe("late");
  expect(taken()).toBe("abb");
  expect(exercise).toMatchObject([
    { state: "no-sign", lastDumpsOnly: true, reason: expect.stringContaining("no shader's last dump changed") },
    { state: "exercised", changedShaders: 1 },
  ]);

  const builds = mesa.calls("ninja").length;
  await mesa.run("replay", "base..", "--last-dumps");
  expect(mesa.calls("ninja")).toHaveLength(builds);

  // The logs that stood in must not pass for these commits' own.
  expect((await mesa.run("replay", "base..")).exercise[0]).toMatchObject({ state: "exercised", changedShaders: 1 });
});

test("bisect blames with the culprit's own log, and takes no more of a file that its ends agree on", async () => {
  const { mesa, compiler, taken } = withDriver();
  mesa.commit("rename", compiler("b", plus0, { pass: "later" }));
  mesa.commit("break", compiler("b", times3, { pass: "later" }));
  mesa.commit("rename again", compiler("b", times3, { pass: "last" }));
  const { results } = await mesa.run("bisect", "base..");
  expect(results).toMatchObject([{ step: { name: "break" }, pass: { name: "later" } }]);
  expect(taken()).toBe("abbbb");
});

test.each([
  ["nothing", ""],
  ["another shader", nir("iadd", 0, "VERTEX")],
])("a change is found where the driver prints %s", async (_, printed) => {
  const { mesa, compiler } = withDriver();
  mesa.commit("print less", compiler("a", plus0, { printed }));
  mesa.commit("break", compiler("a", times3, { printed }));
  expect((await mesa.run("bisect", "HEAD^!")).results.map(brief)).toEqual(["1 a.shader_test differs"]);
});
