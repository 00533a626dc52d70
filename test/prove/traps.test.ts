import { describe, expect, test } from "vitest";
import { lowerPair } from "../../src/link/pair.js";
import { element, get, out, pairOf, provedBy, read, repeat, set, shader, when, write } from "./pairs.js";

const result = (...lines) => [lines, out("%r")];
const UNDEF = "32 %u = undefined";
const LANE = "32 %lane = @load_subgroup_invocation";
const ODD = [LANE, "32 %bit = iand %lane, #1", "1 %odd = ine %bit, #0"];
const BARRIER = "@barrier (execution_scope=WORKGROUP, memory_scope=WORKGROUP, mem_semantics=ACQ|REL)";
const EMIT = "@emit_vertex (stream_id=0)";
const varying = (value, component = 0) => out(value, "VARYING_SLOT_VAR0", component);
const atomic = (name, buffer) => `32 ${name} = @ssbo_atomic (${buffer}, #0, #1) (access=none, atomic_op=iadd)`;
const summing = (limit, ...step) =>
  result(set("%v", "#0"), repeat(limit, get("%old", "%v"), step, set("%v", "%new")), get("%r", "%v"));

describe("a refinement is proved, and its reverse is not", () => {
  test.each([
    ["an undefined value made zero", result(UNDEF, "32 %r = bcsel %c, %x, %u"), result("32 %r = bcsel %c, %x, #0")],
    ["a select resolved to its defined arm", result(UNDEF, "32 %r = bcsel %c, %x, %u"), out("%x")],
    ["an undefined value that cancels", result(UNDEF, "32 %k = isub %u, %u", "32 %r = iadd %x, %k"), out("%x")],
    ["a variable initialised", result(when("%c", set("%v", "%x")), get("%r", "%v")), out("%x")],
    ["an output written on every path", when("%c", out("%x")), out("%x")],
    ["a division that cancels", result("32 %q = udiv %y, %z", "32 %k = ixor %q, %q", "32 %r = iadd %x, %k"), out("%x")],
    ["a conversion that cancels", result("32 %q = f2i32 %y", "32 %k = ixor %q, %q", "32 %r = iadd %x, %k"), out("%x")],
    [
      "a branch on an undefined value removed",
      [UNDEF, "1 %b = ieq %u, #0", when("%c", when("%b", out("%x"), out("%x")), out("%x"))],
      out("%x"),
    ],
    ["a store out of bounds removed", result(element("%p", "%y"), set("%p", "%x"), get("%r", "%p")), out("%x")],
    ["a promise not to wrap dropped", result("32 %r = iadd.nuw %x, %y"), result("32 %r = iadd %x, %y")],
    ["an operation made exact", result("32 %r = fadd %x, %y"), result("32 %r = fadd! %x, %y")],
    ["a product with one dropped", result("32 %r = fmul %x, #1.0"), out("%x")],
    ["a derivative made fine", result(LANE, "32 %r = @ddx (%lane)"), result(LANE, "32 %r = @ddx_fine (%lane)")],
    [
      "a derivative taken out of a divergent branch",
      [ODD, when("%odd", result("32 %r = @ddx_fine (%lane)"))],
      [ODD, "32 %r = @ddx_fine (%lane)", when("%odd", out("%r"))],
    ],
    [
      "a derivative taken before a lane terminates",
      result(ODD, "@terminate_if (%odd)", "32 %r = @ddx_fine (%lane)"),
      result(ODD, "32 %r = @ddx_fine (%lane)", "@terminate_if (%odd)"),
    ],
    [
      "an output set again after a vertex",
      [varying("%x"), EMIT, EMIT],
      [varying("%x"), EMIT, varying("%x"), EMIT],
      "GEOMETRY",
    ],
  ])("%s", async (_, loose, firm, stage = "FRAGMENT") => {
    expect(await provedBy(pairOf(loose, firm, stage))).not.toBe("nothing");
    expect(await provedBy(pairOf(firm, loose, stage))).toBe("nothing");
  });
});

test("a value packed beside an undefined one is not undefined", async () => {
  const before = result(UNDEF, "64 %p = pack_64_2x32_split %x, %u", "32 %r = unpack_64_2x32_split_x %p");
  expect(await provedBy(pairOf(before, out("%x")))).toBe("normaliser");
  expect(await provedBy(pairOf(before, out("%y")))).toBe("nothing");
});

test("a clamp of an undefined value stays in its range", async () => {
  const before = result(UNDEF, "32 %r = fsat %u");
  expect(await provedBy(pairOf(before, out("#0.0")))).toBe("normaliser");
  expect(await provedBy(pairOf(before, out("#7.0")))).toBe("nothing");
});

