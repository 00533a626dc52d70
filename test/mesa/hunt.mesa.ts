// MESA_SOURCE=/path/to/mesa-22.3.6 npm run test:mesa -- hunt
import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { scratch } from "../cli/nir.js";
import { checkOutRelease, cleanUp, commit, nirvet } from "./checkout.js";

const UNROLL = "src/compiler/nir/nir_opt_loop_unroll.c";
const hunt = (...args: string[]) => nirvet("hunt", ...args, "--preset", "softpipe", "--out", scratch({})("out"));

beforeAll(checkOutRelease);
afterAll(cleanUp);

test("Mesa compiles what is generated, and the executor agrees with softpipe", async () => {
  const { results, executor } = await hunt("--programs", "300", "--minutes", "3");
  expect(results.filter(({ symptom }) => symptom === "refused" || symptom === "disagreement")).toEqual([]);
  expect(executor.agreed).toBeGreaterThan(0);
});

test("given no shader, it finds the commit that breaks loop unrolling", async () => {
  await commit("nir: add a counter", UNROLL, (text) => `${text}\nunsigned nir_loops_unrolled;\n`);
  const culprit = await commit("nir: clone a loop's body once less", UNROLL, (text) =>
    text.replace(/(num_times_to_clone = [^;]*) \+ 1;/, "$1;"),
  );
  await commit("nir: add another counter", UNROLL, (text) => `${text}\nunsigned nir_loops_kept;\n`);

  const { status, results, reach } = await hunt("release..HEAD");
  expect(results[0]).toMatchObject({ pass: "nir_opt_loop_unroll", commits: [{ commit: culprit }] });
  expect(readFileSync(results[0].files[0], "utf8")).toMatch(/^probe /m);
  expect(reach.files).toMatchObject([{ file: UNROLL, missed: [] }]);
  expect(status).toBe(1);
});
