import { expect, test } from "vitest";
import { splitLog } from "../../src/nir/logs/log.js";
import { pack } from "../../src/series/batch.js";
import checkBatch from "../../src/series/worker.js";
import { compiledFrom } from "../../src/sources/entries.js";
import { nir } from "../cli/nir.js";

test("a worker does not take one pair's newer side for the next one's older", async () => {
  const side = (constant) => compiledFrom(splitLog(nir("iadd", constant), "log")[0]);
  const pairs = [0, 2].map((constant) => ({ before: side(constant), after: side(1) }));
  const findings = await checkBatch(pack(pairs, { solver: false }));
  expect(findings.map(({ verdict }) => verdict)).toEqual(["differs", "differs"]);
});
