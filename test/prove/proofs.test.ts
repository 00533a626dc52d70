import { describe, expect, test, vi } from "vitest";
import { analyse, reach } from "../../src/prove/index.js";
import { z3 } from "../../src/prove/solver/z3.js";
import { check } from "../../src/check/check.js";
import { element, get, out, pairOf, provedBy, repeat, set, shader, when, write } from "./pairs.js";

const result = (...lines) => [lines, out("%r")];
const fromVariable = (...lines) => result(lines, get("%r", "%v"));
const filled = ["%x", "%y", "#7", "#9"].map((value, i) => [element(`%e${i}`, `#${i}`), set(`%e${i}`, value)]);
const accumulate = (operation) => [get("%old", "%v"), `32 %new = ${operation}`, set("%v", "%new")];

describe("the normaliser proves", () => {
  test.each([
    [
      "a branch turned into a select",
      fromVariable(when("%c", set("%v", "%x"), set("%v", "#1"))),
      result("32 %r = bcsel %c, %x, #1"),
    ],
    [
      "an early return turned into a branch",
      [out("%x"), when("%c", "return"), out("%y")],
      ["1 %d = inot %c", when("%d", out("%y"), out("%x"))],
    ],
    [
      "address arithmetic",
      result("32 %a = iadd %x, #1", "32 %r = imul %a, #16"),
      result("32 %a = ishl %x, #4", "32 %r = iadd #16, %a"),
    ],
    ["a bit field as half a word", result("32 %r = ubfe %x, #0, #16"), result("32 %r = extract_u16 %x, #0")],
    [
      "a test of a bit field, without the shift",
      result("32 %f = ubfe %x, #24, #4", "1 %d = ieq %f, #3", "32 %r = b2i32 %d"),
      result("32 %f = iand %x, #0x0f000000", "1 %d = ieq %f, #0x03000000", "32 %r = b2i32 %d"),
    ],
    [
      "a mask dropped before a shift that clears as much",
      result("32 %f = extract_u16 %x, #0", "32 %r = ishl %f, #20"),
      result("32 %r = ishl %x, #20"),
    ],
    [
      "a negation moved into a clamp",
      result("32 %m = fmax %x, #2.0", "32 %r = fneg %m"),
      result("32 %n = fneg %x", "32 %r = fmin %n, #0xc0000000"),
    ],
    [
      "32-bit booleans",
      result("1 %d = flt %x, %y", "1 %e = iand %c, %d", "32 %r = b2f32 %e"),
      result("32 %d = flt32 %x, %y", "32 %f = ult32 %y, %z", "32 %e = iand %f, %d", "32 %r = iand %e, #1.0"),
    ],
    [
      "an index turned into a tree",
      result(filled, element("%p", "%z"), get("%r", "%p")),
      result(
        ["1 %a = ilt %z, #1", "1 %b = ilt %z, #2", "1 %d = ilt %z, #3"],
        ["32 %low = bcsel %a, %x, %y", "32 %high = bcsel %d, #7, #9", "32 %r = bcsel %b, %low, %high"],
      ),
    ],
    [
      "a loop unrolled",
      fromVariable(set("%v", "%x"), repeat("#3", accumulate("iadd %old, %n"))),
      result("32 %r = iadd %x, #3"),
    ],
    [
      "code hoisted from a loop of unknown length",
      fromVariable(set("%v", "#0"), repeat("%x", "32 %k = fmul %y, %z", accumulate("fadd %old, %k"))),
      fromVariable(set("%v", "#0"), "32 %k = fmul %z, %y", repeat("%x", accumulate("fadd %k, %old"))),
    ],
    [
      "a loop that fills an array",
      result(
        repeat("%x", element("%p", "%n"), "32 %k = iadd %n, %n", set("%p", "%k")),
        element("%q", "%y"),
        get("%r", "%q"),
      ),
      result(
        repeat("%x", "32 %k = ishl %n, #1", element("%p", "%n"), set("%p", "%k")),
        element("%q", "%y"),
        get("%r", "%q"),
      ),
    ],
    [
      "stores merged from both branches",
      when("%c", write("%x"), write("%y")),
      ["32 %r = bcsel %c, %x, %y", write("%r")],
    ],
    ["a discard made conditional", [when("%c", "@terminate"), out("%x")], [out("%x"), "@terminate_if (%c)"]],
    ["float constants folded", result("32 %r = fadd #1.5, #2.0"), out("#3.5")],
    ["two negations dropped", result("32 %a = fneg %x", "32 %r = fneg %a"), out("%x")],
  ])("%s", async (_, before, after) => expect(await provedBy(pairOf(before, after))).toBe("normaliser"));
});

