import { expect, test } from "vitest";
import { checkPairs } from "../../src/series/pairs.js";
import { pairInputs } from "../../src/sources/files.js";
import { scratch } from "../cli/nir.js";

const member = (id, name) => `
    32 %${id} = deref_var &${name} (push_const float)
    32 %${id + 1} = @load_deref (%${id}) (access=none)`;
const pushed = (id, base) => `
    32 %${id + 1} = @load_push_constant (%0) (base=${base}, range=4, align_mul=4, align_offset=0)`;

const dump = (pass, loads, op = "fmul") => `${pass}
shader: MESA_SHADER_FRAGMENT
source_blake3: {0x1, 0x2, 0x3, 0x4, 0x5, 0x6, 0x7, 0x8}
min_subgroup_size: 1
decl_var push_const INTERP_MODE_NONE none float spare
decl_var push_const INTERP_MODE_NONE none float gain
decl_function main () (entrypoint)

impl main {
    block b0:
    32 %0 = load_const (0x0)${loads}
    32 %5 = @load_vector_arg_amd (base=0, arg_upper_bound_u32_amd=0)
    32 %6 = ${op} %4, %5
    @store_output (%6, %0) (base=0, wrmask=x, component=0, src_type=float32, io location=FRAG_RESULT_DATA0 slots=1)
}

`;

const start = dump("front_end", member(1, "spare") + member(3, "gain"));
const pruned = (op) => dump("prune", member(3, "gain"), op);
const unoptimised = start + dump("lay_out", pushed(1, 0) + pushed(3, 4));

async function checkLogs(a, b) {
  const file = scratch({ a, b });
  const [result, ...others] = await checkPairs((await pairInputs(file("a"), file("b"))).pairs, { solver: false });
  expect(others).toEqual([]);
  return result;
}

test("logs bridge two builds whose layouts moved with an optimisation", async () => {
  const optimised = start + pruned() + dump("lay_out", pushed(3, 0));
  expect(await checkLogs(unoptimised, optimised)).toMatchObject({
    verdict: "tested",
    assumption: expect.stringContaining("layout"),
  });
});

test("the same last dumps without their logs differ", async () => {
  const [a, b] = [dump("lay_out", pushed(1, 0) + pushed(3, 4)), dump("lay_out", pushed(3, 0))];
  expect((await checkLogs(a, b)).verdict).toBe("differs");
});

test("builds that part where the layout is chosen are compared directly", async () => {
  const wrong = start + dump("lay_out", pushed(1, 0) + pushed(3, 0));
  expect((await checkLogs(unoptimised, wrong)).verdict).toBe("differs");
});

test("a wrong step after the layouts have moved is named", async () => {
  const wrong = start + pruned() + dump("lay_out", pushed(3, 0)) + dump("combine", pushed(3, 0), "fadd");
  const { verdict, reason } = await checkLogs(unoptimised, wrong);
  expect([verdict, reason.split(":")[0]]).toEqual(["differs", "in combine"]);
});

test("an undecided step leaves a moved layout unknown", async () => {
  const open = start + pruned() + dump("lay_out", pushed(3, 0)) + dump("combine", pushed(3, 0), "ffrobnicate");
  const { verdict, reason } = await checkLogs(unoptimised, open);
  expect(verdict).toBe("unknown");
  expect(reason).toContain("frobnicate");
});
