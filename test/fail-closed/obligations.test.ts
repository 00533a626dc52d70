import { describe, expect, test } from "vitest";
import { compute, judge, PROVED, store, uniform, unknown } from "./pairs.js";

const load = (result: string, buffer: string, offset: string, access = "none") =>
  `32 ${result} = @load_ssbo (${buffer}, ${offset}) (access=${access}, align_mul=4, align_offset=0)`;

describe("a barrier", () => {
  const barrier = (scope = "DEVICE", semantics = "ACQ|REL") =>
    `@barrier (execution_scope=NONE, memory_scope=${scope}, mem_semantics=${semantics}, mem_modes=ssbo)`;
  const flag = "32 %flag = @ssbo_atomic (#1, #0, #1) (access=coherent, atomic_op=iadd)";
  const payload = load("%data", "#1", "#4", "coherent");
  const reader = (...lines: string[]) => compute([flag, ...lines, "32 %v = iadd %flag, %data", store("%v")]);
  const writer = (...lines: string[]) => compute([...lines, flag]);
  const acquiring = reader(barrier(), payload);

  test.each([
    ["is passed by the load", reader(payload, barrier())],
    ["is removed", reader(payload)],
    ["gets a narrower scope", reader(barrier("WORKGROUP"), payload)],
    ["no longer acquires", reader(barrier("DEVICE", "REL"), payload)],
  ])("that orders a load and %s is a hazard", async (_, after) => {
    expect(await judge(acquiring, after)).toMatch(unknown("new-hazard", "reads ssbo 1 at byte 4 without the barrier"));
  });

  test("that releases a store may not be passed by it", async () => {
    const found = await judge(writer(store("#7"), barrier()), writer(barrier(), store("#7")));
    expect(found).toMatch(unknown("new-hazard", "without the barrier that released"));
  });

  test("may get a wider scope", async () => {
    expect(await judge(reader(barrier("WORKGROUP"), payload), acquiring)).toMatch(/^tested: /);
  });
});

describe("a load that may fault", () => {
  const global = (access: string) => `32 %v = @load_global (%p) (access=${access}, align_mul=4, align_offset=0)`;
  const start = [uniform("%x"), uniform("%y", 4), "64 %p = u2u64 %y", "1 %c = ine %x, #0"];
  const branch = (...lines: string[]) => ["if %c {", ...lines, store("%v"), "} else {", "}"];
  const guarded = (access: string) => compute([...start, ...branch(global(access))]);
  const hoisted = (access: string) => compute([...start, global(access), ...branch()]);
  const SPECULATABLE = "readonly|reorderable|speculatable";

  test("may not leave its branch", async () => {
    expect(await judge(guarded("none"), hoisted("none"))).toMatch(unknown("new-hazard", "global"));
  });

  test("may sink into one", async () => {
    expect(await judge(hoisted("none"), guarded("none"))).toMatch(PROVED);
  });

  test("may leave it if it is speculatable", async () => {
    expect(await judge(guarded(SPECULATABLE), hoisted(SPECULATABLE))).toMatch(PROVED);
  });

  test("may not become speculatable inside it", async () => {
    const found = await judge(guarded("readonly|reorderable"), guarded(SPECULATABLE));
    expect(found).toMatch(unknown("new-hazard", "now promises speculatable"));
  });
});

describe("a buffer's index", () => {
  const start = ["32 %id = @load_local_invocation_index", "32 %at = ishl %id, #2", "1 %c = ult %id, #2"];
  const shader = (lines: string[]) => compute([...start, ...lines, store("%v", "%at")], "", 4);
  const selectsValue = shader([load("%a", "#1", "#0"), load("%b", "#2", "#0"), "32 %v = bcsel %c, %a, %b"]);
  const selectsIndex = (access: string) => shader(["32 %i = bcsel %c, #1, #2", load("%v", "%i", "#0", access)]);

  test("may not start to differ between lanes", async () => {
    expect(await judge(selectsValue, selectsIndex("none"))).toMatch(unknown("new-hazard", "must be uniform"));
  });

  test("may if the load is non-uniform", async () => {
    expect(await judge(selectsValue, selectsIndex("non-uniform"))).toMatch(PROVED);
  });

  test("may not lose non-uniform", async () => {
    expect(await judge(selectsIndex("non-uniform"), selectsIndex("none"))).toMatch(unknown("new-hazard", "uniform"));
  });
});
