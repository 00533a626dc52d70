import { writeFileSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { recipeFor } from "../../src/sources/git/recipe.js";
import { scratch } from "../cli/nir.js";

afterEach(() => void vi.unstubAllEnvs());

function setUp(capture) {
  const at = scratch({ "corpus/a": "", "tools/cap.sh": "old" });
  vi.stubEnv("HOME", at("."));
  vi.stubEnv("PATH", at("tools"));
  return { at, key: async () => (await recipeFor({ build: "true", capture, corpus: at("corpus") })).digest };
}

test.each(["~/tools/cap.sh {}", "cap.sh {}", "bash cap.sh {}", "sh -c '$HOME/tools/cap.sh {}'"])(
  "editing the script of %s changes the key",
  async (capture) => {
    const { at, key } = setUp(capture);
    const before = await key();
    expect(await key()).toBe(before);
    writeFileSync(at("tools/cap.sh"), "new");
    expect(await key()).not.toBe(before);
  },
);

test.each([
  ["AGX_MESA_DEBUG", true],
  ["ETNA_MESA_DEBUG", true],
  ["HK_PERFTEST", true],
  ["NIRVET_DEBUG", false],
])("%s is in the key: %s", async (name, counts) => {
  const { key } = setUp("cat {}");
  const before = await key();
  vi.stubEnv(name, "something");
  expect((await key()) !== before).toBe(counts);
});

test.each([
  ["bash FILE {}", true],
  ["compile --config=FILE {}", true],
  ["compile {} 2>> FILE", false],
])("whatever it is called, the file of %s is in the key: %s", async (command, counts) => {
  const file = scratch({ "cap.bash": "old" })("cap.bash");
  const { key } = setUp(command.replace("FILE", file));
  const before = await key();
  writeFileSync(file, "new");
  expect((await key()) !== before).toBe(counts);
});
