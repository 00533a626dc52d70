import { expect, test } from "vitest";
import { replay } from "../../src/series/replay.js";
import { pairInputs } from "../../src/sources/files.js";
import { json, scratch } from "../cli/nir.js";
import { fragment, input, output } from "../search/shaders.js";

const HEADER = "source_blake3: {0x1, 0x2, 0x3, 0x4, 0x5, 0x6, 0x7, 0x8}";

/** Writes `value` if x is small, and otherwise `rest`. */
const dump = (pass, rest, value = "32 %v = mov %y", read = input("%y", 1), header = "") =>
  `${pass}\n${fragment(
    `${input("%x", 0)}\n${read}\n32 %u = undefined\n1 %c = ult %x, #5\n${value}\n32 %r = bcsel %c, %v, ${rest}\n${output("%r")}`,
    `${HEADER}\n${header}`,
  )}\n`;

const source = dump("front_end", "%u");
const asZero = source + dump("resolve", "#0");
const asValue = source + dump("resolve", "%v");
const PLAIN = "1 %rare = ieq %y, #2";
const HASHED = "32 %h = imul %y, #0x9e3779b1\n1 %rare = ieq %h, #0x12345678";
const wrongIf = (test) => `${test}\n32 %v = bcsel %rare, #7, %y`;

async function checkLogs(a, b, ...flags) {
  const at = scratch({ a, b });
  const { status, results } = await json("check", at("a"), at("b"), "--jobs", "1", ...flags);
  return { exit: status, ...results[0] };
}

test("builds that resolve an undefined value differently pass, and the reason says so", async () => {
  const { exit, verdict, reason } = await checkLogs(asZero, asValue, "--no-solver");
  expect([exit, verdict]).toEqual([0, "tested"]);
  expect(reason).toMatch(
    /^output FRAG_RESULT_DATA0.x differs only where the builds' common source leaves it undefined/,
  );
});

test.each([
  ["without their logs", dump("resolve", "#0"), dump("resolve", "%v")],
  [
    "from a source that defines the value",
    dump("front_end", "#0") + dump("a", "#0"),
    dump("front_end", "#0") + dump("a", "%v"),
  ],
  ["if only the newer source leaves it undefined", dump("front_end", "#0") + dump("a", "#0"), asValue],
])("the same last dumps differ %s", async (_, a, b) => {
  expect((await checkLogs(a, b, "--no-solver")).verdict).toBe("differs");
});

test("a source that may define the value by an operation without a model excuses nothing", async () => {
  const opaque = dump("front_end", "%u", "32 %v = mov %y\n@invented (%y)");
  const [a, b] = ["#0", "%v"].map((rest) => opaque + dump("lower", rest));
  expect((await checkLogs(a, b, "--no-solver")).verdict).toBe("differs");
});

test("a source that names what the last dumps address is matched with them by use", async () => {
  const named = (pass) =>
    dump(
      pass,
      "%u",
      undefined,
      "32 %d = deref_var &y (push_const uint)\n32 %y = @load_deref (%d) (access=none)",
      "decl_var push_const INTERP_MODE_NONE none uint y",
    );
  const [a, b] = ["#0", "%v"].map((rest) => named("front_end") + dump("lay_out", rest));
  expect((await checkLogs(a, b, "--no-solver")).verdict).toBe("tested");
});

test.each([
  ["testing", PLAIN, ["--no-solver"]],
  ["the solver", HASHED, []],
])("%s goes on to a miscompile where the source is defined", async (_, rare, flags) => {
  const { verdict, counterexample } = await checkLogs(asZero, asValue + dump("fold", "%v", wrongIf(rare)), ...flags);
  expect(verdict).toBe("differs");
  expect(counterexample.after).toContain("0x00000007");
  expect(Number(counterexample.inputs.find(({ name }) => name.endsWith("byte 0"))?.bits ?? 0)).toBeLessThan(5);
});

test("among commits, the one that resolves passes, and the wrong pass of another is named", async () => {
  const wrong = source + dump("resolve", "#1") + dump("fold", "#1", wrongIf(PLAIN));
  const at = scratch({ 0: asZero, 1: asValue, 2: wrong });
  const series = {
    name: "commits",
    steps: [{ name: "resolve otherwise" }, { name: "fold" }],
    revision: async (index) => {
      const [{ after }] = (await pairInputs(at("0"), at(String(index)))).pairs;
      return { shaders: new Map([["s", after!]]) };
    },
  };
  const results = await replay(series, { solver: false });
  expect(results).toMatchObject([{ verdict: "tested" }, { verdict: "differs", pass: { name: "fold" } }]);
});
