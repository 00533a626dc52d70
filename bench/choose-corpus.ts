// Chooses the generated part of the default corpus: the fewest programs that make the most passes change something.
// npx tsx bench/choose-corpus.ts MESA_CHECKOUT [PROGRAMS]
import { rm } from "node:fs/promises";
import { openBuilds } from "../src/hunt/drivers/builds.js";
import type { Driver } from "../src/hunt/drivers/driver.js";
import { offeredFeatures } from "../src/hunt/drivers/offered.js";
import { filesOf, writeFiles } from "../src/hunt/findings.js";
import { drawInputs } from "../src/hunt/generate/inputs.js";
import { generateProgram } from "../src/hunt/generate/program.js";
import { testOf, type Test } from "../src/hunt/shader-test.js";
import { followDumps } from "../src/nir/logs/follow.js";
import type { Dump } from "../src/nir/logs/log.js";
import { asset } from "../src/sources/git/preset-files.js";

interface Candidate {
  seed: number;
  test: Test;
  /** Each pass that changed a shader, with the stage. */
  passes: Set<string>;
}

function changingPasses(dumps: Dump[]): Set<string> {
  const body = (dump?: Dump): string | undefined => dump?.text.slice(dump.text.indexOf("\ndecl_"));
  const steps = followDumps(dumps).filter(
    ({ dump, previous, pass }) => pass && previous && body(dump) !== body(previous),
  );
  return new Set(steps.map(({ pass, dump }) => `${pass} ${dump.stage}`));
}

async function candidatesOn(driver: Driver, count: number): Promise<Candidate[]> {
  const features = await offeredFeatures(driver);
  const candidates: Candidate[] = [];
  for (let seed = 0; seed < count; seed++) {
    const program = generateProgram(seed, features);
    const test = testOf(program, drawInputs(program, seed, 1));
    const { fate, dumps } = await driver.capture(test);
    if (fate.kind === "passed") candidates.push({ seed, test, passes: changingPasses(dumps) });
  }
  return candidates;
}

function chooseGreedily(candidates: Candidate[]): Candidate[] {
  const [chosen, covered] = [[] as Candidate[], new Set<string>()];
  const gain = ({ passes }: Candidate): number => [...passes].filter((it) => !covered.has(it)).length;
  for (;;) {
    const best = candidates.sort((a, b) => gain(a) - gain(b)).pop();
    if (!best || gain(best) === 0) return chosen;
    chosen.push(best);
    for (const pass of best.passes) covered.add(pass);
  }
}

const [repo, count = "200"] = process.argv.slice(2);
const plan = {
  commits: { before: "HEAD", after: "HEAD" },
  settings: { repo, preset: "softpipe", cache: process.env.NIRVET_CACHE },
};
const builds = await openBuilds(plan, () => {}, console.error);
await builds.use(0, async (build) => {
  if (!("driver" in build)) throw new Error(build.reason);
  const chosen = chooseGreedily(await candidatesOn(build.driver, Number(count)));
  await rm(asset("generated"), { recursive: true, force: true });
  for (const { seed, test } of chosen) await writeFiles(asset("generated"), filesOf(test, `seed-${seed}`, "gl"));
  const passes = new Set(chosen.flatMap((it) => [...it.passes].map((pass) => pass.split(" ")[0])));
  console.log(`${chosen.length} programs, changed by ${passes.size} passes: ${[...passes].sort().join(" ")}`);
});
