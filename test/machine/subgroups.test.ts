import { expect, test } from "vitest";
import { execute, store, stored } from "./nir.js";

const U = "undefined";

/** Eight lanes, whose %x is 10 + %lane. Those in the mask run the body and store its %r. */
function lanes(body, active = 0xff, subgroupSize = 8) {
  const text = `
    32 %lane = @load_local_invocation_index
    32 %x = iadd %lane, #10
    32 %offset = ishl %lane, #2
    1 %odd = bitnz %lane, #0
    1 %active = bitnz #${active}, %lane
    if %active {
      ${body}
      ${store("%r", "%offset")}
    } else {
    }`;
  const assume = { subgroupSize };
  const barrier = "@barrier (execution_scope=WORKGROUP, memory_scope=NONE, mem_semantics=NONE, mem_modes=none)";
  return stored(execute("COMPUTE", "workgroup_size: 8, 1, 1", `${barrier}\n${text}`, { assume })).filter(() => true);
}

test.each([
  ["@shuffle_xor (%x, #1)", [11, 10, 13, 12, 15, 14, 17, 16]],
  ["@shuffle_up (%x, #2)", [U, U, 10, 11, 12, 13, 14, 15]],
  ["@shuffle_down (%x, #2)", [12, 13, 14, 15, 16, 17, U, U]],
  ["@rotate (%x, #1) (cluster_size=4)", [11, 12, 13, 10, 15, 16, 17, 14]],
  ["@quad_broadcast (%x, #2)", [12, 12, 12, 12, 16, 16, 16, 16]],
  ["@quad_swap_vertical (%x)", [12, 13, 10, 11, 16, 17, 14, 15]],
  ["@reduce (%x) (reduction_op=iadd, cluster_size=4)", [46, 46, 46, 46, 62, 62, 62, 62]],
  ["@load_subgroup_lt_mask", [0, 1, 3, 7, 15, 31, 63, 127]],
])("with every lane active, %s", (operation, expected) => {
  expect(lanes(`32 %r = ${operation}`)).toEqual(expected);
});

test.each([
  ["@ballot (%odd)", [0b100010, 0b100010, 0b100010]],
  ["@read_first_invocation (%x)", [11, 11, 11]],
  ["@read_invocation (%x, #5)", [15, 15, 15]],
  ["@read_invocation (%x, #0)", [U, U, U]],
  ["@last_invocation", [5, 5, 5]],
  ["@reduce (%x) (reduction_op=iadd, cluster_size=0)", [38, 38, 38]],
  ["@inclusive_scan (%x) (reduction_op=iadd)", [11, 23, 38]],
  ["@exclusive_scan (%x) (reduction_op=imul)", [1, 11, 132]],
  ["@exclusive_scan (%x) (reduction_op=imin)", [0x7fffffff, 11, 11]],
])("with lanes 1, 2 and 5 active, %s", (operation, expected) => {
  expect(lanes(`32 %r = ${operation}`, 0b100110)).toEqual(expected);
});

test.each([
  ["@elect", 0b0110, [1, 0]],
  ["@vote_any (%odd)", 0b0110, [1, 1]],
  ["@vote_any (%odd)", 0b0101, [0, 0]],
  ["@vote_all (%odd)", 0b0110, [0, 0]],
  ["@vote_all (%odd)", 0b1010, [1, 1]],
  ["@vote_ieq (%x)", 0b0110, [0, 0]],
])("%s among the lanes of mask %i", (operation, active, expected) => {
  expect(lanes(`1 %vote = ${operation}\n32 %r = b2i32 %vote`, active)).toEqual(expected);
});

test("a workgroup splits into subgroups that do not see each other", () => {
  expect(lanes("32 %r = @read_first_invocation (%x)", 0xff, 4)).toEqual([10, 10, 10, 10, 14, 14, 14, 14]);
});

test("a lane that has left a loop takes no part until the others join it", () => {
  const body = `
    loop {
      32 %inside = @reduce (#1) (reduction_op=iadd, cluster_size=0)
      1 %first = @elect
      if %first {
        break
      } else {
      }
    }
    32 %after = @reduce (#10) (reduction_op=iadd, cluster_size=0)
    32 %r = iadd %inside, %after`;
  expect(lanes(body, 0b111)).toEqual([33, 32, 31]);
});