describe("the solver proves", () => {
  test.each([
    [
      "a bit trick",
      result("32 %r = iadd %x, %y"),
      result("32 %a = ixor %x, %y", "32 %b = iand %x, %y", "32 %d = ishl %b, #1", "32 %r = iadd %a, %d"),
    ],
    [
      "an integer identity inside float arithmetic",
      result("32 %a = urol %x, %y", "32 %r = fsin %a"),
      result(
        "32 %k = ineg %y",
        "32 %b = ishl %x, %y",
        "32 %d = ushr %x, %k",
        "32 %a = ixor %b, %d",
        "32 %e = ior %a, %b",
        "32 %r = fsin %e",
      ),
    ],
    ["a float identity", result("32 %a = fneg %x", "32 %r = flt32 %a, #0.0"), result("32 %r = flt32 #0.0, %x")],
  ])("%s", async (_, before, after) => expect(await provedBy(pairOf(before, after))).toBe("solver"));
});

describe("a difference on one input in four billion is found behind", () => {
  const xorShift = (from, to, shift, count) => [
    `32 ${to}s = ${shift} ${from}, ${count}`,
    `32 ${to} = ixor ${from}, ${to}s`,
  ];
  const mixed = (from, to, factor) => [xorShift(from, `${to}x`, "ushr", "#16"), `32 ${to} = imul ${to}x, ${factor}`];
  const product = "32 %h = imul %x, #0x9e3779b1";
  test.each([
    ["a product", product],
    [
      "an xor-shift hash",
      [xorShift("%x", "%a", "ishl", "#13"), xorShift("%a", "%b", "ushr", "#17"), xorShift("%b", "%h", "ishl", "#5")],
    ],
    [
      "a hash that multiplies",
      [mixed("%x", "%a", "#0x7feb352d"), mixed("%a", "%b", "#0x846ca68b"), xorShift("%b", "%h", "ushr", "#16")],
    ],
    [
      "a loop of unknown length",
      [
        set("%v", "#1"),
        repeat("%y", accumulate("imul %old, #3")),
        get("%k", "%v"),
        "32 %m = imul %x, #0x9e3779b1",
        "32 %h = iadd %m, %k",
      ],
    ],
  ])("%s", async (_, hash) => {
    const ending = (rare) =>
      result(hash, "1 %hit = ieq %h, #0x12345678", `32 %s = bcsel %hit, ${rare}, %z`, "32 %r = iadd %s, %h");
    const outcome = await check(shader(ending("%z")), shader(ending("#5")));
    expect(outcome.verdict).toBe("differs");
  });
});

test("a difference that a dying solver would have found does not pass", async () => {
  const ending = (rare) =>
    shader(
      result(
        "32 %h = imul %x, #0x7feb352d",
        "32 %t = ushr %h, #15",
        "32 %m = ixor %h, %t",
        `1 %hit = ieq %m, ${rare}`,
        "32 %s = b2i32 %hit",
        "32 %r = iadd %s, %x",
      ),
    );
  await z3.run("(check-sat)");
  const send = vi.spyOn(z3.child, "send").mockImplementation(() => z3.child.kill("SIGKILL"));
  const crashed = await check(ending("#0x12345678"), ending("#0x12345679"));
  expect(send).toHaveBeenCalled();
  expect(crashed).toMatchObject({ verdict: "unknown", reason: expect.stringContaining("the solver crashed") });
});

test("a loop that stops early, after hundreds of trips, is found", async () => {
  const counting = (...body) => shader(result(repeat("%x", body), get("%r", "%i")));
  const stop = ["32 %h = imul %n, #7", "1 %late = ieq %h, #4200", when("%late", "break")];
  expect((await check(counting(), counting(stop))).verdict).toBe("differs");
});

describe("blocks", () => {
  const guarded = (...test) => [out("%x"), test, when("%hit", out("%y"))];
  const thenBlock = (pair) => pair.after.blocks.findIndex(({ id }) => id === 1);
  const ask = (lines) => {
    const pair = pairOf(out("%x"), lines);
    return reach(pair, analyse(pair), "after", thenBlock(pair));
  };

  test("behind a contradiction are unreachable without the solver", () => {
    const pair = pairOf(out("%z"), guarded("1 %d = uge %y, %z", "1 %hit = iand %c, %d"));
    expect(analyse(pair)).toMatchObject({ proved: false, unreachable: { after: new Set([thenBlock(pair)]) } });
  });

  test("behind an impossible square are unreachable", async () => {
    expect(await ask(guarded("32 %s = imul %x, %x", "1 %hit = ieq %s, #2"))).toBe("unreachable");
  });

  test("behind a rare condition get an input", async () => {
    const pins = await ask(guarded("32 %h = imul %x, #0x9e3779b1", "1 %hit = ieq %h, #0x12345678"));
    expect(Math.imul(pins.get("ubo[0]+0"), 0x9e3779b1)).toBe(0x12345678);
  });

  test("that only a late iteration enters are not unreachable", async () => {
    const pair = pairOf(out("%x"), repeat("%x", "1 %late = ieq %n, #100000", when("%late", out("%y"))));
    const block = pair.after.blocks.findIndex(({ id }) => id === 5);
    expect(await reach(pair, analyse(pair), "after", block)).not.toBe("unreachable");
  });
});
