import { expect, test } from "vitest";
import { followDumps } from "../../src/nir/logs/follow.js";
import { splitLog } from "../../src/nir/logs/log.js";
import { nir } from "../cli/nir.js";

test.each([
  ["a_pass\nPASS", "a_pass"],
  ["ns::Lower\nTEST_OK\ndone", "ns::Lower"],
  ["a_pass\nlower_TF_emission", "lower_TF_emission"],
  ["optimize", "optimize"],
])("the pass after %j is %s", (lines, pass) => {
  const log = `${nir("iadd", 0)}${lines}\n${nir("imul", 1)}`;
  expect(followDumps(splitLog(log))[1]).toMatchObject({ pass, previous: { line: 1 } });
});
