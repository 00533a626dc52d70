import { existsSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import "../../src/vitest.js";
import { scratch } from "../cli/nir.js";
import { shaderOf, SUBTRACT } from "./fixture.js";

const SAME = shaderOf("32 %2 = ineg %1; 32 %9 = iadd %0, %2");
const OTHER = shaderOf("32 %9 = iadd %0, %1");
const HALF_DEFINED = shaderOf(
  "32 %2 = undefined; 1 %3 = ult %0, %1; 32 %4 = isub %0, %1; 32 %5 = iadd %4, %2; 32 %9 = bcsel %3, %4, %5",
);
const UNSUPPORTED = shaderOf("32 %9 = ifrobnicate %0, %1");
const options = { solver: false };

/** What vitest derives from --update and from CI. */
function setUpdate(mode: "all" | "new" | "none") {
  const state = expect.getState().snapshotState;
  const before = state._updateSnapshot;
  expect(before).toMatch(/^(all|new|none)$/);
  state._updateSnapshot = mode;
  onTestFinished(() => void (state._updateSnapshot = before));
}

test("equivalence passes, or fails with a counterexample", async () => {
  await expect(SAME).toBeEquivalentShader(SUBTRACT, options);
  await expect(OTHER).not.toBeEquivalentShader(SUBTRACT, options);
  await expect(expect(OTHER).toBeEquivalentShader(SUBTRACT, options)).rejects.toThrow(/differs[^]* = 0x[^]*before/);
});

test("refinement goes one way, and equivalence both", async () => {
  await expect(SUBTRACT).toRefineShader(HALF_DEFINED, options);
  await expect(SUBTRACT).not.toBeEquivalentShader(HALF_DEFINED, options);
});

test("unknown satisfies neither a matcher nor its negation", async () => {
  await expect(expect(UNSUPPORTED).toRefineShader(SUBTRACT, options)).rejects.toThrow("unknown");
  await expect(expect(UNSUPPORTED).not.toRefineShader(SUBTRACT, options)).rejects.toThrow("unknown");
});

test("a snapshot is written when new, compared by meaning, and rewritten only on update", async () => {
  const file = scratch({})("deep/a.nir");
  setUpdate("new");
  await expect(SUBTRACT).toMatchShaderSnapshot(file, options);
  await expect(SAME).toMatchShaderSnapshot(file, options);
  await expect(expect(OTHER).toMatchShaderSnapshot(file, options)).rejects.toThrow("differs");
  expect(readFileSync(file, "utf8")).toContain("isub");
  setUpdate("all");
  await expect(OTHER).toMatchShaderSnapshot(file, options);
  expect(readFileSync(file, "utf8")).not.toContain("isub");
});

test("CI writes no snapshot, and nothing overwrites a file that is not one", async () => {
  const at = scratch({ "notes.nir": "mine" });
  setUpdate("none");
  await expect(expect(SUBTRACT).toMatchShaderSnapshot(at("a.nir"))).rejects.toThrow("missing");
  expect(existsSync(at("a.nir"))).toBe(false);
  setUpdate("all");
  await expect(expect(SUBTRACT).toMatchShaderSnapshot(at("notes.nir"))).rejects.toThrow("left alone");
});
