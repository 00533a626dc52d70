import { chmodSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { nirvet, scratch } from "../cli/nir.js";

function withPrograms(programs: Record<string, string>) {
  const at = scratch(Object.fromEntries(Object.entries(programs).map(([name, text]) => [name, `#!/bin/sh\n${text}`])));
  for (const name of Object.keys(programs)) chmodSync(at(name), 0o755);
  vi.stubEnv("PATH", at("."));
  onTestFinished(() => void vi.unstubAllEnvs());
  return at;
}

test("names what is missing or too old, and its package", async () => {
  const at = withPrograms({ git: "echo git version 2.40.1", meson: "echo 0.52.1", ninja: "", "pkg-config": "exit 1" });
  const { status, stdout } = await nirvet(["doctor", "--piglit", at("none")]);
  expect(stdout).toMatch(/^\d+ missing\. Run this in a Mesa checkout/);
  expect(stdout).toMatch(/ok +git .*2\.40\.1/);
  expect(stdout).toMatch(/missing +meson .*0\.52\.1 is too old/);
  expect(stdout).toMatch(/apt install util-linux meson .*piglit bison .*libglvnd-dev /);
  expect(stdout).not.toMatch(/apt install.*(ninja|ccache)/);
  expect(status).toBe(125);
});

test("commands of the user's own need only git and flock", async () => {
  withPrograms({ git: "echo git version 2.40.1", flock: "" });
  expect((await nirvet(["doctor", "--capture", "cat {}"])).status).toBe(0);
});
