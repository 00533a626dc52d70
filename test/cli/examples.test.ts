// The manual shows parts of what nirvet prints for the logs in docs/examples.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { nirvet } from "./nir.js";

const root = path.resolve(import.meta.dirname, "../..");
const examples = globSync("docs/**/*.md", { cwd: root, absolute: true })
  .flatMap((page) => [
    ...readFileSync(page, "utf8").matchAll(/^\$ nirvet replay (docs\/examples\/\S+)(.*)\n([^`]*)```/gm),
  ])
  .map(([, log, options, shown]) => ({ log, options: options.split(" ").filter(Boolean), shown }));

test("each example log is shown", () => {
  const logs = readdirSync(path.join(root, "docs/examples")).map((name) => `docs/examples/${name}`);
  expect(examples.map(({ log }) => log).sort()).toEqual(logs.sort());
});

test.each(examples)("$log prints what the manual shows", async ({ log, options, shown }) => {
  const { stdout } = await nirvet(["replay", path.join(root, log), ...options]);
  for (const part of shown.split("...\n")) expect(stdout).toContain(part);
});