describe("neither direction is proved for", () => {
  test.each([
    [
      "an exact sum reassociated",
      result("32 %a = fadd! %x, %y", "32 %r = fadd! %a, %z"),
      result("32 %a = fadd! %y, %z", "32 %r = fadd! %x, %a"),
    ],
    [
      "an exact product fused",
      result("32 %a = fmul! %x, %y", "32 %r = fadd! %a, %z"),
      result("32 %r = ffma! %x, %y, %z"),
    ],
    ["an exact sum with zero", result("32 %a = fsin %x", "32 %r = fadd! %a, #0.0"), result("32 %r = fsin %x")],
    [
      "a comparison inverted despite NaN",
      result("32 %r = fge32 %x, %y"),
      result("32 %a = flt32 %x, %y", "32 %r = inot %a"),
    ],
    ["a store moved across a demotion", [write("%x"), "@demote_if (%c)"], ["@demote_if (%c)", write("%x")]],
    ["a store moved across a termination", [write("%x"), "@terminate_if (%c)"], ["@terminate_if (%c)", write("%x")]],
    ["a discard dropped", [out("%x"), "@demote_if (%c)"], out("%x")],
    [
      "the helper flag read before a demotion",
      [ODD, "@demote_if (%odd)", "1 %h = @is_helper_invocation", "32 %f = b2f32 %h", result("32 %r = @ddx_fine (%f)")],
      [ODD, "1 %h = @is_helper_invocation", "@demote_if (%odd)", "32 %f = b2f32 %h", result("32 %r = @ddx_fine (%f)")],
    ],
    [
      "a load forwarded from a store that a helper skips",
      result(LANE, write("%lane"), read("%f"), "32 %r = @ddx_fine (%f)"),
      result(LANE, write("%lane"), "32 %r = @ddx_fine (%lane)"),
    ],
    ["a depth that is written or not", [out("%x"), out("%y", "FRAG_RESULT_DEPTH")], out("%x")],
    [
      "a ballot moved into a branch",
      [ODD, "32 %r = @ballot (%c)", when("%odd", out("%r"))],
      [ODD, when("%odd", result("32 %r = @ballot (%c)"))],
    ],
    [
      "a branch's condition used on another lane's value",
      [ODD, "32 %r = @shuffle (%bit, #0)", when("%odd", out("%r"))],
      [ODD, "32 %r = @shuffle (#1, #0)", when("%odd", out("%r"))],
    ],
    [
      "a ballot moved past the exit of a loop",
      [LANE, repeat("#-1", "1 %mine = ieq %n, %lane", when("%mine", [result("32 %r = @ballot (%c)"), "return"]))],
      [LANE, repeat("#-1", "1 %mine = ieq %n, %lane", when("%mine", "break")), result("32 %r = @ballot (%c)")],
    ],
    [
      "a load moved across a store to another buffer",
      result(write("%x", "#1"), read("%r")),
      result(read("%r"), write("%x", "#1")),
    ],
    ["stores to two buffers swapped", [write("%x", "#0"), write("%y", "#1")], [write("%y", "#1"), write("%x", "#0")]],
    [
      "a load moved across a barrier",
      [BARRIER, read("%r"), write("%r", "#1")],
      [read("%r"), BARRIER, write("%r", "#1")],
      "COMPUTE",
    ],
    ["a barrier dropped", [write("%x"), BARRIER, write("%y")], [write("%x"), write("%y")], "COMPUTE"],
    [
      "two atomics made one",
      result(atomic("%a", "#0"), atomic("%r", "#0")),
      result(atomic("%a", "#0"), "32 %r = iadd %a, #1"),
    ],
    [
      "a load hoisted from a loop that waits for it",
      ["loop {", read("%flag"), "1 %up = ine %flag, #0", when("%up", "break"), "}", out("%x")],
      [read("%flag"), "loop {", "1 %up = ine %flag, #0", when("%up", "break"), "}", out("%x")],
    ],
    [
      "a difference in a late iteration",
      summing("%x", "32 %new = iadd %old, %n"),
      summing("%x", "1 %late = ieq %n, #100000", "32 %k = bcsel %late, #0, %n", "32 %new = iadd %old, %k"),
    ],
    [
      "a difference beyond the iterations that are unrolled",
      summing("#5000", "32 %new = iadd %old, %y"),
      summing("#5001", "32 %new = iadd %old, %y"),
    ],
    ["a loop that may never end", out("%x"), ["loop {", when("%c", "break"), "}", out("%x")]],
    [
      "a strip cut elsewhere",
      [varying("%x"), EMIT, "@end_primitive (stream_id=0)", EMIT],
      [varying("%x"), EMIT, EMIT, "@end_primitive (stream_id=0)"],
      "GEOMETRY",
    ],
    ["a shader that is never defined", [UNDEF, "1 %b = ieq %u, #0", when("%b", out("%x"), out("%y"))], out("%z")],
    [
      "scratch memory that overlaps in part",
      result("@store_scratch (%x, #0) (wrmask=x)", "@store_scratch (%y, #2) (wrmask=x)", "32 %r = @load_scratch (#0)"),
      out("%x"),
    ],
  ])("%s", async (_, one, other, stage = "FRAGMENT") => {
    expect(await provedBy(pairOf(one, one, stage))).toBe("normaliser");
    expect(await provedBy(pairOf(one, other, stage))).toBe("nothing");
    expect(await provedBy(pairOf(other, one, stage))).toBe("nothing");
  });

  test.each([
    ["FRAGMENT", "", "uses_sample_shading: true"],
    ["COMPUTE", "workgroup_size: 4, 1, 1", "workgroup_size: 8, 1, 1"],
  ])("the same %s shader launched more often", async (stage, ...headers) => {
    const shaders = headers.map((header) => shader(atomic("%a", "#0"), stage, `api_subgroup_size: 32\n${header}`));
    expect(await provedBy(lowerPair(...shaders))).toBe("nothing");
    expect(await provedBy(lowerPair(...shaders.reverse()))).toBe("nothing");
  });
});
