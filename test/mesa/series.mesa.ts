// MESA_SOURCE=/path/to/mesa-25.0.7 npm run test:mesa -- series
import { afterAll, beforeAll, expect, test as anyRelease } from "vitest";
import { checkOutRelease, cleanUp, commit, git, nirvet as run, version } from "./checkout.js";
import { BROKEN, COMMITS, MISCOMPILE, VALID } from "./commits.js";

const test = anyRelease.runIf(version.startsWith("25.0."));
const nirvet = (command: string) => run(command, "release..HEAD", "--corpus", "test/mesa/shaders");

beforeAll(async () => {
  await checkOutRelease();
  for (const { subject, file, edit } of COMMITS) await commit(subject, file, edit);
});

afterAll(cleanUp);

test("bisect names the bad commit and its pass", async () => {
  const { status, results, undecided, builds } = await nirvet("bisect");
  const hash = await git("rev-parse", `HEAD^{/${MISCOMPILE}}`);
  expect(results).toMatchObject([
    {
      shader: "average.shader_test/shader.frag",
      verdict: "differs",
      step: { name: MISCOMPILE, commit: hash },
      pass: { name: "nir_opt_algebraic_late" },
      fixes: `Fixes: ${hash.slice(0, 12)} ("${MISCOMPILE}")`,
    },
  ]);
  expect(results[0].pass.firstName).toBeUndefined();
  expect([status, undecided]).toEqual([1, []]);
  // The two ends, the halvings, and one for stepping around the broken commit.
  expect(builds).toBeLessThanOrEqual(2 + Math.ceil(Math.log2(COMMITS.length)) + 1);
});

test("replay clears the good commits, and reports the broken one as broken", async () => {
  const { status, results } = await nirvet("replay");
  const at = (subject: string) => results.filter(({ step }) => step.name === subject);
  for (const { subject } of COMMITS) {
    const statuses = [...new Set(at(subject).map((result) => result.status))].sort();
    const expected = { [BROKEN]: ["undecided"], [MISCOMPILE]: ["preserved", "unexpected"] }[subject] ?? ["preserved"];
    expect(statuses, subject).toEqual(expected);
  }
  expect(at(BROKEN)[0]).toMatchObject({ cause: { kind: "build" }, reason: expect.stringContaining("shadre") });
  // The new optimisations did fire, which only the Mesa just built can have done.
  for (const subject of VALID) {
    const changed = at(subject).filter(({ verdict }) => verdict !== "identical");
    expect(changed.map(({ shader }) => shader)).toEqual(["bit-sums.shader_test/shader.frag"]);
  }
  expect(status).toBe(1);
});

test("a second run builds nothing, and the checkout is as it was", async () => {
  expect((await nirvet("replay")).builds).toBe(0);
  expect(await git("status", "--porcelain", "--ignored")).toBe("");
});
