import { readdirSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { flagsOfCheckout } from "../../src/sources/intrinsic-flags.js";
import { json, nir, nirvet, scratch } from "../cli/nir.js";
import { brief, makeRepo, plus0, prints, times3 } from "./repo.js";

/** A read that nothing uses, which may go only if it is eliminable. */
const withDead = (name: string) => plus0.replace("32    %4", `32 %9 = @${name}\n32 %4`);
/** Reads on both sides of an effect. One may stand for the other only if they are reorderable. */
const reading = (name: string, second: string) =>
  nir("iadd", 0).replace("32    %3 = iadd %1, %2", `32 %8 = @${name}\n@poke\n32 %9 = ${second}\n32 %3 = iadd %8, %9`);

const TABLE = "src/compiler/nir/nir_intrinsics.py";
const [ELIMINATE, REORDER] = ["NIR_INTRINSIC_CAN_ELIMINATE", "NIR_INTRINSIC_CAN_REORDER"];
const table = (flags: Record<string, string[]>): string => `from types import SimpleNamespace
print("a table may say something")
INTR_OPCODES = {name: SimpleNamespace(flags=flags) for name, flags in ${JSON.stringify(flags)}.items()}
`;
const SMALL = table({ gauge: [ELIMINATE, REORDER], poll: [ELIMINATE, "OTHER | MORE"], poke: [], drift: [REORDER] });
const FLAGS = { gauge: "reorderable", poll: "eliminable", poke: "effect", drift: "effect" };

function notices(): string[] {
  const lines: string[] = [];
  const spy = vi.spyOn(process.stderr, "write").mockImplementation((text) => lines.push(String(text)) > 0);
  onTestFinished(() => spy.mockRestore());
  return lines;
}

function workIn(folder: string): void {
  const spy = vi.spyOn(process, "cwd").mockReturnValue(folder);
  onTestFinished(() => spy.mockRestore());
}

describe("logs and files", () => {
  // Without the flags, the read that goes counts as an effect, and hides the difference.
  const files = { a: withDead("gauge"), b: times3, log: `nir_opt_cse\n${withDead("gauge")}nir_opt_dce\n${times3}` };
  const QUICK = ["--no-solver", "--jobs", "1"];

  test("get a purity for each intrinsic of the table", async () => {
    expect(await flagsOfCheckout(scratch({ [TABLE]: SMALL })("."), () => {})).toEqual(FLAGS);
  });

  test.each([
    ["check", "a", "b"],
    ["replay", "log"],
    ["bisect", "log"],
    ["reduce", "a", "b"],
    ["reduce", "log"],
  ])("%s %s takes the flags of --repo", async (command, ...names) => {
    const at = scratch({ ...files, [`mesa/${TABLE}`]: SMALL });
    const run = (...args: string[]) => nirvet([command, ...names.map(at), ...args, ...QUICK]);
    expect((await run()).stdout).not.toContain("differs");
    expect((await run("--repo", at("mesa"))).stdout).toContain("differs");
    expect(readdirSync(at("mesa/src/compiler/nir"))).toEqual(["nir_intrinsics.py"]);
  });

  test("take those of the checkout around the current folder, if there is one", async () => {
    const at = scratch({ ...files, [`mesa/${TABLE}`]: SMALL });
    const said = notices();
    const verdicts = [];
    for (const folder of ["mesa/src", "."]) {
      workIn(at(folder));
      verdicts.push((await json("check", at("a"), at("b"), ...QUICK)).results[0].verdict);
    }
    expect([verdicts, said]).toEqual([["differs", "unknown"], []]);
  });

  test.each([
    ["raise ValueError('no such index')", undefined, "ValueError: no such index"],
    ["OPCODES = {}", undefined, "INTR_OPCODES"],
    [SMALL, "/nowhere", "python3 is not installed"],
  ])("go on without flags if the script cannot be run: %#", async (script, path, cause) => {
    const at = scratch({ ...files, [TABLE]: script });
    const said = notices();
    if (path) vi.stubEnv("PATH", path);
    onTestFinished(() => void vi.unstubAllEnvs());
    expect((await nirvet(["check", at("a"), at("b"), "--repo", at("."), ...QUICK])).status).toBe(125);
    expect(said).toEqual([expect.stringMatching(new RegExp(`^nirvet: .*nir_intrinsics.py.*${cause}.*\\n$`))]);
  });
});

test("a pair of commits gets the less free of their flags", async () => {
  const shaders = (isOptimised: boolean) =>
    Object.fromEntries(
      ["gauge", "poll", "fresh"].flatMap((name) => [
        [`dead-${name}`, isOptimised ? plus0 : withDead(name)],
        [`shared-${name}`, reading(name, isOptimised ? "mov %8" : `@${name}`)],
      ]),
    );
  const repo = makeRepo(shaders(true));
  const said = notices();
  const step = (script: string, isOptimised: boolean): string => {
    const passes = Object.entries(shaders(isOptimised)).map(([name, text]) => [`passes/${name}`, prints(text)]);
    return repo.commit("step", { [TABLE]: script, ...Object.fromEntries(passes) });
  };
  step(table({ gauge: [ELIMINATE, REORDER], poll: [ELIMINATE] }), false);
  step(table({ gauge: [ELIMINATE], poll: [ELIMINATE, REORDER], fresh: [ELIMINATE, REORDER] }), true);
  step("import sys; sys.exit(3)", false);
  step("import sys; sys.exit(3)", true);
  workIn(repo.folder);
  const { results } = await repo.run("replay", "base..HEAD");
  const decided = results.filter(({ verdict }) => verdict !== "unknown").map(brief);
  expect(decided).toEqual(
    ["dead-fresh", "dead-gauge", "dead-poll", "shared-fresh"].map((name) => `2 ${name} preserved`),
  );
  expect(said).toHaveLength(1);
  expect(repo.git("status", "--porcelain", "--ignored")).toBe("");
});
