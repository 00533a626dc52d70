import { describe, expect, test } from "vitest";
import { check, parseShader, rewrite } from "../../src/index.js";
import { compute, judge, PROVED, store, uniform, unknown } from "./pairs.js";

const shader = (doubling: string) =>
  compute(
    [
      uniform("%x"),
      "32 %p = deref_var &gain (uniform uint)",
      "32 %g = @load_deref (%p) (access=none)",
      `32 %t = ${doubling}`,
      "32 %v = iadd %t, %g",
      store("%v"),
    ],
    "decl_var uniform INTERP_MODE_NONE none uint gain (0, 0, 0)",
  );
const [before, after] = [shader("imul %x, #2"), shader("ishl %x, #1")];

describe.each([
  ["index", "range=-1", "range=-1, invented=1", "unsupported"],
  ["access flag", "access=none, align_mul", "access=invented, align_mul", "unsupported"],
  ["header line", "workgroup_size:", "invented: true\nworkgroup_size:", "interface-changed"],
  ["qualifier", "decl_var uniform", "decl_var invented uniform", "unsupported"],
])("an invented %s", (_, plain, marked, obstacle) => {
  const mark = (text: string) => text.replace(plain, marked);

  test("may not appear or vanish", async () => {
    expect(await judge(before, mark(before))).toMatch(unknown(obstacle, "invented"));
    expect(await judge(mark(before), after)).toMatch(unknown(obstacle, "invented"));
  });

  test("may stay", async () => {
    expect(await judge(mark(before), mark(after))).toMatch(PROVED);
  });
});

test.each([0, 1])("side %i is read anew after an edit in place", async (side) => {
  const pair = [parseShader(before), parseShader(after)] as const;
  expect((await check(...pair)).verdict).toBe("proved");
  rewrite(pair[side], (instr) => {
    if (instr.kind === "alu" && instr.op === "iadd") instr.op = "isub";
    return undefined;
  });
  expect((await check(...pair)).verdict).toBe("differs");
});

test("shaders that were identical are compared anew after an edit in place", async () => {
  const pair = [parseShader(before), parseShader(before)] as const;
  expect((await check(...pair)).verdict).toBe("identical");
  pair[1].info.invented = "true";
  expect(await check(...pair)).toMatchObject({ verdict: "unknown", obstacle: "interface-changed" });
});

describe("a further entry point", () => {
  const second = (text: string) => text.slice(text.indexOf("decl_function")).replaceAll("main", "second");

  test("is proved on its own", async () => {
    expect(await judge(before + second(before), before + second(after))).toMatch(PROVED);
  });

  test("is named when it differs", async () => {
    const found = await judge(before + second(before), after + second(shader("ishl %x, #2")));
    expect(found).toMatch(/^differs: in the entry point second: /);
  });

  test("may not appear or vanish", async () => {
    expect(await judge(before + second(before), after)).toMatch(unknown("interface-changed", "second"));
    expect(await judge(before, after + second(after))).toMatch(unknown("interface-changed", "second"));
  });
});
