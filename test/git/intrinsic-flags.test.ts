import { readdirSync } from "node:fs";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import type { CheckOptions } from "../../src/check/outcome.js";
import { json, nirvet, scratch } from "../cli/nir.js";
import { makeRepo, plus0, prints, times1, times3 } from "./repo.js";

const { checks } = vi.hoisted(() => ({ checks: [] as CheckOptions[] }));
vi.mock("../../src/check/check.js", async (original) => {
  const actual = await original<typeof import("../../src/check/check.js")>();
  const check: typeof actual.check = (before, after, options = {}) => {
    checks.push(options);
    return actual.check(before, after, options);
  };
  return { ...actual, check };
});
beforeEach(() => void checks.splice(0));
const given = (): unknown[] => checks.map(({ intrinsics }) => intrinsics);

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
  const files = { a: plus0, b: times3, log: `nir_opt_cse\n${plus0}nir_opt_dce\n${times3}` };
  const QUICK = ["--no-solver", "--jobs", "1"];

  test.each([
    ["check", "a", "b"],
    ["replay", "log"],
    ["bisect", "log"],
    ["reduce", "a", "b"],
    ["reduce", "log"],
  ])("%s %s takes the flags of --repo", async (command, ...names) => {
    const at = scratch({ ...files, [`mesa/${TABLE}`]: SMALL });
    await json(command, ...names.map(at), "--repo", at("mesa"), ...QUICK);
    expect(given()[0]).toEqual(FLAGS);
    expect(new Set(given()).size).toBe(1);
    expect(readdirSync(at("mesa/src/compiler/nir"))).toEqual(["nir_intrinsics.py"]);
  });

  test("take those of the checkout around the current folder, if there is one", async () => {
    const at = scratch({ ...files, [`mesa/${TABLE}`]: SMALL });
    const said = notices();
    for (const folder of ["mesa/src", "."]) {
      workIn(at(folder));
      await json("check", at("a"), at("b"), ...QUICK);
    }
    expect([given(), said]).toEqual([[FLAGS, undefined], []]);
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
    expect((await nirvet(["check", at("a"), at("b"), "--repo", at("."), ...QUICK])).status).toBe(1);
    expect(given()).toEqual([undefined]);
    expect(said).toEqual([expect.stringMatching(new RegExp(`^nirvet: .*nir_intrinsics.py.*${cause}.*\\n$`))]);
  });
});

test("a pair of commits gets the less free of their flags", async () => {
  const repo = makeRepo();
  const said = notices();
  const step = (script: string, nir: string): string =>
    repo.commit("step", { [TABLE]: script, "passes/a": prints(nir) });
  step(table({ gauge: [ELIMINATE, REORDER], poll: [ELIMINATE] }), times1);
  step(table({ gauge: [ELIMINATE], poll: [ELIMINATE, REORDER], fresh: [ELIMINATE, REORDER] }), plus0);
  step("import sys; sys.exit(3)", times1);
  repo.change("still broken", plus0);
  workIn(repo.folder);
  await repo.run("replay", "base..HEAD");
  const both = { gauge: "eliminable", poll: "eliminable", fresh: "reorderable" };
  expect(given().filter(Boolean)).toEqual([both]);
  expect(said).toHaveLength(1);
  expect(repo.git("status", "--porcelain", "--ignored")).toBe("");
});
