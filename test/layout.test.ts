// Runs the project's import rules on small trees that break them.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";

const root = path.resolve(import.meta.dirname, "..");

/** The rules broken by a source tree with just these imports, each written `from > to`. */
function violations(imports: string[]): string[] {
  const folder = mkdtempSync(path.join(tmpdir(), "nirvet-layout-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const edges = imports.map((edge) => edge.split(" > "));
  for (const name of new Set(edges.flat())) {
    const file = path.join(folder, "src", `${name}.ts`);
    const targets = edges.filter(([from]) => from === name).map(([, to]) => path.relative(path.dirname(name), to));
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, [...targets.map((to) => `import "./${to}.js";`), "export {};"].join("\n"));
  }
  writeFileSync(path.join(folder, "tsconfig.json"), "{}");
  const args = ["src", "--config", path.join(root, ".dependency-cruiser.js"), "--output-type", "json"];
  const { stdout } = spawnSync(path.join(root, "node_modules/.bin/depcruise"), args, { cwd: folder, encoding: "utf8" });
  const { summary } = JSON.parse(stdout);
  expect(summary.totalDependenciesCruised).toBe(imports.length);
  expect(summary.error).toBe(summary.violations.length);
  return summary.violations.map(({ rule, from, to }) => `${rule.name}: ${from} > ${to}`).sort();
}

test("the trusted base may not import a heuristic, even from a layer below", () => {
  const imports = ["link/bind > link/learned", "prove/goals > execute/machine", "prove/solver/attempt > link/doubts"];
  expect(violations(imports)).toEqual([
    "trusted-imports-untrusted: src/link/bind.ts > src/link/learned.ts",
    "trusted-imports-untrusted: src/prove/goals.ts > src/execute/machine.ts",
    "trusted-imports-untrusted: src/prove/solver/attempt.ts > src/link/doubts.ts",
  ]);
});

test("the policy may call heuristics, the solver may suggest inputs, and heuristics may use the base", () => {
  const imports = ["check/inquiry > search/tester", "prove/solver/attempt > prove/solver/pins"];
  expect(violations([...imports, "link/learned > link/bind"])).toEqual([]);
});

test("an import of a later layer, and a cycle, are errors", () => {
  expect(violations(["series/judge > cli/main", "report/a > report/b", "report/b > report/a"])).toEqual([
    "no-cycles: src/report/a.ts > src/report/b.ts",
    "series-imports-upward: src/series/judge.ts > src/cli/main.ts",
  ]);
});
