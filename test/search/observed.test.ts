import { describe, expect, test } from "vitest";
import { checkTexts, fragment, input, output } from "./shaders.js";

const COUNT = 100;
const WRONG = 23;

const CONDITIONS = {
  floats: (i) => `${input(`%u${i}`, i + 1)}\n32 %p${i} = fmul %u${i}, %x\n1 %c${i} = flt #0.5, %p${i}`,
  bits: (i) =>
    `${input(`%u${i}`, 1 + (i >> 5))}\n32 %p${i} = iand %u${i}, #${(1 << (i & 31)) >>> 0}\n1 %c${i} = ine %p${i}, #0`,
};

/** Each link of a chain replaces `%r{i}` by `%v{i}` if `%c{i}` holds. */
const LINKS = {
  stores: (i, value) => `if %c${i} {\n${value}\n${output(`%v${i}`)}\n} else {\n}`,
  phis: (i, value) =>
    `if %c${i} {\n${value}\n} else {\n}\n32 %r${i + 1} = phi b${3 * i + 1}: %v${i}, b${3 * i + 2}: %r${i}`,
  selects: (i, value) => `${value}\n32 %r${i + 1} = bcsel %c${i}, %v${i}, %r${i}`,
};

function chain(links, conditions, valueOf, count = COUNT) {
  const body = Array.from({ length: count }, (_, i) => `${CONDITIONS[conditions](i)}\n${LINKS[links](i, valueOf(i))}`);
  const end = links === "stores" ? "" : output(`%r${count}`);
  return fragment([input("%x", 0), "32 %r0 = mov #0", output("%r0"), ...body, end].join("\n"));
}

const constant = (i) => `32 %v${i} = mov #${1000 + i}`;

describe("a wrong value in one of a hundred branches, which the later ones replace, is found", () => {
  test.each([
    ["stores", "floats"],
    ["stores", "bits"],
    ["phis", "floats"],
    ["selects", "floats"],
  ])("%s under conditions on %s", async (links, conditions) => {
    const wrong = (i) => (i === WRONG ? `32 %v${i} = mov #1024` : constant(i));
    const { verdict, reason } = await checkTexts(chain(links, conditions, constant), chain(links, conditions, wrong));
    expect([verdict, reason]).toEqual(["differs", expect.stringContaining("was 0x000003ff")]);
  });
});

test("a right change in each of many branches passes", async () => {
  const quotient = (i) => `32 %v${i} = fdiv! %x, #${i + 3}.0`;
  const product = (i) => `32 %w${i} = frcp! #${i + 3}.0\n32 %v${i} = fmul! %x, %w${i}`;
  const { verdict } = await checkTexts(chain("stores", "floats", quotient, 30), chain("stores", "floats", product, 30));
  expect(verdict).toBe("inexact");
});

const HASH = `${input("%x", 0)}\n${input("%y", 1)}\n32 %h = imul %x, #0x9e3779b1\n1 %rare = ieq %h, #0x12345678`;
// Exact, so that the prover cannot regroup one into the other.
const quotient = (name, from = "%y") => `32 ${name} = fdiv! ${from}, #3.0`;
const product = (name, from = "%y") => `32 %third = frcp! #3.0\n32 ${name} = fmul! ${from}, %third`;

describe("a result that only one input in four billion lets through", () => {
  const hidden = (value) => fragment(`${HASH}\n${value}\n32 %r = bcsel %rare, %v, #0\n${output("%r")}`);

  test("is not tested", async () => {
    expect(await checkTexts(hidden(quotient("%v")), hidden(product("%v")))).toMatchObject({
      obstacle: "not-reached",
      reason: expect.stringMatching(/^no input made the result of an instruction of before \(line \d+\) observable/),
    });
  });

  test("is tested on the solver's input", async () => {
    const { verdict } = await checkTexts(hidden(quotient("%v")), hidden(product("%v")), { solver: true });
    expect(["tested", "inexact"]).toContain(verdict);
  });

  test("has not changed if it takes the same values on both sides", async () => {
    const [quotient, shift] = ["32 %v = udiv %y, #0x80000001", "1 %b = uge %y, #0x80000001\n32 %v = b2i32 %b"];
    expect((await checkTexts(hidden(quotient), hidden(shift))).verdict).toBe("tested");
  });
});

test("a result that is always overwritten needs no test", async () => {
  const shader = (value) =>
    fragment(`${HASH}\n${value("%v")}\n${output("%v", 1)}\n32 %d = fadd %v, %y\n${output("%d")}\n${output("%x")}`);
  expect((await checkTexts(shader(quotient), shader(product))).verdict).toBe("inexact");
});

describe("a block that no input reaches", () => {
  const guarded = (value, limit = "#0x12345678") =>
    fragment(
      `${HASH.replace("#0x12345678", limit)}\n${output("%x")}\nif %rare {\n${value}\n${output("%v")}\n} else {\n}`,
    );

  test("is tested with its condition forced", async () => {
    expect((await checkTexts(guarded(quotient("%v")), guarded(product("%v")))).reason).toContain("a condition forced");
  });

  test.each([
    ["it then disagrees", guarded(product("%v", "%x"))],
    ["its condition changed too", guarded(product("%v"), "#0x12345679")],
  ])("stays unknown if %s", async (_, after) => {
    expect((await checkTexts(guarded(quotient("%v")), after)).obstacle).toBe("not-reached");
  });
});
